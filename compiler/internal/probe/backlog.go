package probe

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A backlog is what a packed compile has yet to put into its Capture. Memory peaks while the
// child runs, so until then these stay small, and in lists that are never copied to grow.
type backlog struct {
	diagnostics [][]capture.Diagnostic // those before the Capture's own
	texts       [][]stagedText
}

const backlogList = 512 // items

// A stagedText says that the unchanged stage at a place stands in for one with this text.
type stagedText struct {
	function *function
	text     *packedText
	place    int
}

func (b *backlog) addText(t stagedText) {
	if len(b.texts) == 0 || len(b.texts[len(b.texts)-1]) == backlogList {
		b.texts = append(b.texts, make([]stagedText, 0, backlogList))
	}
	b.texts[len(b.texts)-1] = append(b.texts[len(b.texts)-1], t)
}

// putAsideDiagnostics is called between passes, since a removal looks for its reason among its own pass's.
func (b *backlog) putAsideDiagnostics(c *capture.Capture) {
	if len(c.Diagnostics) > backlogList*7/8 {
		b.diagnostics, c.Diagnostics = append(b.diagnostics, c.Diagnostics), make([]capture.Diagnostic, 0, backlogList)
	}
}

// allDiagnostics returns a copy.
func (b *backlog) allDiagnostics(c *capture.Capture) []capture.Diagnostic {
	return slices.Concat(append(b.diagnostics, c.Diagnostics)...)
}

// placeTexts makes the stages of one function, or of all if that is nil.
func (b *backlog) placeTexts(only *function) {
	for _, texts := range b.texts {
		for _, t := range texts {
			if only == nil || only == t.function {
				idle := t.function.Stages[t.place]
				t.function.Stages[t.place] = &capture.Stage{Name: idle.Name, Title: idle.Title, Kind: idle.Kind, Packed: t.text}
			}
		}
	}
}
