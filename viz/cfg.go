package viz

import (
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const (
	maxBlockLines = 60
	maxCodeLine   = 110
)

// CFG pictures the control flow of a function, given as MIR or IR.
func CFG(text string) *Graph {
	blocks := syntax.Blocks(text)
	g := &Graph{title: fmt.Sprintf("Control-flow graph of %d blocks", len(blocks))}
	boxes := make(map[string]*box, len(blocks))
	for _, block := range blocks {
		b := codeBox(block.Name, block.Header, block.Code, maxBlockLines)
		boxes[block.Name] = b
		g.boxes = append(g.boxes, b)
	}
	if len(g.boxes) > 0 {
		g.root = g.boxes[0]
	}
	for _, block := range blocks {
		linked := map[*box]bool{}
		for _, name := range block.Successors {
			if to := boxes[name]; to != nil && !linked[to] {
				linked[to] = true
				g.edges = append(g.edges, edge{from: boxes[block.Name], to: to, output: noPort, input: noPort, kind: flowEdge})
			}
		}
	}
	return g
}
