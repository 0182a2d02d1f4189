package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// An ordinary machine pass has no visits to part it into steps, and its instructions cannot be printed while they
// are half built. So its steps are made afterwards, from its actions and the texts before and after it.

// passSteps makes the steps of one such pass.
type passSteps struct {
	*layout
	before   *listing
	rewrites []capture.Rewrite
	stepOf   map[int]int // the last step, from 1, that made or changed each instruction
}

// stepsOfPass returns steps that lead from m.lines to the lines after a pass. A step is a run of
// actions by one function.
func (a *Assembler) stepsOfPass(f *function, after []capture.Line, actions []report.Action) *passSteps {
	type key struct {
		kind report.ActionKind
		id   int
	}
	last := make(map[key]int, len(actions)) // from 1. Only the last action of a kind can show in the text.
	for i, action := range actions {
		last[key{action.Kind, action.ID}] = i + 1
	}
	wasMoved := func(id int) bool { return last[key{report.Moved, id}] > 0 }
	s := &passSteps{layout: newLayout(f.machine.lines, after, wasMoved), before: f.machine.code, stepOf: map[int]int{}}

	var path callPath
	var run []report.Action
	for i, action := range actions {
		if last[key{action.Kind, action.ID}] != i+1 || !s.shows(action) {
			continue
		}
		here := a.pathOf(action.Stack)
		if !slices.Equal(here, path) || !continues(run, action) {
			s.addStep(run, f.siteOf(path))
			path, run = here, run[:0]
		}
		run = append(run, action)
	}
	s.addStep(run, f.siteOf(path))

	rest := capture.Rewrite{Visited: -1, Action: capture.OtherChanges}
	if s.finish(&rest); len(rest.Lines) > 0 {
		s.rewrites = append(s.rewrites, rest)
	}
	return s
}

// continues reports whether an action belongs to a run. A step changes or moves one instruction, or else makes some and then
// erases some. The same call coming again is the next turn of a loop, and so another step.
func continues(run []report.Action, action report.Action) bool {
	if len(run) == 0 || slices.ContainsFunc(run, func(earlier report.Action) bool { return earlier.Stack == action.Stack }) {
		return false
	}
	last := run[len(run)-1].Kind
	return last == report.Made && action.Kind == report.Made || (last == report.Made || last == report.Erased) && action.Kind == report.Erased
}

// shows reports whether an action made a difference between the texts.
func (s *passSteps) shows(action report.Action) bool {
	from, isOld := s.oldSlots[action.ID]
	to, isKept := s.newSlots[action.ID]
	switch action.Kind {
	case report.Made:
		return !isOld && isKept
	case report.Erased:
		return isOld && !isKept
	case report.Moved:
		return isOld && isKept && from != to
	}
	return isOld && isKept && syntax.WithoutSlotIndex(s.before.byID[action.ID].text) != syntax.WithoutSlotIndex(s.slots[to].final.Text)
}

var actionNames = map[report.ActionKind]string{report.Made: "insert", report.Changed: "change", report.Moved: "move", report.Erased: "erase"}

func (s *passSteps) addStep(run []report.Action, site capture.Site) {
	if len(run) == 0 {
		return
	}
	r := capture.Rewrite{Visited: -1, Site: site, Action: actionNames[run[0].Kind]}
	for _, action := range run {
		from, to := s.oldSlots[action.ID], s.newSlots[action.ID]
		switch action.Kind {
		case report.Made:
			s.set(&r, to, s.slots[to].final)
		case report.Erased:
			s.set(&r, from, nil)
		case report.Moved:
			line := s.slots[from].now
			s.set(&r, from, nil)
			s.set(&r, to, line)
		default:
			if s.slots[from].now == nil { // It has moved.
				from = to
			}
			s.set(&r, from, s.slots[to].final)
		}
		if action.Kind == report.Made || action.Kind == report.Changed {
			r.Results, s.stepOf[action.ID] = append(r.Results, action.ID), len(s.rewrites)+1
		}
		if was := s.before.byID[action.ID]; was != nil && r.Visited < 0 {
			r.Visited, r.Opcode = was.id, was.Opcode
		}
		if action.Kind != run[0].Kind {
			r.Action = "replace"
		}
	}
	s.rewrites = append(s.rewrites, r)
}
