package capture

import "regexp"

// StepsAreRecorded says, as a clause, which stages have steps.
const StepsAreRecorded = "only SelectionDAG's combiner, legalizers and selector, and GlobalISel's, have them"

var steppedPass = regexp.MustCompile(`^(legalizer|instruction-select)\b|legalizer-(combiner|lowering)|regbank-combiner`)

// RecordsSteps reports whether a detailed compile records the steps inside the stage.
// If not, a stage without steps may still have changed much.
func (s *Stage) RecordsSteps() bool {
	if s.Kind == KindDAG || s.Kind == KindTrace {
		return s.Name != Initial && s.Name != Selected
	}
	return len(s.Rewrites) > 0 || s.Kind == KindMIR && steppedPass.MatchString(s.Name)
}
