package syntax

import (
	"regexp"
	"strings"
)

// A Block is a basic block of IR or MIR.
type Block struct {
	Name, Header string
	Code         []string // its lines, without their indentation
	Successors   []string
}

var (
	mirHeader    = regexp.MustCompile(`^(bb\.\d+)\b.*:$`)
	mirSuccessor = regexp.MustCompile(`%(bb\.\d+)`)
	irHeader     = regexp.MustCompile(`^("[^"]*"|[-\w$.]+):`)
	irSuccessor  = regexp.MustCompile(`\blabel %("[^"]*"|[-\w$.]+)`)
)

// Blocks returns the blocks of a function, given as MIR or IR.
func Blocks(text string) []*Block {
	if blocks := mirBlocks(text); len(blocks) > 0 {
		return blocks
	}
	return irBlocks(text)
}

func mirBlocks(text string) (blocks []*Block) {
	for raw := range strings.Lines(text) {
		text := strings.TrimSpace(WithoutSlotIndex(raw))
		if header := mirHeader.FindStringSubmatch(text); header != nil {
			blocks = append(blocks, &Block{Name: header[1], Header: strings.TrimSuffix(text, ":")})
			continue
		}
		if len(blocks) == 0 {
			continue
		}
		switch block := blocks[len(blocks)-1]; {
		case strings.HasPrefix(text, "successors:"):
			block.Successors = appendMatches(block.Successors, mirSuccessor, text)
		case IsInstruction(text) || text == "}" || strings.HasPrefix(text, "liveins:"):
			block.Code = append(block.Code, text)
		}
	}
	return blocks
}

func irBlocks(text string) (blocks []*Block) {
	for raw := range strings.Lines(text) {
		if header := irHeader.FindStringSubmatch(raw); header != nil {
			blocks = append(blocks, &Block{Name: header[1], Header: header[1]})
			continue
		}
		text := strings.TrimSpace(raw)
		if text == "" || raw[0] != ' ' {
			continue
		}
		if len(blocks) == 0 {
			blocks = append(blocks, &Block{Name: "entry block", Header: "entry block"})
		}
		block := blocks[len(blocks)-1]
		block.Code, block.Successors = append(block.Code, text), appendMatches(block.Successors, irSuccessor, text)
	}
	return blocks
}

func appendMatches(names []string, pattern *regexp.Regexp, text string) []string {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
