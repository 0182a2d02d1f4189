// Package graph pairs the nodes of two SelectionDAGs, and says in what a pair differs.
package graph

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A node is a DAG node that has a line of its own. Leaves are folded into their users.
type node struct {
	*capture.Node
	opcode   string
	detail   value
	operands []operand
	users    []use
	partner  *node

	label   uint64 // all but the operands that are nodes
	below   uint64 // the label, and all that the node is computed from
	above   uint64 // the label, and the labels of all that uses the node
	context uint64 // below, and the context of each user
	open    bool   // it has a name that is not bound yet
	waiting int    // how many operands have no partner
	listed  bool
}

// An operand is either a result of a node, or a leaf.
type operand struct {
	from   *node
	result int
	leaf   value
	edge   string // "operand", "chain" or "glue"
}

type use struct {
	by       *node
	position int
}

// A value is a leaf or a node's detail, with the names taken out of it.
type value struct {
	shape string
	names []name
}

type name struct{ text, class string }

// A graph lists operands before their users.
type graph struct {
	nodes []*node
	root  *node
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func hash(text string) uint64 { return maphash.String(seed, text) }

func newGraph(d *capture.DAG, o Options) *graph {
	g := &graph{}
	if d == nil {
		return g
	}
	type entry struct {
		node
		used, visited bool
	}
	entries := make([]entry, len(d.Nodes))
	byID := make(map[int]*entry, len(d.Nodes))
	for i := range d.Nodes {
		e := &entries[i]
		e.Node = &d.Nodes[i]
		e.opcode, e.detail = plainOpcode(e.Opcode), readDetail(e.Node, o)
		if e.IsLeaf() {
			e.detail.shape = e.opcode + ":" + strings.Join(e.Types, ",") + " " + strings.Join(e.Flags, " ") + e.detail.shape
		}
		byID[e.ID] = e
	}
	for _, n := range d.Nodes {
		for _, op := range n.Operands {
			if e := byID[op.Node]; e != nil {
				e.used = true
			}
		}
	}
	var visit func(e *entry)
	visit = func(e *entry) {
		if e.visited {
			return
		}
		e.visited = true
		e.operands = make([]operand, len(e.Operands))
		for i, op := range e.Operands {
			e.operands[i].edge = "operand"
			switch from := byID[op.Node]; {
			case from == nil:
			case from.IsLeaf():
				e.operands[i].leaf = leafValue(&e.node, i, &from.node, o)
			default:
				visit(from)
				e.operands[i] = resultOf(&from.node, op.Result)
				from.users = append(from.users, use{&e.node, i})
			}
		}
		g.nodes = append(g.nodes, &e.node)
	}
	for i := range entries {
		if e := &entries[i]; !e.used && e.ID != d.Root {
			if o.TwoReleases && e.Opcode == "TargetConstant" { // left over, most often from an intrinsic
				e.detail.shape = e.Opcode
			}
			visit(e)
		}
	}
	if root := byID[d.Root]; root != nil {
		visit(root)
		g.root = &root.node
	}
	return g
}

// plainOpcode drops the namespace, which LLVM 19 prints for some targets only.
func plainOpcode(opcode string) string {
	if _, plain, found := strings.Cut(opcode, "ISD::"); found {
		return plain
	}
	return opcode
}

// resultOf forgets which result a chain or glue is, since that moves with the node's types.
func resultOf(from *node, result int) operand {
	if result < len(from.Types) {
		switch from.Types[result] {
		case "ch":
			return operand{from: from, edge: "chain"}
		case "glue":
			return operand{from: from, edge: "glue"}
		}
	}
	return operand{from: from, result: result, edge: "operand"}
}

// Details remembers the nodes' details as read, since each phase repeats most of them.
type Details map[detailKey]value

type detailKey struct {
	text    string
	isBlock bool
}

func readDetail(n *capture.Node, o Options) value {
	if o.ByID || !strings.ContainsAny(n.Detail, "%!") && !strings.Contains(n.Detail, "<0x") {
		return value{shape: n.Detail}
	}
	key := detailKey{n.Detail, n.Opcode == "BasicBlock"}
	v, known := o.Details[key]
	if known {
		return v
	}
	var shape strings.Builder
	for _, t := range syntax.Detail(n.Detail) {
		switch {
		case t.Class != "":
			v.names = append(v.names, name{t.Text, t.Class})
			shape.WriteString(t.Class + " ")
		case !key.isBlock: // the IR block's name says no more than the number
			shape.WriteString(t.Text + " ")
		}
	}
	v.shape = shape.String()
	if o.Details != nil {
		o.Details[key] = v
	}
	return v
}

// leafValue knows the constants that are really entries in a table of one LLVM release.
func leafValue(user *node, position int, leaf *node, o Options) value {
	if leaf.Opcode != "TargetConstant" && leaf.Opcode != "Constant" {
		return leaf.detail
	}
	class := ""
	switch opcode := user.Opcode; {
	case strings.HasPrefix(opcode, "llvm."):
		if position == 0 || position == 1 && user.operands[0].edge == "chain" {
			return value{shape: "intrinsic"}
		}
	case !o.TwoReleases:
	case strings.HasPrefix(opcode, "inlineasm"):
		// The word that describes a register operand has its class in the high half.
		word, _ := strconv.Atoi(strings.Trim(leaf.Detail, "<>"))
		if kind := word & 7; word>>16 > 0 && kind >= 1 && kind <= 4 && position+1 < len(user.Operands) {
			return value{"register operand " + strconv.Itoa(word&0xffff), []name{{"asm class " + strconv.Itoa(word>>16), "register class"}}}
		}
	case opcode == "REG_SEQUENCE" && position == 0, opcode == "COPY_TO_REGCLASS" && position == 1:
		class = "register class"
	case opcode == "REG_SEQUENCE", opcode == "EXTRACT_SUBREG", opcode == "INSERT_SUBREG", opcode == "SUBREG_TO_REG" && position == 2:
		class = "subregister"
	}
	if class == "" {
		return leaf.detail
	}
	return value{class, []name{{class + leaf.Detail, class}}}
}

// digest hashes a value so that partners hash alike, as do all free names.
func (v value) digest(names renaming.Map, side int) (sum uint64, open bool) {
	sum = hash(v.shape)
	for _, n := range v.names {
		shared := names.Shared(side, n.text)
		sum, open = mix(sum, hash(shared)), open || shared == ""
	}
	return sum, open
}

// reset forgets all partners, and hashes the nodes under the names bound so far.
func (g *graph) reset(names renaming.Map, side int) {
	for _, n := range g.nodes {
		// Memory operands are left to tell pairs apart: their names only describe the address.
		n.partner, n.waiting, n.open = nil, 0, false
		n.label = mix(hash(n.opcode), hash(n.detail.shape))
		if n.IsLeaf() {
			n.label, n.open = n.detail.digest(names, side)
		}
		for _, words := range [2][]string{n.Types, n.Flags} {
			for _, word := range words {
				n.label = mix(n.label, hash(word))
			}
		}
		n.below = 0
		if n.Divergent {
			n.below = 1
		}
		for _, op := range n.operands {
			if op.from != nil {
				n.below = mix(n.below, op.from.below+uint64(op.result))
				n.waiting++
				continue
			}
			sum, open := op.leaf.digest(names, side)
			n.label, n.open = mix(n.label, sum), n.open || open
		}
		n.below = mix(n.below, n.label)
	}
	for _, n := range slices.Backward(g.nodes) {
		n.above, n.context = 0, 0
		if n == g.root {
			n.above, n.context = 1, 1
		}
		for _, u := range n.users {
			n.above += mix(u.by.above, uint64(u.position))
			n.context += mix(u.by.context, uint64(u.position))
		}
		n.above, n.context = mix(n.above, n.label), mix(n.context, n.below)
	}
}
