package assemble

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// countOpcodes counts the instructions that LLVM streamed for a function. Each goes
// by its mnemonic, or by LLVM's name for it where the target's assembly has none.
func (p printedFunction) countOpcodes(t *target.Target) map[string]int {
	text, counts := p.stage.Text, map[string]int{}
	// SPIR-V prints the module's own instructions ahead of its first function.
	start := max(strings.Index(text, "-- Begin function"), 0)
	reader := syntax.NewOpcodeReader(text)
	for _, in := range p.streamed {
		begin, end := in.Begin-p.begin, in.End-p.begin
		if begin < start || end < begin || end > len(text) || t.IsFragment(in.Name) {
			continue
		}
		switch printed := text[begin:end]; {
		case in.Name == "":
			reader.Count(strings.ReplaceAll(printed, "\n", "\n\t"), counts) // Its author need not indent.
		case t.LacksMnemonics:
			counts[in.Name]++
		default:
			if mnemonic, isCode := reader.Mnemonic(printed); mnemonic != "" {
				counts[mnemonic]++
			} else if isCode {
				counts[in.Name]++
			}
		}
	}
	return counts
}
