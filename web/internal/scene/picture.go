package scene

import (
	"context"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/viz"
)

// CanGraph reports whether the stage has a picture as well as a text.
func (s *Scene) CanGraph() bool { return s.Now.Stage != nil && s.Now.Stage.Kind != capture.KindAsm }

// AsGraph reports whether the stage is shown as a picture.
func (s *Scene) AsGraph() bool {
	if s.Now.IsDAG() {
		return s.Now.DAG != nil && !s.State.View.DAGAsText
	}
	return s.CanGraph() && s.State.View.CodeAsGraph
}

// Graph returns the picture of the stage.
func (s *Scene) Graph() *viz.Graph {
	if s.Now.DAG == nil {
		return viz.CFG(s.Now.Text())
	}
	g := viz.DAG(s.DAG())
	if number := s.StepNumber(); number > 0 {
		step := s.Now.DAG.Trace[number-1]
		for _, n := range step.Changed {
			if n.ID > s.newestNodeBefore(number) {
				g.Mark(NodeName(n.ID), viz.Added)
			}
		}
		if step.Outcome == capture.Morphed {
			g.Mark(NodeName(step.Node.ID), viz.Changed)
		}
	}
	if id, ok := s.Now.FailedNode(); ok {
		g.Mark(NodeName(id), viz.Failed)
	}
	return g
}

// newestNodeBefore returns the highest id in use before a step of the trace.
func (s *Scene) newestNodeBefore(number int) (newest int) {
	for _, n := range s.Now.DAG.Nodes {
		newest = max(newest, n.ID)
	}
	for _, step := range s.Now.DAG.Trace[:number-1] {
		for _, n := range step.Changed {
			newest = max(newest, n.ID)
		}
	}
	return newest
}

// Draw fills Pictures, or PictureProblem.
func (s *Scene) Draw(ctx context.Context, r *viz.Renderer) {
	if !s.AsGraph() {
		return
	}
	svg, err := r.Inline(ctx, s.Graph())
	if err != nil {
		s.PictureProblem = err.Error()
		return
	}
	s.Pictures = []string{string(svg)}
}
