package graph

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
)

// Options say what is known about two DAGs.
type Options struct {
	ByID        bool // they are phases of one compile, so ids and names hold
	TwoReleases bool // register classes and subregisters are numbered differently
	// AnyOrder lets registers be renamed without keeping their order. Otherwise
	// a - b would equal b - a, so it is for code known to end up the same.
	AnyOrder bool
	Details  Details // may be nil
}

// A Pair is a node of either side with its partner, if it has one.
type Pair struct {
	Nodes    [2]*capture.Node
	Aspects  []string
	Operands [2][]int // positions that have no equal on the other side
}

// Compare lists the nodes of both DAGs, operands before users. It binds the
// free names that it finds to correspond.
func Compare(a, b *capture.DAG, names renaming.Map, o Options) []Pair {
	// Ties are broken by position, so a fixed order of the sides makes the result symmetric.
	if order(a, b) > 0 {
		pairs := Compare(b, a, names.Mirror(), o)
		for i := range pairs {
			slices.Reverse(pairs[i].Nodes[:])
			slices.Reverse(pairs[i].Operands[:])
		}
		return pairs
	}
	x, y := newGraph(a, o), newGraph(b, o)
	c := &comparison{names: names}
	byStructure := func() {
		x.reset(names, 0)
		y.reset(names, 1)
		match(x, y)
		c.bindNames(x)
	}
	if o.ByID {
		matchIDs(x, y)
		matchSelected(x)
	} else if byStructure(); !o.AnyOrder && c.keepOrder() {
		byStructure()
	}
	c.rootMoved = x.root != nil && y.root != nil && x.root.partner != nil && y.root.partner != nil && x.root.partner != y.root
	c.roots = [2]*node{x.root, y.root}
	c.pairs = make([]Pair, 0, max(len(x.nodes), len(y.nodes)))
	// A node that only the first side has stands near its neighbours, not at the end.
	for _, n := range x.nodes {
		if n != x.root && n.partner == nil && len(n.users) == 0 {
			c.list(n, 0)
		}
	}
	for side, g := range slices.Backward([]*graph{x, y}) {
		for _, n := range g.nodes {
			c.list(n, side)
		}
	}
	return c.pairs
}

// BindToItself does to the names what comparing a DAG with its copy would, and
// reports whether they are then equal. If it cannot tell, it binds nothing.
func BindToItself(d *capture.DAG, names renaming.Map, o Options) bool {
	if d == nil {
		return true
	}
	if o.TwoReleases { // where constants too can be names
		return false
	}
	var free []string
	for i := range d.Nodes {
		for _, n := range readDetail(&d.Nodes[i], o).names {
			switch a, b := names[0][n.text], names[1][n.text]; {
			case a == "" && b == "":
				free = append(free, n.text)
			case a != n.text:
				return false
			}
		}
	}
	for _, text := range free {
		names.Bind(text, text)
	}
	return true
}

func order(a, b *capture.DAG) int {
	switch {
	case b == nil && a != nil:
		return 1
	case a == nil:
		return -1
	}
	return cmp.Or(len(a.Nodes)-len(b.Nodes), a.Root-b.Root, slices.CompareFunc(a.Nodes, b.Nodes, func(x, y capture.Node) int {
		return cmp.Or(x.ID-y.ID, strings.Compare(x.Opcode, y.Opcode), strings.Compare(x.Detail, y.Detail),
			slices.Compare(x.Types, y.Types), slices.Compare(x.Flags, y.Flags),
			slices.CompareFunc(x.Operands, y.Operands, func(p, q capture.Operand) int { return cmp.Or(p.Node-q.Node, p.Result-q.Result) }))
	}))
}

func matchIDs(a, b *graph) {
	byID := make(map[int]*node, len(a.nodes))
	for _, n := range a.nodes {
		byID[n.ID] = n
	}
	for _, n := range b.nodes {
		if partner := byID[n.ID]; partner != nil {
			n.partner, partner.partner = partner, n
		}
	}
}

type comparison struct {
	names     renaming.Map
	fresh     []string            // the first side's names that bindNames bound
	inputs    map[string][]string // of those, what the DAG does not define, by shape
	roots     [2]*node
	rootMoved bool
	pairs     []Pair
}

// bindNames lets the nodes that are most alike choose first.
func (c *comparison) bindNames(g *graph) {
	c.fresh, c.inputs = nil, map[string][]string{}
	bind := func(a, b value, isInput bool) {
		if len(a.names) == 0 || a.shape != b.shape {
			return
		}
		for i, n := range a.names {
			if _, bound := c.names[0][n.text]; !bound && c.names.Bind(n.text, b.names[i].text) {
				c.fresh = append(c.fresh, n.text)
				if isInput && (n.class == "%" || n.class == "%bb.") {
					c.inputs[a.shape] = append(c.inputs[a.shape], n.text)
				}
			}
		}
	}
	for _, alike := range []bool{true, false} {
		for _, a := range g.nodes {
			b := a.partner
			if b == nil || (a.below == b.below) != alike {
				continue
			}
			bind(a.detail, b.detail, false)
			for i := range min(len(a.operands), len(b.operands)) {
				bind(a.operands[i].leaf, b.operands[i].leaf, a.opcode != "CopyToReg")
			}
		}
	}
}

// keepOrder reports whether the structure asked for inputs to trade places.
// LLVM numbers them in the order of the source, so that is a use of another
// value. It then binds them in order, and frees the other new names.
func (c *comparison) keepOrder() bool {
	byNumber := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	var ordered [][2]string
	traded := false
	for _, inputs := range c.inputs {
		slices.SortFunc(inputs, byNumber)
		partners := make([]string, len(inputs))
		for i, input := range inputs {
			partners[i] = c.names[0][input]
		}
		traded = traded || !slices.IsSortedFunc(partners, byNumber)
		slices.SortFunc(partners, byNumber)
		for i, input := range inputs {
			ordered = append(ordered, [2]string{input, partners[i]})
		}
	}
	if traded {
		for _, n := range c.fresh {
			c.names.Unbind(n)
		}
		for _, p := range ordered {
			c.names.Bind(p[0], p[1])
		}
	}
	return traded
}

func (c *comparison) list(n *node, side int) {
	if n == nil || n.listed {
		return
	}
	var both [2]*node
	both[side], both[1-side] = n, n.partner
	var p Pair
	for side, n := range both {
		if n != nil {
			n.listed, p.Nodes[side] = true, n.Node
		}
	}
	for side, n := range both {
		for i := 0; n != nil && i < len(n.operands); i++ {
			c.list(n.operands[i].from, side)
		}
	}
	if n.partner != nil {
		c.describe(&p, both[0], both[1])
	}
	c.pairs = append(c.pairs, p)
}

func (c *comparison) describe(p *Pair, a, b *node) {
	note := func(aspect string, differs bool) {
		if differs && !slices.Contains(p.Aspects, aspect) {
			p.Aspects = append(p.Aspects, aspect)
		}
	}
	note("opcode", a.opcode != b.opcode)
	note("type", !slices.Equal(a.Types, b.Types))
	note("flags", !slices.Equal(a.Flags, b.Flags))
	if sameDetail := c.sameValue(a.detail, b.detail); len(a.Memory)+len(b.Memory) > 0 {
		note("memory", !sameDetail)
	} else {
		note("operand", !sameDetail) // such as a shuffle's mask
	}
	note("divergence", a.Divergent != b.Divergent)
	p.Operands = c.unequalOperands(a, b)
	for _, edge := range []string{"operand", "chain", "glue"} {
		for side, n := range [2]*node{a, b} {
			for _, position := range p.Operands[side] {
				note(edge, n.operands[position].edge == edge)
			}
		}
	}
	note("chain", c.rootMoved && (a == c.roots[0] || b == c.roots[1]))
}

func (c *comparison) sameValue(a, b value) bool {
	return a.shape == b.shape && slices.EqualFunc(a.names, b.names, func(x, y name) bool { return c.names.Bind(x.text, y.text) })
}

func (c *comparison) sameOperand(a, b operand) bool {
	switch {
	case a.from == nil || b.from == nil:
		return a.from == b.from && c.sameValue(a.leaf, b.leaf)
	case a.from.partner == nil && b.from.partner == nil: // one replaces the other, and both are marked
		return a.edge == b.edge
	}
	return a.from.partner == b.from && a.result == b.result && a.edge == b.edge
}

func (c *comparison) unequalOperands(a, b *node) (positions [2][]int) {
	if slices.EqualFunc(a.operands, b.operands, c.sameOperand) {
		return positions
	}
	both := [2]*node{a, b}
	for _, p := range c.alignOperands(a, b) {
		if p[0] < 0 || p[1] < 0 || !c.sameOperand(a.operands[p[0]], b.operands[p[1]]) {
			for side, position := range p {
				if position >= 0 {
					positions[side] = append(positions[side], position)
				}
			}
		}
	}
	// Chains are compared by what they keep in order: a TokenFactor's have no
	// positions, and a new node spliced into one is marked by itself.
	reached := [2]map[*node]bool{a.chainedAfter(), b.chainedAfter()}
	if reached[0] == nil || reached[1] == nil {
		return positions
	}
	var lost [2][]int
	for side, n := range both {
		lost[side] = slices.DeleteFunc(slices.Clone(positions[side]), func(position int) bool {
			op := n.operands[position]
			return op.edge == "chain" && (op.from.partner == nil || reached[1-side][op.from.partner])
		})
		if len(lost[side]) == 0 {
			lost[side] = nil
		}
	}
	return lost
}

func (c *comparison) alignOperands(a, b *node) []align.Pair {
	if len(a.operands) == len(b.operands) {
		pairs := make([]align.Pair, len(a.operands))
		for i := range pairs {
			pairs[i] = align.Pair{i, i}
		}
		return pairs
	}
	spell := func(n *node, side int) (keys []string) {
		for _, op := range n.operands {
			sum, _ := op.leaf.digest(c.names, side)
			if op.from != nil {
				sum = op.from.pairID()
			}
			keys = append(keys, op.edge+strconv.FormatUint(sum, 36))
		}
		return keys
	}
	return align.Sequences(align.Keys{A: spell(a, 0), B: spell(b, 1)})
}

// chainedAfter returns the nodes that n's chains lead to, directly or through
// nodes that the other side lacks, or nil if it has no chain.
func (n *node) chainedAfter() map[*node]bool {
	var reached map[*node]bool
	limit := 256 + 8*len(n.operands)
	for queue := []*node{n}; len(queue) > 0 && len(reached) < limit; queue = queue[1:] {
		for _, op := range queue[0].operands {
			if op.edge != "chain" || reached[op.from] {
				continue
			}
			if reached == nil {
				reached = map[*node]bool{}
			}
			reached[op.from] = true
			if op.from.partner == nil {
				queue = append(queue, op.from)
			}
		}
	}
	return reached
}
