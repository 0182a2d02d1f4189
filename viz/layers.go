package viz

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/viz/internal/layout"
)

// Graphviz takes the square of the number of boxes: about ten seconds for this many, and
// minutes for a few thousand. A larger graph is put in layers here, with edges that may cross boxes.
const mostForGraphviz = 1500

// A schedule's edges span many layers, and Graphviz makes a box for each layer that one crosses.
const mostScheduleEdges = 400

const (
	columnGap = 16
	layerGap  = 44
	// No eye can follow a longer one, and dashing it is slow. It is cut to a stub, whose port names its source.
	longestEdge = 4000
)

// A seat is a box's place in its layer.
type seat struct {
	*face
	above, below  []*seat // along the edges that do not close a loop
	width, height float32
	layer         int
	x, y          float32 // of its centre
	wish          float32 // for x
}

// inLayers lays out a graph of any size in near linear time.
func (g *Graph) inLayers() *layout.Layout {
	seats, topDown := g.seats()
	layers := layersOf(topDown)
	for sweep := range 5 {
		if sweep%2 == 0 {
			for _, layer := range slices.Backward(layers) {
				align(layer, func(s *seat) []*seat { return s.below })
			}
			continue
		}
		for _, layer := range layers {
			align(layer, func(s *seat) []*seat { return s.above })
		}
	}
	placed := &layout.Layout{Size: settle(layers), Centres: map[string]layout.Point{}, Splines: map[string][]layout.Point{}}
	for i, b := range g.boxes {
		placed.Centres[boxName(i)] = layout.Point{X: seats[b].x, Y: seats[b].y}
	}
	for i, e := range g.edges {
		from, to := seats[e.from].port(seats[e.from].outputs, e.output, 1), seats[e.to].port(seats[e.to].inputs, e.input, -1)
		if e.kind != flowEdge && max(to.X-from.X, from.X-to.X)+to.Y-from.Y > longestEdge {
			from = layout.Point{X: to.X, Y: to.Y - layerGap/2}
		}
		bend := max((to.Y-from.Y)/2, layerGap/4)
		placed.Splines[edgeTag(i)] = []layout.Point{from, {X: from.X, Y: from.Y + bend}, {X: to.X, Y: to.Y - bend}, to}
	}
	return placed
}

// seats also returns them in an order in which every edge that is kept leads on.
func (g *Graph) seats() (seats map[*box]*seat, topDown []*seat) {
	next := make(map[*box][]*box, len(g.boxes))
	for _, e := range g.edges {
		next[e.from] = append(next[e.from], e.to)
	}
	seats = make(map[*box]*seat, len(g.boxes))
	finished := map[*box]bool{}
	var visit func(b *box)
	visit = func(b *box) {
		f := b.look()
		width, height := f.size()
		s := &seat{face: f, width: float32(width), height: float32(height)}
		seats[b] = s
		for _, to := range next[b] {
			if seats[to] == nil {
				visit(to)
			}
			if finished[to] {
				s.below, seats[to].above = append(s.below, seats[to]), append(seats[to].above, s)
			}
		}
		finished[b], topDown = true, append(topDown, s)
	}
	for _, b := range g.boxes {
		if seats[b] == nil {
			visit(b)
		}
	}
	slices.Reverse(topDown)
	return seats, topDown
}

// layersOf puts each box as low as its users allow, and beside the boxes that serve the same user.
func layersOf(topDown []*seat) (layers [][]*seat) {
	deepest := 0
	for _, s := range topDown {
		for _, above := range s.above {
			s.layer = max(s.layer, above.layer+1)
		}
		deepest = max(deepest, s.layer)
	}
	for _, s := range slices.Backward(topDown) {
		if len(s.below) > 0 {
			s.layer = slices.MinFunc(s.below, func(a, b *seat) int { return a.layer - b.layer }).layer - 1
		}
	}
	layers = make([][]*seat, deepest+1)
	seated := map[*seat]bool{}
	var visit func(s *seat)
	visit = func(s *seat) {
		if !seated[s] {
			seated[s], layers[s.layer] = true, append(layers[s.layer], s)
			for _, above := range s.above {
				visit(above)
			}
		}
	}
	for _, s := range slices.Backward(topDown) {
		visit(s)
	}
	return layers
}

// align moves a layer's boxes as near to their neighbours as they can get without overlapping.
func align(layer []*seat, neighbours func(*seat) []*seat) {
	for _, s := range layer {
		var sum, count float32
		for _, other := range neighbours(s) {
			if len(other.above)+len(other.below) <= hubAbove { // A hub would pull everything to one place.
				sum, count = sum+other.x, count+1
			}
		}
		s.wish = s.x
		if count > 0 {
			s.wish = sum / count
		}
	}
	slices.SortStableFunc(layer, func(a, b *seat) int { return cmp.Compare(a.wish, b.wish) })

	// Boxes that get in each other's way join a run, which goes where they wish to on average.
	type run struct {
		count       int
		left, width float32
	}
	var runs []run
	for _, s := range layer {
		r := run{1, s.wish - s.width/2, s.width + columnGap}
		for len(runs) > 0 && runs[len(runs)-1].left+runs[len(runs)-1].width > r.left {
			last := runs[len(runs)-1]
			share := float32(r.count) / float32(last.count+r.count)
			r, runs = run{last.count + r.count, last.left + share*(r.left-last.width-last.left), last.width + r.width}, runs[:len(runs)-1]
		}
		runs = append(runs, r)
	}
	for _, r := range runs {
		for _, s := range layer[:r.count] {
			s.x, r.left = r.left+s.width/2, r.left+s.width+columnGap
		}
		layer = layer[r.count:]
	}
}

// settle stacks the layers from the top left corner, and returns their size.
func settle(layers [][]*seat) (size layout.Point) {
	all := slices.Concat(layers...)
	leftmost := slices.MinFunc(all, func(a, b *seat) int { return cmp.Compare(a.x-a.width/2, b.x-b.width/2) })
	left := leftmost.x - leftmost.width/2
	for _, layer := range layers {
		top := size.Y
		for _, s := range layer {
			s.x, s.y = s.x-left, top+s.height/2
			size.X, size.Y = max(size.X, s.x+s.width/2), max(size.Y, top+s.height+layerGap)
		}
	}
	return size
}

// port returns where an edge meets a cell of the box's upper (-1) or lower (1) row.
func (s *seat) port(row []cell, index int8, side float32) layout.Point {
	at := layout.Point{X: s.x, Y: s.y + side*s.height/2}
	if index >= 0 {
		widths := spread(row, int(s.width))
		at.X += float32(widths[index])/2 - s.width/2
		for _, width := range widths[:index] {
			at.X += float32(width)
		}
	}
	return at
}
