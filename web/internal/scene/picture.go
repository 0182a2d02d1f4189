package scene

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// CanGraph reports whether the stage has a picture as well as a text.
func (s *Scene) CanGraph() bool { return s.Now.Stage != nil && s.Now.Stage.Kind != capture.KindAsm }

// AsGraph reports whether the stage is shown as a picture.
func (s *Scene) AsGraph() bool {
	if s.Now.IsDAG() {
		return s.Now.DAG != nil && !s.State.View.DAGAsText
	}
	return s.CanGraph() && s.State.View.CodeAsGraph && s.Replay == nil
}

// Graphs returns the pictures of the stage: one, or the base's and then this side's.
func (s *Scene) Graphs() []*viz.Graph {
	if !s.CanShowDiff() || s.Diff.DAG == nil {
		return []*viz.Graph{s.graph()}
	}
	merged, before, after := viz.Diff(s.Diff.Then.DAG, s.Now.DAG, s.Diff.DAG)
	graphs := map[state.Layout][]*viz.Graph{state.Merged: {merged}, state.SideBySide: {before, after}}[s.Layout()]
	if graphs == nil {
		graphs = []*viz.Graph{after}
	}
	if view := s.State.View; view.ChangesOnly {
		for i, g := range graphs {
			graphs[i] = g.Around(merged.Marked(), 1, g.Len(), view.Expanded)
		}
	}
	return graphs
}

// Picture returns the stage as one picture that stands alone, even where the page shows text.
func (s *Scene) Picture() *viz.Graph {
	view := s.State.View
	view.DAGAsText = false
	if view.Layout != state.Current {
		view.Layout = state.Merged
	}
	switch s = s.At(view); {
	case s.AsGraph():
		return s.Graphs()[0]
	case s.Now.Stage == nil:
		return viz.Listing(s.Title(), []string{s.Summary()})
	case s.Layout() == state.Merged:
		return viz.Listing(s.Title(), strings.Split(strings.TrimRight(s.Diff.Text.Unified(3), "\n"), "\n"))
	}
	return viz.Listing(s.Title(), s.Lines())
}

func (s *Scene) graph() *viz.Graph {
	if s.Now.DAG == nil {
		return viz.CFG(s.Now.Text())
	}
	g := viz.DAG(s.DAG())
	if r := s.Replay; r.Step() != nil {
		g, _, _ = viz.Diff(r.Before, r.After, compare.Phases(r.Before, r.After))
	}
	if id, ok := s.Now.FailedNode(); ok {
		g.Mark(NodeName(id), viz.Failed)
	}
	return g
}

// Draw fills Pictures, or PictureProblem.
func (s *Scene) Draw(ctx context.Context, r *viz.Renderer) {
	if !s.AsGraph() {
		return
	}
	graphs := s.Graphs()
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
