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
	g, _ := dagGraph(d)
	return g
}

// dagGraph also returns the boxes by node id.
func dagGraph(d *capture.DAG) (*Graph, map[int]*box) {
	g := &Graph{title: fmt.Sprintf("SelectionDAG of %d nodes", len(d.Nodes))}
	index := d.Index()
	used := make(map[int]bool, len(d.Nodes))
	edges := 0
	for _, n := range d.Nodes {
		for _, op := range n.Operands {
			used[op.Node] = true
			if from := index[op.Node]; from != nil && !from.IsLeaf() {
				edges++
			}
		}
	}
	g.edges = make([]edge, 0, edges)
	boxes := make(map[int]*box, len(d.Nodes))
	for i := range d.Nodes {
		if n := &d.Nodes[i]; !n.IsLeaf() || !used[n.ID] {
			boxes[n.ID] = nodeBox(index, n, n.ID == d.Root)
			g.boxes = append(g.boxes, boxes[n.ID])
		}
	}
	g.root = boxes[d.Root]
	for _, n := range d.Nodes {
		for i, op := range n.Operands {
			if from := boxes[op.Node]; from != nil {
				g.edges = append(g.edges, operandEdge(from, boxes[n.ID], op.Result, i, index.Type(op)))
			}
		}
	}
	return g, boxes
}

func operandEdge(from, to *box, result, operand int, valueType string) edge {
	return edge{
		from: from, to: to, kind: kindOf(valueType),
		output: min(result+1, len(from.outputs)-1), // the first cell holds the id
		input:  min(operand, len(to.inputs)-1),
	}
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

func nodeBox(index capture.Index, n *capture.Node, root bool) *box {
	b := &box{id: nodeID(n.ID), class: "generic", inputs: make([]cell, 0, len(n.Operands))}
	b.tip = func() string { return clip(index.Line(n), maxTip) }
	switch {
	case n.Machine:
		b.class = "machine"
	case strings.Contains(n.Opcode, "ISD::"):
		b.class = "target"
	}
	if root {
		b.class += " root"
	}
	for _, op := range n.Operands {
		if from := index[op.Node]; from != nil && from.IsLeaf() {
			b.inputs = append(b.inputs, cell{text: clip(leafText(from), maxCell), class: "leaf", id: nodeID(op.Node)})
		} else {
			b.inputs = append(b.inputs, cell{text: index.Operand(op), class: string(kindOf(index.Type(op)))})
		}
	}
	b.lines = []line{{clip(n.Opcode, maxOpcode), heading}}
	for _, text := range nodeNotes(n) {
		b.lines = append(b.lines, line{clip(text, maxNote), note})
	}
	b.outputs = append(make([]cell, 0, 1+len(n.Types)), cell{text: b.id, class: "id"})
	if n.Divergent {
		b.outputs[0].text += " D"
	}
	for _, t := range n.Types {
		b.outputs = append(b.outputs, cell{text: clip(t, maxCell), class: string(kindOf(t))})
	}
	inputs := maxPorts
	if n.Opcode == "TokenFactor" {
		inputs = maxChains
	}
	b.inputs, b.outputs = capRow(b.inputs, inputs), capRow(b.outputs, maxPorts)
	return b
}

func capRow(row []cell, limit int) []cell {
	if len(row) <= limit {
		return row
	}
	return append(row[:limit-1], cell{text: fmt.Sprintf("%d more", len(row)-limit+1), class: string(dataEdge)})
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
