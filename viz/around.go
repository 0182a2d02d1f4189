package viz

import (
	"slices"
	"strings"
)

// Len returns the number of boxes.
func (g *Graph) Len() int { return len(g.boxes) }

// Marked returns the ids of the boxes that are marked or hold a marked leaf, top down.
func (g *Graph) Marked() (ids []string) {
	if len(g.marks) == 0 {
		return nil
	}
	for _, b := range g.boxes {
		marked := g.marks[b.id] != unmarked
		for leaf := range b.leaves {
			marked = marked || g.marks[leaf] != unmarked
		}
		if marked {
			ids = append(ids, b.id)
		}
	}
	return ids
}

// Find returns the ids of the boxes that hold a text, in any case.
func (g *Graph) Find(text string) (ids []string) {
	text = strings.ToLower(text)
	holds := func(in string) bool { return strings.Contains(strings.ToLower(in), text) }
	for _, b := range g.boxes {
		if f := b.look(); holds(b.tip()) || slices.ContainsFunc(f.lines, func(l line) bool { return holds(l.text) }) || slices.ContainsFunc(f.inputs, func(c cell) bool { return holds(c.text) }) {
			ids = append(ids, b.id)
		}
	}
	return ids
}

// Around returns the part of the graph within so many edges of the given nodes,
// nearest first and at most limit boxes. With no such node it starts from the
// root. The expanded nodes bring their neighbours on top of that. A box that has
// neighbours out of sight says how many.
func (g *Graph) Around(ids []string, hops, limit int, expanded []string) *Graph {
	neighbours := g.neighbours()
	kept := map[*box]bool{}
	keep := func(boxes []*box, room int) (fresh []*box) {
		for _, b := range boxes {
			if !kept[b] && len(fresh) < room {
				kept[b], fresh = true, append(fresh, b)
			}
		}
		return fresh
	}
	byID := g.boxesByID(slices.Concat(ids, expanded))
	var seeds []*box
	for _, id := range ids {
		if b := byID[id]; b != nil {
			seeds = append(seeds, b)
		}
	}
	if seeds == nil && len(g.boxes) > 0 {
		seeds = []*box{g.boxes[max(slices.Index(g.boxes, g.root), 0)]}
	}
	for ring := keep(seeds, limit); hops > 0 && len(ring) > 0; hops-- {
		var next []*box
		for _, b := range ring {
			share := len(neighbours(b))
			if share > hubAbove && slices.Contains(seeds, b) {
				share = 1
			} else if share > hubAbove {
				continue
			}
			next = append(next, keep(neighbours(b), min(limit-len(kept), share))...)
		}
		ring = next
	}
	for _, id := range expanded {
		if b := byID[id]; b != nil {
			kept[b] = true
			keep(neighbours(b), expansion)
		}
	}

	part := &Graph{title: g.title, marks: g.marks, root: g.root, isSchedule: g.isSchedule, hidden: map[*box]int{}}
	for _, b := range g.boxes {
		if !kept[b] {
			continue
		}
		part.boxes = append(part.boxes, b)
		counted := map[*box]bool{}
		for _, other := range neighbours(b) {
			if !kept[other] && !counted[other] {
				counted[other] = true
				part.hidden[b]++
			}
		}
	}
	for _, e := range g.edges {
		if kept[e.from] && kept[e.to] {
			part.edges = append(part.edges, e)
		}
	}
	return part
}

const (
	// A hub such as the entry token would fill the picture with what is unrelated.
	// So a neighbourhood ends at one, and starts from one along a single edge.
	hubAbove  = 12
	expansion = 16
)

// neighbours returns a way to list a box's sources and then its users. The lists share one array.
func (g *Graph) neighbours() func(*box) []*box {
	type span struct{ start, size int32 }
	spans := make(map[*box]span, len(g.boxes))
	pairs := func(yield func(b, other *box)) {
		for _, e := range g.edges {
			yield(e.to, e.from)
		}
		for _, e := range g.edges {
			yield(e.from, e.to)
		}
	}
	pairs(func(b, _ *box) { spans[b] = span{size: spans[b].size + 1} })
	var taken int32
	for b, s := range spans {
		spans[b], taken = span{start: taken}, taken+s.size
	}
	all := make([]*box, taken)
	pairs(func(b, other *box) {
		s := spans[b]
		all[s.start+s.size], spans[b] = other, span{s.start, s.size + 1}
	})
	return func(b *box) []*box { return all[spans[b].start:][:spans[b].size] }
}

// boxesByID finds a folded leaf in the first box that holds it.
func (g *Graph) boxesByID(ids []string) map[string]*box {
	byID := make(map[string]*box, len(ids))
	for _, id := range ids {
		byID[id] = nil
	}
	if len(ids) == 0 {
		return byID
	}
	offer := func(id string, b *box) {
		if found, wanted := byID[id]; wanted && found == nil {
			byID[id] = b
		}
	}
	for _, b := range g.boxes {
		offer(b.id, b)
		for leaf := range b.leaves {
			offer(leaf, b)
		}
	}
	return byID
}
