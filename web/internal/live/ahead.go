package live

import (
	"context"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

const (
	// The page counts as idle after this long. Until then the browser needs the processor, and typing may go on.
	idleAfter = 120 * time.Millisecond

	// A newer update waits for the guess under way, so nothing slow is guessed.
	quickCompile = 300 * time.Millisecond
	mostBoxes    = 2000
	largestGuess = 256 << 10 // bytes
)

// A guess is the reply to a state that the user may well ask for next. The browser shows it
// at once, and still sends that state, so a wrong guess is put right by the real reply.
type guess struct {
	State  state.State `json:"state"` // without its sources, which no guess changes
	Panes  patch       `json:"panes"`
	Result *result     `json:"result"`
}

// A setup is an input with the compiles that it was last shown from.
type setup struct {
	input    state.Input
	compiles []*compile
}

// remember keeps the setup before the latest, which is where flipping a toggle back leads.
func (s *Session) remember(input state.Input, compiles []*compile) {
	if compiles == nil || compiles[0].elapsed > quickCompile || input.Source != s.latest.input.Source {
		s.before = setup{}
	} else if len(s.latest.compiles) > 0 && !sameCompile(s.latest.compiles[0].request, compiles[0].request) {
		s.before = s.latest
	}
	s.latest = setup{input, compiles}
}

// workAhead sends guesses while the page is idle, and lays out the other phases.
func (s *Session) workAhead(ctx context.Context, u update, sc *scene.Scene) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(idleAfter):
	}
	if sc.Plan().Total > mostBoxes {
		return
	}
	if undone := s.undone(ctx, sc); undone != nil {
		s.sendGuess(ctx, u.Seq, undone.State, undone)
	}
	likely, possible := sc.NextViews()
	for i, view := range slices.Concat(likely, possible) {
		if ctx.Err() != nil {
			return
		}
		asked := sc.State
		asked.View = view
		if i < len(likely) && sc.Elapsed <= quickCompile {
			s.sendGuess(ctx, u.Seq, asked, sc.At(view))
		} else {
			sc.At(view).Draw(ctx, s.renderer)
		}
	}
}

// undone returns the scene after the last change of settings is taken back, if that needs no compile.
func (s *Session) undone(ctx context.Context, sc *scene.Scene) *scene.Scene {
	if s.before.compiles == nil || sc.Rebuilt || sc.State.View.Node != "" || len(s.scans) > 0 {
		return nil // each of these would have to be carried over
	}
	st := sc.State
	st.Input.Settings = s.before.input.Settings
	if st.Compare.Against == state.LastChange {
		st.Compare.Base = &sc.State.Input
	}
	known := slices.Concat(s.latest.compiles, s.before.compiles)
	var compiles []*compile
	for _, input := range st.Inputs() {
		request, err := st.Request(input)
		i := slices.IndexFunc(known, func(c *compile) bool { return c.serves(request) })
		if err != nil || i < 0 {
			return nil
		}
		compiles = append(compiles, known[i])
	}
	m, ok := s.gather(ctx, st, compiles)
	if !ok || !scene.Parsed(m.Latest) {
		return nil
	}
	m.Toolchains, m.Search = sc.Toolchains, sc.Search
	return scene.New(st, m)
}

func (s *Session) sendGuess(ctx context.Context, seq int, asked state.State, sc *scene.Scene) {
	sc.Draw(ctx, s.renderer)
	if _, asksWhy := sc.Question(); asksWhy || sc.Experiments.Why != nil || sc.Experiments.WhyProblem != "" {
		return
	}
	changes, _, err := s.sent.patchFor(ctx, append(views.Panes(sc), views.PicturePanes(sc)...))
	if err == nil && changes.size() <= largestGuess {
		s.send(reply{Seq: seq, Guess: &guess{asked.WithoutSources(), changes, resultOf(sc)}})
	}
}
