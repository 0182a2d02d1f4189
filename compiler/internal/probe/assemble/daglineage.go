package assemble

import (
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// An effect is what one step did to a block's DAG.
type effect struct {
	journal
	block      *block
	replacedBy map[int][]report.Replacement // by the node that was replaced
}

func (b *block) takeEffect() effect {
	e := effect{b.history.journal, b, map[int][]report.Replacement{}}
	b.history.journal = journal{}
	for _, r := range e.replacements {
		e.replacedBy[r.From] = append(e.replacedBy[r.From], r)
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

// finalReplacements follows a node's replacements to those that outlive the step.
func (e effect) finalReplacements(id int) []report.Replacement {
	var found []report.Replacement
	seen := map[int]bool{id: true}
	var follow func(from int, isChain bool)
	follow = func(from int, isChain bool) {
		for _, r := range e.replacedBy[from] {
			if seen[r.To] {
				continue
			}
			seen[r.To] = true
			if e.lives(r.To) {
				found = append(found, report.Replacement{From: id, To: r.To, IsChain: isChain || r.IsChain})
			} else {
				follow(r.To, isChain || r.IsChain)
			}
		}
	}
	follow(id, false)
	return found
}

func (e effect) successors(id int) []int {
	var ids []int
	for _, r := range e.finalReplacements(id) {
		ids = append(ids, r.To)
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
func (e effect) inputs(id int) (absorbed, kept []int) {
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
				absorbed, work = append(absorbed, op.Node), append(work, op.Node)
			}
		}
	}
	return absorbed, kept
}

// A parentFinder gathers the descents of one step, in the order of first mention.
type parentFinder struct {
	effect
	step     int
	inferred bool
	list     []capture.Descent
	index    map[int]int
	linked   map[[2]int]bool
}

// add makes a node descend from another, or from a shared leaf's users.
func (p *parentFinder) add(id, from int) {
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
func (p *parentFinder) addBelow(id, from int) {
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

// inherit passes on a replaced node's lineage, and that of what it absorbed.
func (p *parentFinder) inherit(old int, survivors []report.Replacement) {
	was, existed := p.was(old)
	if !existed {
		return
	}
	absorbed, kept := p.inputs(old)
	for _, r := range survivors {
		// An older node takes over its equal's work, but not that of a user
		// that was dropped, or of whatever came before it on the chain.
		if r.To != old && !p.isNew(r.To) && (slices.Contains(kept, r.To) || r.IsChain && p.block.nodes[r.To].Opcode != was.Opcode) {
			continue
		}
		p.add(r.To, old)
		if r.To == old || p.isNew(r.To) && p.block.nodes[r.To].Opcode != "TokenFactor" {
			for _, id := range absorbed {
				p.add(r.To, id)
			}
		}
	}
}

// inheritByOperands makes a new node descend from each node that died in the step
// and read one of the same values, as a narrower load does from the wide one.
// A new bitcast is its operand in another type, so it descends from that too.
func (p *parentFinder) inheritByOperands() {
	readers := map[capture.Operand][]int{}
	for _, id := range slices.Sorted(maps.Keys(p.before)) {
		if was := p.before[id]; was != nil && !p.lives(id) && was.Opcode != "TokenFactor" {
			for _, op := range was.Operands {
				if from, _ := p.was(op.Node); !isShared(from) && op.Result < len(from.Types) && from.Types[op.Result] != "ch" {
					readers[op] = append(readers[op], id)
				}
			}
		}
	}
	for _, n := range p.changed {
		for _, op := range n.Operands {
			if p.isNew(n.ID) && len(readers[op]) == 1 {
				p.add(n.ID, readers[op][0])
			}
			if p.isNew(n.ID) && n.Opcode == "bitcast" && !isShared(p.block.nodes[op.Node]) {
				p.add(n.ID, op.Node)
			}
		}
	}
}

// descents says where the nodes that a step made or merged came from.
func (e effect) descents(visited int, results []int, step int, inferred bool) []capture.Descent {
	p := &parentFinder{effect: e, step: step, inferred: inferred, index: map[int]int{}, linked: map[[2]int]bool{}}
	for _, n := range e.changed {
		if e.isNew(n.ID) {
			p.add(n.ID, visited)
		}
	}
	if slices.Contains(results, visited) {
		p.inherit(visited, []report.Replacement{{From: visited, To: visited}})
	}
	done := map[int]bool{}
	for _, r := range e.replacements {
		if done[r.From] {
			continue
		}
		done[r.From] = true
		survivors := e.finalReplacements(r.From)
		p.inherit(r.From, survivors)
		for _, survivor := range survivors {
			p.addBelow(survivor.To, r.From)
		}
	}
	p.inheritByOperands()
	// What is left was made for a node that changed in place.
	p.inferred = true
	for _, n := range e.changed {
		if !e.isNew(n.ID) {
			p.addBelow(n.ID, n.ID)
		}
	}
	return p.list
}
