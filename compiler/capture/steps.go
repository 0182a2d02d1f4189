package capture

import "strings"

// StepsAreRecorded says, as a clause, which stages have steps.
const StepsAreRecorded = "only SelectionDAG's combiner, legalizers and selector, and the passes that change machine code, have them"

// RecordsSteps reports whether a detailed compile records the steps inside the stage.
// If not, a stage without steps may still have changed much.
func (s *Stage) RecordsSteps() bool {
	if s.Kind == KindDAG || s.Kind == KindTrace {
		return s.Name != Initial && s.Name != Selected
	}
	makesMachineCode := s.Name == Input || s.Name == "irtranslator" || strings.HasSuffix(s.Title, "Instruction Selection")
	return len(s.Rewrites) > 0 || s.Kind == KindMIR && !makesMachineCode
}
