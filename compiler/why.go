package compiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/why"
)

const (
	explanationCacheSize = 4 << 20
	// trialBudget is how long an inquiry goes on starting trials.
	trialBudget = 60 * time.Second
)

// An inquiry is the work on one Question.
type inquiry struct {
	*Compiler
	request Request // with a clean source
	base    *capture.Capture
	subject why.Subject
	answer  Explanation

	subtarget  *Subtarget       // the function's
	experiment probe.Experiment // that every trial starts from

	deadline time.Time
	skipped  atomic.Int64 // trials that the deadline cut off
	tried    *resultCache[Trial]
}

// Why explains a failure, a removed function or a step's false predicates, by
// experiments on the backend. Its errors are those of Capture; a Question that
// names no function or step of the compile is refused. Explanations are cached
// and shared, so they must not be changed.
func (c *Compiler) Why(ctx context.Context, r Request, q Question) (*Explanation, error) {
	r.Detailed = false
	base, err := c.Capture(ctx, r)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%q %q %d %d", r.LLVM, q.Func, q.Block, q.Step)
	for _, o := range c.offers {
		key += " " + o.found.Stamp().Sum
	}
	return c.explanations.get(ctx, contentKey(key, r.Source, r.Flags), func(ctx context.Context) (*Explanation, bool, error) {
		in := source.Read(r.Source, logs.Is)
		r.Source, r.Flags = []byte(in.Text), flagsFor(in, r.Flags)
		i := &inquiry{Compiler: c, request: r, base: base.Unpacked(), deadline: time.Now().Add(trialBudget)}
		i.tried = newResultCache(explanationCacheSize, trialSize)
		if err := i.explain(ctx, q); err != nil {
			return nil, false, err
		}
		return new(i.answer), i.skipped.Load() == 0 && base.Status != capture.Timeout, nil
	})
}

func (i *inquiry) explain(ctx context.Context, q Question) (err error) {
	if i.subject, err = subjectOf(i.base, q); err != nil {
		return &RefusedError{Reason: err.Error()}
	}
	if err := i.isolate(ctx, q); err != nil {
		return err
	}
	s := i.subject
	i.answer = Explanation{Func: i.experiment.Function, Problem: s.Problem, Subject: s.Text, Stage: s.Stage, Node: s.Node}
	switch {
	case s.Kind == why.Nothing:
		return nil
	case i.base.Origin == capture.FromLog:
		i.note("A log cannot be compiled again, so no predicate was examined and no fix was tried: give the IR itself for those.")
		return nil
	case i.base.Origin == capture.FromLLC:
		i.note("This LLVM runs without the probe, so there are no predicates and no source line here, and features were tried only switched on.")
	case s.Text != "":
		if err := i.findLine(ctx, q); err != nil {
			return err
		}
	}
	if i.subtarget, err = i.subtargetWith(ctx); err != nil {
		return err
	}
	if s.Kind == why.SelectedStep {
		err = i.explainStep(ctx)
	} else {
		err = i.explainFailure(ctx)
	}
	if n := i.skipped.Load(); n > 0 {
		i.note("Time ran out after %v, with %d of the trials left. Cut the source down for a full answer.", trialBudget, n)
	}
	return err
}

// isolate leaves the other functions out of the trials, if the trouble stays
// the same without them. Their own failures would hide this one's outcome.
func (i *inquiry) isolate(ctx context.Context, q Question) error {
	f := i.subject.Function
	if f == nil {
		return nil
	}
	i.experiment = probe.Experiment{Index: slices.Index(i.base.Functions, f), Function: f.Name}
	isFromIR := len(f.Stages) > 0 && f.Stages[0].Name == capture.Input && f.Stages[0].Kind == capture.KindIR
	wasCutOff := i.subject.Kind == why.Nothing && i.base.Failure != nil && i.base.Failure.Function != f.Name && !why.IsFinished(i.base, f)
	if len(i.base.Functions) == 1 || i.base.Origin != capture.FromProbe || !isFromIR || i.subject.Kind == why.Nothing && !wasCutOff {
		return nil
	}
	e := i.experiment
	e.Alone, q.Func = true, f.Name
	c, err := i.run(ctx, i.request, e)
	if err != nil {
		return err
	}
	switch alone, err := subjectOf(c, q); {
	case err != nil:
	case wasCutOff:
		alone.Problem = i.subject.Problem + " On its own: " + alone.Problem
		i.subject, i.experiment = alone, e
		i.subject.Stage, i.subject.Node = "", nil // They are not in the request's Capture.
	case alone.Kind == i.subject.Kind && alone.Opcode == i.subject.Opcode && alone.Ordinal == i.subject.Ordinal:
		i.experiment = e
	}
	return nil
}

func (i *inquiry) explainStep(ctx context.Context) error {
	if i.base.Origin != capture.FromProbe {
		return nil
	}
	if len(why.FalsePredicates(i.subject.Step)) == 0 {
		i.note("No subtarget predicate was false in this step.")
		return nil
	}
	if _, err := i.examine(ctx); err != nil {
		return err
	}
	now := why.Chosen(i.subject.Function, i.subject.Ordinal)
	var idle []string
	for _, p := range i.answer.Predicates {
		if p.Instruction == now {
			idle = append(idle, fmt.Sprint(p.Number))
		}
	}
	if len(idle) > 0 {
		i.note("Predicate %s alone would change nothing: with it true, LLVM still selects %s.", why.List(idle, "or"), now)
	}
	return nil
}

// examine looks into the subject's predicates, and reports whether it could.
func (i *inquiry) examine(ctx context.Context) (examined bool, err error) {
	switch s := i.subject; {
	case i.base.Origin != capture.FromProbe:
	case s.Kind == why.UnselectedGeneric:
		err = i.examineThroughDAG(ctx)
	case s.Step != nil && (s.Kind == why.UnselectedNode || s.Kind == why.SelectedStep):
		examined, err = true, i.examinePredicates(ctx, i.request, s)
	}
	if errors.Is(err, errStepMissed) {
		i.note("The predicates could not be examined, because a second compile did not reach the same step.")
		return false, nil
	}
	return examined, err
}

func (i *inquiry) explainFailure(ctx context.Context) error {
	processors, err := i.tryProcessors(ctx)
	if err != nil {
		return err
	}
	later := i.answer.Findings // The cause comes first.
	i.answer.Findings = nil
	examined, err := i.examine(ctx)
	if err != nil {
		return err
	}
	switch found := len(i.answer.Predicates) > 0; {
	case found:
		i.noteSetbacks(processors)
	case examined:
		i.answer.Findings = i.subject.NoPattern()
	case i.subject.Kind == why.UnlegalizedGeneric:
		i.note("The compile stopped before selection: the legalizer has no rule for %s with these types, or its rule gave up. Look at the target's LegalizerInfo.", i.subject.Opcode)
	case i.subject.Kind == why.UnselectedGeneric:
		i.note("The legalizer accepted the instruction, but on this subtarget neither a pattern nor the target's InstructionSelector takes it with these types and register banks.")
	}
	i.answer.Findings = append(i.answer.Findings, later...)
	if err := i.tryOthers(ctx); err != nil {
		return err
	}
	features := i.predicateFixes()
	if len(i.answer.Predicates) == 0 {
		features, err = i.tryFeatures(ctx)
	}
	i.answer.Fixes = append(features, i.answer.Fixes...)
	if i.experiment.Alone && len(i.answer.Fixes) > 0 {
		i.note("The fixes were checked on @%s alone, so other functions may still fail.", i.answer.Func)
	}
	return err
}

func subjectOf(c *capture.Capture, q Question) (why.Subject, error) {
	f := c.Function(q.Func)
	switch {
	case c.Status == capture.InvalidInput:
		return why.Find(c, nil), nil
	case f == nil && q.Func != "":
		return why.Subject{}, fmt.Errorf("there is no function %q", q.Func)
	case q.Step <= 0:
		return why.Find(c, f), nil
	case f == nil && len(c.Functions) == 1:
		f = c.Functions[0]
	case f == nil:
		if f = why.Find(c, nil).Function; f == nil {
			return why.Subject{}, fmt.Errorf("name the function whose step %d is meant", q.Step)
		}
	}
	s, err := why.OfStep(f, q.Block, q.Step)
	if err == nil && s.Step.Outcome == capture.Unselectable {
		s = why.Find(c, f)
	}
	return s, err
}

// findLine asks the same question of a detailed Capture, which the page needs too.
func (i *inquiry) findLine(ctx context.Context, q Question) error {
	r := i.request
	r.Detailed = true
	detailed, err := i.Capture(ctx, r)
	if err != nil {
		return err
	}
	if s, err := subjectOf(detailed, q); err == nil && s.Opcode == i.subject.Opcode {
		i.answer.Line = s.Line()
	}
	return nil
}

func (i *inquiry) note(format string, args ...any) {
	i.answer.Findings = append(i.answer.Findings, fmt.Sprintf(format, args...))
}

func trialSize(t Trial) int { return 256 + len(t.Message) }

func explanationSize(e *Explanation) int {
	size := 256 + len(e.Problem) + len(e.Subject) + len(strings.Join(e.Findings, ""))
	trials := slices.Clone(e.Fixes)
	for _, p := range e.Predicates {
		size += 32 * len(p.Processors)
		trials = append(trials, p.Trials...)
	}
	for _, t := range trials {
		size += trialSize(t)
	}
	return size
}
