// Package live keeps one page up to date over its websocket. The browser sends
// its whole state, and gets back the panes that differ from those it has.
package live

import (
	"context"
	"hash/maphash"
	"log/slog"
	"runtime/debug"
	"strings"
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
	progress  atomic.Pointer[string]
	announced chan struct{}

	// One update is answered at a time, so these need no lock.
	compiles []*compile
	lastGood *capture.Capture
	memo     scene.Memo
	sent     map[string]uint64 // hashes of the panes that the browser has
}

// NewSession returns a session for a connection, which Run closes.
func NewSession(conn *websocket.Conn, c *compiler.Compiler, r *viz.Renderer, log *slog.Logger) *Session {
	return &Session{conn: conn, compiler: c, renderer: r, log: log, announced: make(chan struct{}, 1), sent: map[string]uint64{}}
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
	s.work.Go(func() { s.keepAlive(ctx) })

	var sources []string
	abandon := func() {}
	for {
		var u update
		err := s.conn.ReadJSON(&u)
		if err == nil {
			sources, err = u.fillSources(sources)
		}
		if err != nil {
			s.log.DebugContext(ctx, "websocket closed", "reason", err)
			return
		}
		abandon()
		compiles := s.compilesFor(ctx, u.State)
		answering, stop := context.WithCancel(ctx)
		answered := make(chan struct{})
		abandon = func() { stop(); <-answered }
		s.spawn(func() {
			defer close(answered)
			s.answer(answering, u, compiles)
		})
	}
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
			s.send(reply{Progress: s.progress.Load()})
		case <-ticks.C:
			if s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) != nil {
				return
			}
		}
	}
}

// Announce shows a line of progress in the page, or hides it if empty. It never waits for the page.
func (s *Session) Announce(progress string) {
	s.progress.Store(&progress)
	select {
	case s.announced <- struct{}{}:
	default:
	}
}

// gather waits for the compiles. With none, the state is still the link's.
func (s *Session) gather(ctx context.Context, st state.State, compiles []*compile) (m scene.Material, ok bool) {
	if compiles == nil {
		if m = s.Link.Material(); len(st.Inputs()) == 1 {
			m.Base = nil
		}
		return m, true
	}
	for _, c := range compiles {
		if !c.wait(ctx) {
			return m, false
		}
	}
	// Flags that name no subtarget fail the compile too, which says why.
	m.Subtarget, _ = s.compiler.Subtarget(ctx, compiles[0].request)
	m.Latest, m.Elapsed, m.Refusal = compiles[0].capture, compiles[0].elapsed, compiles[0].refusal()
	if len(compiles) > 1 {
		m.Base, m.BaseRefusal = compiles[1].capture, compiles[1].refusal()
	}
	return m, true
}

func (s *Session) answer(ctx context.Context, u update, compiles []*compile) {
	m, ok := s.gather(ctx, u.State, compiles)
	if !ok {
		return
	}
	m.Toolchains, m.Memo = s.compiler.Toolchains(), &s.memo
	if scene.Parsed(m.Latest) {
		s.lastGood = m.Latest
	} else if s.lastGood == nil && scene.Parsed(m.Base) {
		s.lastGood = m.Base // after a reload, the input before the last edit
	}
	m.LastGood = s.lastGood

	sc := scene.New(u.State, m)
	r := reply{Seq: u.Seq, Result: &result{Parsed: scene.Parsed(m.Latest), Stored: m.Stored, Settings: sc.Settings()}}
	if m.Latest != nil {
		r.Result.Failure = m.Latest.Failure
	}
	drawn := make(chan struct{})
	picture := *sc
	s.spawn(func() {
		defer close(drawn)
		picture.Draw(ctx, s.renderer)
	})
	panes := views.Panes(sc)
	if u.Share {
		pane := views.SharePane(s.Share(sc))
		delete(s.sent, pane.ID) // the dialog was emptied when it closed
		panes = append(panes, pane)
	}
	s.sendPanes(ctx, r, panes)
	<-drawn
	s.sendPanes(ctx, reply{Seq: u.Seq, Done: true}, views.PicturePanes(&picture))
}

var paneSeed = maphash.MakeSeed()

func (s *Session) sendPanes(ctx context.Context, r reply, panes []views.Pane) {
	r.Panes = map[string]string{}
	hashes := map[string]uint64{}
	for _, pane := range panes {
		var html strings.Builder
		if err := pane.Body.Render(ctx, &html); err != nil {
			return // ctx has ended: nothing else can fail a write to memory
		}
		if hash := maphash.String(paneSeed, html.String()); hash != s.sent[pane.ID] {
			r.Panes[pane.ID], hashes[pane.ID] = html.String(), hash
		}
	}
	if ctx.Err() != nil {
		return
	}
	for id, hash := range hashes {
		s.sent[id] = hash
	}
	s.send(r)
}

func (s *Session) send(r reply) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || s.conn.WriteJSON(r) != nil {
		_ = s.conn.Close() // the browser connects again, and gets every pane
	}
}
