package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Mention is a line that names a physical register, or one that overlaps it.
type Mention struct {
	Line      int      // from 1
	Spellings []string // of those registers, on that line
	// Neither is set where it is not known what the instruction does with them.
	Defines, Uses bool
}

var asmRegister = regexp.MustCompile(`[%$]?\b[A-Za-z]\w*(?:\[\d+:\d+\])?`)

// Mentions finds a physical register in MIR or assembly. Assembly does not say which operands an
// instruction writes, so that is taken from the machine instruction behind it, which needs details.
func Mentions(triple string, f *capture.Function, stage *capture.Stage, lines []capture.Line, register string) (mentions []Mention) {
	parts := target.RegisterParts(triple, register)
	overlaps := func(other string) bool {
		return slices.ContainsFunc(target.RegisterParts(triple, other), func(part string) bool { return slices.Contains(parts, part) })
	}
	instructions := map[int]string{}
	if before := slices.Index(f.Stages, stage) - 1; stage.Kind == capture.KindAsm && before >= 0 {
		for _, line := range f.Lines(f.Stages[before]) {
			instructions[line.ID] = line.Text
		}
		delete(instructions, 0)
	}
	reader := syntax.NewOpcodeReader(f.Assembly())
	for i, line := range lines {
		m, instruction := Mention{Line: i + 1}, line.Text
		if stage.Kind == capture.KindAsm {
			instruction = instructions[line.ID]
			m.Spellings = asmRegister.FindAllString(reader.Operands(line.Text), -1)
		}
		defined, used := syntax.PhysicalRegisters(instruction)
		if stage.Kind != capture.KindAsm {
			m.Spellings = slices.Concat(defined, used)
		}
		if m.Spellings = slices.DeleteFunc(m.Spellings, func(name string) bool { return !overlaps(name) }); len(m.Spellings) == 0 {
			continue
		}
		if !strings.HasPrefix(strings.TrimSpace(instruction), "BUNDLE") { // which speaks for several lines
			m.Defines, m.Uses = slices.ContainsFunc(defined, overlaps), slices.ContainsFunc(used, overlaps)
		}
		mentions = append(mentions, m)
	}
	return mentions
}
