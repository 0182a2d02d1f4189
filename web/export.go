package web

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
	"github.com/isel-explorer/isel-explorer/web/internal/export/panel"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Compile is a request and its result.
type Compile struct {
	Request compiler.Request
	Capture *capture.Capture
}

// An Export is a compile, or a comparison of two, to be passed on without a server.
type Export struct {
	Compile
	Base *Compile // the other side of a diff, if any

	// The view to open on. In a diff it is by default the first difference.
	Func, Block, Stage string
	BaseFunc           string // compare Func with this function of the base
	OpcodesOnly        bool

	// For a comment: the first step that differs in a function, and sentences on how the sides were compiled.
	FirstStep     *lineage.Parting
	FirstStepFunc string
	Notes         []string

	URL string // of the explorer that "open in explorer" should use
}

// WriteHTML writes one page that holds every stage and needs no network.
func (e Export) WriteHTML(ctx context.Context, w io.Writer) error {
	r, err := e.record()
	if err != nil {
		return err
	}
	renderer := viz.NewRenderer()
	defer renderer.Close()
	return panel.WriteFile(ctx, w, renderer, r, e.address(r))
}

// Markdown returns a review comment, with a Mermaid graph of the changed nodes if asked.
func (e Export) Markdown(mermaid bool) (string, error) {
	r, err := e.record()
	if err != nil {
		return "", err
	}
	return comment.Markdown(r.Scene(), comment.Options{Link: e.address(r), Mermaid: mermaid, FirstStep: e.FirstStep, FirstStepFunc: e.FirstStepFunc, Notes: e.Notes}), nil
}

func (e Export) address(r *links.Record) string {
	if e.URL == "" {
		return ""
	}
	return strings.TrimSuffix(e.URL, "/") + "/" + r.State.Fragment()
}

func (c Compile) input() state.Input {
	major, _, _ := strings.Cut(c.Capture.LLVM, ".")
	return state.InputOf(c.Request.Source, state.SettingsOf(major, c.Request.Flags))
}

func (e Export) record() (*links.Record, error) {
	r := &links.Record{Version: links.Version, Capture: e.Capture}
	r.State = state.State{Version: state.Version, Input: e.input(), View: state.View{Func: e.Func, Stage: strings.TrimSuffix(e.Stage, ",0")}}
	if e.Base != nil {
		r.Base = e.Base.Capture
		r.State.Compare = state.Comparison{Against: state.Pinned, Base: new(e.Base.input()), Func: e.BaseFunc, OpcodesOnly: e.OpcodesOnly}
	}
	if err := checkFunctions(e.Capture, []string{e.Func}); err != nil {
		return nil, err
	}
	r.State.View = r.Scene().FirstDifference()
	now := r.Scene().Now
	if now.Stage == nil {
		return r, nil
	}
	if e.Stage != "" && now.Stage.Name != r.State.View.Stage && e.Capture.Failure == nil && !hasStage(r.Base, r.State.View.Stage) {
		return nil, refuse("@%s has no stage %q", now.Function.Name, e.Stage)
	}
	if e.Block != "" {
		r.State.View.Block = slices.IndexFunc(now.Function.Blocks, func(b capture.Block) bool { return b.IsNamed(e.Block) })
		if r.State.View.Block < 0 {
			return nil, refuse("@%s has no DAG for a block %q", now.Function.Name, e.Block)
		}
	}
	return r, nil
}

func hasStage(c *capture.Capture, name string) bool {
	return c != nil && slices.ContainsFunc(c.Functions, func(f *capture.Function) bool { return f.Stage(name) != nil })
}
