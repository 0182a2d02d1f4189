package compare

import (
	"fmt"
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

// A Figure is "instructions", or on AMDGPU one of "SGPRs", "VGPRs", "AGPRs", "total VGPRs",
// "spills", "scratch", "LDS", "occupancy" and "code size".
type Figure struct {
	Name    string `json:"name"`
	Value   int    `json:"value"`
	AtLeast string `json:"at_least,omitempty"` // why the true value may be more
}

// String spells the value.
func (f Figure) String() string {
	if f.AtLeast != "" {
		return "at least " + strconv.Itoa(f.Value)
	}
	return strconv.Itoa(f.Value)
}

// An OpcodeChange says how often each side's assembly has an opcode.
type OpcodeChange struct {
	Opcode string `json:"opcode"`
	A      int    `json:"a"`
	B      int    `json:"b"`
}

// String spells the change, such as "+2 v_mov_b32".
func (c OpcodeChange) String() string { return fmt.Sprintf("%+d %s", c.B-c.A, c.Opcode) }

// MoreIsBetter reports whether it is good when the figure of that name rises.
func MoreIsBetter(figure string) bool { return target.FigureNamed(figure).MoreIsBetter }

// PartOf names the figure that includes this one, and alone says whether a change is good, or returns "".
func PartOf(figure string) string { return target.FigureNamed(figure).PartOf }

var figureComment = regexp.MustCompile(`(?m)^(?:; (\w+)(?::| =)|\t\.set .*\.(has_\w+)"?,) (\d+)(?: bytes.*)?\r?$`)

// Measure returns the figures that LLVM reports for a function of c, or nil
// if it has no assembly that can be measured.
func Measure(c *capture.Capture, f *capture.Function) Figures {
	figures, _ := measure(c, f)
	return figures
}

func measure(c *capture.Capture, f *capture.Function) (Figures, map[string]int) {
	if f == nil || f.Stage(capture.Asm) == nil {
		return nil, nil
	}
	asm := f.Assembly()
	t, opcodes := target.Of(c.Triple, asm), f.Opcodes
	if opcodes == nil { // Without the probe there is only the look of the lines.
		if t.LacksMnemonics {
			return nil, nil
		}
		opcodes = map[string]int{}
		syntax.NewOpcodeReader(asm).Count(asm, opcodes)
	}
	figures := Figures{{Name: "instructions"}}
	for _, count := range opcodes {
		figures[0].Value += count
	}
	if len(t.Figures) == 0 || !strings.Contains(asm, t.FiguresStart) {
		return figures, opcodes
	}
	values := map[string]int{}
	for _, found := range figureComment.FindAllStringSubmatch(asm[max(strings.LastIndex(asm, "-- End function"), 0):], -1) {
		values[found[1]+found[2]], _ = strconv.Atoi(found[3]) // It is digits.
	}
	maps.Copy(values, f.Values)
	for _, kind := range t.Figures {
		figure, isKnown := Figure{Name: kind.Name}, false
		if kind.Comments == nil {
			figure.Value, isKnown = spills(c, f, t)
		}
		for _, name := range kind.Comments {
			if value, found := values[name]; found {
				figure.Value, isKnown = value, true
			}
		}
		if i := slices.IndexFunc(kind.Unbounded, func(r target.Reason) bool { return values[r.Symbol] != 0 }); i >= 0 {
			figure.AtLeast = kind.Unbounded[i].Text
		}
		if isKnown {
			figures = append(figures, figure)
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
