package why

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// inParallel calls do for 0 to n-1, a few at a time, so that the client's
// place in the queue stays free for its other compiles.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, index int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(trialsAtOnce())
	for index := range n {
		group.Go(func() error { return do(ctx, index) })
	}
	return group.Wait()
}

func trialsAtOnce() int { return min(max(runtime.GOMAXPROCS(0), 2), 4) }

// run compiles under an experiment, or as it is where there is no probe.
func (i *inquiry) run(ctx context.Context, r compiler.Request, e backend.Experiment) (*capture.Capture, error) {
	r.Wanted = compiler.Wanting(r.Source, e.Function)
	return i.runWanted(ctx, r, e)
}

// runWanted captures only what the request wants.
func (i *inquiry) runWanted(ctx context.Context, r compiler.Request, e backend.Experiment) (*capture.Capture, error) {
	// One compile on another LLVM is not worth the build of its probe.
	result, err := i.compiler.Run(ctx, r, backend.Job{Experiment: &e, NoBuild: r.LLVM != i.request.LLVM})
	if err != nil {
		return nil, err
	}
	return result.Capture, nil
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
func (i *inquiry) changed(t trial.Trial) compiler.Request {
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
func (i *inquiry) try(ctx context.Context, trials []trial.Trial) ([]trial.Trial, error) {
	err := inParallel(ctx, len(trials), func(ctx context.Context, n int) (err error) {
		if t := trials[n]; !i.isLate() {
			trials[n], err = i.tried.Get(ctx, cache.KeyOf(nil, t), func(ctx context.Context) (trial.Trial, bool, error) {
				t, err := i.tryOne(ctx, t)
				return t, err == nil, err
			})
		}
		return err
	})
	return slices.DeleteFunc(trials, func(t trial.Trial) bool { return t.Outcome == "" }), err
}

func (i *inquiry) tryOne(ctx context.Context, t trial.Trial) (trial.Trial, error) {
	e := i.experiment
	e.Unpinned = t.Processor != "" && i.isPinned()
	r := i.changed(t)
	r.Wanted = capture.Only()
	if t.LLVM != "" || !i.canExperiment { // A plain llc shows a fallback only in its dumps.
		r.Wanted = compiler.Wanting(r.Source, e.Function)
	}
	c, err := i.runWanted(ctx, r, e)
	switch {
	case err == nil:
		t.Outcome, t.Message = i.judge(c)
		if reason := Unfitness(i.base, i.subject.Function, c); t.LLVM != "" && reason != "" {
			t.Outcome, t.Message = trial.Inconclusive, reason
		}
	case t.LLVM != "" && ctx.Err() == nil && !errors.Is(err, compiler.ErrBusy): // That it cannot run is no fault of the request's.
		t.Outcome, t.Message, err = trial.Inconclusive, firstLine(err.Error()), nil
	}
	return t, err
}

// Unfitness says why c, from another LLVM, is not of the same program for the same machine as base, or returns "".
// f is base's function in question, and may be nil.
func Unfitness(base *capture.Capture, f *capture.Function, c *capture.Capture) string {
	var unknown []string
	for _, d := range c.UnknownSettings() {
		isShared := slices.ContainsFunc(base.UnknownSettings(), func(own capture.Diagnostic) bool { return own.Unknown == d.Unknown })
		if d.Kind == capture.UnknownProcessor || !isShared {
			unknown = append(unknown, d.Unknown)
		}
	}
	if unknown != nil {
		return "it does not know " + someOf(unknown)
	}
	if c.Status == capture.InvalidInput {
		return "it refuses the input (" + firstLine(c.Failure.Message) + ")"
	}
	if name := calledIntrinsic(f, c); name != "" {
		return "it does not know " + name + ", and calls it as a function"
	}
	return ""
}

// judge says what came of the function in question, or where there is none, of all.
func (i *inquiry) judge(c *capture.Capture) (trial.Outcome, string) {
	f := c.Function(i.answer.Func)
	if i.answer.Func == "" && c.Failure == nil {
		f = troubleOf(c, nil).Function
	}
	switch {
	case f != nil && f.Removed != nil:
		return trial.Removed, reasonOf(f.Removed)
	case c.Failure == nil && c.Origin == capture.FromLLC && i.answer.Func != "" && isMissing(c, f):
		return trial.Removed, ""
	case f != nil && isFinished(c, f) && c.Fallback(f.Name) != nil && i.subject.FellBack:
		return trial.CannotSelect, strings.TrimPrefix(firstLine(c.Fallback(f.Name).Message), capture.FallbackPrefix(f.Name))
	case c.Failure == nil:
		return trial.Compiles, ""
	case f != nil && isFinished(c, f):
		return trial.Compiles, fmt.Sprintf("@%s then fails: %s", c.Failure.Function, trial.MessageOf(c.Failure.Message))
	case trial.IsUnselected(c.Failure.Message):
		return trial.CannotSelect, trial.MessageOf(c.Failure.Message)
	case c.Status == capture.Failed || c.Status == capture.InvalidInput:
		return trial.Fails, trial.MessageOf(c.Failure.Message)
	case c.Failure.Pass != "":
		return trial.Crashes, trial.MessageOf(c.Failure.Message) + " in " + c.Failure.Pass
	}
	return trial.Crashes, trial.MessageOf(c.Failure.Message)
}
