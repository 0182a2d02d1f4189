package scene

import (
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// BaseOnlyFunctions returns the functions that the base has and this side has not.
func (s *Scene) BaseOnlyFunctions() (functions []*capture.Function) {
	switch {
	case !Parsed(s.Base) || !Parsed(s.Latest):
	case len(s.Latest.Functions) == 0:
		return s.Base.Functions
	case s.Diff != nil && s.Diff.Report != nil:
		for _, f := range s.Diff.Report.Functions {
			if f.B == "" {
				functions = append(functions, s.Base.Function(f.A))
			}
		}
	}
	return functions
}

// InBase returns a view of the base alone, for a function that only the base has.
func (s *Scene) InBase(view state.View) *Scene {
	inputs := s.State.Inputs()
	base := state.State{Version: s.State.Version, Input: inputs[len(inputs)-1], Compare: state.Comparison{Against: state.Nothing}, View: view}
	return New(base, Inputs{Latest: s.Base, Stored: s.Stored, ReadOnly: s.ReadOnly, BaseOnly: true})
}
