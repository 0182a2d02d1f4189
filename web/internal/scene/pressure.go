package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Pressure is that of the machine code in view.
type Pressure struct {
	*pressure.Profile
	Chosen *pressure.Kind    // the kind that is plotted and listed; nil if no register is live
	Base   *pressure.Profile // nil without a base, or if that was not measured
}

// IsMachineCode reports whether the stage is MIR or assembly.
func (s Side) IsMachineCode() bool {
	return s.Stage != nil && (s.Stage.Kind == capture.KindMIR || s.Stage.Kind == capture.KindAsm)
}

// CanMeasure reports whether the stage in view has its pressure, or could be compiled for it.
func (s *Scene) CanMeasure() bool {
	return s.Now.IsMachineCode() && s.Now.Capture.Origin == capture.FromProbe
}

// ShowsPressure reports whether the user has asked for pressure, in any form.
func (s *Scene) ShowsPressure() bool { return s.State.View.ShowsPressure() }

// Pressure returns nil if that of the stage in view is not known. Its steps have none.
func (s *Scene) Pressure() *Pressure {
	p := pressure.Of(s.Now.Function, s.Now.Stage)
	if p == nil || s.Replay != nil {
		return nil
	}
	shown := &Pressure{Profile: p, Chosen: p.Kind(s.State.View.Kind)}
	if shown.Chosen == nil || shown.Chosen.Peak == 0 {
		shown.Chosen = p.Scarcest()
	}
	if d := s.Diff; d != nil && d.Obstacle == "" {
		shown.Base = pressure.Of(d.Then.Function, d.Then.Stage)
	}
	return shown
}

// peakLine returns 0 if there is no peak.
func (s *Scene) peakLine() int {
	if p := s.Pressure(); p != nil && p.Chosen != nil {
		return p.Chosen.PeakLine
	}
	return 0
}

// Occupancy returns nil if the function in view has none, or its reason is not known.
func (s *Scene) Occupancy() *pressure.Occupancy {
	var figures compare.Figures
	for _, f := range s.Figures() {
		figures = append(figures, compare.Figure{Name: f.Name, Value: f.Now})
	}
	return pressure.OccupancyOf(s.Now.Function, figures)
}

// Origins returns the lineage of the function in view.
func (s *Scene) Origins() *lineage.Graph { return s.lineage() }

// SelectedLine returns the line in view of the selected machine instruction, or 0.
func (s *Scene) SelectedLine() int {
	if s.Selected == nil || s.Selected.Values[0].Kind != capture.KindMIR || !s.Now.IsMachineCode() {
		return 0
	}
	return 1 + slices.IndexFunc(s.lines(), func(line capture.Line) bool { return line.ID == s.Selected.Values[0].ID })
}

// A Gutter is what static/js/panes/gutter.js plots beside a listing. Its lists go by line, and have -1 where there is no instruction.
type Gutter struct {
	Columns   []GutterColumn `json:"columns"`
	BaseLines []int          `json:"baseLines,omitempty"` // the base's line for each of this side's, or 0
}

// A GutterColumn is one kind of register.
type GutterColumn struct {
	Colour int   `json:"colour"` // its place among the kinds that are shown
	Top    int   `json:"top"`    // the count that fills the column
	Limit  int   `json:"limit"`
	Counts []int `json:"counts"`
	Base   []int `json:"base,omitempty"`
}

// Top returns the count that fills a plot of a kind: its limit, unless either side goes past that.
func (p *Pressure) Top(k *pressure.Kind) int {
	top := max(k.Peak, k.Limit, 1)
	if then := p.Base.Kind(k.Name); then != nil {
		top = max(top, then.Peak)
	}
	return top
}

// Shown returns the kinds that either side uses.
func (p *Pressure) Shown() []*pressure.Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *pressure.Kind) bool {
		then := p.Base.Kind(k.Name)
		return k.Peak == 0 && (then == nil || then.Peak == 0)
	})
}

// Gutter returns nil unless it is asked for and known.
func (s *Scene) Gutter() *Gutter {
	if !s.State.View.Pressure {
		return nil
	}
	p, g := s.Pressure(), &Gutter{}
	if p == nil || p.Chosen == nil {
		return nil
	}
	for i, k := range p.Shown() {
		if k != p.Chosen && s.Layout() == state.SideBySide {
			continue // Half the width has room for one.
		}
		column := GutterColumn{Colour: i, Top: p.Top(k), Limit: k.Limit, Counts: p.ByLine(k)}
		if then := p.Base.Kind(k.Name); then != nil {
			column.Base = p.Base.ByLine(then)
		}
		g.Columns = append(g.Columns, column)
	}
	if p.Base != nil && s.Diff.Text != nil {
		g.BaseLines = make([]int, len(g.Columns[0].Counts))
		for _, row := range s.Diff.Text.Rows {
			if n := row.B.Number; n > 0 && n <= len(g.BaseLines) {
				g.BaseLines[n-1] = row.A.Number
			}
		}
	}
	return g
}

// gutterText returns what a picture of the text puts before each line, and its caption. Both are empty without a gutter.
func (s *Scene) gutterText() (prefixes map[int]string, caption string) {
	const barWidth = 6
	p := s.Pressure()
	if p == nil || p.Chosen == nil || !s.ShowsPressure() {
		return nil, ""
	}
	prefixes = map[int]string{}
	for i, count := range p.ByLine(p.Chosen) {
		prefixes[i+1] = strings.Repeat(" ", 5+barWidth)
		if count >= 0 {
			prefixes[i+1] = fmt.Sprintf("%4d %-*s", count, barWidth, strings.Repeat("#", (count*barWidth+p.Top(p.Chosen)-1)/p.Top(p.Chosen)))
		}
	}
	return prefixes, p.Chosen.Name + " peak " + p.Chosen.Summary()
}

// A Measure is one stage's bar in the rail's plot. A count that is not known is -1.
type Measure struct {
	Now, Base int
	Top       int  // the most of any stage, on either side
	Rose      bool // since the stage before
	AtLeast   bool
}

// A RailPlot has the peak of one kind, and the count of instructions, for each stage of machine code.
type RailPlot struct {
	Kind   string
	Stages map[string][2]Measure
}

// Of returns a stage's peak and its count of instructions. A nil plot has none.
func (p *RailPlot) Of(stage string) (measures [2]Measure, isPlotted bool) {
	if p != nil {
		measures, isPlotted = p.Stages[stage]
	}
	return measures, isPlotted
}

// RailPlot returns nil unless it is asked for and known.
func (s *Scene) RailPlot() *RailPlot {
	f := s.Now.Function
	if f == nil || !s.ShowsPressure() || s.ReadOnly {
		return nil
	}
	now, then := profilesOf(f), map[string]*pressure.Profile{}
	if d := s.Diff; d != nil && d.Function != nil && d.Then.Function != nil {
		ofBase := profilesOf(d.Then.Function)
		for _, pair := range d.Function.Stages {
			then[pair.B] = ofBase[pair.A]
		}
	}
	plot := &RailPlot{Stages: map[string][2]Measure{}}
	if p := s.Pressure(); p != nil && p.Chosen != nil && p.Chosen.Name != capture.Unassigned {
		plot.Kind = p.Chosen.Name
	}
	for _, stage := range slices.Backward(f.Stages) {
		if p := now[stage.Name]; plot.Kind == "" && p != nil && p.Scarcest() != nil {
			plot.Kind = cmp.Or(p.Kind(s.State.View.Kind), p.Scarcest()).Name
		}
	}
	if plot.Kind == "" {
		return nil
	}
	counts := func(p *pressure.Profile) [2]int {
		if p == nil {
			return [2]int{-1, -1}
		}
		return [2]int{cmp.Or(p.Kind(plot.Kind), &pressure.Kind{}).Peak, p.Instructions}
	}
	var tops [2]int
	for name, p := range now {
		for i := range tops {
			tops[i] = max(tops[i], counts(p)[i], counts(then[name])[i])
		}
	}
	var before *pressure.Profile
	for _, stage := range f.Stages {
		p, isMachineCode := now[stage.Name]
		if !isMachineCode {
			continue
		}
		var measures [2]Measure
		for i := range measures {
			measures[i] = Measure{Now: counts(p)[i], Base: counts(then[stage.Name])[i], Top: tops[i], Rose: before != nil && counts(p)[i] > counts(before)[i]}
		}
		measures[0].AtLeast = p.Kind(capture.Unassigned) != nil
		measures[0].Rose = measures[0].Rose && before.Kind(capture.Unassigned) == nil
		plot.Stages[stage.Name], before = measures, p
	}
	return plot
}

// profilesOf has each stage of machine code, with nil for one that was not measured.
func profilesOf(f *capture.Function) map[string]*pressure.Profile {
	profiles := map[string]*pressure.Profile{}
	var latest *pressure.Profile
	for _, stage := range f.Stages {
		if (Side{Stage: stage}).IsMachineCode() {
			if !stage.Unchanged {
				latest = pressure.Of(f, stage)
			}
			profiles[stage.Name] = latest
		}
	}
	return profiles
}
