package live

import (
	"cmp"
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

// A preview is the place that was in view as a compile began, which comes ahead of the rest.
type preview struct {
	place state.View
	ready chan *capture.Capture
}

func placeOf(view state.View) state.View {
	return state.View{Func: view.Func, Stage: cmp.Or(view.Stage, capture.Selected), Block: view.Block}
}

func newPreview(view state.View) preview {
	return preview{placeOf(view), make(chan *capture.Capture, 1)}
}

func (p preview) request() *compiler.Preview {
	return &compiler.Preview{Function: p.place.Func, Stage: p.place.Stage, Block: p.place.Block, Show: func(c *capture.Capture) {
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
	if p, v := c.preview.place, placeOf(view); p.Func != v.Func || p.Stage != v.Stage || p.Block != v.Block || c.wait(soon) {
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

// showPreview sends the stage in view while the rest of its compile runs. The whole compile then finds its layout cached.
func (s *Session) showPreview(ctx context.Context, u update, compiles []*compile) {
	if s.outdated != nil || u.State.View.DrawAll || u.State.Compare.Against == state.OtherFunction {
		return // these need more than the one function, or their picture takes longer than the compile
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
	sc := scene.New(u.State, m)
	elsewhere := len(s.sights) == 0 || !sameFunction(s.sights[len(s.sights)-1].side, sc.Now)
	sc = s.carrySelection(u, sc)
	if sc.Draw(ctx, s.renderer); compiles[0].isRunning() {
		s.sendPanes(ctx, reply{Seq: u.Seq, Result: resultOf(sc)}, views.PreviewPanes(sc, elsewhere))
	}
}

func sameFunction(a, b scene.Side) bool {
	return a.Function != nil && b.Function != nil && a.Function.Name == b.Function.Name
}
