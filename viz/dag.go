package viz

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const (
	maxPorts  = 20 // operands past these share one port
	maxChains = 6  // the same for a TokenFactor, whose operands have no order
	maxOpcode = 64
	maxNote   = 44
	maxCell   = 26
	maxTip    = 400
)

// DAG pictures a SelectionDAG with data flowing down. Constants, registers and
// other leaves are folded into their users.
func DAG(d *capture.DAG) *Graph {
	g, _ := dagGraph(d, false)
	return g
}

// A dagSource is what the faces of a graph's nodes are made from.
type dagSource struct {
	index         capture.Index
	root          int
	unnamedLeaves bool
}

// dagGraph also returns the boxes by node id.
func dagGraph(d *capture.DAG, unnamedLeaves bool) (*Graph, map[int]*box) {
	g := &Graph{title: fmt.Sprintf("SelectionDAG of %d nodes", len(d.Nodes))}
	source := &dagSource{d.Index(), d.Root, unnamedLeaves}
	folded := map[int]bool{}
	edges := 0
	for _, n := range d.Nodes {
		for _, op := range n.Operands {
			if source.leaf(op) != nil {
				folded[op.Node] = true
			} else {
				edges++
			}
		}
	}
	g.boxes, g.edges = make([]*box, 0, len(d.Nodes)), make([]edge, 0, edges)
	boxes := make(map[int]*box, len(d.Nodes))
	for i := range d.Nodes {
		if n := &d.Nodes[i]; !folded[n.ID] {
			boxes[n.ID] = &box{id: nodeID(n.ID), node: n, dag: source}
			g.boxes = append(g.boxes, boxes[n.ID])
		}
	}
	g.root = boxes[d.Root]
	for _, n := range d.Nodes {
		for i, op := range n.Operands {
			if from := boxes[op.Node]; from != nil {
				g.edges = append(g.edges, operandEdge(from, boxes[n.ID], op.Result, i, source.index.Type(op)))
			}
		}
	}
	return g, boxes
}

// leaf returns nil unless the operand is folded into its user.
func (s *dagSource) leaf(op capture.Operand) *capture.Node {
	if from := s.index[op.Node]; from != nil && from.IsLeaf() {
		return from
	}
	return nil
}

func operandEdge(from, to *box, result, operand int, valueType string) edge {
	return edge{
		from: from, to: to, kind: kindOf(valueType),
		output: int8(min(result+1, len(from.node.Types), maxPorts-1)), // the first cell holds the id
		input:  int8(min(operand, len(to.node.Operands)-1, mostInputs(to.node)-1)),
	}
}

func mostInputs(n *capture.Node) int {
	if n.Opcode == "TokenFactor" {
		return maxChains
	}
	return maxPorts
}

func nodeID(id int) string { return "t" + strconv.Itoa(id) }

func kindOf(valueType string) edgeKind {
	switch valueType {
	case "ch":
		return chainEdge
	case "glue":
		return glueEdge
	}
	return dataEdge
}

func (s *dagSource) faceOf(n *capture.Node) *face {
	f := &face{class: "generic", inputs: make([]cell, 0, min(len(n.Operands), maxPorts))}
	switch {
	case n.Machine:
		f.class = "machine"
	case strings.Contains(n.Opcode, "ISD::"):
		f.class = "target"
	}
	if n.ID == s.root {
		f.class += " root"
	}
	operands, more := capRow(n.Operands, mostInputs(n))
	for _, op := range operands {
		f.inputs = append(f.inputs, s.cellOf(op))
	}
	f.inputs = append(f.inputs, more...)
	f.lines = []line{{clip(n.Opcode, maxOpcode), heading}}
	for _, text := range nodeNotes(n) {
		f.lines = append(f.lines, line{clip(text, maxNote), note})
	}
	f.outputs = []cell{{text: nodeID(n.ID), class: "id"}}
	if n.Divergent {
		f.outputs[0].text += " D"
	}
	types, more := capRow(n.Types, maxPorts-1)
	for _, t := range types {
		f.outputs = append(f.outputs, cell{text: clip(t, maxCell), class: kindOf(t).String()})
	}
	f.outputs = append(f.outputs, more...)
	return f
}

func (s *dagSource) cellOf(op capture.Operand) cell {
	from := s.leaf(op)
	if from == nil {
		return cell{text: s.index.Operand(op), class: kindOf(s.index.Type(op)).String()}
	}
	c := cell{text: clip(leafText(from), maxCell), class: "leaf"}
	if !s.unnamedLeaves {
		c.id = nodeID(op.Node)
	}
	return c
}

// leaves yields the ids of the leaves that a box shows.
func (b *box) leaves(yield func(id string) bool) {
	if b.node == nil || b.dag.unnamedLeaves {
		return
	}
	operands, _ := capRow(b.node.Operands, mostInputs(b.node))
	for _, op := range operands {
		if b.dag.leaf(op) != nil && !yield(nodeID(op.Node)) {
			return
		}
	}
}

// capRow returns the items that get a cell, and one that stands for the others, if any.
func capRow[T any](items []T, limit int) (shown []T, more []cell) {
	if len(items) <= limit {
		return items, nil
	}
	return items[:limit-1], []cell{{text: fmt.Sprintf("%d more", len(items)-limit+1), class: dataEdge.String()}}
}

func nodeNotes(n *capture.Node) (notes []string) {
	if len(n.Flags) > 0 {
		notes = append(notes, strings.Join(n.Flags, " "))
	}
	detail := strings.TrimSpace(n.Detail)
	if strings.HasPrefix(detail, "<") && strings.HasSuffix(detail, ">") {
		detail = strings.TrimPrefix(detail[1:len(detail)-1], "Mem:")
	}
	if detail != "" {
		notes = append(notes, detail)
	}
	return notes
}

// leafText is the shortest spelling that still tells leaves apart at a glance.
// Immediates, of which a machine node may have a dozen, keep only their value.
func leafText(n *capture.Node) string {
	types, detail := strings.Join(n.Types, ","), strings.TrimSpace(n.Detail)
	value := strings.Trim(detail, "<>")
	if f, err := strconv.ParseFloat(value, 64); err == nil && strings.HasSuffix(n.Opcode, "ConstantFP") {
		if value = strconv.FormatFloat(f, 'g', -1, 64); !strings.ContainsAny(value, ".eIN") {
			value += ".0"
		}
	}
	switch n.Opcode {
	case "TargetConstant", "TargetConstantFP", "Register":
		return value
	case "Constant", "ConstantFP":
		return types + " " + value
	case "GlobalAddress", "TargetGlobalAddress":
		if _, name, ok := strings.Cut(detail, "@"); ok {
			return "@" + strings.TrimSuffix(strings.Replace(name, ">", "", 1), " 0")
		}
	}
	if detail == "" && types != "ch" && types != "Untyped" {
		return n.Opcode + ":" + types
	}
	return n.Opcode + detail
}
