package web

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// A liveSuite runs the server's tests, and again after each rebuild of an LLVM.
type liveSuite struct {
	compiler *compiler.Compiler
	tests    []suite.Test
	options  suite.Options
	rebuilt  chan struct{}

	mu    sync.Mutex
	round suiteRound
}

// A suiteRound is one pass over the tests, as far as it has come.
type suiteRound struct {
	id      string
	suite   *suite.Suite // nil until the tests are read
	runs    []views.SuiteRun
	done    int
	summary *suite.Summary
	isOver  bool
	err     error
}

func (l *liveSuite) update(change func(*suiteRound)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.round)
}

func (l *liveSuite) current() suiteRound {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.round
}

// RunTests starts to compare Options.Tests, if there are any. That goes on until the Server is closed.
func (s *Server) RunTests() {
	if s.suite != nil {
		s.sockets.Go(func() { s.suite.keepCurrent(s.closed) })
	}
}

func (l *liveSuite) keepCurrent(ctx context.Context) {
	ctx = compiler.WithClient(ctx, "suite") // Pages then get their turns.
	for {
		l.update(func(r *suiteRound) { *r = suiteRound{id: rand.Text(), suite: r.suite} })
		err := l.run(ctx)
		if errors.Is(err, suite.ErrRebuilt) {
			err = errors.New("LLVM is being rebuilt; the tests start again when it is ready")
		}
		l.update(func(r *suiteRound) { r.isOver, r.err = true, err })
		select {
		case <-ctx.Done():
			return
		case <-l.rebuilt:
		}
	}
}

func (l *liveSuite) restart() {
	select {
	case l.rebuilt <- struct{}{}:
	default:
	}
}

func (l *liveSuite) run(ctx context.Context) error {
	s, err := suite.New(ctx, l.compiler, l.tests, l.options)
	if err != nil {
		return err
	}
	l.update(func(r *suiteRound) { r.suite = s })
	const summaryInterval = 300 * time.Millisecond
	var summarized time.Time
	summary, err := suite.Summarize(ctx, s, func(run *suite.Run, tally *suite.Tally) error {
		l.update(func(r *suiteRound) {
			if rows := views.SuiteRunOf(s.Header(), run); rows.Rows != nil {
				r.runs = append(r.runs, rows)
			}
			if r.done++; time.Since(summarized) > summaryInterval || r.done == s.Header().Total {
				r.summary, summarized = tally.Summary(), time.Now()
			}
		})
		return nil
	})
	if err == nil {
		l.update(func(r *suiteRound) { r.summary = summary })
	}
	return err
}

// suiteNews tells a page what it lacks, given the round that it shows and how many of its runs it has.
func (s *Server) suiteNews(w http.ResponseWriter, r *http.Request) {
	round, asked := s.suite.current(), r.URL.Query()
	from, _ := strconv.Atoi(asked.Get("from"))
	if asked.Get("round") != round.id || from < 0 || from > len(round.runs) {
		from = 0
	}
	news := map[string]any{"round": round.id, "runs": append([]views.SuiteRun{}, round.runs[from:]...), "done": round.done, "over": round.isOver}
	if round.suite != nil {
		news["total"] = round.suite.Header().Total
	}
	if round.err != nil {
		news["error"] = round.err.Error()
	}
	if round.summary != nil && asked.Get("over") != round.id {
		var html strings.Builder
		_ = views.SuiteSummary(views.SuiteReport{Header: round.suite.Header(), Summary: round.summary, IsLive: true}).Render(r.Context(), &html) // It fails only if the client has gone.
		news["summary"] = html.String()
	}
	w.Header().Set("Cache-Control", "no-store")
	writeJSON(w, http.StatusOK, news)
}

// suitePage is the table, or with a query, the explorer on one of its functions.
func (s *Server) suitePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	switch asked := r.URL.Query(); {
	case asked.Has("explore"):
		s.page(w, r)
	case !asked.Has("test"):
		templ.Handler(views.SuitePage()).ServeHTTP(w, r)
	default:
		run, _ := strconv.Atoi(asked.Get("run")) // There is no RUN line 0.
		opened, err := s.suite.open(r.Context(), asked.Get("test"), run, asked.Get("func"))
		if err != nil {
			templ.Handler(views.UnopenedTest(err.Error()), templ.WithStatus(s.statusOf(r, err))).ServeHTTP(w, r)
			return
		}
		templ.Handler(views.Page(views.Start{State: opened, Examples: examples.All()})).ServeHTTP(w, r)
	}
}

// open returns the state that shows side B of a function, with side A pinned as the base.
func (l *liveSuite) open(ctx context.Context, test string, run int, function string) (opened state.State, err error) {
	s := l.current().suite
	if s == nil {
		return opened, refuse("the tests are still being read; try again in a moment")
	}
	source, lines, err := s.Open(ctx, suite.Place{File: s.Header().Folder + test, Run: run})
	if err != nil {
		return opened, err
	}
	var inputs [2]state.Input
	for side, name := range []string{l.options.A.LLVM, l.options.B.LLVM} {
		llvm, err := l.compiler.Toolchain(name)
		if err != nil {
			return opened, err
		}
		inputs[side] = state.InputOf(source, state.SettingsOfRun(llvm.Name, lines[side]))
	}
	return state.State{
		Version: state.Version, Input: inputs[1], View: state.View{Func: function, Stage: capture.Asm},
		Compare: state.Comparison{Against: state.Pinned, Base: &inputs[0]},
	}, nil
}
