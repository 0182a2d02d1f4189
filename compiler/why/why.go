// Package why explains a failure, a removed function or a step's false
// predicates, by experiments on the backend. docs/why.md has the method.
// It also words what a detailed Capture knows of waits and of register allocation.
package why

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

const (
	explanationCacheSize = 4 << 20
	// trialBudget is how long an inquiry goes on starting trials.
	trialBudget = 60 * time.Second
)

// An inquiry is the work on one Question.
type inquiry struct {
	compiler *compiler.Compiler
	reducer  *reduce.Reducer // nil for an input that has been reduced
	request  compiler.Request
	base     *capture.Capture
	subject  Subject
	answer   Explanation

	canExperiment bool                // the backend can alter a compile
	subtarget     *compiler.Subtarget // the function's
	experiment    backend.Experiment  // that every trial starts from

	deadline  time.Time
	skipped   atomic.Int64 // trials that the deadline cut off
	isPartial bool         // time ran out in another way, which a finding tells of
	tried     *cache.Cache[trial.Trial]
}

func newInquiry(c *compiler.Compiler, reducer *reduce.Reducer, r compiler.Request) *inquiry {
	return &inquiry{compiler: c, reducer: reducer, request: r, tried: cache.New(explanationCacheSize, trialSize)}
}

// An Explainer answers questions about the compiles of one Compiler. It is safe for concurrent use.
type Explainer struct {
	compiler *compiler.Compiler
	reducer  *reduce.Reducer

	explanations *cache.Cache[*Explanation]
	conditions   *cache.Cache[map[int]capture.Condition]
}

// New returns an Explainer.
func New(c *compiler.Compiler) *Explainer {
	return &Explainer{c, reduce.New(c), cache.New(explanationCacheSize, explanationSize), cache.New(explanationCacheSize, conditionsSize)}
}

// Explain answers a question. Its errors are those of a Capture; a Question that names no function
// or step of the compile is refused. Explanations are cached and shared, so they must not be changed.
func (x *Explainer) Explain(ctx context.Context, r compiler.Request, q Question) (*Explanation, error) {
	r, err := x.compiler.Piped(ctx, r)
	if err != nil {
		return nil, err
	}
	r = compiler.Request{Source: r.Source, Flags: r.Flags, Folders: r.Folders, LLVM: r.LLVM, NamesLater: r.NamesLater, Wanted: q.Wanted(r.Source)}
	key := cache.KeyOf(r.Source, x.compiler.Revision(), r.LLVM, r.Flags, q)
	return x.explanations.Get(ctx, key, func(ctx context.Context) (*Explanation, bool, error) {
		i := newInquiry(x.compiler, x.reducer, r)
		if err := i.findSubject(ctx, q); err != nil {
			return nil, false, err
		}
		i.deadline = time.Now().Add(trialBudget)
		if err := i.explain(ctx, q); err != nil {
			return nil, false, err
		}
		return new(i.answer), i.skipped.Load() == 0 && !i.isPartial && !i.answer.NamesPending && i.base.Status != capture.Timeout, nil
	})
}

// Wanted returns what the question needs captured of a source, beside a function that fails.
func (q Question) Wanted(source []byte) capture.Wanted {
	wanted := compiler.Wanting(source, q.Func)
	wanted.OrFirst = wanted.Limited && q.Step > 0
	return wanted
}

func (i *inquiry) findSubject(ctx context.Context, q Question) (err error) {
	if i.base, err = i.compiler.Capture(ctx, i.request); err != nil {
		return err
	}
	if i.subject, err = subjectOf(i.base, q); err != nil {
		return &compiler.RefusedError{Reason: err.Error()}
	}
	if f := i.subject.Function; f != nil && f.AssemblyOnly && !i.request.Wanted.Has(f.Name) { // one that was removed
		i.request.Wanted = capture.Only(f.Name)
		return i.findSubject(ctx, q)
	}
	if i.base.Origin != capture.FromLog {
		abilities, err := i.compiler.Abilities(ctx, i.request.LLVM)
		i.canExperiment = abilities.Experiments
		return err
	}
	return nil
}

func (i *inquiry) explain(ctx context.Context, q Question) (err error) {
	if err := i.isolate(ctx, q); err != nil {
		return err
	}
	s := i.subject
	i.answer = Explanation{Func: i.experiment.Function, Problem: s.Problem, Subject: s.Text, Stage: s.Stage, Node: s.Node, Line: s.Line}
	for _, d := range i.base.UnknownSettings() {
		i.answer.Warnings = append(i.answer.Warnings, d.Message)
	}
	defer func() {
		if n := i.skipped.Load(); n > 0 && (i.reducer == nil || i.subject.Kind == SelectedStep) {
			i.note("Time ran out after %v, with %d of the trials left.", trialBudget, n)
		} else if n > 0 {
			i.note("Time ran out after %v, with %d of the trials left. Reduce the input for a full answer.", trialBudget, n)
		}
	}()
	switch {
	case s.Kind == Nothing:
		return nil
	case i.base.Origin == capture.FromLog:
		i.note("A log cannot be compiled again, so no predicate was examined and no fix was tried: give the IR itself for those.")
		return nil
	case s.Kind == Spilling:
		return i.tryRegisterAttributes(ctx)
	case !i.canExperiment:
		i.note("This LLVM runs without the probe, so there are no predicates and no source line here, and features were tried only switched on.")
	case s.Line == 0 && (s.Kind == SelectedStep || s.FellBack):
		if err := i.findLine(ctx, q); err != nil {
			return err
		}
	}
	if llcflags.TripleProcessor(i.base.Triple) != "" {
		settings := llcflags.ParseSettings(i.request.Flags).ForAnyProcessor(i.base.Triple)
		i.request.Flags = settings.Flags()
		i.note("%s allows only its own processor, so the trials have -mtriple=%s, which another processor needs too.", i.base.Triple, settings.Triple)
	}
	if i.subtarget, err = i.subtargetWith(ctx); err != nil {
		return err
	}
	if s.Kind == SelectedStep {
		return i.explainStep(ctx)
	}
	if lacksRegisters.MatchString(s.Problem) { // These few trials come first, so that there is time for them.
		if err := i.tryRegisterAttributes(ctx); err != nil {
			return err
		}
	}
	if isAnswered, err := i.explainReduced(ctx); isAnswered || err != nil {
		return err
	}
	return i.explainFailure(ctx)
}

// isolate leaves the other functions out of the trials, if the trouble stays
// the same without them. Their own failures would hide this one's outcome.
func (i *inquiry) isolate(ctx context.Context, q Question) error {
	f := i.subject.Function
	if f == nil {
		return nil
	}
	i.experiment = backend.Experiment{Index: slices.Index(i.base.Functions, f), Function: f.Name}
	if i.subject.Kind == Spilling && i.base.Failure == nil { // Its figures include those of the functions that it calls.
		return nil
	}
	wasCutOff := i.subject.Kind == Nothing && i.base.Failure != nil && i.base.Failure.Function != f.Name && !isFinished(i.base, f)
	if len(i.base.Functions) == 1 || !i.canExperiment || !isFromIR(f) || i.subject.Kind == Nothing && !wasCutOff {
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

func isFromIR(f *capture.Function) bool {
	return len(f.Stages) > 0 && f.Stages[0].Name == capture.Input && f.Stages[0].Kind == capture.KindIR
}

func (i *inquiry) explainStep(ctx context.Context) error {
	if !i.canExperiment {
		return nil
	}
	if len(falsePredicates(i.subject.Step)) == 0 {
		i.note("No subtarget predicate was false in this step.")
	}
	if _, err := i.examine(ctx); err != nil {
		return err
	}
	i.answer.Predicates = withoutDeadEnds(i.answer.Predicates)
	now := chosenAt(i.subject.Function, i.subject.Ordinal)
	var idle []string
	for _, p := range i.answer.Predicates {
		if p.Instruction == now {
			idle = append(idle, p.Name())
		}
	}
	if len(idle) > 0 {
		i.note("Predicate %s alone would change nothing: with it true, LLVM still selects %s.", listOf(idle, "or"), now)
	}
	return nil
}

// withoutDeadEnds drops the predicates that nothing makes true, where another leads to the same instruction.
func withoutDeadEnds(predicates []Predicate) []Predicate {
	isDeadEnd := func(p Predicate) bool { return len(p.Trials)+len(p.Processors) == 0 }
	return slices.DeleteFunc(slices.Clone(predicates), func(p Predicate) bool {
		return isDeadEnd(p) && slices.ContainsFunc(predicates, func(other Predicate) bool { return other.Instruction == p.Instruction && !isDeadEnd(other) })
	})
}

// examine looks into the subject's predicates, and reports whether it could.
func (i *inquiry) examine(ctx context.Context) (examined bool, err error) {
	switch s := i.subject; {
	case !i.canExperiment:
	case s.Kind == UnselectedGeneric:
		err = i.examineThroughDAG(ctx)
	case s.Step != nil && (s.Kind == UnselectedNode || s.Kind == SelectedStep):
		examined, err = true, i.examinePredicates(ctx, i.request, s)
		if err == nil {
			err = i.examineCandidates(ctx)
		}
	}
	if errors.Is(err, errStepMissed) {
		i.note("The predicates could not be examined, because a second compile did not reach the same step.")
		return false, nil
	}
	return examined, err
}

func (i *inquiry) explainFailure(ctx context.Context) error {
	if err := i.tryOverloads(ctx); err != nil { // These are few and small, so they come first.
		return err
	}
	processors, err := i.tryProcessors(ctx)
	if err != nil {
		return err
	}
	if unknown := i.base.UnknownSettings(); len(unknown) > 0 && unknown[0].Kind == capture.UnknownProcessor {
		// Predicates and features would be those of a processor that nobody asked for.
		return errors.Join(i.tryMeant(ctx, unknown[0]), i.tryOthers(ctx))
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
	case i.subject.Kind == UnlegalizedGeneric:
		i.note("GlobalISel stopped before selection: the legalizer has no rule for %s with these types, or its rule gave up. Look at the target's LegalizerInfo.", i.subject.Opcode)
	case i.subject.Kind == UnselectedGeneric:
		i.note("The legalizer accepted the instruction, but on this subtarget neither a pattern nor the target's InstructionSelector takes it with these types and register banks.")
	}
	i.answer.Findings = append(i.answer.Findings, later...)
	if err := i.tryOthers(ctx); err != nil {
		return err
	}
	if err := i.tryAttributes(ctx); err != nil {
		return err
	}
	features, err := i.tryFeatures(ctx)
	i.answer.Fixes = append(features, i.answer.Fixes...)
	if i.experiment.Alone && len(i.answer.Fixes) > 0 {
		i.note("The fixes were checked on @%s alone, so other functions may still fail.", i.answer.Func)
	}
	return err
}

func subjectOf(c *capture.Capture, q Question) (Subject, error) {
	f := c.Function(q.Func)
	switch {
	case c.Status == capture.InvalidInput:
		return troubleOf(c, nil), nil
	case f == nil && q.Func != "":
		return Subject{}, fmt.Errorf("there is no function %q", q.Func)
	case q.Step <= 0:
		return troubleOf(c, f), nil
	case f == nil && len(c.Functions) == 1:
		f = c.Functions[0]
	case f == nil:
		if f = troubleOf(c, nil).Function; f == nil {
			return Subject{}, fmt.Errorf("name the function whose step %d is meant", q.Step)
		}
	}
	s, err := stepSubject(f, q.Block, q.Step)
	if err == nil && s.Step.Outcome == capture.Unselectable {
		s = troubleOf(c, f)
	}
	return s, err
}

// detailed returns the function's detailed Capture, which the page needs too.
func (i *inquiry) detailed(ctx context.Context) (*capture.Capture, error) {
	r := i.request
	r.Wanted, r.Detailed = capture.Only(i.answer.Func), true
	return i.compiler.Capture(ctx, r)
}

// findLine asks the same question of the detailed Capture.
func (i *inquiry) findLine(ctx context.Context, q Question) error {
	detailed, err := i.detailed(ctx)
	if err != nil {
		return err
	}
	if s, err := subjectOf(detailed, q); err == nil && s.Opcode == i.subject.Opcode {
		i.answer.Line = compiler.SourceLine(s.Function, s.Value)
	}
	return nil
}

func (i *inquiry) note(format string, args ...any) {
	i.answer.Findings = append(i.answer.Findings, fmt.Sprintf(format, args...))
}

func trialSize(t trial.Trial) int { return 256 + len(t.Message) }

func explanationSize(e *Explanation) int {
	size := 256 + len(e.Problem) + len(e.Subject) + len(strings.Join(e.Findings, "")) + len(strings.Join(e.Warnings, ""))
	size += 512*len(e.Refusals) + 128*len(e.Overloads)
	for _, fix := range e.Attributes {
		for _, line := range fix.Lines {
			size += 512 + len(line)
		}
	}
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
