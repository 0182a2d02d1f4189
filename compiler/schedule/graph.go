// Package schedule answers questions about a scheduler's regions: what is on
// the critical path, what orders two instructions, and why a unit was picked.
package schedule

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Graph is a region with its instructions.
type Graph struct {
	*capture.Region
	Number int // among the stage's regions, from 1

	units map[int]*Unit // by id
}

// A Unit is a unit of a Graph.
type Unit struct {
	capture.Unit
	Text    string         // its line of MIR
	Members []capture.Line // those within a bundle
	Place   int            // in the final order, from 1
	Pick    int            // which of the Picks chose it, from 1; 0 for none
	Depth   int            // the longest sum of latencies that leads to it
	In, Out []capture.Edge
}

// Regions returns those of a stage, and false if they were not recorded.
func Regions(f *capture.Function, stage *capture.Stage) (graphs []*Graph, isRecorded bool) {
	recorded := f.Schedule(stage.Name)
	if recorded == nil {
		return nil, false
	}
	lines, lineOf := f.Lines(stage), map[int]int{}
	for i, line := range lines {
		lineOf[line.ID] = i
	}
	for i, region := range recorded.Regions {
		g := &Graph{Region: region, Number: i + 1, units: make(map[int]*Unit, len(region.Units))}
		for place, u := range region.Units {
			unit := &Unit{Unit: u, Place: place + 1}
			if at, isListed := lineOf[u.Instruction]; isListed {
				unit.Text, unit.Members = instructionAt(lines[at:])
			}
			g.units[u.ID] = unit
		}
		for n, pick := range region.Picks {
			g.units[pick.Unit].Pick = n + 1
		}
		for _, e := range slices.Concat(region.Edges, region.Unmet) {
			g.units[e.From].Out, g.units[e.To].In = append(g.units[e.From].Out, e), append(g.units[e.To].In, e)
		}
		g.findDepths()
		graphs = append(graphs, g)
	}
	return graphs, true
}

func instructionAt(lines []capture.Line) (text string, members []capture.Line) {
	tidy := func(line capture.Line) string { return strings.TrimSpace(syntax.WithoutSlotIndex(line.Text)) }
	text, isBundle := strings.CutSuffix(tidy(lines[0]), " {")
	for _, line := range lines[1:] {
		if !isBundle || tidy(line) == "}" {
			break
		}
		members = append(members, capture.Line{Text: tidy(line), ID: line.ID})
	}
	return text, members
}

// findDepths goes by the edges and not by the final order, since LLVM counts the unmet ones too.
func (g *Graph) findDepths() {
	waiting := make(map[int]int, len(g.units))
	var ready []*Unit
	for id, u := range g.units {
		waiting[id] = len(u.In)
		if len(u.In) == 0 {
			ready = append(ready, u)
		}
	}
	for i := 0; i < len(ready); i++ {
		for _, e := range ready[i].Out {
			to := g.units[e.To]
			to.Depth = max(to.Depth, ready[i].Depth+e.Latency)
			if waiting[e.To]--; waiting[e.To] == 0 {
				ready = append(ready, to)
			}
		}
	}
}

// Unit returns nil for an id that the region lacks.
func (g *Graph) Unit(id int) *Unit { return g.units[id] }

// InOrder returns the units in their final order.
func (g *Graph) InOrder() []*Unit {
	units := make([]*Unit, len(g.Units))
	for i, u := range g.Units {
		units[i] = g.units[u.ID]
	}
	return units
}

// Holding returns the unit of an instruction or of its bundle, or nil.
func (g *Graph) Holding(instruction int) *Unit {
	for _, u := range g.units {
		if u.Instruction == instruction || slices.ContainsFunc(u.Members, func(member capture.Line) bool { return member.ID == instruction }) {
			return u
		}
	}
	return nil
}

// Largest returns the region with the most units, or nil.
func Largest(regions []*Graph) *Graph {
	if len(regions) == 0 {
		return nil
	}
	return slices.MaxFunc(regions, func(a, b *Graph) int { return len(a.Units) - len(b.Units) })
}

// A Path is a chain of units, with the edge between each and the next.
type Path struct {
	Units  []*Unit
	Edges  []capture.Edge
	Cycles int
}

// pathTo follows edges back from a unit for as long as there is one. It ends even if damaged edges form a cycle.
func (g *Graph) pathTo(u *Unit, edgeTo func(*Unit) (capture.Edge, bool)) *Path {
	p := &Path{Units: []*Unit{u}}
	for e, goesOn := edgeTo(u); goesOn && len(p.Units) < len(g.units); e, goesOn = edgeTo(g.units[e.From]) {
		p.Units, p.Edges, p.Cycles = append(p.Units, g.units[e.From]), append(p.Edges, e), p.Cycles+e.Latency
	}
	slices.Reverse(p.Units)
	slices.Reverse(p.Edges)
	return p
}

// CriticalPath returns the chain with the most latency. Its Cycles include the edge to the end of the region, as LLVM's do.
func (g *Graph) CriticalPath() *Path {
	last := slices.MaxFunc(g.InOrder(), func(a, b *Unit) int { return a.Depth + a.ExitLatency - b.Depth - b.ExitLatency })
	p := g.pathTo(last, func(u *Unit) (best capture.Edge, isFound bool) {
		for _, e := range u.In {
			if u.Depth > 0 && g.units[e.From].Depth+e.Latency == u.Depth && best.Kind != capture.DataEdge {
				best, isFound = e, true
			}
		}
		return best, isFound
	})
	p.Cycles += last.ExitLatency
	return p
}

// Ordering returns the fewest binding edges that keep one of two units ahead of the other.
// It is nil if there are none, so that the scheduler was free to swap them.
func (g *Graph) Ordering(a, b *Unit) *Path {
	if a.Place > b.Place {
		a, b = b, a
	}
	reachedBy := map[int]capture.Edge{}
	for queue := []*Unit{a}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == b {
			return g.pathTo(b, func(u *Unit) (capture.Edge, bool) {
				e, isReached := reachedBy[u.ID]
				return e, isReached
			})
		}
		for _, e := range queue[0].Out {
			if _, isReached := reachedBy[e.To]; !isReached && e.IsBinding() && g.units[e.To].Place > queue[0].Place {
				reachedBy[e.To], queue = e, append(queue, g.units[e.To])
			}
		}
	}
	return nil
}
