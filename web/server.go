// Package web serves the explorer: its page, the page's websocket and the HTTP API.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/assets"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/live"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// Options configure a Server. Only Compiler is required.
type Options struct {
	Compiler *compiler.Compiler
	Source   []byte // what a new page opens; nil for the first example
	Log      *slog.Logger
}

// A Server is the explorer's HTTP handler.
type Server struct {
	options  Options
	renderer *viz.Renderer
	routes   *http.ServeMux
	closed   context.Context
	close    context.CancelFunc
	sockets  sync.WaitGroup

	mu       sync.Mutex
	sessions map[*live.Session]bool
	progress string
}

// New returns a Server, which the caller must close.
func New(options Options) *Server {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s := &Server{options: options, renderer: viz.NewRenderer(), routes: http.NewServeMux(), sessions: map[*live.Session]bool{}}
	s.closed, s.close = context.WithCancel(context.Background())
	s.routes.HandleFunc("GET /{$}", s.page)
	s.routes.Handle("GET "+assets.Prefix, assets.Handler())
	s.routes.HandleFunc("GET /ws", s.socket)
	s.routes.HandleFunc("POST /api/capture", s.capture)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Close ends the websockets and the layout workers, but not the Compiler.
func (s *Server) Close() error {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.sockets.Wait()
	return s.renderer.Close()
}

func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	start := views.Start{Examples: examples.All()}
	start.State = start.Examples[0].State
	if s.options.Source != nil {
		start.State = state.Open(s.options.Source)
	}
	w.Header().Set("Cache-Control", "no-store")
	templ.Handler(views.Page(start)).ServeHTTP(w, r)
}
