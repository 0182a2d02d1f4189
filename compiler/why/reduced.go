package why

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A source up to this size is never reduced, however busy the machine is.
const smallSource = 32 << 10

// longestTrials is how long the trials may take if all fail early. Those that get past the failure take several times as long.
var longestTrials = trialBudget / 2

// wouldRunOutOfTime judges by the time of one trial.
func (i *inquiry) wouldRunOutOfTime(ctx context.Context) (bool, error) {
	if len(i.request.AsIR(i.base).Source) <= smallSource {
		return false, nil
	} else if i.base.Clang != nil { // Each trial runs clang too.
		return true, nil
	}
	start := time.Now()
	_, err := i.tryOne(ctx, trial.Trial{})
	trials := len(i.subtarget.Processors) + len(i.subtarget.Flips())
	return time.Since(start)*time.Duration(trials/trialsAtOnce()) > longestTrials, err
}

// explainReduced answers for an input that is too large for all the trials. It makes them on a reduced
// input, and then checks on the whole function those that worked. It reports whether it has answered.
func (i *inquiry) explainReduced(ctx context.Context) (bool, error) {
	if i.reducer == nil || i.subject.Function == nil {
		return false, nil
	}
	if isSlow, err := i.wouldRunOutOfTime(ctx); !isSlow || err != nil {
		return false, err
	}
	// The processor that clang wrote into the IR must go, or no other could be tried.
	options := reduce.Options{Func: i.answer.Func, KeepSettings: i.base.Clang == nil, Foreground: true, TimeLimit: trialBudget}
	result, err := i.reducer.Reduce(ctx, []compiler.Request{i.request}, options)
	i.deadline = time.Now().Add(trialBudget)
	if err != nil {
		i.note("The input is large, and could not be reduced first: %v.", err)
		return false, ctx.Err()
	}
	r, q := result.Sides[0].Request(result.Text), Question{Func: i.answer.Func}
	r.Wanted, r.NamesLater = q.Wanted(r.Source), i.request.NamesLater
	small := newInquiry(i.compiler, nil, r)
	small.deadline = i.deadline
	if err := small.findSubject(ctx, q); err != nil {
		return false, err
	}
	if err := small.explain(ctx, q); err != nil {
		return false, err
	}
	found := small.answer
	i.answer.Predicates, i.answer.Refusals, i.answer.Overloads, i.answer.NamesPending = found.Predicates, found.Refusals, found.Overloads, found.NamesPending
	i.note("The input is too large for every trial, so it was first reduced to %d lines that fail in the same way. The findings are about those; each fix was then checked on the whole of @%s.", result.Lines, i.answer.Func)
	i.answer.Findings = append(i.answer.Findings, found.Findings...)
	if small.skipped.Load() > 0 {
		i.isPartial = true
	}
	i.deadline = time.Now().Add(trialBudget / 2)
	return true, i.confirm(ctx, found.Fixes)
}

// confirm keeps those fixes of a reduced input that compile the whole function.
func (i *inquiry) confirm(ctx context.Context, fixes []trial.Trial) error {
	// The smallest fixes come first, and then the processors, in case there is no time for all.
	var unchecked []trial.Trial
	for _, isLarger := range []bool{false, true} {
		for _, t := range fixes {
			if (t.Includes != "") == isLarger {
				unchecked = append(unchecked, changeOf(t))
			}
		}
	}
	skipped := i.skipped.Load()
	checked, err := i.try(ctx, unchecked)
	if i.skipped.Swap(skipped) > skipped { // The finding below tells of them.
		i.isPartial = true
	}
	outcomeOf := func(t trial.Trial) (trial.Trial, bool) {
		at := slices.IndexFunc(checked, func(other trial.Trial) bool { return nameOf(other) == nameOf(t) })
		if at >= 0 {
			t.Outcome, t.Message = checked[at].Outcome, checked[at].Message
		}
		return t, at >= 0
	}
	var failing, unknown []string
	for _, fix := range fixes {
		switch t, isChecked := outcomeOf(fix); {
		case !isChecked:
			unknown = append(unknown, nameOf(t))
		case t.Outcome == trial.Compiles:
			i.answer.Fixes = append(i.answer.Fixes, t)
		default:
			failing = append(failing, nameOf(t))
		}
	}
	for n, p := range i.answer.Predicates {
		i.answer.Predicates[n].Trials = nil
		for _, t := range p.Trials {
			if t, isChecked := outcomeOf(t); isChecked || t.Outcome != trial.Compiles {
				i.answer.Predicates[n].Trials = append(i.answer.Predicates[n].Trials, t)
			}
		}
	}
	if failing != nil {
		i.note("With %s the reduced input compiles, but the whole function does not.", someOf(failing))
	}
	if unknown != nil {
		i.note("There was no time to check these on the whole function, though the reduced input compiles with each: %s.", strings.Join(unknown, ", "))
	}
	return err
}

// changeOf returns a trial without its outcome.
func changeOf(t trial.Trial) trial.Trial {
	return trial.Trial{Features: t.Features, Processor: t.Processor, Selector: t.Selector, LLVM: t.LLVM}
}

// nameOf spells what a trial changes.
func nameOf(t trial.Trial) string {
	if t.LLVM != "" {
		return fmt.Sprint("LLVM ", t.LLVM)
	}
	return t.Processor + strings.Join(t.Features, ",") + map[string]string{"global": "GlobalISel", "dag": "SelectionDAG"}[t.Selector]
}
