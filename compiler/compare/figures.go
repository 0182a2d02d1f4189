package compare

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Figures measure a function's assembly.
type Figures []Figure

// A Figure is "instructions", or on AMDGPU one of "SGPRs", "VGPRs", "spills",
// "scratch", "occupancy" and "code size".
type Figure struct {
	Name  string `json:"name"`
	Value int    `json:"value"`
}

// An OpcodeChange says how often each side's assembly has an opcode.
type OpcodeChange struct {
	Opcode string `json:"opcode"`
	A      int    `json:"a"`
	B      int    `json:"b"`
}

// MoreIsBetter reports whether it is good when the figure of that name rises.
func MoreIsBetter(figure string) bool { return target.MoreIsBetter(figure) }

var figureComment = regexp.MustCompile(`(?m)^; (\w+)(?::| =) (\d+)\r?$`)

// Measure returns the figures that LLVM reports for a function of c, or nil
// if it has no assembly.
func Measure(c *capture.Capture, f *capture.Function) Figures {
	figures, _ := measure(c, f)
	return figures
}

func measure(c *capture.Capture, f *capture.Function) (Figures, map[string]int) {
	if f == nil || f.Stage(capture.Asm) == nil {
		return nil, nil
	}
	asm := f.Stage(capture.Asm).Text
	opcodes, instructions := syntax.CountOpcodes(asm), 0
	for _, count := range opcodes {
		instructions += count
	}
	figures := Figures{{"instructions", instructions}}
	t := target.Of(c.Triple, asm)
	start := strings.LastIndex(asm, t.FiguresStart)
	if start < 0 || len(t.Figures) == 0 {
		return figures, opcodes
	}
	comments := map[string]string{}
	for _, found := range figureComment.FindAllStringSubmatch(asm[start:], -1) {
		comments[found[1]] = found[2]
	}
	for _, figure := range t.Figures {
		value, isKnown := 0, false
		if figure.Comments == nil {
			value, isKnown = spills(c, f, t)
		}
		for _, name := range figure.Comments {
			if number, err := strconv.Atoi(comments[name]); err == nil {
				value, isKnown = number, true
			}
		}
		if isKnown {
			figures = append(figures, Figure{figure.Name, value})
		}
	}
	return figures, opcodes
}

// spills counts the instructions that save a register: to memory, which LLVM remarks on,
// or to a lane of another, which only the probe or the MIR tells from other writes.
func spills(c *capture.Capture, f *capture.Function, t *target.Target) (count int, isKnown bool) {
	asm := f.Assembly()
	count = strings.Count(asm, "-byte Folded Spill") + strings.Count(asm, "-byte Spill")
	switch {
	case !strings.Contains(asm, t.LaneSpill.Opcode):
		return count, true
	case f.AssemblyOnly || f.LaneSpills > 0:
		return count + f.LaneSpills, c.Origin == capture.FromProbe
	}
	for _, stage := range slices.Backward(f.Stages) {
		if toLanes := strings.Count(stage.Text, " "+t.LaneSpill.Pseudo+" "); toLanes > 0 {
			return count + toLanes, true
		}
	}
	return count, true
}

func opcodeChanges(a, b map[string]int) []OpcodeChange {
	if a == nil || b == nil {
		return nil
	}
	all := maps.Clone(a)
	maps.Copy(all, b)
	var changes []OpcodeChange
	for _, opcode := range slices.Sorted(maps.Keys(all)) {
		if a[opcode] != b[opcode] {
			changes = append(changes, OpcodeChange{opcode, a[opcode], b[opcode]})
		}
	}
	return changes
}
