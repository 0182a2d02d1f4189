package scene

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A FeatureRow is a feature, and what flipping it did if that is known.
type FeatureRow struct {
	compiler.Feature
	Trial *trial.Trial
}

// FeatureRows returns the features in this order: those that the user flipped, those that flipped with them,
// those that a scan found to matter, those that people flip most on this target, those that are on, and the rest.
func (s *Scene) FeatureRows() []FeatureRow {
	trials := map[string]*trial.Trial{}
	if scan := s.Experiments.Features; scan != nil {
		for i, t := range scan.Trials {
			if name := t.Features[0][1:]; trials[name] == nil || weight(&t) < weight(trials[name]) {
				trials[name] = &scan.Trials[i]
			}
		}
	}
	// The base's count too, so that a feature which is flipped back and forth stays under the pointer.
	entries, flipped := s.Settings().Features, map[string]bool{}
	if base := s.State.Compare.Base; base != nil {
		entries = slices.Concat(entries, base.Features)
	}
	for _, entry := range entries {
		flipped[strings.TrimLeft(entry, "+-")] = true
	}
	common := s.Subtarget.CommonFeatures()
	slices.Reverse(common) // so that one which is not listed, at -1, ranks last

	rows := make([]FeatureRow, len(s.Subtarget.Features))
	for i, f := range s.Subtarget.Features {
		rows[i] = FeatureRow{f, trials[f.Name]}
	}
	slices.SortStableFunc(rows, func(a, b FeatureRow) int {
		return cmp.Or(
			trueFirst(flipped[a.Name], flipped[b.Name]),
			trueFirst(!flipped[a.Name] && a.Enabled != a.Default, !flipped[b.Name] && b.Enabled != b.Default),
			weight(a.Trial)-weight(b.Trial),
			slices.Index(common, b.Name)-slices.Index(common, a.Name),
			trueFirst(a.Default, b.Default),
		)
	})
	return rows
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
