package web

import (
	"context"
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/bugreport"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/web/internal/live"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(r *http.Request) bool { return s.checkHost(r) == nil }}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has replied
	}
	conn.SetReadLimit(2 * s.maxBody)
	// If the link has gone since the page loaded, its state is compiled afresh.
	link, _ := s.links.Get(r.Context(), r.URL.Query().Get("link"))
	session := live.NewSession(conn, live.Config{
		Compiler: s.options.Compiler, Explain: s.explainer.Explain, Conditions: s.explainer.Conditions,
		Cycles: s.options.Compiler.Cycles, Renderer: s.renderer, Log: s.options.Log, Link: link,
		Scan: func(ctx context.Context, r compiler.Request, o scan.Options, report func(trial.Trial, int, int)) error {
			return scan.Run(ctx, s.options.Compiler, r, o, report)
		},
		Reducer: live.Reducer{
			Reduce: s.reducer.Reduce,
			LitTest: func(ctx context.Context, r *reduce.Result) (string, error) {
				return bugreport.LitTest(ctx, s.options.Compiler, r)
			},
			Report: func(ctx context.Context, r *reduce.Result) (string, error) {
				return bugreport.Markdown(ctx, s.options.Compiler, s.explainer, r)
			},
		},
		Share: func(sc *scene.Scene, withEarlier bool) views.Shared { return s.share(r, sc, withEarlier) },
	})

	s.mu.Lock()
	if s.closed.Err() != nil {
		s.mu.Unlock()
		_ = conn.Close() // the page keeps trying until a server is back
		return
	}
	s.sockets.Add(1)
	defer s.sockets.Done()
	s.sessions[session] = true
	session.Announce(s.progress)
	if s.saved {
		session.FileSaved(s.file.Input)
	}
	s.mu.Unlock()

	// A visitor's pages share one turn in the queue, except on a laptop, where every client has the same address.
	client := s.client(r)
	if s.public == nil && isLoopback(client) {
		client = r.RemoteAddr
	}
	session.Run(compiler.WithClient(s.closed, client))

	s.mu.Lock()
	delete(s.sessions, session)
	s.mu.Unlock()
}

// Announce shows a line of progress in every page, until it is called with "".
func (s *Server) Announce(progress string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress = progress
	for session := range s.sessions {
		session.Announce(progress)
	}
}

// SetSource replaces Options.Source. Open pages follow, unless their text was edited.
func (s *Server) SetSource(source []byte) {
	file := state.OpenWith(source, s.options.Clang)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file, s.saved = file, true
	for session := range s.sessions {
		session.FileSaved(file.Input)
	}
}

// Recompile has the tests and every open page compile again, after an LLVM was rebuilt.
func (s *Server) Recompile() {
	if s.suite != nil {
		s.suite.restart()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for session := range s.sessions {
		session.Rebuilt()
	}
}
