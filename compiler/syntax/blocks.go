package syntax

import (
	"regexp"
	"strings"
)

// A Block is a basic block of IR or MIR.
type Block struct {
	Name, Header string
	Line         int      // where it starts, from 1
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
	line := 0
	for raw := range strings.Lines(text) {
		line++
		text := strings.TrimSpace(WithoutSlotIndex(raw))
		if header := mirHeader.FindStringSubmatch(text); header != nil {
			blocks = append(blocks, &Block{Name: header[1], Header: strings.TrimSuffix(text, ":"), Line: line})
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
	line := 0
	for raw := range strings.Lines(text) {
		line++
		if header := irHeader.FindStringSubmatch(raw); header != nil {
			blocks = append(blocks, &Block{Name: header[1], Header: header[1], Line: line})
			continue
		}
		text := strings.TrimSpace(raw)
		if text == "" || raw[0] != ' ' {
			continue
		}
		if len(blocks) == 0 {
			blocks = append(blocks, &Block{Name: "entry block", Header: "entry block", Line: line})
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
