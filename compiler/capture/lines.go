package capture

import (
	"slices"
	"strings"
)

// Lines returns the function's text after s, one of its stages, with the instructions' ids where it has them.
func (f *Function) Lines(s *Stage) (lines []Line) {
	for _, earlier := range slices.Backward(f.Stages[:slices.Index(f.Stages, s)+1]) {
		if earlier.Kind != s.Kind || earlier.Unchanged {
			continue
		}
		lines = slices.Grow(lines, len(earlier.IDs))
		for text := range strings.Lines(earlier.Text) {
			line := Line{Text: strings.TrimSuffix(text, "\n")}
			if len(lines) < len(earlier.IDs) {
				line.ID = earlier.IDs[len(lines)]
			}
			lines = append(lines, line)
		}
		break
	}
	return lines
}

// LinesBefore returns the text that a stage's Rewrites start from.
func (f *Function) LinesBefore(s *Stage) []Line {
	for _, earlier := range slices.Backward(f.Stages[:max(slices.Index(f.Stages, s), 0)]) {
		if earlier.Kind == s.Kind {
			return f.Lines(earlier)
		}
	}
	return nil
}

// DAGBefore returns the DAG that a phase's Rewrites of a block start from, or nil.
func (f *Function) DAGBefore(s *Stage, block int) *DAG {
	for _, earlier := range slices.Backward(f.Stages[:max(slices.Index(f.Stages, s), 0)]) {
		if dag := earlier.DAG(block); dag != nil {
			return dag
		}
	}
	return nil
}
