package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Forms returns the ways to show the stage besides its text and its graph.
func (s *Scene) Forms() (forms []state.Form) {
	if s.hasSchedule() {
		forms = append(forms, state.Schedule)
	}
	if s.CanMeasure() {
		forms = append(forms, state.LiveRanges)
	}
	return forms
}

// Form returns the one of Forms that is in view, or "".
func (s *Scene) Form() state.Form {
	if form := s.State.View.Form; s.Replay == nil && slices.Contains(s.Forms(), form) {
		return form
	}
	return ""
}
