package graph

// matchSelected pairs a node with the machine node that took its place under a
// new id, as one does whose pattern drops a result. Selection adds leaves and
// moves the chain, so a place is counted among the other operands.
func matchSelected(g *graph) {
	var queue []*node
	for _, n := range g.nodes {
		if n.partner != nil {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		as, bs := queue[0].values(), queue[0].partner.values()
		if len(as) != len(bs) {
			continue
		}
		for i, a := range as {
			b := bs[i]
			sameType := len(a.Types) > 0 && len(b.Types) > 0 && a.Types[0] == b.Types[0]
			if a.partner == nil && b.partner == nil && a.Machine != b.Machine && sameType {
				a.partner, b.partner = b, a
				queue = append(queue, a)
			}
		}
	}
}

// values returns the nodes that n uses, other than leaves and chains.
func (n *node) values() []*node {
	var nodes []*node
	for _, op := range n.operands {
		if op.from != nil && op.edge != "chain" {
			nodes = append(nodes, op.from)
		}
	}
	return nodes
}
