package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/download"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// gather waits for the compiles. With none, the state is still the link's.
func (s *Session) gather(ctx context.Context, st state.State, compiles []*compile) (m scene.Material, ok bool) {
	if compiles == nil {
		if m = s.Link.Material(); len(st.Inputs()) == 1 {
			m.Base = nil
		}
		return m, true
	}
	for _, c := range compiles {
		if !c.wait(ctx) {
			return m, false
		}
	}
	// Flags that name no subtarget fail the compile too, which says why.
	if c := compiles[0].capture; c == nil || c.Origin != capture.FromLog {
		m.Subtarget, _ = s.compiler.Subtarget(ctx, compiles[0].request)
	}
	m.Latest, m.Elapsed, m.Refusal = compiles[0].capture, compiles[0].elapsed, compiles[0].refusal()
	if len(compiles) > 1 {
		m.Base, m.BaseRefusal = compiles[1].capture, compiles[1].refusal()
	}
	return m, true
}

// Details that take longer than this do not hold up the rest of the view.
const detailPatience = 150 * time.Millisecond

func (s *Session) answer(ctx context.Context, u update, compiles []*compile) {
	// The browser takes any result as the answer to its wish for a download.
	early := u.Download == ""
	if compiles != nil && s.plain != nil && s.plain != compiles[0] {
		without := slices.Concat([]*compile{s.plain}, compiles[1:])
		soon, cancel := context.WithTimeout(ctx, detailPatience)
		defer cancel()
		if early && !compiles[0].wait(soon) {
			s.show(ctx, update{Seq: u.Seq, Seen: u.Seen, Forget: u.Forget, State: u.State, request: u.request}, without, false)
		}
		if compiles[0].wait(ctx) && compiles[0].passedALimit() {
			compiles = without // a click must not turn a result into a failure
		}
	} else if compiles != nil && early {
		s.showPreview(ctx, u, compiles)
	}
	s.show(ctx, u, compiles, true)
}

// Drawing from a cached layout takes less than this.
const cachedPicture = 4 * time.Millisecond

// show sends the panes of an update, and if they are final, goes on with what can wait.
func (s *Session) show(ctx context.Context, u update, compiles []*compile, final bool) {
	m, ok := s.gather(ctx, u.State, compiles)
	if !ok {
		return
	}
	m.Toolchains, m.Memo, m.Search = s.compiler.Toolchains(), &s.memo, u.Search
	if old := s.outdated; old != nil && (compiles == nil || !sameCompile(old.request, compiles[0].request)) {
		s.outdated = nil
	} else if old != nil && u.State.Compare.Against == state.LastChange && old.wait(ctx) && old.capture != m.Latest {
		m.Base, m.BaseRefusal, m.Rebuilt, u.State.Compare.Base = old.capture, "", true, new(u.State.Input)
	}
	if scene.Parsed(m.Latest) {
		s.lastGood = m.Latest
	} else if s.lastGood == nil && scene.Parsed(m.Base) {
		s.lastGood = m.Base // after a reload, the input before the last edit
	}
	m.LastGood = s.lastGood

	sc := s.carrySelection(u, scene.New(u.State, m))
	if !m.Stored || u.State.View.Explain {
		s.steerWhy(sc, u.request)
	}
	found, more := s.findings(u.request)
	if m.Stored && s.why == nil {
		found.Why = m.Experiments.Why
	}
	sc.Experiments = found
	r := reply{Seq: u.Seq, Result: resultOf(sc)}
	if u.Download != "" {
		r.Result.Download, r.Result.Problem = s.download(ctx, u.Download, sc)
	}
	drawn := make(chan struct{})
	sc.Plan()
	picture := *sc
	s.spawn(func() {
		defer close(drawn)
		picture.Draw(ctx, s.renderer)
	})
	panes := views.Panes(sc)
	if u.Share {
		pane := views.SharePane(s.Share(sc))
		delete(s.sent, pane.ID) // the dialog was emptied when it closed
		panes = append(panes, pane)
	}
	select {
	case <-drawn: // its layout was cached, and one reply spares the browser a frame
		r.Done = final
		s.sendPanes(ctx, r, append(panes, views.PicturePanes(&picture)...))
	case <-time.After(cachedPicture):
		s.sendPanes(ctx, r, panes)
		s.awaitLayout(drawn, sc.Plan().Shown)
		s.sendPanes(ctx, reply{Seq: u.Seq, Done: final}, views.PicturePanes(&picture))
	}
	s.rail = railOf(sc)
	if !final {
		return
	}
	sc.State.Input.Settings = sc.Settings() // as the browser has them now
	s.remember(sc.State.Input, compiles)
	if more {
		s.streamFindings(ctx, u.Seq, sc, u.request)
	}
	s.workAhead(ctx, u, sc)
}

// awaitLayout counts the seconds, since Graphviz does not say how far it is.
func (s *Session) awaitLayout(drawn <-chan struct{}, boxes int) {
	ticks := time.Tick(time.Second)
	for seconds := 0; ; seconds++ {
		select {
		case <-drawn:
			if seconds > 0 {
				s.Announce("")
			}
			return
		case <-ticks:
			s.Announce(fmt.Sprintf("Laying out %d boxes: %d s", boxes, seconds+1))
		}
	}
}

// A sight is what one reply showed.
type sight struct {
	seq     int
	request compiler.Request
	side    scene.Side
}

// carrySelection renames the selection if the page chose it in another compile.
func (s *Session) carrySelection(u update, sc *scene.Scene) *scene.Scene {
	s.sights = slices.DeleteFunc(s.sights, func(old sight) bool {
		return old.seq != u.Seen && old.seq < u.Seq-maxUnseen || old.seq < u.Seen || old.seq == u.Seq
	})
	if len(s.sights) > 0 && s.sights[0].seq == u.Seen && !u.Forget && !sameCompile(s.sights[0].request, u.request) {
		if view := sc.State.View; view.Node != "" {
			view.Node = sc.Carry(view.Node, s.sights[0].side)
			sc = sc.At(view)
		}
	}
	s.sights = append(s.sights, sight{u.Seq, u.request, sc.Now})
	return sc
}

// So many replies may be on their way at once. Each holds on to its Capture.
const maxUnseen = 4

func (s *Session) download(ctx context.Context, kind string, sc *scene.Scene) (file *download.File, problem string) {
	var made download.File
	var err error
	if kind == "mir" {
		made, err = download.MIR(ctx, s.compiler, sc)
	} else {
		made, err = download.LitTest(sc)
	}
	if err != nil {
		return nil, "There is nothing to save: " + err.Error() + "."
	}
	return &made, ""
}
