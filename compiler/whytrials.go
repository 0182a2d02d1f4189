package compiler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/llc"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/why"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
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

// run compiles under an experiment, or as it is where there is no probe.
func (i *inquiry) run(ctx context.Context, r Request, e probe.Experiment) (c *capture.Capture, err error) {
	err = i.onBackend(ctx, r, func(ctx context.Context, b backend) (err error) {
		if p, isProbe := b.(*probe.Probe); isProbe {
			c, err = p.CaptureAltered(ctx, r.Source, r.Flags, e)
		} else {
			c, err = b.Capture(ctx, r.Source, r.Flags)
		}
		return err
	})
	return c, err
}

// runOtherLLVM takes an LLVM's llc if its probe is not built: one compile is not worth a build.
func (i *inquiry) runOtherLLVM(ctx context.Context, r Request) (c *capture.Capture, err error) {
	o, err := i.accept(r)
	if err != nil {
		return nil, err
	}
	e, err := o.latest(ctx)
	if err != nil {
		return nil, err
	}
	if e.probe.IsBuilt() {
		return i.run(ctx, r, i.experiment)
	}
	runner := llc.New(e.llvm, e.limits, "its probe is not built")
	defer runner.Close()
	err = i.inTurn(ctx, func(ctx context.Context) (err error) {
		if err = runner.Ready(ctx); err == nil {
			c, err = runner.Capture(ctx, r.Source, r.Flags)
		}
		return err
	})
	return c, err
}

// isLate reports whether the time for trials is over, and counts the one that it cuts off.
func (i *inquiry) isLate() bool {
	late := time.Now().After(i.deadline)
	if late {
		i.skipped.Add(1)
	}
	return late
}

// changed returns the request with a trial's change.
func (i *inquiry) changed(t Trial) Request {
	r, s := i.request, llcflags.ParseSettings(i.request.Flags)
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
		if t := trials[n]; !i.isLate() {
			trials[n], err = i.tried.get(ctx, contentKey(fmt.Sprint(t), nil, nil), func(ctx context.Context) (Trial, bool, error) {
				t, err := i.tryOne(ctx, t)
				return t, err == nil, err
			})
		}
		return err
	})
	return slices.DeleteFunc(trials, func(t Trial) bool { return t.Outcome == "" }), err
}

func (i *inquiry) tryOne(ctx context.Context, t Trial) (Trial, error) {
	var c *capture.Capture
	var err error
	if r, e := i.changed(t), i.experiment; t.LLVM != "" {
		c, err = i.runOtherLLVM(ctx, r)
	} else {
		e.Unpinned = t.Processor != "" && i.isPinned()
		c, err = i.run(ctx, r, e)
	}
	switch {
	case err == nil:
		t.Outcome, t.Message = i.judge(c)
		if t.LLVM != "" && t.Outcome == Compiles {
			if name := why.CalledIntrinsic(i.subject.Function, c); name != "" {
				t.Outcome, t.Message = Fails, "it does not know "+name+", and calls it as a function"
			}
		}
	case t.LLVM != "" && ctx.Err() == nil && !errors.Is(err, ErrBusy): // That it cannot run is no fault of the request's.
		t.Outcome, t.Message, err = Fails, why.FirstLine(err.Error()), nil
	}
	return t, err
}

// judge says what came of the function in question, or where there is none, of all.
func (i *inquiry) judge(c *capture.Capture) (Outcome, string) {
	f := c.Function(i.answer.Func)
	if i.answer.Func == "" && c.Failure == nil {
		f = why.Find(c, nil).Function
	}
	switch {
	case f != nil && f.Removed != nil:
		return Removed, why.Reason(f.Removed)
	case c.Failure == nil && c.Origin == capture.FromLLC && i.answer.Func != "" && why.IsMissing(c, f):
		return Removed, ""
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
