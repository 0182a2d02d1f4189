package probe

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// An effect is what one step did to a block's DAG.
type effect struct {
	journal
	block *block
	heirs map[int][]replacement // by the node that was replaced
}

func (b *block) takeEffect() effect {
	e := effect{b.history.journal, b, map[int][]replacement{}}
	b.history.journal = journal{}
	for _, r := range e.replacements {
		e.heirs[r.from] = append(e.heirs[r.from], r)
	}
	return e
}

// isShared reports whether unrelated lines use a node, as they do a constant.
// Such a node has no lineage, and passes none on.
func isShared(n capture.Node) bool { return len(n.Operands) == 0 && !n.Machine }

// was returns a node as the step found it.
func (e effect) was(id int) (capture.Node, bool) {
	if n, touched := e.before[id]; touched {
		if n == nil {
			return capture.Node{}, false
		}
		return *n, true
	}
	n, exists := e.block.nodes[id]
	return n, exists
}

func (e effect) isNew(id int) bool {
	n, touched := e.before[id]
	return touched && n == nil
}

func (e effect) lives(id int) bool {
	_, lives := e.block.nodes[id]
	return lives
}

// finalHeirs follows a node's replacements to those that outlive the step.
func (e effect) finalHeirs(id int) []replacement {
	var found []replacement
	seen := map[int]bool{id: true}
	var follow func(from int, isChain bool)
	follow = func(from int, isChain bool) {
		for _, r := range e.heirs[from] {
			if seen[r.to] {
				continue
			}
			seen[r.to] = true
			if e.lives(r.to) {
				found = append(found, replacement{id, r.to, isChain || r.isChain})
			} else {
				follow(r.to, isChain || r.isChain)
			}
		}
	}
	follow(id, false)
	return found
}

func (e effect) successors(id int) []int {
	var ids []int
	for _, r := range e.finalHeirs(id) {
		ids = append(ids, r.to)
	}
	return ids
}

func (e effect) unusedNewNodes() []int {
	used := map[int]bool{}
	for _, n := range e.changed {
		for _, op := range n.Operands {
			used[op.Node] = true
		}
	}
	var ids []int
	for _, n := range e.changed {
		if e.isNew(n.ID) && !used[n.ID] && !isShared(n) {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// inputs returns the nodes that died with a node because only it used their
// values, and the living ones that these used.
func (e effect) inputs(id int) (swallowed, kept []int) {
	seen := map[int]bool{}
	for work := []int{id}; len(work) > 0; work = work[1:] {
		n, _ := e.was(work[0])
		for _, op := range n.Operands {
			from, _ := e.was(op.Node)
			if seen[op.Node] || isShared(from) || op.Result >= len(from.Types) || from.Types[op.Result] == "ch" {
				continue
			}
			seen[op.Node] = true
			if e.lives(op.Node) {
				kept = append(kept, op.Node)
			} else {
				swallowed, work = append(swallowed, op.Node), append(work, op.Node)
			}
		}
	}
	return swallowed, kept
}

// A parentage gathers the descents of one step, in the order of first mention.
type parentage struct {
	effect
	step     int
	inferred bool
	list     []capture.Descent
	index    map[int]int
	linked   map[[2]int]bool
}

// add makes a node descend from another, or from a shared leaf's users.
func (p *parentage) add(id, from int) {
	origin, existed := p.was(from)
	if !existed || !p.lives(id) || isShared(p.block.nodes[id]) {
		return
	}
	parents := []int{from}
	if isShared(origin) {
		parents = p.leafUsers[from]
	}
	for _, parent := range parents {
		if parent == id || p.linked[[2]int{id, parent}] {
			continue
		}
		p.linked[[2]int{id, parent}] = true
		at, known := p.index[id]
		if !known {
			at, p.index[id] = len(p.list), len(p.list)
			p.list = append(p.list, capture.Descent{Value: p.block.value(id), Step: p.step, Inferred: p.inferred || isShared(origin)})
		}
		p.list[at].From = append(p.list[at].From, p.block.value(parent))
	}
}

// addBelow gives the same parent to the new nodes under a node that have none.
func (p *parentage) addBelow(id, from int) {
	for work := []int{id}; len(work) > 0; work = work[1:] {
		for _, op := range p.block.nodes[work[0]].Operands {
			if _, known := p.index[op.Node]; !known && p.isNew(op.Node) {
				p.add(op.Node, from)
				if _, added := p.index[op.Node]; added {
					work = append(work, op.Node)
				}
			}
		}
	}
}

// inherit passes on a replaced node's lineage, and that of what it swallowed.
func (p *parentage) inherit(old int, heirs []replacement) {
	was, existed := p.was(old)
	if !existed {
		return
	}
	swallowed, kept := p.inputs(old)
	for _, r := range heirs {
		// An older node takes over its equal's work, but not that of a user
		// that was dropped, or of whatever came before it on the chain.
		if r.to != old && !p.isNew(r.to) && (slices.Contains(kept, r.to) || r.isChain && p.block.nodes[r.to].Opcode != was.Opcode) {
			continue
		}
		p.add(r.to, old)
		if r.to == old || p.isNew(r.to) && p.block.nodes[r.to].Opcode != "TokenFactor" {
			for _, id := range swallowed {
				p.add(r.to, id)
			}
		}
	}
}

// descents says where the nodes that a step made or merged came from.
func (e effect) descents(visited int, results []int, step int, inferred bool) []capture.Descent {
	p := &parentage{effect: e, step: step, inferred: inferred, index: map[int]int{}, linked: map[[2]int]bool{}}
	for _, n := range e.changed {
		if e.isNew(n.ID) {
			p.add(n.ID, visited)
		}
	}
	if slices.Contains(results, visited) {
		p.inherit(visited, []replacement{{from: visited, to: visited}})
	}
	done := map[int]bool{}
	for _, r := range e.replacements {
		if done[r.from] {
			continue
		}
		done[r.from] = true
		heirs := e.finalHeirs(r.from)
		p.inherit(r.from, heirs)
		for _, heir := range heirs {
			p.addBelow(heir.to, r.from)
		}
	}
	// What is left was made for a node that changed in place.
	p.inferred = true
	for _, n := range e.changed {
		if !e.isNew(n.ID) {
			p.addBelow(n.ID, n.ID)
		}
	}
	return p.list
}
