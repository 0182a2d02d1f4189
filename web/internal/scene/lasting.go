package scene

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/resume"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Lasting returns from where the function in view differs from the base for good, or nil if its final code does not.
func (s *Scene) Lasting() *compare.Lasting {
	if s.Diff == nil || s.Diff.Function == nil || s.Partial || s.Diff.Function.AssemblyOnly {
		return nil
	}
	return s.Diff.Function.Lasting()
}

// CanContinue reports whether the base is another LLVM, which could go on from this side's MIR, or this side from the base's.
func (s *Scene) CanContinue() bool {
	inputs := s.State.Inputs()
	if len(inputs) < 2 || s.Diff == nil || s.Diff.Function == nil || s.Stale || s.Partial || s.ReadOnly || s.Rebuilt || s.IsLog() || s.Diff.Function.A != s.Diff.Function.B {
		return false
	}
	if inputs[0].Source != inputs[1].Source || s.llvmName(inputs[0].LLVM) == s.llvmName(inputs[1].LLVM) {
		return false
	}
	inputs[0].Source, inputs[1].Source = "", "" // They are equal, and may be large.
	now, errNow := s.State.Request(inputs[0])
	base, errBase := s.State.Request(inputs[1])
	return errNow == nil && errBase == nil && resume.Obstacle(now, base) == ""
}

func (s *Scene) llvmName(chosen string) string {
	if chosen == "" && len(s.Toolchains) > 0 {
		return s.Toolchains[0].Name
	}
	return chosen
}

// ContinuationStage returns the stage after which the sides would go on: the one in view, or
// where no pass is left or none has run, that of the lasting difference. It is "" if there is none.
func (s *Scene) ContinuationStage() string {
	if !s.CanContinue() || s.Diff.Function.AssemblyOnly {
		return ""
	}
	stages := []string{s.Now.Stage.Name}
	if l := s.Lasting(); l != nil {
		stages = append(stages, l.Stage)
	}
	for _, stage := range stages {
		if stage != capture.Input && stage != capture.Asm {
			return stage
		}
	}
	return ""
}

// ContinuationNotes returns what the comments at the head of a continued source say of it,
// for as long as the sides are two LLVMs with that source and the same settings.
func (s *Scene) ContinuationNotes() (notes []string) {
	inputs := s.State.Inputs()
	source := inputs[0].Source
	if len(inputs) < 2 || !strings.HasPrefix(strings.TrimLeft(source, "#; "), resume.Opening) || source != inputs[1].Source || inputs[0].LLVM == inputs[1].LLVM {
		return nil
	}
	settings := func(in state.Input) []string {
		flags, _ := in.Flags() // Those that cannot be read are reported as the compile's problem.
		return llcflags.Without(flags, "start-after", "start-before")
	}
	if !slices.Equal(settings(inputs[0]), settings(inputs[1])) {
		return nil
	}
	for line := range strings.Lines(source) {
		note := strings.TrimLeft(line, "#; ")
		if note == line {
			break
		}
		notes = append(notes, strings.TrimSpace(note))
	}
	return notes
}
