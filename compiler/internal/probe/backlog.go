package probe

import (
	"math"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A backlog is what a packed compile has yet to put into its Capture. Memory peaks
// while the child runs, so until then these are kept in a fraction of the room.
type backlog struct {
	diagnostics []piece           // those before the Capture's own
	packings    [][]stagedPacking // in lists that are never copied to grow
	shelf       []*capture.Stage  // the latest, which most functions can share
}

const backlogList = 512 // items

// A stagedPacking says that the shared stage at a place stands in for one with this content.
type stagedPacking struct {
	function *function
	packing  capture.Packing
	place    int
}

func (b *backlog) addPacking(t stagedPacking) {
	if len(b.packings) == 0 || len(b.packings[len(b.packings)-1]) == backlogList {
		b.packings = append(b.packings, make([]stagedPacking, 0, backlogList))
	}
	b.packings[len(b.packings)-1] = append(b.packings[len(b.packings)-1], t)
}

// shelve is told of a function whose assembly is printed, and takes out the shared stages between its first and last.
func (b *backlog) shelve(f *function) {
	last := len(f.Stages) - 1
	if last < 2 {
		return
	}
	if between := f.Stages[1:last]; !slices.Equal(between, b.shelf) {
		b.shelf = between
	}
	f.shelved, f.Stages = b.shelf, []*capture.Stage{f.Stages[0], f.Stages[last]}
}

func (f *function) unshelve() {
	if f.shelved != nil {
		f.Stages, f.shelved = slices.Concat(f.Stages[:1], f.shelved, f.Stages[1:]), nil
	}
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

// placePackings makes the stages of one function, or of all if that is nil.
func (b *backlog) placePackings(only *function) {
	for _, list := range b.packings {
		for _, t := range list {
			if only == nil || only == t.function {
				t.function.unshelve()
				shared := t.function.Stages[t.place]
				t.function.Stages[t.place] = &capture.Stage{Name: shared.Name, Title: shared.Title, Kind: shared.Kind, Packed: t.packing}
			}
		}
	}
}
