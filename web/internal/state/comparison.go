package state

import (
	"cmp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// A Comparison chooses the other side of the diff, which is called the base.
type Comparison struct {
	Against Against   `json:"against,omitempty"`
	Base    *Input    `json:"base,omitempty"` // for LastChange and Pinned; for OtherText, its source alone
	Other   Overrides `json:"other,omitzero"` // for OtherSettings
	Func    string    `json:"func,omitempty"` // for OtherFunction; with Pinned, a function of the base

	OpcodesOnly bool `json:"opcodesOnly,omitempty"`
	Encodings   bool `json:"encodings,omitempty"`
}

// PinnedFunction returns the function of a pinned base that stands for the one in view, or "".
func (c Comparison) PinnedFunction() string {
	if c.Against != Pinned {
		return ""
	}
	return c.Func
}

// Against is a kind of base.
type Against string

// The kinds of base.
const (
	LastChange    Against = ""
	Pinned        Against = "pinned"
	PreviousStage Against = "stage"
	OtherSettings Against = "settings"
	OtherText     Against = "text"
	OtherFunction Against = "function"
	Nothing       Against = "none"
)

// Overrides are the settings in which a base differs from the input. It follows the input in all others.
type Overrides struct {
	LLVM     string `json:"llvm,omitempty"`
	CPU      string `json:"cpu,omitempty"`
	Opt      string `json:"opt,omitempty"`
	Selector string `json:"selector,omitempty"`
	More     string `json:"more,omitempty"`
}

// Layout is a way to show a stage's difference.
type Layout string

// The layouts.
const (
	Current    Layout = "current" // the stage as it is, with what is new marked
	Merged     Layout = "merged"
	SideBySide Layout = "split"
)

// Inputs returns what the state needs compiled: its own input, and the base if that is another.
func (s State) Inputs() []Input {
	base, c := s.Input, s.Compare
	switch {
	case c.Against == OtherSettings:
		base.LLVM, base.CPU = cmp.Or(c.Other.LLVM, base.LLVM), cmp.Or(c.Other.CPU, base.CPU)
		base.Opt, base.Selector = cmp.Or(c.Other.Opt, base.Opt), cmp.Or(c.Other.Selector, base.Selector)
		base.More = strings.TrimSpace(base.More + " " + c.Other.More)
	case c.Against == OtherText && c.Base != nil:
		base.Source, base.Base64 = c.Base.Source, c.Base.Base64
	case (c.Against == LastChange || c.Against == Pinned) && c.Base != nil:
		base = *c.Base
	default:
		return []Input{s.Input}
	}
	return []Input{s.Input, base}
}

// Request returns the compile of one of the state's Inputs.
func (s State) Request(in Input) (compiler.Request, error) {
	r, inputErr := compiler.RequestFor(in.Bytes(), s.runLine(in))
	flags, err := s.Flags(in)
	r.Flags, r.LLVM = flags, in.LLVM
	return r, cmp.Or(err, inputErr)
}

// runLine returns the RUN line that makes llc's input, or none. An edited copy that has no RUN lines takes the page's.
func (s State) runLine(in Input) (run lit.RunLine) {
	if in.Run <= 0 {
		return run
	}
	runs := lit.RunLines(in.Bytes())
	if runs == nil && s.Compare.Against == OtherText {
		runs = lit.RunLines(s.Input.Bytes())
	}
	if in.Run <= len(runs) {
		run = runs[in.Run-1]
	}
	return run
}

// Flags returns the flags of that compile.
func (s State) Flags(in Input) ([]string, error) {
	flags, err := in.Flags()
	if s.Compare.Encodings {
		flags = llcflags.Layer(flags, []string{"-show-mc-encoding"})
	}
	return flags, err
}
