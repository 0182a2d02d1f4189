// Package scene works out what a page shows, from its state and the Captures
// that the state asks for. It starts no process, so a stored link makes the same
// scene as a live compile.
package scene

import (
	"cmp"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Inputs are what a scene is made from.
type Inputs struct {
	Toolchains    []compiler.Toolchain
	Subtarget     *compiler.Subtarget // nil if the flags name none
	Latest        *capture.Capture    // of the state's input; nil if the request was refused
	Refusal       string
	Elapsed       time.Duration
	LastGood      *capture.Capture // shown while the input does not parse
	Base          *capture.Capture
	BaseRefusal   string
	Partial       bool   // Latest is a preview, and has only the function in view
	Pending       bool   // more of the Captures is on its way
	AwaitsParting bool   // the steps of both sides are yet to be captured
	Stored        bool   // the Captures come from a link
	ReadOnly      bool   // the scene is for the panel, which cannot ask for more
	BaseOnly      bool   // Latest is a link's base, shown for a function that the other side lacks
	Rebuilt       bool   // Base is the same input, on LLVM as it was before a rebuild
	Search        string // what the user is looking for in the stage
	Experiments   Experiments
	Memo          *Memo    // optional
	Reports       *Reports // optional, and may be shared
}

// A Scene is a state resolved against its Captures.
type Scene struct {
	Inputs
	State    state.State
	Stale    bool // Now is of an earlier input
	Now      Side
	Diff     *Diff     // nil if there is no base
	Replay   *Replay   // nil unless steps are in view
	Selected *Selected // nil unless a value is followed

	Scheduling *Scheduling // nil unless a schedule is in view

	Resumable string // the stage to offer, after the MIR of the one in view could not be saved

	Pictures       []string // SVG, once drawn
	PictureProblem string
	plan           *Plan
}

// New resolves a state.
func New(s state.State, in Inputs) *Scene {
	scene := &Scene{Inputs: in, State: s}
	shown := in.Latest
	if !Parsed(shown) && in.LastGood != nil {
		shown, scene.Stale = in.LastGood, true
	}
	if shown != nil {
		scene.State.View = withFunctionOfLine(shown, scene.opened(shown, s.View))
	}
	scene.Now = locate(shown, scene.State.View)
	scene.Replay = scene.replay()
	scene.Selected = scene.follow()
	scene.Scheduling = scene.scheduling()
	scene.Diff = scene.diff()
	return scene
}

// At returns another view of the same compiles.
func (s *Scene) At(view state.View) *Scene {
	other := s.State
	other.View = view
	return New(other, s.Inputs)
}

// Parsed reports whether a compile got as far as its first pass.
func Parsed(c *capture.Capture) bool { return c != nil && c.Status != capture.InvalidInput }

// Settings returns the pickers' values once the extra flags have had their say.
func (s *Scene) Settings() state.Settings {
	flags, err := s.State.Input.Flags()
	if err != nil {
		return s.State.Input.Settings
	}
	settings := s.State.Input.WithFlags(flags)
	if settings.LLVM == "" && len(s.Toolchains) > 0 {
		settings.LLVM = s.Toolchains[0].Name // an address must name it, for an explorer with another default
	}
	return settings
}

// IsLog reports whether the input is a log, on which no LLVM ran.
func (s *Scene) IsLog() bool { return s.Latest != nil && s.Latest.Origin == capture.FromLog }

// RunLines returns the input's RUN lines that call llc.
func (s *Scene) RunLines() []lit.RunLine {
	if s.IsLog() {
		return nil
	}
	memo := cmp.Or(s.Memo, &Memo{})
	if source := s.State.Input.Source; memo.source != source {
		memo.source, memo.runs = source, lit.RunLines(s.State.Input.Bytes())
	}
	return memo.runs
}

// Command returns the llc command that does the same compile.
func (s *Scene) Command() string {
	flags, err := s.State.Flags(s.State.Input)
	if err != nil || s.IsLog() {
		return ""
	}
	if t := s.Translation(); t != nil {
		return CommandOf(t)
	}
	if s.Latest != nil && s.Latest.Origin == capture.FromLLC {
		flags = s.Latest.Flags // an old llc needs flags of its own
	}
	return llcflags.Command(flags)
}
