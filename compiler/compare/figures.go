package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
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

var (
	resourceComment = regexp.MustCompile(`(?m)^; (\w+)(?::| =) (\d+)\r?$`)
	resources       = map[string]string{
		"NumSgprs": "SGPRs", "TotalNumSgprs": "SGPRs", "NumVgprs": "VGPRs",
		"ScratchSize": "scratch", "Occupancy": "occupancy", "codeLenInByte": "code size",
	}
)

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
	start := strings.LastIndex(asm, "; codeLenInByte")
	if start < 0 || c.Triple != "" && !strings.HasPrefix(c.Triple, "amdg") {
		return figures, opcodes
	}
	values := map[string]int{"spills": spills(f, asm)}
	for _, found := range resourceComment.FindAllStringSubmatch(asm[start:], -1) {
		if value, err := strconv.Atoi(found[2]); err == nil {
			values[resources[found[1]]] = value
		}
	}
	for _, name := range []string{"SGPRs", "VGPRs", "spills", "scratch", "occupancy", "code size"} {
		if value, reported := values[name]; reported {
			figures = append(figures, Figure{name, value})
		}
	}
	return figures, opcodes
}

// spills counts the instructions that save a register: to memory, which LLVM
// remarks on, or to a lane of a VGPR, which only the MIR tells from other writes.
func spills(f *capture.Function, asm string) int {
	count := strings.Count(asm, "-byte Folded Spill") + strings.Count(asm, "-byte Spill")
	if !strings.Contains(asm, "v_writelane_b32") { // spares a search of every stage
		return count
	}
	toLanes := 0
	for _, stage := range f.Stages { // in order, since a packed text is made from the one before
		if stage.Kind == capture.KindMIR {
			toLanes = cmp.Or(strings.Count(textOf(stage), " SI_SPILL_S32_TO_VGPR "), toLanes)
		}
	}
	return count + toLanes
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
