package web

import (
	"maps"
	"net/http"
	"slices"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/web/internal/live"
)

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has replied
	}
	conn.SetReadLimit(2 * maxBody)
	session := &live.Session{Conn: conn, Compiler: s.options.Compiler, Renderer: s.renderer, Log: s.options.Log}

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
