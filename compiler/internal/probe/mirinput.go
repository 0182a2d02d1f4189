package probe

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// addMIRLines gives the instructions of a MIR input their lines in the source.
// The parser keeps no places, but makes one instruction for each line of a body.
func addMIRLines(c *capture.Capture, source []byte) {
	var bodies map[string][]int
	for _, f := range c.Functions {
		input := f.Stage(capture.Input)
		if input == nil || input.Kind != capture.KindMIR {
			continue
		}
		if bodies == nil {
			bodies = instructionLines(string(source))
		}
		ids := slices.DeleteFunc(slices.Clone(input.IDs), func(id int) bool { return id == 0 })
		if len(ids) != len(bodies[f.Name]) {
			continue
		}
		descents := make([]capture.Descent, len(ids))
		for i, id := range ids {
			descents[i] = capture.Descent{Value: machineValue(id), Line: bodies[f.Name][i], Stage: capture.Input}
		}
		f.Lineage = append(descents, f.Lineage...)
	}
}

// instructionLines returns the numbers of the instructions' lines in each function of a MIR file.
func instructionLines(source string) map[string][]int {
	bodies := map[string][]int{}
	name, inBody, number := "", false, 0
	var found []int
	for line := range strings.Lines(source + "\n---") {
		number++
		text := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "---"):
			bodies[name] = found
			name, inBody, found = "", false, nil
		case text == "" || text[0] == '#':
		case line[0] != ' ' && line[0] != '\t':
			key, value, _ := strings.Cut(text, ":")
			if inBody = key == "body"; key == "name" {
				value, _, _ = strings.Cut(value, " #")
				name = strings.Trim(value, " \t'\"")
			}
		case inBody && isInstruction(text):
			found = append(found, number)
		}
	}
	return bodies
}
