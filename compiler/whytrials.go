package compiler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/why"
)

// inParallel calls do for 0 to n-1, a few at a time, so that the client's
// place in the queue stays free for its other compiles.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, index int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(max(runtime.GOMAXPROCS(0), 2), 4))
	for index := range n {
		group.Go(func() error { return do(ctx, index) })
	}
	return group.Wait()
}

// onBackend runs a job in the caller's turn, and caches nothing.
func (i *inquiry) onBackend(ctx context.Context, r Request, job func(context.Context, backend) error) error {
	o, err := i.accept(r)
	if err != nil {
		return err
	}
	_, err = answer(ctx, i.Compiler, o, newResultCache(0, trialSize), nil, nil, func(ctx context.Context, b backend) (Trial, bool, error) {
		return Trial{}, false, job(ctx, b)
	})
	return err
}

// changed returns the request with a trial's change.
func (i *inquiry) changed(t Trial) Request {
	r, s := i.request, ParseSettings(i.request.Flags)
	s.Features = append(s.Features, t.Features...)
	if t.Processor != "" {
		s.CPU = t.Processor
	}
	if t.Selector != "" {
		s.Selector = t.Selector
	}
	if t.LLVM != "" {
		r.LLVM = t.LLVM
	}
	r.Flags = s.Flags()
	return r
}

// try fills in the trials' outcomes. It leaves out those for which there is no time.
func (i *inquiry) try(ctx context.Context, trials []Trial) ([]Trial, error) {
	err := inParallel(ctx, len(trials), func(ctx context.Context, n int) (err error) {
		t := trials[n]
		if time.Now().After(i.deadline) {
			i.skipped.Add(1)
			return nil
		}
		trials[n], err = i.tried.get(ctx, contentKey(fmt.Sprint(t), nil, nil), func(ctx context.Context) (Trial, bool, error) {
			r := i.changed(t)
			err := i.onBackend(ctx, r, func(ctx context.Context, b backend) error {
				c, err := b.Capture(ctx, r.Source, r.Flags)
				if err == nil {
					t.Outcome, t.Message = judge(c, i.answer.Func)
				}
				return err
			})
			// Another LLVM that cannot run is no fault of the request's.
			if _, refused := errors.AsType[probe.Refusal](err); refused || err != nil && t.LLVM != "" && ctx.Err() == nil && !errors.Is(err, ErrBusy) {
				t.Outcome, t.Message, err = Fails, why.FirstLine(err.Error()), nil
			}
			return t, err == nil, err
		})
		return err
	})
	return slices.DeleteFunc(trials, func(t Trial) bool { return t.Outcome == "" }), err
}

// judge says what came of a function, or without a name, of all.
func judge(c *capture.Capture, function string) (Outcome, string) {
	f := c.Function(function)
	if f == nil && c.Failure == nil {
		f = why.Find(c, nil).Function
	}
	switch {
	case f != nil && f.Removed != nil:
		return Removed, why.FirstLine(f.Removed.Reason)
	case c.Failure == nil:
		return Compiles, ""
	case f != nil && why.IsFinished(c, f):
		return Compiles, fmt.Sprintf("@%s then fails: %s", c.Failure.Function, why.FirstLine(c.Failure.Message))
	case why.IsUnselected(c.Failure.Message):
		return CannotSelect, why.FirstLine(c.Failure.Message)
	case c.Status == capture.Failed || c.Status == capture.InvalidInput:
		return Fails, why.FirstLine(c.Failure.Message)
	case c.Failure.Pass != "":
		return Crashes, why.FirstLine(c.Failure.Message) + " in " + c.Failure.Pass
	}
	return Crashes, why.FirstLine(c.Failure.Message)
}

func (i *inquiry) findFixes(ctx context.Context) error {
	subtarget, err := i.Subtarget(ctx, i.request)
	if err != nil {
		return err
	}
	var trials []Trial
	for _, name := range subtarget.Processors {
		trials = append(trials, Trial{Processor: name})
	}
	other := "global"
	if strings.HasPrefix(i.subject.Problem, "GlobalISel") || ParseSettings(i.request.Flags).Selector == "global" {
		other = "dag"
	}
	trials = append(trials, Trial{Selector: other})
	own, err := i.accept(i.request)
	if err != nil {
		return err
	}
	for _, o := range i.offers {
		if o != own {
			trials = append(trials, Trial{LLVM: o.name})
		}
	}
	trials, err = i.try(ctx, trials)
	i.answer.Fixes = slices.DeleteFunc(trials, func(t Trial) bool { return t.Outcome != Compiles })
	return err
}
