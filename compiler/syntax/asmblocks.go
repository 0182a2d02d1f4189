package syntax

import (
	"regexp"
	"strings"
)

// An AsmBlock is a basic block of a function's assembly.
type AsmBlock struct {
	Name  string   // its label, or for one without, LLVM's comment: ".LBB0_5", "%bb.4"
	Code  []string // its instructions
	Lines []int    // of those, from 1
}

var asmBlockStart = regexp.MustCompile(`^([$.\w]*BB\d+_\d+):|^\W+ (%bb\.\d+):`)

// AsmBlocks returns the blocks that have instructions.
func AsmBlocks(asm string) (blocks []AsmBlock) {
	reader, name, number := NewOpcodeReader(asm), "the entry block", 0
	for line := range linesOf(asm) {
		if number++; !strings.HasPrefix(line, "\t") && !strings.HasPrefix(line, " ") {
			if start := asmBlockStart.FindStringSubmatch(line); start != nil {
				name = start[1] + start[2]
			}
			continue
		}
		if reader.mnemonicOn(line) == "" {
			continue
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].Name != name {
			blocks = append(blocks, AsmBlock{Name: name})
		}
		last := &blocks[len(blocks)-1]
		last.Code, last.Lines = append(last.Code, line), append(last.Lines, number)
	}
	return blocks
}
