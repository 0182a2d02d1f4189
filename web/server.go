// Package web serves the explorer: its page, the page's websocket, links and the HTTP API.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"time"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/internal/cache"
	"github.com/isel-explorer/isel-explorer/static"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/assets"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/live"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// Options configure a Server. Compiler and DataDir are required.
type Options struct {
	Compiler *compiler.Compiler
	Source   []byte // what a new page opens; nil for the first example
	Clang    string // clang's flags for it, if it is source code
	Log      *slog.Logger

	// Tests, if there are any, are compared as Suite says, and their table is the first page.
	Tests []suite.Test
	Suite suite.Options

	DataDir string // where permalinks are kept
	Quota   int64  // bytes that they may take; the default is 1 GB

	URL         string // the public address; empty if the server is reached by its own
	Token       string // what visitors must give; empty for none
	PublicLinks bool   // the read-only forms of links need no token
	MaxSource   int64  // bytes of the largest source that the Compiler takes, if not the default
}

const (
	socketPath = "/ws"
	healthPath = "/healthz"

	defaultQuota  = 1 << 30
	largestLog    = 64 << 20
	linkFormsSize = 32 << 20
)

// A Server is the explorer's HTTP handler.
type Server struct {
	options   Options
	public    *url.URL // nil without Options.URL
	maxBody   int64
	renderer  *viz.Renderer
	explainer *why.Explainer
	reducer   *reduce.Reducer
	routes    *http.ServeMux
	links     *links.Store
	linkForms *cache.Cache[[]byte] // as they were last rendered

	suite *liveSuite // nil without Options.Tests

	requests, pages gate
	transferTime    time.Duration // a client that takes longer to send a body, or to read a reply, is dropped

	closed  context.Context
	close   context.CancelFunc
	sockets sync.WaitGroup

	mu       sync.Mutex
	sessions map[*live.Session]bool
	progress string
	file     state.State // what a new page opens
	saved    bool        // file has changed since the start
}

// New returns a Server, which the caller must close.
func New(options Options) (*Server, error) {
	if options.Compiler == nil || options.DataDir == "" {
		return nil, errors.New("a server needs a compiler and a data folder")
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s := &Server{
		options:      options,
		maxBody:      max(options.MaxSource, largestLog) * 3 / 2, // room for JSON's escapes
		linkForms:    cache.New(linkFormsSize, func(body []byte) int { return cap(body) }),
		explainer:    why.New(options.Compiler),
		reducer:      reduce.New(options.Compiler),
		routes:       http.NewServeMux(),
		links:        links.NewStore(options.DataDir, cmp.Or(options.Quota, defaultQuota)),
		requests:     gate{perClient: 32, total: 128, bytes: 256 << 20},
		pages:        gate{perClient: 100, total: 500},
		transferTime: 30 * time.Second,
		sessions:     map[*live.Session]bool{},
	}
	if options.URL != "" {
		var err error
		if s.public, err = url.Parse(options.URL); err != nil || s.public.Host == "" || s.public.Scheme != "http" && s.public.Scheme != "https" {
			return nil, fmt.Errorf("the public address %q is not a URL such as https://isel.example.com/", options.URL)
		}
	}
	s.file = examples.All()[0].State
	if options.Source != nil {
		s.file = state.OpenWith(options.Source, options.Clang)
	}
	s.renderer = viz.NewRenderer()
	s.closed, s.close = context.WithCancel(context.Background())
	// The first page should not wait for a layout worker to start. If none can, that page says so.
	s.sockets.Go(func() { _, _ = s.renderer.Inline(s.closed, viz.Listing("", nil)) })

	if options.Tests == nil {
		s.routes.HandleFunc("GET /{$}", s.page)
	} else {
		s.suite = &liveSuite{compiler: options.Compiler, tests: options.Tests, options: options.Suite, rebuilt: make(chan struct{}, 1)}
		s.routes.HandleFunc("GET /{$}", s.admit(&s.requests, s.suitePage))
		s.routes.HandleFunc("GET /suite", s.admit(&s.requests, s.suiteNews))
	}
	s.routes.Handle("GET "+assets.Prefix, assets.Handler())
	s.routes.HandleFunc("GET /embed.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, static.Files, "js/app/element.js")
	})
	s.routes.HandleFunc("GET "+healthPath, s.health)
	s.routes.HandleFunc("GET "+socketPath, s.admit(&s.pages, s.socket))
	for route, handle := range map[string]http.HandlerFunc{
		"POST /api/capture": s.capture, "POST /api/links": s.createLink,
		"GET /l/{name}": s.link, embedRoute: s.embed, "GET /oembed": s.oEmbed, "GET /source": s.source,
	} {
		s.routes.HandleFunc(route, s.admit(&s.requests, handle))
	}
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, start := &recorder{ResponseWriter: w, patience: s.transferTime}, time.Now()
	r = withPolicy(reply, r)
	authorize := s.authorize
	if _, route := s.routes.Handler(r); route == embedRoute {
		authorize = s.authorizePanel
	}
	if err := s.checkHost(r); err != nil {
		s.failWith(reply, http.StatusForbidden, err)
	} else if authorize(reply, r) {
		s.routes.ServeHTTP(reply, r)
	}
	s.options.Log.InfoContext(r.Context(), "request", "method", r.Method, "path", r.URL.Path, "status", reply.status,
		"client", s.client(r), "ms", time.Since(start).Milliseconds())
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
	s.mu.Lock()
	start := views.Start{State: s.file, Examples: examples.All()}
	s.mu.Unlock()
	w.Header().Set("Cache-Control", "no-store")
	templ.Handler(views.Page(start)).ServeHTTP(w, r)
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	versions := []string{}
	for _, t := range s.options.Compiler.Toolchains() {
		versions = append(versions, t.Version)
	}
	writeJSON(w, http.StatusOK, map[string]any{
		"status": "ok", "llvm": versions, "sandboxed": compiler.Unsandboxed() == "",
		"sessions": s.pages.inProgress(), "requests": s.requests.inProgress(), "goroutines": runtime.NumGoroutine(),
	})
}
