package compiler

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/why"
)

const (
	explanationCacheSize = 4 << 20
	// trialBudget is how long an inquiry goes on starting trials.
	trialBudget = 20 * time.Second
)

// An inquiry is the work on one Question.
type inquiry struct {
	*Compiler
	request Request // with a clean source
	base    *capture.Capture
	subject why.Subject
	answer  Explanation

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
		i := &inquiry{Compiler: c, request: r, base: base, deadline: time.Now().Add(trialBudget)}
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
	s := i.subject
	i.answer = Explanation{Problem: s.Problem, Subject: s.Text, Stage: s.Stage, Node: s.Node}
	if s.Function != nil {
		i.answer.Func = s.Function.Name
	}
	switch {
	case s.Kind == why.Nothing:
		return nil
	case i.base.Origin == capture.FromLog:
		i.note("A log cannot be compiled again, so no predicate was examined and no fix was tried: give the IR itself for those.")
		return nil
	case i.base.Origin == capture.FromLLC:
		i.note("This LLVM runs without the probe, so its predicates cannot be examined, and the source line is unknown.")
	case s.Text != "":
		if err := i.findLine(ctx, q); err != nil {
			return err
		}
	}
	if s.Kind != why.SelectedStep {
		err = i.findFixes(ctx)
	}
	if n := i.skipped.Load(); n > 0 {
		i.note("The trials passed their limit of %v, and %d were not run: cut the source down for a full answer.", trialBudget, n)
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
