package why

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

const (
	// maxPredicateTrials bounds the compiles for a predicate that many features satisfy.
	maxPredicateTrials = 8
	// surveyChunk is how many subtargets one job makes, at about 2 ms each.
	surveyChunk = 96
)

// A survey examines the false predicates of one step of a SelectionDAG trace.
type survey struct {
	*inquiry
	at      compiler.Request // which reaches the step
	step    Subject
	numbers []int

	own        backend.Verdict
	processors []backend.Verdict // as in the subtarget's list
	changes    []Change          // for each row of the feature table, its flip
	flipped    []backend.Verdict
}

// examinePredicates fills in the Predicates. The processors that compile must be among the Fixes by now.
func (i *inquiry) examinePredicates(ctx context.Context, at compiler.Request, step Subject) error {
	s := &survey{inquiry: i, at: at, step: step}
	predicates, err := s.force(ctx)
	if err != nil || len(predicates) == 0 {
		return err
	}
	if err := s.askAll(ctx); err != nil {
		return err
	}
	for column := range predicates {
		p := &predicates[column]
		for n, name := range i.subtarget.Processors {
			if holds(s.processors[n], column) {
				p.Processors = append(p.Processors, name)
			}
		}
		enough := s.enough(column)
		if len(enough) > 0 {
			if p.Trials, err = s.takeApart(ctx, column, enough[0]); err != nil {
				return err
			}
		}
		for _, change := range enough {
			if len(p.Trials) < maxPredicateTrials {
				p.Trials = append(p.Trials, trial.Trial{Features: []string{change.Entry}})
			}
		}
	}
	anyLeadsToFix := slices.ContainsFunc(predicates, func(p Predicate) bool { return i.fixingProcessors(p) > 0 })
	for column, p := range predicates {
		if p.Trials == nil && anyLeadsToFix && i.fixingProcessors(p) == 0 {
			continue // It is false where the function compiles too.
		}
		if p.Trials == nil {
			if p.Trials, err = s.combine(ctx, column, s.nearestRows(column)); err != nil {
				return err
			}
		}
		if p.Trials, err = i.try(ctx, p.Trials); err != nil {
			return err
		}
		i.answer.Predicates = append(i.answer.Predicates, p)
	}
	if step.Kind != SelectedStep {
		slices.SortStableFunc(i.answer.Predicates, func(a, b Predicate) int {
			return cmp.Or(i.fixingProcessors(b)-i.fixingProcessors(a), len(working(b.Trials))-len(working(a.Trials)))
		})
	}
	return nil
}

// enough returns the smallest flips of one feature that make a predicate hold.
func (s *survey) enough(column int) (changes []Change) {
	for row, change := range s.changes {
		if holds(s.flipped[row], column) {
			changes = append(changes, change)
		}
	}
	return smallestChanges(changes)
}

func holds(v backend.Verdict, column int) bool {
	return column < len(v.Holds) && v.Holds[column] == '1'
}

func (i *inquiry) fixingProcessors(p Predicate) (n int) {
	for _, fix := range i.answer.Fixes {
		if slices.Contains(p.Processors, fix.Processor) {
			n++
		}
	}
	return n
}

var errStepMissed = errors.New("the step was not reached again")

// force makes each false predicate true in turn, and keeps those that then select.
func (s *survey) force(ctx context.Context) ([]Predicate, error) {
	var predicates []Predicate
	for _, number := range falsePredicates(s.step.Step) {
		predicates = append(predicates, Predicate{Number: number})
	}
	err := inParallel(ctx, len(predicates), func(ctx context.Context, n int) error {
		e := s.experiment
		e.Step, e.Predicates = s.step.Ordinal, []int{predicates[n].Number}
		c, err := s.run(ctx, s.at, e)
		if err != nil {
			return err
		}
		f := cmp.Or(c.Function(e.Function), &capture.Function{})
		if step, _ := stepAt(f, e.Step); step == nil || step.Node.Opcode != s.step.Step.Node.Opcode {
			return errStepMissed
		}
		predicates[n].Instruction = chosenAt(f, e.Step)
		return nil
	})
	predicates = slices.DeleteFunc(predicates, func(p Predicate) bool { return p.Instruction == "" })
	for _, p := range predicates {
		s.numbers = append(s.numbers, p.Number)
	}
	return predicates, err
}

func (s *survey) ask(ctx context.Context, candidates []backend.Candidate) ([]backend.Verdict, error) {
	e := s.experiment
	e.Step, e.Predicates = s.step.Ordinal, s.numbers
	verdicts, chunks := make([]backend.Verdict, len(candidates)), slices.Collect(slices.Chunk(candidates, surveyChunk))
	return verdicts, inParallel(ctx, len(chunks), func(ctx context.Context, n int) error {
		answers, err := s.verdicts(ctx, e, chunks[n])
		copy(verdicts[n*surveyChunk:], answers)
		return err
	})
}

// verdicts starts one child after another, since a subtarget that LLVM cannot make ends one. Its verdict is empty.
func (s *survey) verdicts(ctx context.Context, e backend.Experiment, candidates []backend.Candidate) (verdicts []backend.Verdict, err error) {
	r := s.at
	r.Wanted = capture.Only(e.Function)
	for len(verdicts) < len(candidates) {
		e.Candidates = candidates[len(verdicts):]
		result, err := s.compiler.Run(ctx, r, backend.Job{Experiment: &e})
		switch {
		case err != nil:
			return nil, err
		case result.Capture.Origin != capture.FromProbe:
			return nil, errStepMissed // LLVM was rebuilt meanwhile.
		case result.Capture.Status == capture.Timeout:
			return nil, errors.New("the predicates could not be examined: " + result.Capture.Failure.Message)
		}
		verdicts = append(append(verdicts, result.Verdicts...), backend.Verdict{})
	}
	return verdicts[:len(candidates)], nil
}

// askAll asks about the function's own subtarget, each processor and each flipped feature.
func (s *survey) askAll(ctx context.Context) error {
	candidates := []backend.Candidate{{}}
	for _, name := range s.subtarget.Processors {
		candidates = append(candidates, backend.Candidate{Processor: name})
	}
	firstFlip := len(candidates)
	for _, f := range s.subtarget.Features {
		candidates = append(candidates, backend.Candidate{Features: []string{flip(f)}})
	}
	verdicts, err := s.ask(ctx, candidates)
	s.own, s.processors, s.flipped = verdicts[0], verdicts[1:firstFlip], verdicts[firstFlip:]
	for row, f := range s.subtarget.Features {
		s.changes = append(s.changes, Change{Entry: flip(f), Switches: switchedRows(s.own.Features, s.flipped[row].Features)})
	}
	return err
}

// takeApart looks for the few parts that matter of a feature that implies many.
func (s *survey) takeApart(ctx context.Context, column int, whole Change) ([]trial.Trial, error) {
	rows := slices.DeleteFunc(slices.Clone(whole.Switches), func(row int) bool { return s.changes[row].Entry == whole.Entry })
	if len(rows) < 2 {
		return nil, nil
	}
	var parts backend.Candidate
	for _, row := range rows {
		parts.Features = append(parts.Features, s.changes[row].Entry)
	}
	if verdicts, err := s.ask(ctx, []backend.Candidate{parts}); err != nil || !holds(verdicts[0], column) {
		return nil, err
	}
	trials, err := s.combine(ctx, column, rows)
	return slices.DeleteFunc(trials, func(t trial.Trial) bool { return len(t.Features) == 1 }), err
}

// nearestRows finds the nearest processor on which a predicate holds, and returns the features in which it differs.
func (s *survey) nearestRows(column int) (rows []int) {
	for _, v := range s.processors {
		if switched := switchedRows(s.own.Features, v.Features); holds(v, column) && (rows == nil || len(switched) < len(rows)) {
			rows = switched
		}
	}
	return rows
}

// combine finds flips that satisfy a predicate only together, among those of
// some rows of the feature table, or without any, of all that are off.
func (s *survey) combine(ctx context.Context, column int, rows []int) ([]trial.Trial, error) {
	var changes []Change
	for row, change := range s.changes {
		if s.flipped[row].Features != "" && (slices.Contains(rows, row) || rows == nil && change.Entry[0] == '+') {
			changes = append(changes, change)
		}
	}
	var entries []string
	for _, change := range slices.SortedStableFunc(slices.Values(changes), bySize) {
		entries = append(entries, change.Entry)
	}
	found, err := combination(entries, func(sets [][]string) (results []bool, err error) {
		// The first that holds ends the round, so later chunks are often spared.
		for chunk := range slices.Chunk(sets, surveyChunk) {
			if s.isLate() || slices.Contains(results, true) {
				break
			}
			var candidates []backend.Candidate
			for _, set := range chunk {
				candidates = append(candidates, backend.Candidate{Features: set})
			}
			verdicts, err := s.ask(ctx, candidates)
			if err != nil {
				return nil, err
			}
			for _, v := range verdicts {
				results = append(results, holds(v, column))
			}
		}
		return results, nil
	})
	if found == nil {
		return nil, err
	}
	return []trial.Trial{{Features: found}}, err
}

// examineThroughDAG borrows SelectionDAG's predicates for an intrinsic that both
// selectors refuse: GlobalISel's patterns are imported from the same ones.
func (i *inquiry) examineThroughDAG(ctx context.Context) error {
	r := i.changed(trial.Trial{Selector: "dag"})
	c, err := i.run(ctx, r, i.experiment)
	if err != nil {
		return err
	}
	node := troubleOf(c, c.Function(i.answer.Func))
	if node.Kind != UnselectedNode || node.Step == nil || node.Opcode != i.subject.Opcode {
		return nil
	}
	err = i.examinePredicates(ctx, r, node)
	for n := range i.answer.Predicates {
		i.answer.Predicates[n].Number = -1
	}
	if len(i.answer.Predicates) > 0 {
		i.note("SelectionDAG cannot select %s either, so the predicates were read from its patterns. The features were then tried under GlobalISel.", node.Opcode)
	}
	return err
}
