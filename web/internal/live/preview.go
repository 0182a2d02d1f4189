package live

import (
	"context"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// A compile that ends within this time is shown only once, whole.
const previewAfter = 40 * time.Millisecond

// A preview is the stage that was in view as a compile began, which comes ahead of the rest.
type preview struct {
	function, stage string
	ready           chan *capture.Capture
}

func newPreview(view state.View) preview {
	return preview{view.Func, view.WantedStage(), make(chan *capture.Capture, 1)}
}

func (p preview) request() *compiler.Preview {
	return &compiler.Preview{Function: p.function, Stage: p.stage, Show: func(c *capture.Capture) {
		select {
		case p.ready <- c:
		default: // from a second try of the compile
		}
	}}
}

// awaitPreview returns a stand-in for a slow compile, or nil once there is no need for one.
func (c *compile) awaitPreview(ctx context.Context, view state.View) *compile {
	soon, cancel := context.WithTimeout(ctx, previewAfter)
	defer cancel()
	if c.preview.function != view.Func || c.preview.stage != view.WantedStage() || c.wait(soon) {
		return nil
	}
	select {
	case <-ctx.Done():
	case <-c.done:
	case partial := <-c.preview.ready:
		standIn := &compile{request: c.request, done: make(chan struct{}), capture: partial}
		close(standIn.done)
		return standIn
	}
	return nil
}

// railed is the function whose stages the page's rail lists.
type railed struct {
	function string
	failing  bool // it is in view only because the compile failed there
}

func railOf(sc *scene.Scene) railed {
	if sc.Now.Function == nil {
		return railed{}
	}
	return railed{sc.Now.Function.Name, sc.Now.Function.Name != sc.State.View.Func && sc.Now.Capture.Failure != nil}
}

// showPreview sends the stage in view while the rest of its compile runs. The whole compile then finds its layout cached.
func (s *Session) showPreview(ctx context.Context, u update, compiles []*compile) {
	switch {
	case s.outdated != nil, u.State.Compare.Against == state.OtherFunction: // these need more than the one function
		return
	case s.rail.failing && !u.Forget: // only the compile's end tells which function is in view
		return
	case u.State.View.DrawAll: // its picture takes longer than the compile
		return
	}
	standIn := compiles[0].awaitPreview(ctx, u.State.View)
	if standIn == nil {
		return
	}
	m, ok := s.gather(ctx, u.State, slices.Concat([]*compile{standIn}, compiles[1:]))
	if !ok || !compiles[0].isRunning() {
		return
	}
	m.Partial, m.Toolchains, m.Search = true, s.compiler.Toolchains(), u.Search
	sc := s.carrySelection(u, scene.New(u.State, m))
	if sc.Draw(ctx, s.renderer); ctx.Err() == nil && compiles[0].isRunning() {
		s.sendPanes(ctx, reply{Seq: u.Seq, Result: resultOf(sc)}, views.PreviewPanes(sc, railOf(sc).function != s.rail.function))
		s.rail = railOf(sc)
	}
}
