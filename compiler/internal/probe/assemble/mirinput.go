package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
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
			bodies = map[string][]int{}
			for _, d := range syntax.MIRDefinitions(string(source)) {
				bodies[d.Name] = d.Instructions
			}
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

// mirLine returns the line of a function's Nth instruction, from 1, in a MIR source, or 0.
func mirLine(source []byte, function string, ordinal int) int {
	if ordinal > 0 {
		for _, d := range syntax.MIRDefinitions(string(source)) {
			if d.Name == function && ordinal <= len(d.Instructions) {
				return d.Instructions[ordinal-1]
			}
		}
	}
	return 0
}
