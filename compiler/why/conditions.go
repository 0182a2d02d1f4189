package why

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// conditionsBudget is how long Conditions goes on to functions with further attributes.
const conditionsBudget = 10 * time.Second

// Conditions finds where the subtarget predicates that ruled out the named functions' candidates would be
// true. c is the detailed Capture of r. The result is by function and then by predicate, and lacks those
// that could not be examined. It is cached and shared, so it must not be changed.
func (x *Explainer) Conditions(ctx context.Context, r compiler.Request, c *capture.Capture, functions ...string) (map[string]map[int]capture.Condition, error) {
	r, err := x.compiler.Piped(ctx, r)
	if err != nil {
		return nil, err
	}
	r = compiler.Request{Source: r.Source, Flags: r.Flags, Folders: r.Folders, LLVM: r.LLVM}
	found, deadline := map[string]map[int]capture.Condition{}, time.Now().Add(conditionsBudget)
	for _, g := range groupByAttributes(c, functions) {
		if time.Now().After(deadline) {
			break
		}
		f, numbers := g.functions[0], slices.Sorted(maps.Keys(g.predicates))
		key := cache.KeyOf(r.Source, x.compiler.Revision(), r.LLVM, r.Flags, f.Name, numbers)
		conditions, err := x.conditions.Get(ctx, key, func(ctx context.Context) (map[int]capture.Condition, bool, error) {
			i := &inquiry{compiler: x.compiler, request: r, base: c, subject: Subject{Function: f, Ordinal: 1}}
			conditions, err := (&survey{inquiry: i, at: r, step: i.subject, numbers: numbers}).conditions(ctx)
			return conditions, err == nil, err
		})
		if err != nil && !errors.Is(err, errStepMissed) {
			return found, err
		}
		for _, f := range g.functions {
			found[f.Name] = conditions
		}
	}
	return found, nil
}

// A group is the functions for which a subtarget predicate has one answer.
type group struct {
	functions  []*capture.Function
	predicates map[int]bool
}

func groupByAttributes(c *capture.Capture, names []string) (groups []*group) {
	byAttributes := map[uint32]*group{}
	for _, f := range c.Functions {
		if f.MatcherTable == nil || f.Stage(capture.Trace) == nil || !slices.Contains(names, f.Name) {
			continue
		}
		var numbers []int
		for _, dag := range f.Stage(capture.Trace).DAGs {
			for i := range dag.Trace {
				numbers = append(numbers, dag.Trace[i].FalseSubtargetPredicates()...)
			}
		}
		if len(numbers) == 0 {
			continue
		}
		g := byAttributes[f.MatcherTable.Attributes]
		if g == nil {
			g = &group{predicates: map[int]bool{}}
			byAttributes[f.MatcherTable.Attributes], groups = g, append(groups, g)
		}
		g.functions = append(g.functions, f)
		for _, number := range numbers {
			g.predicates[number] = true
		}
	}
	return groups
}

func (s *survey) conditions(ctx context.Context) (_ map[int]capture.Condition, err error) {
	if err := s.reachFunction(ctx); err != nil {
		return nil, err
	}
	if s.subtarget, err = s.subtargetWith(ctx); err != nil {
		return nil, err
	}
	if err := s.askAll(ctx); err != nil {
		return nil, err
	}
	nearestFirst, distances := make([]int, len(s.processors)), make([]int, len(s.processors))
	for n, v := range s.processors {
		nearestFirst[n], distances[n] = n, len(switchedRows(s.own.Features, v.Features))
	}
	slices.SortStableFunc(nearestFirst, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })

	conditions := map[int]capture.Condition{}
	for column, number := range s.numbers {
		if holds(s.own, column) {
			continue // It was false in the compile, so it asks about more than the subtarget.
		}
		var c capture.Condition
		for _, n := range nearestFirst {
			if holds(s.processors[n], column) {
				c.Processors = append(c.Processors, s.subtarget.Processors[n])
			}
		}
		for _, change := range s.enough(column) {
			c.Features = append(c.Features, change.Entry)
		}
		conditions[number] = c
	}
	return conditions, nil
}

// reachFunction finds an experiment that comes to the function's first selection, if it can without the other functions.
func (s *survey) reachFunction(ctx context.Context) error {
	f := s.subject.Function
	for _, alone := range slices.Compact([]bool{isFromIR(f) && len(s.base.Functions) > 1, false}) {
		s.experiment = backend.Experiment{Index: slices.Index(s.base.Functions, f), Function: f.Name, Alone: alone}
		if own, err := s.ask(ctx, []backend.Candidate{{}}); err != nil || own[0].Holds != "" {
			return err
		}
	}
	return errStepMissed
}

func conditionsSize(conditions map[int]capture.Condition) (size int) {
	for _, c := range conditions {
		size += 64 + 32*(len(c.Features)+len(c.Processors))
	}
	return size
}
