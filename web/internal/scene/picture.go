package scene

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const (
	// Past this many boxes, which is about 300 nodes with their leaves, a layout is slow and the picture no help.
	largestWhole = 250
	// So a larger graph opens on this many boxes, around this many starting points.
	neighbourhood = 48
	maxSeeds      = 6
)

// CanGraph reports whether the stage has a picture as well as a text.
func (s *Scene) CanGraph() bool { return s.Now.Stage != nil && s.Now.Stage.Kind != capture.KindAsm }

// AsGraph reports whether the stage is shown as a picture.
func (s *Scene) AsGraph() bool {
	if s.Now.IsDAG() {
		return s.Now.DAG != nil && !s.State.View.DAGAsText
	}
	return s.Region() != nil || s.CanGraph() && s.State.View.CodeAsGraph && s.Replay == nil && s.Form() == ""
}

// A Plan is the pictures of a stage before their layout: one, or the base's and then this side's.
type Plan struct {
	Graphs       []*viz.Graph
	Shown, Total int  // boxes of the last
	Large        bool // too large to draw whole unless the user insists
	Unseen       int  // matches of the search that are left out
	NextUnseen   string
}

// Plan returns what Draw lays out. It is kept, so call it before the scene is shared between goroutines.
func (s *Scene) Plan() *Plan {
	if s.plan != nil {
		return s.plan
	}
	s.plan = new(Plan)
	if !s.AsGraph() {
		return s.plan
	}
	if s.Region() != nil {
		s.planSchedule()
		return s.plan
	}
	graphs, changes := s.wholeGraphs()
	view, whole := s.State.View, graphs[len(graphs)-1]
	for i, g := range graphs {
		if view.ChangesOnly && s.CanShowDiff() {
			graphs[i] = g.Around(changes, 1, g.Len(), view.Expanded)
		}
		s.plan.Large = s.plan.Large || graphs[i].Len() > largestWhole
	}
	if s.plan.Large && !view.DrawAll {
		seeds := s.seeds(changes)
		for i, g := range graphs {
			graphs[i] = g.Around(seeds, neighbourhood, neighbourhood, view.Expanded)
		}
	}
	part := graphs[len(graphs)-1]
	s.plan.Graphs, s.plan.Shown, s.plan.Total = graphs, part.Len(), whole.Len()
	if s.Search != "" && part.Len() < whole.Len() {
		s.plan.findUnseen(whole.Find(s.Search), part.Find(s.Search), view.Centre)
	}
	return s.plan
}

// findUnseen goes on from the centre, so that asking again and again visits every match.
func (p *Plan) findUnseen(matches, seen []string, centre string) {
	after := slices.Index(matches, centre) + 1
	unseen := slices.DeleteFunc(slices.Concat(matches[after:], matches[:after]), func(id string) bool { return slices.Contains(seen, id) })
	if p.Unseen = len(unseen); p.Unseen > 0 {
		p.NextUnseen = unseen[0]
	}
}

// seeds picks where a large graph opens: on the step, the selection, or the changes. With none it opens on its root.
func (s *Scene) seeds(changes []string) []string {
	view, dag := s.State.View, s.DAG()
	if focus := s.Focus(); focus != "" && s.Replay != nil && (s.Search == "" || view.Centre == "") {
		return append([]string{focus}, changes[:min(len(changes), maxSeeds)]...)
	}
	isCentre := func(n capture.Node) bool { return NodeName(n.ID) == view.Centre }
	if view.Centre != "" && (dag == nil || slices.ContainsFunc(dag.Nodes, isCentre) || slices.Contains(changes, view.Centre)) {
		return []string{view.Centre}
	}
	// A click on a node in sight changes the kin, and must not move the picture.
	if clicked := view.Ref().Kind == state.DAGNode && view.Node != view.Centre; !clicked {
		if kin := slices.Sorted(maps.Keys(s.Highlight().Nodes)); kin != nil {
			return kin[:min(len(kin), maxSeeds)]
		}
	}
	return changes[:min(len(changes), maxSeeds)]
}

// wholeGraphs also returns the ids of what is marked in them.
func (s *Scene) wholeGraphs() (graphs []*viz.Graph, changes []string) {
	if s.Now.DAG == nil {
		return []*viz.Graph{viz.CFG(s.Now.Text())}, nil
	}
	if s.CanShowDiff() {
		merged, before, after := viz.Diff(s.Diff.Then.DAG, s.Now.DAG, s.Diff.DAG)
		return map[state.Layout][]*viz.Graph{state.Merged: {merged}, state.SideBySide: {before, after}, state.Current: {after}}[s.Layout()], merged.Marked()
	}
	var g *viz.Graph
	if r := s.Replay; r.Step() != nil {
		g, _, _ = viz.Diff(r.Before, r.After, compare.Phases(r.Before, r.After))
	} else {
		g = viz.DAG(s.DAG())
	}
	if id, ok := s.Now.FailedNode(); ok {
		g.MarkFailed(NodeName(id))
	}
	return []*viz.Graph{g}, g.Marked()
}

// Draw fills Pictures, or PictureProblem.
func (s *Scene) Draw(ctx context.Context, r *viz.Renderer) {
	graphs := s.Plan().Graphs
	s.Pictures = make([]string, len(graphs))
	var layouts errgroup.Group
	for i, g := range graphs {
		layouts.Go(func() error {
			svg, err := r.Inline(ctx, g)
			s.Pictures[i] = string(svg)
			return err
		})
	}
	if err := layouts.Wait(); err != nil {
		s.PictureProblem = err.Error()
	}
}
