package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// RunInUse returns the RUN line or pasted command that has the page's settings, or else the one that makes its input, or none.
func (s *Scene) RunInUse() (inUse lit.RunLine, hasSettings bool) {
	settings := s.Settings()
	current, _ := settings.Flags() // none match if they cannot be read
	for _, run := range s.RunLines() {
		wanted := state.SettingsOfRun(settings.LLVM, run)
		if flags, _ := wanted.Flags(); slices.Equal(flags, current) && wanted.Run == settings.Run { // Join made them
			return run, true
		}
		if run.Number == settings.Run {
			inUse = run
		}
	}
	return inUse, false
}

// inputNotices say what was taken from a paste or a RUN line, and what was supplied to a fragment.
// Whether a report's failure is reproduced comes first.
func (s *Scene) inputNotices() []Notice {
	if s.Latest == nil {
		return nil
	}
	n := Notice{Severity: capture.Note}
	run, _ := s.RunInUse()
	notes := slices.Clone(run.Notes)
	if !run.ReadsSource() && run.Tools == nil {
		notes = slices.Insert(notes, 0, fmt.Sprintf("llc reads what line %d makes of this text.", run.Line))
	}
	for _, d := range s.Latest.Diagnostics {
		switch d.Kind {
		case capture.Reproduction:
			notes, n.LLVM = slices.Insert(notes, 0, d.Message), d.LLVM
		case capture.AboutInput:
			notes = append(notes, d.Message)
		}
	}
	n.Text = strings.Join(notes, "\n")
	if notes == nil {
		return nil
	}
	return []Notice{n}
}
