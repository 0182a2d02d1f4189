package viz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// Diff pictures the difference between two DAGs: as one merged graph, and as
// each side with its changes marked. A node goes by its id in b in all three,
// and one that only a has by its id there with a minus sign: "-t7".
func Diff(a, b *capture.DAG, diff *compare.DAGDiff) (merged, before, after *Graph) {
	before, beforeBoxes := dagGraph(a, true) // a's leaves have no name in b
	after, afterBoxes := dagGraph(b, false)
	merged, mergedBoxes := dagGraph(b, false)
	merged.title = "Difference of two SelectionDAGs"
	indexA := a.Index()
	placeOf := map[int]*box{} // a's nodes in the merged graph
	for _, n := range diff.Nodes {
		var old, now, both *box
		if n.A != nil {
			old = beforeBoxes[n.A.ID]
		}
		if n.B != nil {
			now, both = afterBoxes[n.B.ID], mergedBoxes[n.B.ID]
		}
		switch {
		case old == nil && now == nil:
		case now == nil:
			old.id = "-" + old.id
			ghost := *old
			merged.boxes, placeOf[n.A.ID] = append(merged.boxes, &ghost), &ghost
			before.setMark(old.id, removed)
			merged.setMark(old.id, removed)
		case old == nil:
			after.setMark(now.id, added)
			merged.setMark(now.id, added)
		default:
			old.id, placeOf[n.A.ID] = now.id, both
			if n.State == compare.Changed {
				before.markChange(old, n.OperandsA)
				after.markChange(now, n.OperandsB)
				merged.markChange(both, n.OperandsB)
				both.face.lines = slices.Insert(both.face.lines, 1, formerly(indexA, n)...)
			}
		}
	}
	for i, e := range merged.edges {
		if e.to.face != nil && e.to.face.inputs[e.input].changed {
			merged.edges[i].mark = added
		}
	}
	for _, n := range diff.Nodes {
		if n.A != nil && placeOf[n.A.ID] != nil {
			merged.addLostEdges(indexA, n, placeOf)
		}
	}
	return merged, before, after
}

func (g *Graph) markChange(b *box, operands []int) {
	g.setMark(b.id, changed)
	inputs := b.edit().inputs
	for _, i := range operands {
		if i < len(inputs) {
			inputs[i].changed = true
		}
	}
}

// formerly returns lines that say what a changed node had and has no more.
func formerly(index capture.Index, n compare.Node) (lines []line) {
	was := func(old, now string) {
		if old != now && old != "" {
			lines = append(lines, line{clip(old, maxNote), former})
		}
	}
	was(n.A.Opcode, n.B.Opcode)
	was(strings.Join(n.A.Types, ","), strings.Join(n.B.Types, ","))
	if slices.Contains(n.Aspects, "flags") {
		was(strings.Join(n.A.Flags, " "), "")
	}
	if slices.Contains(n.Aspects, "memory") {
		was(strings.Join(n.A.Memory, " "), "")
	}
	var leaves []string
	for _, i := range n.OperandsA {
		if from := index[n.A.Operands[i].Node]; from != nil && from.IsLeaf() {
			leaves = append(leaves, fmt.Sprintf("[%d] %s", i, leafText(from)))
		}
	}
	was(strings.Join(leaves, " "), "")
	return lines
}

// addLostEdges draws the operands that a node had in the base and has no more.
func (g *Graph) addLostEdges(index capture.Index, n compare.Node, placeOf map[int]*box) {
	for i, op := range n.A.Operands {
		from := placeOf[op.Node]
		if from == nil || n.B != nil && !slices.Contains(n.OperandsA, i) {
			continue
		}
		e := operandEdge(from, placeOf[n.A.ID], op.Result, i, index.Type(op))
		if n.B != nil {
			e.input = noPort // the ports are those of the node as it is now
		}
		if outputs := from.look().outputs; op.Result+1 >= len(outputs) || outputs[op.Result+1].class != e.kind.String() {
			e.output = noPort
		}
		e.mark = removed
		g.edges = append(g.edges, e)
	}
}
