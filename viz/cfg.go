package viz

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	maxBlockLines = 60
	maxCodeLine   = 110
)

var (
	slotIndex    = regexp.MustCompile(`^\d+B\s`)
	mirHeader    = regexp.MustCompile(`^\s*(bb\.\d+)\b.*:\s*$`)
	mirSuccessor = regexp.MustCompile(`%(bb\.\d+)`)
	irHeader     = regexp.MustCompile(`^("[^"]*"|[-\w$.]+):`)
	irSuccessor  = regexp.MustCompile(`\blabel %("[^"]*"|[-\w$.]+)`)
)

type basicBlock struct {
	name, header string
	code         []string
	successors   []string
}

// CFG pictures the control flow of a function, given as MIR or IR.
func CFG(text string) *Graph {
	blocks := mirBlocks(text)
	if len(blocks) == 0 {
		blocks = irBlocks(text)
	}
	g := &Graph{title: fmt.Sprintf("Control-flow graph of %d blocks", len(blocks))}
	boxes := make(map[string]*box, len(blocks))
	for _, block := range blocks {
		b := codeBox(block.name, block.header, block.code, maxBlockLines)
		boxes[block.name] = b
		g.boxes = append(g.boxes, b)
	}
	if len(g.boxes) > 0 {
		g.root = g.boxes[0]
	}
	for _, block := range blocks {
		linked := map[*box]bool{}
		for _, name := range block.successors {
			if to := boxes[name]; to != nil && !linked[to] {
				linked[to] = true
				g.edges = append(g.edges, edge{from: boxes[block.name], to: to, output: noPort, input: noPort, kind: flowEdge})
			}
		}
	}
	return g
}

func mirBlocks(text string) (blocks []*basicBlock) {
	for raw := range strings.Lines(text) {
		text := strings.TrimSpace(slotIndex.ReplaceAllString(raw, ""))
		if header := mirHeader.FindStringSubmatch(text); header != nil {
			blocks = append(blocks, &basicBlock{name: header[1], header: strings.TrimSuffix(text, ":")})
			continue
		}
		if len(blocks) == 0 || text == "" || text == "..." || text[0] == ';' || text[0] == '#' {
			continue
		}
		block := blocks[len(blocks)-1]
		if strings.HasPrefix(text, "successors:") {
			block.successors = appendMatches(block.successors, mirSuccessor, text)
		} else {
			block.code = append(block.code, text)
		}
	}
	return blocks
}

func irBlocks(text string) (blocks []*basicBlock) {
	for raw := range strings.Lines(text) {
		if header := irHeader.FindStringSubmatch(raw); header != nil {
			blocks = append(blocks, &basicBlock{name: header[1], header: header[1]})
			continue
		}
		text := strings.TrimSpace(raw)
		if text == "" || raw[0] != ' ' {
			continue
		}
		if len(blocks) == 0 {
			blocks = append(blocks, &basicBlock{name: "entry block", header: "entry block"})
		}
		block := blocks[len(blocks)-1]
		block.code, block.successors = append(block.code, text), appendMatches(block.successors, irSuccessor, text)
	}
	return blocks
}

func appendMatches(names []string, pattern *regexp.Regexp, text string) []string {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
