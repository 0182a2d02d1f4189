package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// passRegions holds the regions of one scheduling pass on one function.
type passRegions struct {
	all           []*region
	byInstruction map[int]*region
	before        []capture.Line // without their text, where the stage before was not captured
}

// A region gathers a scheduler's attempts at the same instructions.
type region struct {
	attempts []capture.Attempt
	kept     int             // index into attempts; -1 while all were reverted
	schedule report.Schedule // the kept one, unless a reverted one has other instructions
}

func (a *Assembler) addSchedule(e report.Schedule) {
	f := a.function
	if f == nil || !capture.IsScheduler(a.pass.name) { // The pipeliner tries schedules on copies.
		return
	}
	order := instructionsInOrder(e) // A damaged report ends here, before there is a region without an attempt.
	f.regionsOf(a.pass.name).regionOf(e).add(e, order, a.stageClass(e.StageMethods))
}

func (a *Assembler) addInstructionOrder(ids report.InstructionOrder) {
	f := a.function
	if stage := f.stageOf(a.pass); stage != nil {
		stage.IDs = idsOfLines(capture.KindMIR, f.text, ids)
		return
	}
	p := f.regionsOf(a.pass.name)
	for _, id := range ids {
		p.before = append(p.before, capture.Line{ID: id})
	}
}

func (f *function) regionsOf(pass string) *passRegions {
	if f.regions == nil {
		f.regions = map[string]*passRegions{}
	}
	if f.regions[pass] == nil {
		f.regions[pass] = &passRegions{byInstruction: map[int]*region{}}
	}
	return f.regions[pass]
}

func (p *passRegions) regionOf(e report.Schedule) (r *region) {
	for _, unit := range e.Units {
		if known := p.byInstruction[unit.Instruction]; known != nil && known.schedule.Block == e.Block {
			r = known
		}
	}
	if r == nil {
		r = &region{kept: -1}
		p.all = append(p.all, r)
	}
	for _, unit := range e.Units {
		p.byInstruction[unit.Instruction] = r
	}
	return r
}

// stageClass names one of AMDGPU's stages by a method that it overrides.
func (a *Assembler) stageClass(methods []int) string {
	for _, address := range methods {
		f, _ := a.Symbols.At(uint64(address))
		if class, _, isMethod := strings.Cut(f.Name, "::"); isMethod && class != "GCNSchedStage" {
			return class
		}
	}
	return ""
}

func instructionsInOrder(e report.Schedule) []int {
	ids := make([]int, len(e.Order))
	for i, unit := range e.Order {
		ids[i] = e.Units[unit].Instruction
	}
	return ids
}

func (r *region) add(e report.Schedule, order []int, stage string) {
	attempt := capture.Attempt{Stage: stage, Outcome: capture.AttemptKept}
	isAsBefore := slices.Equal(order, instructionsInOrder(r.schedule))
	if e.Reverted {
		attempt.Outcome = capture.AttemptReverted
	} else if isAsBefore && r.kept >= 0 {
		attempt.Outcome = capture.AttemptUnchanged
	}
	// A stage may add or remove instructions before it schedules, and a revert does not undo that.
	if attempt.Outcome == capture.AttemptKept || !isAsBefore {
		r.schedule = e
	}
	if attempt.Outcome == capture.AttemptKept {
		if r.kept >= 0 {
			r.attempts[r.kept].Outcome = capture.AttemptReplaced
		}
		r.kept = len(r.attempts)
	}
	r.attempts = append(r.attempts, attempt)
}

// finishSchedules gives each scheduler that ran on a detailed function its Schedule, which may have no regions.
func (a *Assembler) finishSchedules() {
	for _, f := range a.functions {
		if !f.Detailed && !a.job.SchedulesOnly || a.job.PressureAfter != "" || a.unmatched.Loses(features.Schedules) {
			continue
		}
		for _, stage := range f.Stages {
			if capture.IsScheduler(stage.Name) && stage.Kind == capture.KindMIR {
				f.Schedules = append(f.Schedules, f.scheduleOf(stage))
			}
		}
	}
}

func (f *function) scheduleOf(stage *capture.Stage) *capture.Schedule {
	s := &capture.Schedule{Stage: stage.Name, Regions: []*capture.Region{}}
	p := f.regionsOf(stage.Name)
	if f.Detailed {
		p.before = f.LinesBefore(stage)
	}
	before, after := lineNumbers(p.before), lineNumbers(f.Lines(stage))
	for _, r := range p.all {
		if finished := r.finish(before, after); len(finished.Units) > 0 {
			s.Regions = append(s.Regions, finished)
		}
	}
	slices.SortFunc(s.Regions, func(x, y *capture.Region) int { return after[x.Units[0].Instruction] - after[y.Units[0].Instruction] })
	return s
}

// lineNumbers maps the ids of instructions to their lines, from 1.
func lineNumbers(lines []capture.Line) map[int]int {
	numbers := make(map[int]int, len(lines))
	for i, line := range lines {
		if line.ID != 0 {
			numbers[line.ID] = i + 1
		}
	}
	return numbers
}

// finish is given the lines of the instructions before and after the pass.
func (r *region) finish(before, after map[int]int) *capture.Region {
	e := r.schedule
	out := &capture.Region{Block: e.Block, Edges: []capture.Edge{}}
	if r.attempts[0].Stage != "" {
		out.Attempts = r.attempts
	}
	place := map[int]int{} // of each unit that is still there, from 1
	var linesBefore []int
	for _, id := range e.Order {
		if after[e.Units[id].Instruction] == 0 {
			continue // A later stage rematerialized it elsewhere.
		}
		u := e.Units[id]
		out.Units = append(out.Units, capture.Unit{ID: id, Instruction: u.Instruction, Latency: u.Latency, ExitLatency: u.ExitLatency})
		if line := before[u.Instruction]; line > 0 {
			linesBefore = append(linesBefore, line)
		}
	}
	inMIR := func(x, y capture.Unit) int { return cmp.Compare(after[x.Instruction], after[y.Instruction]) }
	if out.Rearranged = !slices.IsSortedFunc(out.Units, inMIR); out.Rearranged {
		slices.SortFunc(out.Units, inMIR)
	}
	slices.Sort(linesBefore)
	for i, u := range out.Units {
		place[u.ID] = i + 1
		if rank, wasThere := slices.BinarySearch(linesBefore, before[u.Instruction]); wasThere {
			out.Units[i].Before = rank + 1
		}
	}
	arePicksKept := !e.Reverted && !out.Rearranged
	for _, u := range out.Units {
		for _, edge := range e.Units[u.ID].Edges {
			edge.To = u.ID
			switch mayBeUnmet := !edge.IsBinding() || !arePicksKept && edge.Cause == capture.Artificial; {
			case place[edge.From] == 0:
			case mayBeUnmet && place[edge.From] > place[edge.To]:
				out.Unmet = append(out.Unmet, edge)
			default:
				out.Edges = append(out.Edges, edge)
			}
		}
	}
	if arePicksKept {
		out.PressureSets, out.Picks = e.PressureSets, slices.DeleteFunc(e.Picks, func(p capture.Pick) bool { return place[p.Unit] == 0 })
	}
	return out
}
