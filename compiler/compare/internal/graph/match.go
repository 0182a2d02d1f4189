package graph

import (
	"cmp"
	"slices"
)

// A matcher pairs nodes by structure. It starts from nodes that are surely
// the same, and spreads to their neighbours, always by the surest rule that
// has work left. Each pair meets each rule once, which keeps it near linear.
type matcher struct {
	sides [2]*graph
	pairs []*node // the first side's, in the order they were paired
	rules []func(a, b *node)
	done  []int               // how many pairs each rule has seen
	ready [2]map[uint64]*node // unpaired nodes whose operands all have partners
}

func match(a, b *graph) {
	m := &matcher{sides: [2]*graph{a, b}, ready: [2]map[uint64]*node{{}, {}}}
	below := func(n *node) uint64 { return n.below }
	label := func(n *node) uint64 { return n.label }
	opcode := func(n *node) uint64 { return hash(n.opcode) }
	context := func(n *node) uint64 { return n.context }

	m.group(a.nodes, b.nodes, context, false)
	m.allow(m.operandsInPlace(below), m.usersOfSameOperands)
	m.everywhere(context, true)
	m.everywhere(below, false)
	m.allow(m.operandsAnywhere(below), m.operandsInPlace(label))
	m.everywhere(func(n *node) uint64 { return n.above }, false)
	m.allow(m.operandsAnywhere(label), m.users(label), m.operandsInPlace(opcode))
	m.everywhere(below, true)
	m.everywhere(label, false)
	m.allow(m.operandsAnywhere(opcode), m.users(opcode))
	m.everywhere(func(n *node) uint64 { return opcode(n) + n.inputs() }, false)
	if a.root != nil && b.root != nil && a.root.opcode == b.root.opcode {
		m.pair(a.root, b.root)
	}
	m.allow(m.replacedOperands, m.users((*node).inputs))
}

func (m *matcher) allow(rules ...func(a, b *node)) {
	m.rules = append(m.rules, rules...)
	m.done = append(m.done, make([]int, len(rules))...)
	m.spread()
}

func (m *matcher) spread() {
	for rule := 0; rule < len(m.rules); rule++ {
		if m.done[rule] < len(m.pairs) {
			a := m.pairs[m.done[rule]]
			m.done[rule]++
			m.rules[rule](a, a.partner)
			rule = -1
		}
	}
}

func (m *matcher) pair(a, b *node) {
	if a.partner == nil && b.partner == nil {
		a.partner, b.partner = b, a
		m.pairs = append(m.pairs, a)
	}
}

func (m *matcher) everywhere(key func(*node) uint64, guess bool) {
	m.group(m.sides[0].nodes, m.sides[1].nodes, key, guess)
	m.spread()
}

// group pairs the unpaired nodes that are alone with their key. With guess it
// pairs the others too, users first, and spreads from each before the next.
func (m *matcher) group(as, bs []*node, key func(*node) uint64, guess bool) {
	as, bs = unpaired(as), unpaired(bs)
	if len(as) == 0 || len(bs) == 0 {
		return
	}
	inA, inB := make(map[uint64]int, len(as)), make(map[uint64][]*node, len(bs))
	for _, a := range as {
		inA[key(a)]++
	}
	for _, b := range bs {
		k := key(b)
		inB[k] = append(inB[k], b)
	}
	for _, a := range slices.Backward(as) {
		if a.partner != nil {
			continue
		}
		k := key(a)
		others := inB[k]
		if !guess {
			if inA[k] == 1 && len(others) == 1 {
				m.pair(a, others[0])
			}
			continue
		}
		for len(others) > 0 && a.partner == nil {
			m.pair(a, others[len(others)-1])
			others = others[:len(others)-1]
		}
		inB[k] = others
		m.spread()
	}
}

// unpaired also drops a node that follows itself, as one that uses a value twice does.
func unpaired(nodes []*node) []*node {
	var left []*node
	for _, n := range nodes {
		if n != nil && n.partner == nil && (len(left) == 0 || left[len(left)-1] != n) {
			left = append(left, n)
		}
	}
	return left
}

func (m *matcher) operandsInPlace(key func(*node) uint64) func(a, b *node) {
	return func(a, b *node) {
		if len(a.operands) != len(b.operands) {
			return
		}
		for i, op := range a.operands {
			if x, y := op.from, b.operands[i].from; x != nil && y != nil && key(x) == key(y) {
				m.pair(x, y)
			}
		}
	}
}

func (m *matcher) operandsAnywhere(key func(*node) uint64) func(a, b *node) {
	return func(a, b *node) { m.group(a.unpairedOperands(), b.unpairedOperands(), key, false) }
}

func (n *node) unpairedOperands() []*node {
	var nodes []*node
	for _, op := range n.operands {
		if op.from != nil && op.from.partner == nil {
			nodes = append(nodes, op.from)
		}
	}
	return nodes
}

func (m *matcher) users(key func(*node) uint64) func(a, b *node) {
	users := func(n *node) []*node {
		var nodes []*node
		for _, u := range n.users {
			if u.by.partner == nil {
				nodes = append(nodes, u.by)
			}
		}
		return nodes
	}
	return func(a, b *node) {
		if a.opcode != "EntryToken" { // which makes no two nodes related
			m.group(users(a), users(b), key, false)
		}
	}
}

// pairID is the same for a node and its partner, and 0 for a node without one.
func (n *node) pairID() uint64 {
	if n.partner == nil {
		return 0
	}
	return mix(n.context^uint64(n.ID), 1) + mix(n.partner.context^uint64(n.partner.ID), 1)
}

// inputs hashes which paired nodes a node reads, whatever it does with them.
// Its place in the chain counts only if it reads no value.
func (n *node) inputs() uint64 {
	var values, order uint64
	for _, op := range n.operands[:min(len(n.operands), 16)] {
		if op.from != nil && op.edge == "operand" {
			values += op.from.pairID()
		} else if op.from != nil {
			order += op.from.pairID()
		}
	}
	return hash(n.firstType()) + cmp.Or(values, order)
}

func (n *node) firstType() string {
	if len(n.Types) == 0 {
		return ""
	}
	return n.Types[0]
}

// usersOfSameOperands pairs nodes that do the same to partners.
func (m *matcher) usersOfSameOperands(a, b *node) {
	for side, n := range [2]*node{a, b} {
		for _, u := range n.users {
			user := u.by
			if user.waiting--; user.waiting > 0 || user.partner != nil || user.open {
				continue
			}
			key := user.label
			for _, op := range user.operands {
				if op.from != nil {
					key = mix(key, op.from.pairID()+uint64(op.result))
				}
			}
			m.ready[side][key] = user
			if x, y := m.ready[0][key], m.ready[1][key]; x != nil && y != nil {
				m.pair(x, y)
			}
		}
	}
}

// replacedOperands pairs unlike nodes that give the same value to partners.
// A chain is no value, so there the nodes must also read the same.
func (m *matcher) replacedOperands(a, b *node) {
	if len(a.operands) != len(b.operands) {
		return
	}
	for i, x := range a.operands {
		y := b.operands[i]
		if x.from == nil || y.from == nil || x.from.partner != nil || y.from.partner != nil || x.edge != y.edge {
			continue
		}
		bothOrNeitherJoin := (x.from.opcode == "TokenFactor") == (y.from.opcode == "TokenFactor")
		if x.edge == "operand" || bothOrNeitherJoin && x.from.inputs() == y.from.inputs() {
			m.pair(x.from, y.from)
		}
	}
}
