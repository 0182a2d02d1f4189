package scene

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/schedule"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const (
	// Units are wide and have many edges, so a region is large sooner than a DAG is.
	largestWholeRegion  = 40
	mostWholeEdges      = 160
	regionNeighbourhood = 14
	longestDrawnPath    = 40
)

// hasSchedule reports whether the stage offers the form Schedule. A panel cannot ask for one that its link lacks.
func (s *Scene) hasSchedule() bool {
	stage := s.Now.Stage
	return stage != nil && capture.IsScheduler(stage.Name) && (!s.ReadOnly || s.Now.Function.Schedule(stage.Name) != nil)
}

// Regions returns those of the stage in view. It is false if they are not known.
func (s *Scene) Regions() (regions []*schedule.Graph, isRecorded bool) {
	if s.Now.Stage == nil {
		return nil, false
	}
	recorded, memo := s.Now.Function.Schedule(s.Now.Stage.Name), cmp.Or(s.Memo, &Memo{})
	if memo.schedule != recorded {
		memo.schedule = recorded
		memo.regions, _ = schedule.Regions(s.Now.Function, s.Now.Stage)
	}
	return memo.regions, recorded != nil
}

// A Placed is a unit with its region.
type Placed struct {
	*schedule.Unit
	Region *schedule.Graph
}

// A Scheduling is what the form Schedule shows.
type Scheduling struct {
	Regions []*schedule.Graph
	Region  *schedule.Graph // in view; nil if there are none
	Pick    int             // from 1; 0 unless the user steps through them

	Selected, Anchor *Placed        // the instructions that the user chose, if they are units
	Ordering         *schedule.Path // between those two, if anything orders them
	Critical         *schedule.Path
}

// scheduling returns nil unless the form Schedule is in view and its regions are known.
func (s *Scene) scheduling() *Scheduling {
	if s.Form() != state.Schedule {
		return nil
	}
	regions, isRecorded := s.Regions()
	if !isRecorded {
		return nil
	}
	view := s.State.View
	x := &Scheduling{Regions: regions, Region: schedule.Largest(regions), Selected: s.unitNamed(regions, view.Node), Anchor: s.unitNamed(regions, view.Anchor)}
	switch {
	case x.Region == nil:
		return x
	case x.Selected != nil:
		x.Region = x.Selected.Region
	case view.Region >= 1 && view.Region <= len(regions):
		x.Region = regions[view.Region-1]
	}
	x.Pick, x.Critical = min(max(view.Step, 0), len(x.Region.Picks)), x.Region.CriticalPath()
	if x.IsComparing() && x.Anchor.Region == x.Region {
		x.Ordering = x.Region.Ordering(x.Anchor.Unit, x.Selected.Unit)
	}
	return x
}

// unitNamed finds the unit of an instruction, or of the bundle that it is in.
func (s *Scene) unitNamed(regions []*schedule.Graph, name string) *Placed {
	ref := state.ParseRef(name)
	if ref.Kind == state.ListingLine {
		if lines := s.lines(); ref.Number >= 1 && ref.Number <= len(lines) && lines[ref.Number-1].ID != 0 {
			ref = state.Ref{Kind: state.MachineInstr, Number: lines[ref.Number-1].ID}
		}
	}
	if ref.Kind != state.MachineInstr {
		return nil
	}
	for _, region := range regions {
		if u := region.Holding(ref.Number); u != nil {
			return &Placed{u, region}
		}
	}
	return nil
}

// Region returns the region in view, or nil.
func (s *Scene) Region() *schedule.Graph {
	if s.Scheduling == nil {
		return nil
	}
	return s.Scheduling.Region
}

// IsComparing reports whether two different units are chosen.
func (x *Scheduling) IsComparing() bool {
	return x.Anchor != nil && x.Selected != nil && x.Anchor.Unit != x.Selected.Unit
}

// Focus returns the unit of the pick in view, or else the selected one, or nil.
func (x *Scheduling) Focus() *schedule.Unit {
	switch {
	case x.Pick > 0:
		return x.Region.Unit(x.Region.Picks[x.Pick-1].Unit)
	case x.Selected != nil:
		return x.Selected.Unit
	}
	return nil
}

// Stressed returns the path that stands out: between two chosen units, or else the critical one.
func (x *Scheduling) Stressed() *schedule.Path {
	if x.IsComparing() && x.Anchor.Region == x.Region {
		return x.Ordering
	}
	return x.Critical
}

// planSchedule opens a large region on what the user is asking about.
func (s *Scene) planSchedule() {
	x, view := s.Scheduling, s.State.View
	whole := viz.Schedule(x.Region, x.Stressed(), x.Pick)
	part := whole
	s.plan.Large = whole.Len() > largestWholeRegion || whole.Edges() > mostWholeEdges
	if s.plan.Large && !view.DrawAll {
		around := func(hops int, units ...*schedule.Unit) *viz.Graph {
			var ids []string
			for _, u := range units[:min(len(units), longestDrawnPath)] {
				ids = append(ids, viz.UnitID(u))
			}
			return whole.Around(ids, hops, max(regionNeighbourhood, len(ids)), view.Expanded)
		}
		switch centre := s.unitNamed([]*schedule.Graph{x.Region}, view.Centre); {
		case x.Pick > 0:
			units := []*schedule.Unit{x.Focus()}
			if rival := x.Rival(x.Region.Picks[x.Pick-1]); rival != nil {
				units = append(units, rival)
			}
			part = around(1, units...)
		case x.Ordering != nil:
			part = around(0, x.Ordering.Units...)
		case x.IsComparing() && x.Anchor.Region == x.Region:
			part = around(1, x.Anchor.Unit, x.Selected.Unit)
		case centre != nil:
			part = around(2, centre.Unit)
		default:
			part = around(1, x.Critical.Units[:min(len(x.Critical.Units), maxSeeds)]...)
		}
		// A click on a unit in sight must not move the picture.
		if focus := x.Focus(); focus != nil && !part.Has(viz.UnitID(focus)) && s.Search == "" {
			part = around(2, focus)
		}
	}
	s.plan.Graphs, s.plan.Shown, s.plan.Total = []*viz.Graph{part}, part.Len(), whole.Len()
	if s.Search != "" && part.Len() < whole.Len() {
		s.plan.findUnseen(whole.Find(s.Search), part.Find(s.Search), view.Centre)
	}
}

// Rival returns the unit that a pick of the region in view beat, or nil.
func (x *Scheduling) Rival(pick capture.Pick) *schedule.Unit {
	if pick.Rival == nil {
		return nil
	}
	return x.Region.Unit(*pick.Rival)
}

// An Order is a stretch of a region's units, before and after the pass.
type Order struct {
	Before, After []*schedule.Unit
	Skipped       int // units above these, in both
}

// Order returns the units in both orders. Of a very long region it has those around the focus.
func (x *Scheduling) Order() Order {
	const most = 1200
	after := x.Region.InOrder()
	before := slices.DeleteFunc(slices.Clone(after), func(u *schedule.Unit) bool { return u.Before == 0 })
	slices.SortFunc(before, func(a, b *schedule.Unit) int { return a.Before - b.Before })
	start := 0
	if focus := x.Focus(); focus != nil && len(after) > most {
		start = min(max((focus.Place-most/4)/(most/2)*(most/2), 0), len(before)) // in strides, so that the list seldom shifts
	}
	return Order{before[start:min(start+most, len(before))], after[start:min(start+most, len(after))], start}
}
