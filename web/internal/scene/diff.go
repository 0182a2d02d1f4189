package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Diff is how the place in view differs from the base.
type Diff struct {
	Report   *compare.Report   // nil against the previous stage
	Function *compare.Function // the one in view
	Then     Side
	Now      Side   // the place in view, or what it is compared as
	Obstacle string // why the stage has no counterpart; if empty, one of the next two is set
	DAG      *compare.DAGDiff
	Text     *compare.TextDiff
}

// diff returns nil if there is nothing to compare with.
func (s *Scene) diff() *Diff {
	if s.Now.Stage == nil {
		return nil
	}
	d := &Diff{Now: s.Now}
	if selected := s.Now.Function.Stage(capture.Selected); selected != nil && s.Now.Stage.Kind == capture.KindTrace {
		d.Now = s.Now.at(selected)
	}
	comparison := s.State.Compare
	options := compare.Options{OpcodesOnly: comparison.OpcodesOnly}
	base := s.Base
	switch comparison.Against {
	case state.PreviousStage:
		d.findPreviousStage()
		if d.comparable() && d.Now.IsDAG() {
			d.DAG = compare.Phases(d.Then.DAG, d.Now.DAG)
		} else if d.Obstacle == "" {
			d.Text = compare.Text(d.Now.Stage.Kind, d.Then.Text(), d.Now.Text(), options)
		}
		return d
	case state.Pinned:
		if comparison.Func != "" {
			options.FuncA, options.FuncB = comparison.Func, s.Now.Function.Name
		}
	case state.OtherFunction:
		base, options.FuncA, options.FuncB = s.Now.Capture, s.OtherFunction(), s.Now.Function.Name
	}
	if !Parsed(base) || s.Stale && base == s.Now.Capture && options.FuncA == "" {
		return nil
	}
	options.PairOnlyFunctions = true // An only function is the same function, whatever it is called now.
	if s.Partial && options.FuncB == "" && (len(base.Functions) != 1 || len(s.Now.Capture.Functions) != 1) {
		options.FuncB = s.Now.Function.Name
	}
	d.Report = cmp.Or(s.Reports, &cmp.Or(s.Memo, &Memo{}).reports).of(base, s.Now.Capture, options)
	if pair := d.findCounterpart(base); d.comparable() && d.Now.IsDAG() {
		d.DAG = d.Function.DAGs(pair, [2]int{d.Then.Block, d.Now.Block})
	} else if d.Obstacle == "" {
		d.Text = cmp.Or(s.Memo, &Memo{}).texts(d, pair)
	}
	return d
}

// Ending says which side loses the function, or fails, where it first differs. It is empty if neither does.
func (d *Diff) Ending() string {
	if d.Function == nil || d.Function.First == "" {
		return ""
	}
	first := d.Function.First
	for i, side := range []Side{d.Now, d.Then} {
		who := []string{"this side", "the base"}[i]
		switch {
		case side.Function == nil:
		case side.Function.Removed != nil && side.Function.Removed.Pass == first:
			return "where " + who + " removes the function"
		case side.Capture.Failure != nil && d.Now.Function.Stage(first) == nil && side.Function.Stage(first) == nil:
			return "where " + who + " fails"
		}
	}
	return ""
}

// OutputSentence says whether the final code differs, and where if that is not in the function in view.
func (d *Diff) OutputSentence() string {
	if d.Report.Output == compare.CodeDiffers && d.Function != nil && d.Function.SameCode() {
		return "The final code differs, but only in other functions."
	}
	return d.Report.OutputSentence()
}

// OtherFunction names the function that the one in view is compared with.
func (s *Scene) OtherFunction() string {
	functions := s.Now.Capture.Functions
	if chosen := s.State.Compare.Func; s.Now.Capture.Function(chosen) != nil {
		return chosen
	}
	return functions[(slices.Index(functions, s.Now.Function)+1)%len(functions)].Name
}

func (d *Diff) findPreviousStage() {
	stages := d.Now.Function.Stages
	if d.Then = d.Now.lastLike(d.Now, stages[:slices.Index(stages, d.Now.Stage)]); d.Then.Stage == nil {
		d.Obstacle = "This is the first stage of its kind, so there is nothing before it to compare with."
	}
}

// lastLike returns s moved to the last of the stages that can be compared with other.
func (s Side) lastLike(other Side, stages []*capture.Stage) Side {
	for _, stage := range slices.Backward(stages) {
		if there := s.at(stage); there.Language() == other.Language() && stage.Kind != capture.KindTrace && (there.DAG != nil || !there.IsDAG()) {
			return there
		}
	}
	return Side{Capture: s.Capture, Function: s.Function}
}

func (d *Diff) findCounterpart(base *capture.Capture) (pair compare.Stage) {
	i := slices.IndexFunc(d.Report.Functions, func(f *compare.Function) bool { return f.B == d.Now.Function.Name })
	if i >= 0 {
		d.Function = d.Report.Functions[i]
		d.Then = Side{Capture: base, Function: base.Function(d.Function.A), Block: -1}
	}
	f := d.Then.Function
	if f == nil {
		d.Obstacle = fmt.Sprintf("The base has no function @%s.", d.Now.Function.Name)
		return pair
	}
	if f.AssemblyOnly && d.Now.Stage.Kind != capture.KindAsm {
		d.Obstacle = "The base has only the assembly of this function."
		return pair
	}
	for _, pair := range d.Function.Blocks() {
		if pair[1] == d.Now.Block {
			d.Then.Block = pair[0]
		}
	}
	// A stage that the base did not run is compared with the last that it did.
	var reached []*capture.Stage
	for _, pair := range d.Function.Stages {
		if stage := f.Stage(pair.A); stage != nil {
			reached = append(reached, stage)
		}
		if pair.B != d.Now.Stage.Name {
			continue
		}
		stopped := pair.A == "" && len(reached) == len(f.Stages) && len(reached) > 0 && (base.Failure != nil || f.Removed != nil)
		d.Then = d.Then.lastLike(d.Now, reached)
		if stopped {
			d.Obstacle = fmt.Sprintf("The base never got here: its last stage is %s.", reached[len(reached)-1].Name)
		} else if d.Then.Stage == nil {
			d.Obstacle = "The base has no stage like this one."
			if d.Now.IsDAG() && len(f.Blocks) > 0 {
				d.Obstacle = "The base has no such block."
			}
		}
		return pair
	}
	d.Obstacle = "The base has no stage like this one."
	return pair
}

func (d *Diff) comparable() bool {
	switch {
	case d.Obstacle != "" || !d.Now.IsDAG():
	case d.Now.DAG == nil:
		d.Obstacle = "LLVM did not run this phase on this block."
	case d.Now.Stage.Kind == capture.KindTrace:
		d.Obstacle = "Traces are compared by their outcome, and selection did not finish here."
	}
	return d.Obstacle == ""
}

// FirstDifference returns the view, with whatever it leaves open set to where the sides first differ.
func (s *Scene) FirstDifference() state.View {
	view := s.State.View
	if s.Diff == nil || s.Diff.Report == nil {
		return view
	}
	for _, f := range s.Diff.Report.Functions {
		if f.First == "" || f.B == "" || view.Func != "" && view.Func != f.B {
			continue
		}
		view.Func, view.Stage = f.B, cmp.Or(view.Stage, f.First)
		for view.Block = range s.Now.Capture.Function(f.B).Blocks {
			if there := s.At(view); !there.Now.IsDAG() || there.Diff.Differs() {
				return view
			}
		}
		view.Block = 0
		break
	}
	return view
}

// Differs reports whether the stage in view was compared, and differs.
func (d *Diff) Differs() bool {
	return d != nil && (d.DAG != nil && d.DAG.Differs() || d.Text != nil && d.Text.Differs())
}

// ChangedFunctions returns the names, on this side, of the functions that differ.
func (d *Diff) ChangedFunctions() map[string]bool {
	names := map[string]bool{}
	if d != nil && d.Report != nil {
		for _, f := range d.Report.Functions {
			names[f.B] = f.First != ""
		}
	}
	return names
}

// Changes returns the nodes that differ, top down.
func (d *Diff) Changes() []compare.Node {
	if d.DAG == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.DAG.Nodes), func(n compare.Node) bool { return n.State == compare.Same })
}

// ChangeName is the id by which pictures of a diff know a node.
func ChangeName(n compare.Node) string {
	if n.B == nil {
		return "-" + NodeName(n.A.ID)
	}
	return NodeName(n.B.ID)
}

// Layout says how the stage shows its difference.
func (s *Scene) Layout() state.Layout {
	switch {
	case !s.CanShowDiff():
		return state.Current
	case slices.Contains([]state.Layout{state.Current, state.Merged, state.SideBySide}, s.State.View.Layout):
		return s.State.View.Layout
	case s.ReadOnly && s.Now.IsDAG():
		return state.Merged
	case s.ReadOnly:
		return state.Current // the panel has the unified diff beside it
	case s.State.Compare.Against == state.LastChange:
		return state.Current // whoever is only editing wants to see what there is now
	}
	return state.Merged
}

// CanShowDiff reports whether the stage has a difference to lay out.
func (s *Scene) CanShowDiff() bool {
	return s.Diff.Differs() && s.Replay == nil && s.Form() != state.LiveRanges && s.AsGraph() == s.Now.IsDAG()
}

// NewLines returns the numbers of the lines in view that the base does not have.
func (s *Scene) NewLines() map[int]bool {
	numbers := map[int]bool{}
	if s.Diff != nil && s.Diff.Text != nil {
		for _, row := range s.Diff.Text.Rows {
			if row.State != compare.Same {
				numbers[row.B.Number] = true
			}
		}
	}
	return numbers
}
