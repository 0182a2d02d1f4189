package live

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A call is a compile that waits for the test to end it.
type call struct {
	compiler.Request
	ctx    context.Context
	finish chan error
}

// String spells what the call wants, such as "f,g detailed".
func (c call) String() string {
	text := "all"
	if c.Wanted.Limited {
		text = strings.Join(c.Wanted.Names, ",")
	}
	if text == "" {
		text = "first"
	}
	if c.Detailed {
		text += " detailed"
	}
	return text
}

// A fakeCompiler takes each word of a source, such as "f=nop", for a function and its only instruction.
type fakeCompiler struct{ calls chan call }

func (fakeCompiler) Toolchains() []compiler.Toolchain { return nil }

func (fakeCompiler) Subtarget(context.Context, compiler.Request) (*compiler.Subtarget, error) {
	return &compiler.Subtarget{}, nil
}

func (f fakeCompiler) Capture(ctx context.Context, r compiler.Request) (*capture.Capture, error) {
	c := call{r, ctx, make(chan error, 1)}
	f.calls <- c
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-c.finish:
		if err != nil {
			return nil, err
		}
		return fakeCapture(r), nil
	}
}

func fakeCapture(r compiler.Request) *capture.Capture {
	c := &capture.Capture{Status: capture.OK, LLVM: "22.0.0"}
	for i, word := range strings.Fields(string(r.Source)) {
		name, opcode, _ := strings.Cut(word, "=")
		f := &capture.Function{Name: name, Line: i + 1, AssemblyOnly: !r.Wanted.Has(name) && (i > 0 || len(r.Wanted.Names) > 0)}
		if !f.AssemblyOnly {
			f.Detailed = r.Detailed
			f.Stages = []*capture.Stage{{Name: capture.Input, Kind: capture.KindIR, Text: fmt.Sprintf("  ir_%s %s\n", opcode, name)}}
		}
		f.Stages = append(f.Stages, &capture.Stage{Name: capture.Asm, Kind: capture.KindAsm, Text: "\t" + opcode + "\n"})
		c.Functions, c.Asm = append(c.Functions, f), c.Asm+f.Assembly()
	}
	return c
}

func large(source string) string { return source + strings.Repeat(" ", 100<<10) }

// A page is the browser's end of a session.
type page struct {
	t     *testing.T
	conn  *websocket.Conn
	calls chan call
	seq   int
	panes map[string]string
}

func open(t *testing.T, link *links.Record) *page {
	p := &page{t: t, calls: make(chan call, 16), panes: map[string]string{}}
	renderer := viz.NewRenderer()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			NewSession(conn, Config{Compiler: fakeCompiler{p.calls}, Renderer: renderer, Log: slog.Default(), Link: link}).Run(t.Context())
		}
	}))
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	p.conn = conn
	t.Cleanup(func() {
		conn.Close()
		server.Close()
		renderer.Close()
	})
	return p
}

// send shows the input stage of a source, against a base if one is given.
func (p *page) send(view state.View, sources ...string) {
	p.seq++
	view.Stage = capture.Input
	s := state.State{View: view}
	if len(sources) > 1 {
		s.Compare.Base = &state.Input{}
	}
	if err := p.conn.WriteJSON(map[string]any{"seq": p.seq, "state": s, "sources": sources}); err != nil {
		p.t.Fatal(err)
	}
}

// expect returns the next calls, which may come in any order.
func (p *page) expect(want ...string) (calls []call) {
	p.t.Helper()
	var got []string
	for range want {
		select {
		case c := <-p.calls:
			calls, got = append(calls, c), append(got, c.String())
		case <-time.After(30 * time.Second):
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		p.t.Fatalf("the compiles are for %q, want %q", got, want)
	}
	return calls
}

func (p *page) answer(want ...string) {
	p.t.Helper()
	for _, c := range p.expect(want...) {
		c.finish <- nil
	}
}

// readUntil takes in replies until one to the latest update meets the condition.
func (p *page) readUntil(what string, holds func(reply) bool) {
	p.t.Helper()
	for {
		var r reply
		_ = p.conn.SetReadDeadline(time.Now().Add(30 * time.Second))
		_, message, err := p.conn.ReadMessage()
		if err == nil {
			err = json.Unmarshal(message, &r)
		}
		if err != nil {
			p.t.Fatalf("waiting for %s: %v", what, err)
		}
		for id, parts := range r.Panes {
			if parts[0] != nil {
				p.panes[id] = *parts[0]
			}
		}
		if (r.Seq == p.seq || r.Progress != nil) && holds(r) {
			return
		}
	}
}

func (p *page) seesEarly(pane, text string) {
	p.t.Helper()
	p.readUntil(text, func(r reply) bool {
		if r.Done {
			p.t.Fatal("the page is whole before its compile has ended")
		}
		return strings.Contains(p.panes[pane], text)
	})
}

// settlesOn also checks that nothing more was compiled.
func (p *page) settlesOn(pane, text string) {
	p.t.Helper()
	p.readUntil("the last reply", func(r reply) bool { return r.Done })
	if !strings.Contains(p.panes[pane], text) || len(p.calls) > 0 {
		p.t.Fatalf("with %d more compiles, %s lacks %q:\n%s", len(p.calls), pane, text, p.panes[pane])
	}
}

func TestASmallModuleIsCompiledOnceAndDetailsForOneFunction(t *testing.T) {
	p := open(t, nil)
	p.send(state.View{}, "f=nop g=ret")
	p.answer("all")
	p.settlesOn("canvas", "ir_nop f")
	p.send(state.View{Func: "g"}, "f=nop g=ret")
	p.settlesOn("canvas", "ir_ret g")
	p.send(state.View{Func: "g", Stepping: true}, "f=nop g=ret")
	p.answer("g detailed")
	p.settlesOn("canvas", "ir_ret g")
}

func TestAnotherFunctionOfALargeModuleIsCapturedWithProgress(t *testing.T) {
	p, source := open(t, nil), large("f=nop g=ret")
	p.send(state.View{}, source)
	p.answer("first")
	p.settlesOn("canvas", "ir_nop f")

	p.send(state.View{Func: "g"}, source)
	slow := p.expect("g")[0]
	p.seesEarly("notices", "Capturing")
	slow.Progress("Running greedy")
	p.readUntil("progress", func(r reply) bool { return r.Progress != nil && *r.Progress == "Running greedy" })
	p.send(state.View{Func: "g", CodeAsGraph: false, Centre: "t1"}, source) // which must not restart it
	p.seesEarly("notices", "Capturing")
	slow.finish <- nil
	p.settlesOn("canvas", "ir_ret g")

	p.send(state.View{Func: "f"}, source)
	p.settlesOn("canvas", "ir_nop f")
}

func TestALineOfTheSourceLeadsToItsFunction(t *testing.T) {
	p, source := open(t, nil), large("f=nop g=ret")
	p.send(state.View{}, source)
	p.answer("first")
	p.settlesOn("canvas", "ir_nop f")
	p.send(state.View{Node: "L2"}, source)
	p.expect("g detailed")
}

func TestAComparisonCapturesTheFunctionsWhoseOutputChanged(t *testing.T) {
	p := open(t, nil)
	p.send(state.View{}, large("f=nop g=ret h=add"), large("f=nop g=ret h=sub"))
	p.answer("first", "first")
	p.answer("h", "h")
	p.settlesOn("function-table", "<code>input</code>")
	if table := p.panes["function-table"]; strings.Count(table, "same assembly") != 1 || !strings.Contains(table, "1 function were not captured") {
		t.Error(table)
	}
}

func TestAnEditCancelsTheCompileBefore(t *testing.T) {
	p := open(t, nil)
	p.send(state.View{}, "f=old")
	outdated := p.expect("all")[0]
	p.send(state.View{}, "f=new")
	p.answer("all")
	p.settlesOn("canvas", "ir_new")
	if outdated.ctx.Err() == nil {
		t.Error("it still runs")
	}
}

func TestAPreviewComesAheadOfItsCompile(t *testing.T) {
	p := open(t, nil)
	p.send(state.View{}, "f=nop")
	slow := p.expect("all")[0]
	slow.Preview.Show(fakeCapture(slow.Request))
	p.seesEarly("canvas", "ir_nop")
	slow.finish <- nil
	p.settlesOn("rail", "input")
}

func TestABusyServerIsWaitedOutAndAnErrorIsTriedAgain(t *testing.T) {
	p := open(t, nil)
	p.send(state.View{}, "f=nop")
	p.expect("all")[0].finish <- compiler.ErrBusy
	p.expect("all")[0].finish <- &compiler.RefusedError{Reason: "no such LLVM"}
	p.settlesOn("notices", "no such LLVM")
	p.send(state.View{}, "f=nop")
	p.answer("all")
	p.settlesOn("canvas", "ir_nop")
}

func TestALinkCompilesOnlyWhatItLacks(t *testing.T) {
	source := large("f=nop g=ret")
	link := &links.Record{State: state.State{Input: state.Input{Source: source}}}
	link.Capture = fakeCapture(compiler.Request{Source: []byte(source), Wanted: capture.Only("f"), Detailed: true})
	p := open(t, link)
	p.send(state.View{Stepping: true}, source)
	p.settlesOn("canvas", "ir_nop f")
	p.send(state.View{Func: "g"}, source)
	p.expect("g")[0].finish <- &compiler.RefusedError{Reason: "no such LLVM"}
	p.settlesOn("notices", "The link holds no more")
	p.send(state.View{Func: "g"}, source)
	p.answer("g")
	p.settlesOn("canvas", "ir_ret g")
}
