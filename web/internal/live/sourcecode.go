package live

import (
	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// code is what the editor shows beside source code.
type code struct {
	Language    string               `json:"language"`
	Diagnostics []capture.Diagnostic `json:"diagnostics,omitempty"` // those of clang's that have a line, beside the failure
	Costs       *scene.Costs         `json:"costs,omitempty"`
}

func codeOf(sc *scene.Scene) *code {
	t := sc.Translation()
	if t == nil {
		return nil
	}
	c := &code{Language: t.LanguageName(), Costs: sc.Costs()}
	if sc.Latest != nil {
		for _, d := range sc.Latest.Diagnostics {
			if d.Kind == capture.FromClang && d.Line > 0 {
				c.Diagnostics = append(c.Diagnostics, d)
			}
		}
	}
	return c
}

// costsRequest returns the compile that the costs of source code's lines still need, or nil. Nothing else waits for it.
func costsRequest(input *side, sc *scene.Scene) []compiler.Request {
	c, f := sc.Now.Capture, sc.Now.Function
	if sc.Stale || f == nil || f.Detailed || f.AssemblyOnly || c.Clang == nil || c.Origin != capture.FromProbe || c.Failure != nil || input.stored != nil {
		return nil
	}
	// It is spelled as a click on a line asks for it, so that the click finds it running.
	r := input.input
	r.Wanted, r.Detailed = capture.Wanted{Limited: true, Names: []string{f.Name}, OrFirst: true}, true
	if f == c.Functions[0] && sc.State.View.Func == "" {
		r.Wanted.Names = nil
	}
	return []compiler.Request{r}
}
