package web

import (
	"maps"
	"net/http"
	"slices"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/web/internal/live"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has replied
	}
	conn.SetReadLimit(2 * maxBody)
	session := &live.Session{Conn: conn, Compiler: s.options.Compiler, Renderer: s.renderer, Log: s.options.Log}
	session.Share = func(sc *scene.Scene) views.Shared { return s.share(r, sc) }
	// If the link has gone since the page loaded, its state is compiled afresh.
	session.Link, _ = s.links.Get(r.URL.Query().Get("link"))

	s.mu.Lock()
	if s.closed.Err() != nil {
		s.mu.Unlock()
		_ = conn.Close() // the page keeps trying until a server is back
		return
	}
	s.sockets.Add(1)
	defer s.sockets.Done()
	s.sessions[session] = true
	progress := s.progress
	s.mu.Unlock()

	session.Announce(progress)
	session.Run(s.closed)

	s.mu.Lock()
	delete(s.sessions, session)
	s.mu.Unlock()
}

// Announce shows a line of progress in every page, until it is called with "".
func (s *Server) Announce(progress string) {
	s.mu.Lock()
	s.progress = progress
	sessions := slices.Collect(maps.Keys(s.sessions))
	s.mu.Unlock()
	for _, session := range sessions {
		session.Announce(progress)
	}
}
