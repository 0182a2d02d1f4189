// Package web serves the explorer: its page, the page's websocket and the HTTP API.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/a-h/templ"
	"github.com/adrg/xdg"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/static"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/assets"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/live"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// Options configure a Server. Only Compiler is required.
type Options struct {
	Compiler *compiler.Compiler
	Source   []byte // what a new page opens; nil for the first example
	Log      *slog.Logger
	DataDir  string // where permalinks are kept; empty for the user's data folder
	URL      string // the public address, from which links are made; empty for the one that each request names
}

// A Server is the explorer's HTTP handler.
type Server struct {
	options  Options
	renderer *viz.Renderer
	routes   *http.ServeMux
	links    *links.Store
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
	s.links = links.NewStore(cmp.Or(options.DataDir, filepath.Join(xdg.DataHome, "isel-explorer")))
	s.closed, s.close = context.WithCancel(context.Background())
	s.routes.HandleFunc("GET /{$}", s.page)
	s.routes.Handle("GET "+assets.Prefix, assets.Handler())
	s.routes.HandleFunc("GET /ws", s.socket)
	s.routes.HandleFunc("POST /api/capture", s.capture)
	s.routes.HandleFunc("POST /api/links", s.createLink)
	s.routes.HandleFunc("GET /l/{name}", s.link)
	s.routes.HandleFunc("GET /l/{name}/embed", s.embed)
	s.routes.HandleFunc("GET /oembed", s.oEmbed)
	s.routes.HandleFunc("GET /embed.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static.Files, "js/element.js") })
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.routes.ServeHTTP(w, withPolicy(w, r))
}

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
