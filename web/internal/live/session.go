// Package live keeps one page up to date over its websocket. The browser sends
// its whole state, and gets back the panes that differ from those it has.
//
// A Session is a connection, a set of jobs, and one render at a time.
package live

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// A Compiler is what a page needs of a [compiler.Compiler].
type Compiler interface {
	Capture(context.Context, compiler.Request) (*capture.Capture, error)
	Subtarget(context.Context, compiler.Request) (*compiler.Subtarget, error)
	Toolchains() []compiler.Toolchain
}

// Config is what a Session works with. Only Link is optional.
type Config struct {
	Compiler   Compiler
	Explain    func(context.Context, compiler.Request, why.Question) (*why.Explanation, error)
	Conditions func(ctx context.Context, r compiler.Request, c *capture.Capture, functions ...string) (map[string]map[int]capture.Condition, error)
	Scan       func(ctx context.Context, r compiler.Request, o scan.Options, report func(t trial.Trial, done, total int)) error
	Cycles     func(ctx context.Context, llvm string, s compiler.Simulation) (*capture.Estimate, error)
	Reducer    Reducer
	Share      func(sc *scene.Scene, withEarlier bool) views.Shared
	Renderer   *viz.Renderer
	Log        *slog.Logger
	Link       *links.Record // the permalink that the page opened
}

// A Session serves one page.
type Session struct {
	config  Config
	conn    *connection
	work    sync.WaitGroup
	rebuilt atomic.Bool
}

// NewSession returns a session for a connection, which Run closes.
func NewSession(conn *websocket.Conn, config Config) *Session {
	return &Session{config: config, conn: newConnection(conn)}
}

// Run serves updates until the connection or ctx ends. A newer update cancels the render of the one before.
func (s *Session) Run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer s.work.Wait()
	defer cancel()
	s.work.Go(func() { s.conn.keepAlive(ctx) })

	r := &renderer{
		Config: s.config, conn: s.conn, spawn: s.spawn,
		jobs:        newJobs(ctx, s.config.Compiler, s.spawn, s.Announce, s.askForState),
		experiments: newExperiments(ctx, s.config, s.spawn),
	}
	abandon := func() {}
	for {
		u, err := s.conn.read()
		if err != nil {
			s.config.Log.DebugContext(ctx, "websocket closed", "reason", err)
			return
		}
		abandon()
		r.begin(&u, s.rebuilt.Swap(false))
		rendering, stop := context.WithCancel(ctx)
		rendered := make(chan struct{})
		abandon = func() { stop(); <-rendered }
		s.spawn(func() {
			defer close(rendered)
			r.render(rendering, u)
		})
	}
}

// spawn keeps a fault in one page's work from ending the server, as net/http does for a request.
func (s *Session) spawn(work func()) {
	s.work.Go(func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.config.Log.Error("answering a page failed", "panic", fault, "stack", string(debug.Stack()))
				s.Announce("The explorer failed on this view. The server's log says how.")
			}
		}()
		work()
	})
}

// Announce shows a line of progress in the page, or hides it if empty.
func (s *Session) Announce(progress string) { s.conn.announce(progress) }

// FileSaved offers the page the new content of the file that the server was started on.
func (s *Session) FileSaved(content state.Input) { s.conn.tell(func(r *reply) { r.File = &content }) }

// Rebuilt has the page compile again, because an LLVM has changed.
func (s *Session) Rebuilt() {
	s.rebuilt.Store(true)
	s.askForState()
}

// askForState has the browser send its state again, which starts a render.
func (s *Session) askForState() { s.conn.tell(func(r *reply) { r.Rebuilt = true }) }
