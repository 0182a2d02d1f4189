package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// A Figure is a measure of the function in view, and what it was in the base.
type Figure struct {
	Name       string
	Now, Then  int
	Comparable bool
	AtLeast    string // why Now may be more
	IsPart     bool   // of a total, which alone says whether a change is good
}

// Figures returns the function's instruction count and resources.
func (s *Scene) Figures() []Figure {
	if s.Diff != nil && s.Diff.Function != nil {
		return FiguresOf(s.Diff.Function)
	}
	if s.Now.Function == nil {
		return nil
	}
	memo := cmp.Or(s.Memo, &Memo{})
	if memo.measured != s.Now.Function {
		memo.measured, memo.figures = s.Now.Function, compare.Measure(s.Now.Capture, s.Now.Function)
	}
	return FiguresOf(&compare.Function{FiguresB: memo.figures})
}

// FiguresOf pairs the figures of a function's two sides.
func FiguresOf(f *compare.Function) (figures []Figure) {
	for _, now := range f.FiguresB {
		figure := Figure{Name: now.Name, Now: now.Value, AtLeast: now.AtLeast}
		figure.IsPart = slices.ContainsFunc(f.FiguresB, func(total compare.Figure) bool { return total.Name == compare.PartOf(now.Name) })
		if i := slices.IndexFunc(f.FiguresA, func(then compare.Figure) bool { return then.Name == now.Name }); i >= 0 {
			figure.Then, figure.Comparable = f.FiguresA[i].Value, true
		}
		figures = append(figures, figure)
	}
	return figures
}

// Value spells what the figure is now.
func (f Figure) Value() string { return compare.Figure{Value: f.Now, AtLeast: f.AtLeast}.String() }

// Delta spells the change, or is empty if there is none.
func (f Figure) Delta() string {
	if !f.Comparable || f.Now == f.Then {
		return ""
	}
	return fmt.Sprintf("%+d", f.Now-f.Then)
}

// Worse reports whether the change is for the worse.
func (f Figure) Worse() bool { return f.Now > f.Then != compare.MoreIsBetter(f.Name) }
