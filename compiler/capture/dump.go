package capture

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// An Index finds the nodes of a DAG by id.
type Index map[int]*Node

// Index returns the DAG's nodes by id.
func (d *DAG) Index() Index {
	index := make(Index, len(d.Nodes))
	for i := range d.Nodes {
		index[d.Nodes[i].ID] = &d.Nodes[i]
	}
	return index
}

// Apply brings the index to the state after an edit.
func (x Index) Apply(e Edit) {
	for _, id := range e.Removed {
		delete(x, id)
	}
	for i := range e.Changed {
		x[e.Changed[i].ID] = &e.Changed[i]
	}
}

// IsLeaf reports whether LLVM prints the node inside its users, as it does
// constants and registers.
func (n *Node) IsLeaf() bool {
	return len(n.Operands) == 0 && n.Opcode != "EntryToken"
}

// Type returns the type of the value that an operand carries, or "" if its
// node is unknown.
func (x Index) Type(op Operand) string {
	if n := x[op.Node]; n != nil && op.Result < len(n.Types) {
		return n.Types[op.Result]
	}
	return ""
}

// Operand spells an operand as LLVM does: "t5:1" or "Constant:i32<4>".
func (x Index) Operand(op Operand) string {
	if n := x[op.Node]; n != nil && n.IsLeaf() {
		return n.Opcode + ":" + strings.Join(n.Types, ",") + n.suffix()
	}
	text := "t" + strconv.Itoa(op.Node)
	if op.Result != 0 {
		text += ":" + strconv.Itoa(op.Result)
	}
	return text
}

// Line spells a node as LLVM does: "t7: i32 = add nuw t5, Constant:i32<4>".
func (x Index) Line(n *Node) string {
	var b strings.Builder
	fmt.Fprintf(&b, "t%d: %s = %s%s", n.ID, strings.Join(n.Types, ","), n.Opcode, n.suffix())
	if n.Divergent {
		b.WriteString(" # D:1")
	}
	for i, op := range n.Operands {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(" " + x.Operand(op))
	}
	return b.String()
}

func (n *Node) suffix() string {
	if len(n.Flags) == 0 {
		return n.Detail
	}
	return " " + strings.Join(n.Flags, " ") + n.Detail
}

// maxDepth stops the indentation, and so the text, of a long chain from
// growing with the square of its length.
const maxDepth = 40

// outline yields the nodes that have a line in a dump, with their depth, in
// LLVM's order: a node with one user comes just above it and one level deeper,
// and the root comes last.
func (d *DAG) outline() iter.Seq2[*Node, int] {
	return func(yield func(*Node, int) bool) {
		index := d.Index()
		uses := make(map[int]int, len(d.Nodes))
		for _, n := range d.Nodes {
			for _, op := range n.Operands {
				uses[op.Node]++
			}
		}
		var walk func(n *Node, depth int) bool
		walk = func(n *Node, depth int) bool {
			for _, op := range n.Operands {
				from := index[op.Node]
				nested := from != nil && !from.IsLeaf() && uses[from.ID] == 1 && from.ID != d.Root
				if nested && !walk(from, depth+1) {
					return false
				}
			}
			return yield(n, min(depth, maxDepth))
		}
		for i := range d.Nodes {
			n := &d.Nodes[i]
			standsAlone := uses[n.ID] == 0 || uses[n.ID] > 1 && !n.IsLeaf()
			if standsAlone && n.ID != d.Root && !walk(n, 0) {
				return
			}
		}
		if root := index[d.Root]; root != nil {
			walk(root, 0)
		}
	}
}

// String returns the DAG in LLVM's dump notation.
func (d *DAG) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "SelectionDAG has %d nodes:\n", len(d.Nodes))
	index := d.Index()
	for n, depth := range d.outline() {
		b.WriteString(strings.Repeat("  ", depth+1) + index.Line(n) + "\n")
	}
	return b.String()
}
