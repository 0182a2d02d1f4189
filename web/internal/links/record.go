// Package links stores permalinks: a state together with the Captures that it shows.
package links

import (
	"bytes"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Version is the format of the records that this release writes. Every later
// release must open them; testdata holds one of each format.
//
// In format 2, a function may have only its assembly, and each says whether it has details.
const Version = 2

// A Record is all that a link needs to open, with no LLVM.
type Record struct {
	Version   int                 `json:"version"`
	State     state.State         `json:"state"`
	Capture   *capture.Capture    `json:"capture"`
	Base      *capture.Capture    `json:"base,omitempty"`
	Subtarget *compiler.Subtarget `json:"subtarget,omitempty"`
	Why       *why.Explanation    `json:"why,omitempty"`
	Cycles    []scene.BlockCycles `json:"cycles,omitempty"`

	reports scene.Reports
}

// migrate brings a record of an older format up to date.
func (r *Record) migrate() {
	for _, c := range []*capture.Capture{r.Capture, r.Base} {
		if r.Version == 1 && c != nil {
			for _, f := range c.Functions {
				f.Detailed = c.Detailed
			}
		}
	}
}

// Inputs returns what the record's scenes are made from.
func (r *Record) Inputs() scene.Inputs {
	return scene.Inputs{Latest: r.Capture, Base: r.Base, Subtarget: r.Subtarget, Stored: true, Experiments: scene.Experiments{Why: r.Why, Cycles: r.Cycles}, Memo: &scene.Memo{}, Reports: &r.reports}
}

// Scene returns the linked view.
func (r *Record) Scene() *scene.Scene { return scene.New(r.State, r.Inputs()) }

// Serves reports whether the record holds every compile that a state needs.
func (r *Record) Serves(s state.State) bool {
	wanted, held := s.Inputs(), r.State.Inputs()
	return len(wanted) <= len(held) && slices.EqualFunc(wanted, held[:len(wanted)], func(a, b state.Input) bool {
		x, errX := s.Request(a)
		y, errY := r.State.Request(b)
		return errX == nil && errY == nil && x.LLVM == y.LLVM && slices.Equal(x.Flags, y.Flags) && bytes.Equal(x.Source, y.Source)
	})
}
