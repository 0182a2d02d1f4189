package web

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
)

// A gate bounds how many requests of a kind are in progress, and so the memory that they hold.
type gate struct {
	perClient, total int
	bytes            int64 // of their bodies together

	mu       sync.Mutex
	clients  map[string]int
	requests int
	held     int64
}

var (
	errTooMany    = errors.New("you have too many requests in progress; try again in a moment")
	errOverloaded = errors.New("the server is overloaded; try again in a moment")
)

func (g *gate) enter(client string, size int64) (leave func(), err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.clients[client] >= g.perClient:
		return nil, errTooMany
	case g.requests >= g.total || g.held > 0 && g.held+size > g.bytes:
		return nil, errOverloaded
	case g.clients == nil:
		g.clients = map[string]int{}
	}
	g.clients[client]++
	g.requests, g.held = g.requests+1, g.held+size
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.clients[client]--; g.clients[client] == 0 {
			delete(g.clients, client)
		}
		g.requests, g.held = g.requests-1, g.held-size
	}, nil
}

func (g *gate) inProgress() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.requests
}

// client names who a request is from. Only a proxy on this machine is believed about that.
func (s *Server) client(r *http.Request) string {
	peer, _, _ := net.SplitHostPort(r.RemoteAddr) // net/http has set it
	forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if s.public != nil && forwarded != "" && isLoopback(peer) {
		return strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
	}
	return peer
}

// admit lets a request through a gate, or refuses it at once.
func (s *Server) admit(g *gate, handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		size := r.ContentLength
		if size > s.maxBody {
			s.fail(w, r, s.errTooLarge())
			return
		} else if size < 0 {
			size = s.maxBody / 4 // unknown
		}
		client := s.client(r)
		leave, err := g.enter(client, size)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		defer leave()
		handle(w, r.WithContext(compiler.WithClient(r.Context(), client)))
	}
}

// A recorder notes a reply's status for the log, and starts the reader's time when the reply starts.
type recorder struct {
	http.ResponseWriter
	status   int
	patience time.Duration
}

func (w *recorder) WriteHeader(status int) {
	w.status = status
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.patience)) // not every writer has one
	w.ResponseWriter.WriteHeader(status)
}

func (w *recorder) Write(content []byte) (int, error) {
	if w.status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(content)
}

func (w *recorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.status = http.StatusSwitchingProtocols
	return http.NewResponseController(w.ResponseWriter).Hijack()
}
