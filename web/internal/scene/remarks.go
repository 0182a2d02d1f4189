package scene

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Remarks returns LLVM's optimization remarks on the function in view.
func (s *Scene) Remarks() (remarks []capture.Diagnostic) {
	if s.Now.Function == nil {
		return nil
	}
	for _, d := range s.Now.Capture.Diagnostics {
		if d.Severity == capture.Remark && (d.Function == "" || d.Function == s.Now.Function.Name) {
			remarks = append(remarks, d)
		}
	}
	return remarks
}

// A RemarkGroup has the remarks of one kind that one pass made.
type RemarkGroup struct {
	Pass, Kind string
	Remarks    []Remark // the most frequent first
}

// A Remark is a message, with how often it was said.
type Remark struct {
	Message string
	Count   int
	Lines   []int         // of the input, ascending, where LLVM gave them
	Places  []capture.Pos // in other files, which the input's debug info names
}

var remarkKinds = []string{"missed", "passed", "analysis"}

// RemarkGroups returns the Remarks, with what was missed first, and otherwise in the order of the passes.
func (s *Scene) RemarkGroups() (groups []RemarkGroup) {
	places := map[[3]string]int{}
	for _, d := range s.Remarks() {
		i := slices.IndexFunc(groups, func(g RemarkGroup) bool { return g.Pass == d.Pass && g.Kind == d.Kind })
		if i < 0 {
			i, groups = len(groups), append(groups, RemarkGroup{Pass: d.Pass, Kind: d.Kind})
		}
		g, key := &groups[i], [3]string{d.Pass, d.Kind, d.Message}
		if _, isKnown := places[key]; !isKnown {
			places[key], g.Remarks = len(g.Remarks), append(g.Remarks, Remark{Message: strings.TrimSpace(d.Message)})
		}
		r := &g.Remarks[places[key]]
		r.Count++
		if at, isListed := slices.BinarySearch(r.Lines, d.Line); d.Line > 0 && !isListed && !s.Stale {
			r.Lines = slices.Insert(r.Lines, at, d.Line)
		} else if d.Line == 0 && d.At.Line > 0 && !slices.Contains(r.Places, d.At) {
			r.Places = append(r.Places, d.At)
		}
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Remarks, func(a, b Remark) int { return b.Count - a.Count })
	}
	slices.SortStableFunc(groups, func(a, b RemarkGroup) int {
		return cmp.Compare(slices.Index(remarkKinds, a.Kind), slices.Index(remarkKinds, b.Kind))
	})
	return groups
}
