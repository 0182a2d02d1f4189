package scene

import (
	"cmp"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// Up to this much assembly, in bytes, detailed compiles of both sides cost too little to ask first.
const quickToPart = 32 << 10

// MayPart reports whether the function in view first differs from the base in a stage that has steps.
func (s *Scene) MayPart() bool {
	d := s.Diff
	return d != nil && !s.Partial && !s.Stale && lineage.MayPart(d.Function, d.Then.Function, d.Now.Function) && s.hasProbeOnBothSides()
}

func (s *Scene) hasProbeOnBothSides() bool {
	return s.Diff.Then.Capture.Origin == capture.FromProbe && s.Diff.Now.Capture.Origin == capture.FromProbe
}

// WantsParting reports whether both sides should be compiled with their steps, to find the first that differs.
func (s *Scene) WantsParting() bool {
	return s.MayPart() && (s.State.View.Stepping || !s.Stored && len(s.Now.Function.Assembly()) <= quickToPart)
}

// Parting returns the first step at which the function in view and the base's differ, or nil if that is not known.
func (s *Scene) Parting() *lineage.Parting {
	if !s.MayPart() {
		return nil
	}
	memo, d := cmp.Or(s.Memo, &Memo{}), s.Diff
	if memo.parted != d.Function {
		memo.parted, memo.parting = d.Function, lineage.FirstParting(d.Function, d.Then.Function, d.Now.Function)
	}
	return memo.parting
}
