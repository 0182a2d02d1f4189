package probe

import (
	"math"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A backlog is what a packed compile has yet to put into its Capture. Memory peaks
// while the child runs, so until then these are kept in a fraction of the room.
type backlog struct {
	diagnostics []piece        // those before the Capture's own
	texts       [][]stagedText // in lists that are never copied to grow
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

func fieldsOf(said *capture.Diagnostic) [5]*string {
	return [...]*string{(*string)(&said.Severity), &said.Message, &said.Function, &said.Pass, &said.Kind}
}

// putAsideDiagnostics is called between passes, since a removal looks for its reason among its own pass's.
func (d *decoder) putAsideDiagnostics() {
	if len(d.capture.Diagnostics) < backlogList {
		return
	}
	for i := range d.capture.Diagnostics {
		for _, field := range fieldsOf(&d.capture.Diagnostics[i]) {
			d.keepText(*field)
		}
	}
	d.diagnostics, d.capture.Diagnostics = append(d.diagnostics, d.archive.cut()), d.capture.Diagnostics[:0]
}

// allDiagnostics returns a copy. The archive's last frame must have ended.
func (d *decoder) allDiagnostics() (all []capture.Diagnostic) {
	for _, aside := range d.diagnostics {
		source := aside.reader()
		for r := newReport(source, math.MaxInt64); source.Len()+r.in.Buffered() > 0; {
			all = append(all, capture.Diagnostic{})
			for _, field := range fieldsOf(&all[len(all)-1]) {
				*field = r.word()
			}
		}
	}
	return append(all, d.capture.Diagnostics...)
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
