package scene

import (
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Replay is the stage in view as one of its steps left it.
type Replay struct {
	Steps  []lineage.Step
	Number int // of the step in view, from 1; 0 for the start

	Before, After *capture.DAG // around that step
	Lines         []capture.Line
	Text          *compare.TextDiff
}

// Step returns the step in view, or nil.
func (r *Replay) Step() *lineage.Step {
	if r == nil || r.Number == 0 {
		return nil
	}
	return &r.Steps[r.Number-1]
}

// CanStep reports whether the stage has rewrites to step through, or would if they were asked for.
func (s *Scene) CanStep() bool {
	stage := s.Now.Stage
	if stage == nil || s.Now.Capture.Origin != capture.FromProbe || s.Stale || stage.Unchanged {
		return false
	}
	if stage.Kind == capture.KindDAG {
		return s.Now.DAG != nil && stage.RecordsSteps()
	}
	if s.Now.Function.Detailed {
		return len(stage.Rewrites) > 0
	}
	return stage.Kind == capture.KindMIR && stage.RecordsSteps()
}

// LacksSteps reports whether the user is stepping, and has come to a stage whose steps are not recorded.
func (s *Scene) LacksSteps() bool {
	return s.State.View.Stepping && s.Now.Stage != nil && !s.Now.Stage.Unchanged && !s.Now.Stage.RecordsSteps()
}

// replay returns nil unless steps are in view.
func (s *Scene) replay() *Replay {
	now := s.Now
	tracing := now.DAG != nil && now.Stage.Kind == capture.KindTrace
	if !tracing && (!s.State.View.Stepping || !s.CanStep() || !now.Function.Detailed) {
		return nil
	}
	r := &Replay{Steps: lineage.Steps(now.Function, now.Stage, now.Block)}
	r.Number = s.stepInView(r.Steps)
	if now.DAG == nil {
		r.replayText(now.Function.LinesBefore(now.Stage))
	} else if start := now.Function.DAGBefore(now.Stage, now.Block); tracing || start == nil {
		r.replayDAG(now.DAG)
	} else {
		r.replayDAG(start)
	}
	return r
}

// stepInView is the chosen step, or else the one that failed, or the first that did something.
func (s *Scene) stepInView(steps []lineage.Step) int {
	is := func(outcome capture.Outcome) func(lineage.Step) bool {
		return func(step lineage.Step) bool { return step.Selection != nil && step.Selection.Outcome == outcome }
	}
	switch chosen := s.State.View.Step; {
	case chosen > 0:
		return min(chosen, len(steps))
	case slices.ContainsFunc(steps, is(capture.Unselectable)):
		return len(steps)
	case s.ReadOnly:
		return 0
	}
	return slices.IndexFunc(steps, func(step lineage.Step) bool { return !is(capture.Kept)(step) }) + 1
}

func editOf(step lineage.Step) (capture.Edit, []int) {
	if step.Selection != nil {
		return step.Selection.Edit, append(slices.Clip(step.Selection.Results), step.Selection.Node.ID)
	}
	return step.Rewrite.Edit, append(slices.Clip(step.Rewrite.Results), step.Rewrite.Visited)
}

func (r *Replay) replayDAG(start *capture.DAG) {
	r.Before, r.After = start, start
	index, root := start.Index(), start.Root
	snapshot := func() *capture.DAG {
		dag := &capture.DAG{Block: start.Block, Root: root}
		for _, id := range slices.Sorted(maps.Keys(index)) {
			dag.Nodes = append(dag.Nodes, *index[id])
		}
		return dag
	}
	for _, step := range r.Steps[:r.Number] {
		if step.Number == r.Number {
			r.Before = snapshot()
		}
		edit, _ := editOf(step)
		if index.Apply(edit); edit.Root != nil {
			root = *edit.Root
		}
		if step.Number == r.Number {
			r.After = snapshot()
		}
	}
}

func (r *Replay) replayText(lines []capture.Line) {
	before := lines
	for _, step := range r.Steps[:r.Number] {
		if step.Number == r.Number {
			before = slices.Clone(lines)
		}
		for _, splice := range step.Rewrite.Lines {
			lines = splice.Apply(lines)
		}
	}
	r.Lines, r.Text = lines, &compare.TextDiff{}
	// Instructions have ids, so there is nothing to guess.
	ahead := map[capture.Line]int{}
	for _, line := range lines {
		ahead[line]++
	}
	for a, b := 0, 0; a < len(before) || b < len(lines); {
		row := compare.Row{State: compare.Same}
		if a < len(before) && ahead[before[a]] == 0 {
			row.State = compare.Removed
		} else if a == len(before) || before[a] != lines[b] {
			row.State = compare.Added
		}
		if row.State != compare.Added {
			row.A, a = compare.Line{Number: a + 1, Text: before[a].Text}, a+1
		}
		if row.State != compare.Removed {
			ahead[lines[b]]--
			row.B, b = compare.Line{Number: b + 1, Text: lines[b].Text}, b+1
		}
		r.Text.Rows = append(r.Text.Rows, row)
	}
}

// DAG returns the DAG in view: while stepping, as the current step left it.
func (s *Scene) DAG() *capture.DAG {
	if s.Replay != nil {
		return s.Replay.After
	}
	return s.Now.DAG
}

// NodeName spells a node's id as LLVM does.
func NodeName(id int) string { return state.Ref{Kind: state.DAGNode, Number: id}.String() }

// Focus names the node that the picture should keep in sight, if there is one.
func (s *Scene) Focus() string {
	if x := s.Scheduling; x != nil && x.Pick > 0 {
		return ValueName(capture.Value{Kind: capture.KindMIR, ID: x.Focus().Instruction})
	}
	if s.Now.DAG == nil {
		return ""
	}
	if step := s.Replay.Step(); step != nil {
		edit, concerned := editOf(*step)
		for _, n := range edit.Changed {
			concerned = append(concerned, n.ID)
		}
		after, before := s.Replay.After.Index(), s.Replay.Before.Index()
		for _, id := range append(concerned, edit.Removed...) {
			if after[id] != nil {
				return NodeName(id)
			} else if before[id] != nil && !before[id].IsLeaf() {
				return "-" + NodeName(id)
			}
		}
	}
	if id, ok := s.Now.FailedNode(); ok {
		return NodeName(id)
	}
	return ""
}
