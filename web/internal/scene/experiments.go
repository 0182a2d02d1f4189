package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Experiments are what further compiles have found out so far.
type Experiments struct {
	Why        *why.Explanation
	Asking     bool   // Why is on its way
	WhyProblem string // or why it never came

	Conditions map[int]capture.Condition // of the false subtarget predicates of the function in view

	Cycles []BlockCycles // of this side, and then of the base; nil until asked for

	Features, Processors *Scan      // nil until asked for
	Reduction            *Reduction // nil until asked for
}

// A Scan is the state of a scan.
type Scan struct {
	Trials   []trial.Trial
	Total    int
	Running  bool
	Settings state.Settings // that were scanned
	Outdated bool           // the settings have changed since it started
	Problem  string
}

// Question returns what the scene wants explained: the step in view if the user asked, or else a failure.
func (s *Scene) Question() (q why.Question, ok bool) {
	if s.Stale || s.Now.Function == nil || s.IsLog() {
		return q, false
	}
	if s.State.View.Explain && s.HasFalsePredicate() {
		return why.Question{Func: s.Now.Function.Name, Block: s.Now.Block, Step: s.Replay.Number}, true
	}
	if s.State.View.Explain && s.Latest.Failure == nil && s.Spills() {
		return why.Question{Func: s.Now.Function.Name}, true
	}
	if s.Now.Function.Removed != nil || s.Latest.Failure == nil && s.Latest.Fallback(s.Now.Function.Name) != nil {
		return why.Question{Func: s.Now.Function.Name}, true
	}
	return q, s.Latest.Status == capture.Failed || s.Latest.Status == capture.Crashed
}

// HasFalsePredicate reports whether the step in view selected something although a subtarget predicate,
// or a node predicate of one of its candidates, was false.
func (s *Scene) HasFalsePredicate() bool {
	step := s.Replay.Step()
	if step == nil || step.Selection == nil || step.Selection.Outcome == capture.Unselectable {
		return false
	}
	isRefused := func(c capture.Candidate) bool {
		return c.Failed != nil && c.Failed.Kind == capture.NodePredicate && c.Also == nil
	}
	return slices.ContainsFunc(step.Selection.Checks, func(c capture.Check) bool { return c.Kind == capture.SubtargetPredicate && !c.Holds }) ||
		slices.ContainsFunc(step.Selection.Matches, func(m capture.Match) bool { return slices.ContainsFunc(m.Candidates, isRefused) })
}

// MatcherTable returns that of the function in view, with the Conditions found so far, or nil.
func (s *Scene) MatcherTable() *capture.MatcherTable {
	table := s.Now.Function.MatcherTable
	if table != nil && s.Experiments.Conditions != nil {
		return table.With(s.Experiments.Conditions)
	}
	return table
}

// NeedsConditions reports whether the inspector shows a candidate that lost to a subtarget predicate, of which the Capture has only the number.
func (s *Scene) NeedsConditions() bool {
	f := s.Now.Function
	if s.Stale || f == nil || f.MatcherTable == nil || f.MatcherTable.Conditions != nil {
		return false
	}
	shown := []*lineage.Step{s.Replay.Step()}
	if node := s.Node(); node != nil {
		shown = append(shown, node.Step)
	}
	return slices.ContainsFunc(shown, func(step *lineage.Step) bool {
		return step != nil && step.Selection != nil && len(step.Selection.FalseSubtargetPredicates()) > 0
	})
}

var byWeight = []trial.Outcome{trial.Compiles, trial.DifferentCode, trial.CannotSelect, trial.Removed, trial.Fails, trial.Crashes}

func weight(t *trial.Trial) int {
	if t == nil || !slices.Contains(byWeight, t.Outcome) {
		return len(byWeight)
	}
	return slices.Index(byWeight, t.Outcome)
}

// ViewOf returns where to see what a trial changed: the place in view, unless the change comes later or elsewhere.
func (s *Scene) ViewOf(t trial.Trial) (function, stage string) {
	f := s.Now.Function
	if f == nil || s.Now.Stage == nil {
		return t.Func, t.First
	}
	first := slices.IndexFunc(f.Stages, func(stage *capture.Stage) bool { return stage.Name == t.First })
	if t.First == "" || first >= 0 && first <= slices.Index(f.Stages, s.Now.Stage) {
		return cmp.Or(t.Func, f.Name), s.Now.Stage.Name
	}
	return cmp.Or(t.Func, f.Name), t.First
}

// Matter counts the trials that had an effect.
func (s *Scan) Matter() (n int) {
	for _, t := range s.Trials {
		if t.Outcome != trial.NoEffect {
			n++
		}
	}
	return n
}

// A Group is the processors that give the same code and figures, or fail alike.
type Group struct {
	trial.Trial // what is true of them all
	Processors  []string
}

// Groups returns the scan's processors by what they gave, the largest groups that compile first.
func (s *Scan) Groups() (groups []*Group) {
	byResult := map[string]*Group{}
	for _, t := range s.Trials {
		key := fmt.Sprintln(t.Code, t.Outcome, t.Changes, t.Message)
		g := byResult[key]
		if g == nil {
			g = &Group{Trial: t}
			g.Processor, byResult[key], groups = "", g, append(groups, g)
		}
		if g.First != t.First || g.Func != t.Func {
			g.First, g.Func = "", ""
		}
		g.Processors = append(g.Processors, t.Processor)
	}
	rank := func(g *Group) int {
		if g.Outcome == trial.NoEffect {
			return -1
		}
		return weight(&g.Trial)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(rank(a)-rank(b), len(b.Processors)-len(a.Processors), cmp.Compare(slices.Min(a.Processors), slices.Min(b.Processors)))
	})
	return groups
}
