// Package scene works out what a page shows, from its state and the Captures
// that the state asks for. It starts no process, so a stored link makes the same
// scene as a live compile.
package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Material is what a scene is made from.
type Material struct {
	Toolchains  []compiler.Toolchain
	Subtarget   *compiler.Subtarget // nil if the flags name none
	Latest      *capture.Capture    // of the state's input; nil if the request was refused
	Refusal     string
	Elapsed     time.Duration
	LastGood    *capture.Capture // shown while the input does not parse
	Base        *capture.Capture
	BaseRefusal string
	Stored      bool  // the Captures come from a link
	Memo        *Memo // optional
}

// A Scene is a state resolved against its Captures.
type Scene struct {
	Material
	State state.State
	Stale bool // Now is of an earlier input
	Now   Side
	Diff  *Diff // nil if there is no base

	Pictures       []string // SVG, once drawn
	PictureProblem string
}

// New resolves a state.
func New(s state.State, m Material) *Scene {
	scene := &Scene{Material: m, State: s}
	shown := m.Latest
	if !Parsed(shown) && m.LastGood != nil {
		shown, scene.Stale = m.LastGood, true
	}
	scene.Now = locate(shown, s.View)
	scene.Diff = scene.diff()
	return scene
}

// At returns another view of the same compiles.
func (s *Scene) At(view state.View) *Scene {
	other := s.State
	other.View = view
	return New(other, s.Material)
}

// Parsed reports whether a compile got as far as its first pass.
func Parsed(c *capture.Capture) bool { return c != nil && c.Status != capture.InvalidInput }

// Settings returns the pickers' values once the extra flags have had their say.
func (s *Scene) Settings() state.Settings {
	flags, err := s.State.Input.Flags()
	if err != nil {
		return s.State.Input.Settings
	}
	return state.SettingsOf(s.State.Input.LLVM, flags)
}

// Command returns the llc command that does the same compile.
func (s *Scene) Command() string {
	request, err := s.State.Request(s.State.Input)
	if err != nil {
		return ""
	}
	return compiler.JoinFlags(append([]string{"llc"}, request.Flags...))
}

// BaseSummary says in what the base's input differs from the one in view.
func (s *Scene) BaseSummary() string {
	inputs := s.State.Inputs()
	now, base := inputs[0], inputs[len(inputs)-1]
	var parts []string
	if s.Base != nil && s.Latest != nil && s.Base.LLVM != s.Latest.LLVM {
		parts = append(parts, "LLVM "+s.Base.LLVM)
	}
	// Flags that cannot be read are reported as the compile's problem.
	nowFlags, _ := now.Flags()
	baseFlags, _ := base.Flags()
	for _, flag := range baseFlags {
		if !slices.Contains(nowFlags, flag) {
			parts = append(parts, flag)
		}
	}
	for _, flag := range nowFlags {
		name, _, _ := strings.Cut(strings.TrimRight(flag, "0123"), "=")
		if !slices.ContainsFunc(baseFlags, func(other string) bool { return strings.HasPrefix(other, name) }) {
			parts = append(parts, "no "+flag)
		}
	}
	if base.Source != now.Source {
		parts = append(parts, "other IR")
	}
	return cmp.Or(strings.Join(parts, ", "), "the same input")
}

// BaseProblem says why the base did not compile to the end, if it did not.
func (s *Scene) BaseProblem() string {
	if s.BaseRefusal != "" {
		return "The base was not compiled: " + s.BaseRefusal
	}
	if s.Base == nil || s.Base.Failure == nil {
		return ""
	}
	n := failureNotice(s.Base)
	if n.Line > 0 {
		n.Title += fmt.Sprintf(" on line %d", n.Line)
	}
	return fmt.Sprintf("In the base, %s: %s", strings.Replace(n.Title, "The ", "the ", 1), n.Text)
}
