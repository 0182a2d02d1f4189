// Package live keeps one page up to date over its websocket. The browser sends
// its whole state, and gets back the panes that differ from those it has.
package live

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

const (
	writeTimeout = 20 * time.Second
	pingEvery    = 25 * time.Second // proxies drop idle connections after a minute
)

// A Session serves one connection.
type Session struct {
	Link  *links.Record // the permalink that the page opened, if any
	Share func(*scene.Scene) views.Shared

	conn     *websocket.Conn
	compiler *compiler.Compiler
	renderer *viz.Renderer
	log      *slog.Logger

	work      sync.WaitGroup
	writing   sync.Mutex
	rebuilt   atomic.Bool
	telling   sync.Mutex
	news      reply
	announced chan struct{}

	// One update is answered at a time, so these need no lock.
	life           context.Context // ends with the connection
	why            *experiment
	scans          map[string]*experiment
	compiles       []*compile
	plain          *compile // of the input without details, which stands in while they are captured
	sights         []sight
	rail           railed
	lastGood       *capture.Capture
	outdated       *compile // the input as LLVM compiled it before a rebuild, while that is the last change
	memo           scene.Memo
	sent           held
	latest, before setup
}

// NewSession returns a session for a connection, which Run closes.
func NewSession(conn *websocket.Conn, c *compiler.Compiler, r *viz.Renderer, log *slog.Logger) *Session {
	return &Session{conn: conn, compiler: c, renderer: r, log: log, announced: make(chan struct{}, 1), sent: held{}, scans: map[string]*experiment{}}
}

// spawn keeps a fault in one page's work from ending the server, as net/http does for a request.
func (s *Session) spawn(work func()) {
	s.work.Go(func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.log.Error("answering a page failed", "panic", fault, "stack", string(debug.Stack()))
				s.Announce("The explorer failed on this view. The server's log says how.")
			}
		}()
		work()
	})
}

// Run serves updates until the connection or ctx ends. A newer update cancels the one before.
func (s *Session) Run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer s.work.Wait()
	defer cancel()
	s.life = ctx
	s.work.Go(func() { s.keepAlive(ctx) })

	var sources []string
	abandon := func() {}
	for {
		u, err := s.read(&sources)
		if err != nil {
			s.log.DebugContext(ctx, "websocket closed", "reason", err)
			return
		}
		abandon()
		if u.UseRunLine {
			u.State.Input = u.State.Input.WithRunLine()
		}
		if u.Forget {
			s.lastGood = nil
		}
		u.request, _ = u.State.Request(u.State.Input)
		u.request.Packed = true // so that experiments find the page's compile in the cache
		s.steerScans(u, u.request)
		if s.why != nil && !sameCompile(s.why.request, u.request) {
			s.why.stop()
			s.why = nil
		}
		compiles := s.compilesFor(ctx, u.State, u.Share || u.State.View.NeedsDetail()) // a link must hold all that its reader may ask for
		answering, stop := context.WithCancel(ctx)
		answered := make(chan struct{})
		abandon = func() { stop(); <-answered }
		s.spawn(func() {
			defer close(answered)
			s.answer(answering, u, compiles)
		})
	}
}

// read returns the next update. A long source comes ahead of it as a binary message,
// which spares both ends its JSON, and joins those that the update may refer to.
func (s *Session) read(sources *[]string) (u update, err error) {
	const mostSources = 4 // two of the last update, and two new
	kind, message, err := s.conn.ReadMessage()
	for err == nil && kind == websocket.BinaryMessage && len(*sources) < mostSources {
		*sources = append(*sources, string(message))
		kind, message, err = s.conn.ReadMessage()
	}
	if err == nil {
		err = json.Unmarshal(message, &u)
	}
	if err == nil {
		*sources, err = u.fillSources(*sources)
		u.Sources = nil // a second copy of each
	}
	return u, err
}

func (s *Session) keepAlive(ctx context.Context) {
	defer s.conn.Close() // which ends the reader
	ticks := time.NewTicker(pingEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.announced:
			s.send(s.takeNews())
		case <-ticks.C:
			if s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) != nil {
				return
			}
		}
	}
}

// Announce shows a line of progress in the page, or hides it if empty.
func (s *Session) Announce(progress string) { s.tell(func(r *reply) { r.Progress = &progress }) }

// FileSaved offers the page the new content of the file that the server was started on.
func (s *Session) FileSaved(content state.Input) { s.tell(func(r *reply) { r.File = &content }) }

// Rebuilt has the page compile again, because an LLVM has changed.
func (s *Session) Rebuilt() {
	s.rebuilt.Store(true)
	s.tell(func(r *reply) { r.Rebuilt = true })
}

// tell never waits for the page: news that it has not read yet is merged.
func (s *Session) tell(add func(*reply)) {
	s.telling.Lock()
	defer s.telling.Unlock()
	add(&s.news)
	select {
	case s.announced <- struct{}{}:
	default:
	}
}

func (s *Session) takeNews() reply {
	s.telling.Lock()
	defer s.telling.Unlock()
	news := s.news
	s.news = reply{}
	return news
}

func (s *Session) sendPanes(ctx context.Context, r reply, panes []views.Pane) {
	changes, hashes, err := s.sent.patchFor(ctx, panes)
	if err != nil || len(changes) == 0 && r.Result == nil && !r.Done {
		return
	}
	maps.Copy(s.sent, hashes)
	r.Panes = changes
	s.send(r)
}

func (s *Session) send(r reply) {
	s.writing.Lock()
	defer s.writing.Unlock()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // which would double the size of HTML
	if encoder.Encode(r) != nil || s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || s.conn.WriteMessage(websocket.TextMessage, text.Bytes()) != nil {
		_ = s.conn.Close() // the browser connects again, and gets every pane
	}
}
