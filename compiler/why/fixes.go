package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

func working(trials []trial.Trial) []trial.Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t trial.Trial) bool { return t.Outcome != trial.Compiles })
}

var (
	setbacks     = []trial.Outcome{trial.Crashes, trial.Removed, trial.Fails, trial.CannotSelect}
	setbackWords = map[trial.Outcome]string{
		trial.Crashes: "LLVM crashes", trial.Removed: "LLVM removes the function", trial.Fails: "LLVM reports an error", trial.CannotSelect: "selection fails",
	}
)

// setback says what went wrong in a trial, as a clause.
func setback(t trial.Trial, where string) string {
	if t.Message == "" {
		return setbackWords[t.Outcome]
	}
	return fmt.Sprintf("%s (%s%s)", setbackWords[t.Outcome], where, strings.TrimPrefix(t.Message, "LLVM crashed with "))
}

// flip returns the entry of -mattr that switches a feature.
func flip(f compiler.Feature) string {
	if f.Enabled {
		return "-" + f.Name
	}
	return "+" + f.Name
}

// subtargetWith describes the function's subtarget, which its attributes help to choose.
func (i *inquiry) subtargetWith(ctx context.Context, features ...string) (*compiler.Subtarget, error) {
	r, s := i.request, llcflags.ParseSettings(i.request.Flags)
	if f := i.subject.Function; f != nil {
		s.Features = append(llcflags.Features(f.TargetFeatures), s.Features...)
		if f.TargetCPU != "" {
			s.CPU = f.TargetCPU
		}
	}
	s.Features = append(s.Features, features...)
	r.Flags = s.Flags()
	return i.compiler.Subtarget(ctx, r)
}

func (i *inquiry) isPinned() bool {
	return i.subject.Function != nil && i.subject.Function.TargetCPU != ""
}

// tryProcessors returns every processor's trial.
func (i *inquiry) tryProcessors(ctx context.Context) ([]trial.Trial, error) {
	const pinned = `Changing -mcpu has no effect, because the function has "target-cpu"=%q.`
	if i.isPinned() && !i.canExperiment {
		i.note(pinned, i.subject.Function.TargetCPU)
		return nil, nil
	}
	var trials []trial.Trial
	for _, name := range i.subtarget.Processors {
		trials = append(trials, trial.Trial{Processor: name})
	}
	trials, err := i.try(ctx, trials)
	switch fixes := working(trials); {
	case !i.isPinned():
		i.answer.Fixes = fixes
	case len(fixes) > 0:
		i.note(pinned+` Remove that attribute and "target-features", and it compiles on %s.`, i.subject.Function.TargetCPU, listOf(processorsOf(fixes), "and"))
	}
	if len(working(trials)) == 0 && len(trials) > 0 {
		i.note("No -mcpu helps: it fails on all %d processors tried.", len(trials))
	}
	return trials, err
}

func processorsOf(trials []trial.Trial) (names []string) {
	for _, t := range trials {
		names = append(names, t.Processor)
	}
	return names
}

// noteSetbacks names the processors that satisfy a predicate, and still do not compile the function.
func (i *inquiry) noteSetbacks(processors []trial.Trial) {
	processors = slices.DeleteFunc(slices.Clone(processors), func(t trial.Trial) bool {
		return t.Outcome == trial.Compiles || !slices.ContainsFunc(i.answer.Predicates, func(p Predicate) bool { return slices.Contains(p.Processors, t.Processor) })
	})
	predicate := "the predicate"
	if len(i.answer.Predicates) > 1 {
		predicate = "one of the predicates"
	}
	for _, outcome := range setbacks {
		if alike := slices.DeleteFunc(slices.Clone(processors), func(t trial.Trial) bool { return t.Outcome != outcome }); len(alike) > 0 {
			example := ""
			if len(alike) > 1 && alike[0].Message != "" {
				example = "on " + alike[0].Processor + ": "
			}
			i.note("Switching to %s makes %s true, but then %s.", someOf(processorsOf(alike)), predicate, setback(alike[0], example))
		}
	}
}

// tryOthers tries the other selector and the other LLVMs.
func (i *inquiry) tryOthers(ctx context.Context) error {
	own, err := i.compiler.Toolchain(i.request.LLVM)
	if err != nil {
		return err
	}
	other, name := "global", "GlobalISel"
	if f := i.subject.Function; llcflags.ParseSettings(i.request.Flags).Selector == "global" || f != nil && f.Stage("irtranslator") != nil {
		other, name = "dag", "SelectionDAG"
	}
	trials := []trial.Trial{{Selector: other}}
	for _, o := range i.compiler.Toolchains() {
		if o.Name != own.Name {
			trials = append(trials, trial.Trial{LLVM: o.Name})
		}
	}
	trials, err = i.try(ctx, trials)
	i.answer.Fixes = append(i.answer.Fixes, working(trials)...)
	failing := map[trial.Outcome][]string{}
	for _, t := range trials {
		if t.LLVM != "" {
			name = "LLVM " + t.LLVM
		}
		failing[t.Outcome] = append(failing[t.Outcome], name)
	}
	for _, outcome := range setbacks {
		if names := failing[outcome]; names != nil {
			i.note("Switching to %s does not help: %s.", listOf(names, "or"), setbackWords[outcome])
		}
	}
	return err
}

// tryFeatures flips each feature where no predicate points to any, and returns the smallest flips that work.
func (i *inquiry) tryFeatures(ctx context.Context) ([]trial.Trial, error) {
	var trials []trial.Trial
	for _, f := range i.subtarget.Features {
		// A function is removed for a feature that it has.
		if f.Enabled || i.subject.Kind != RemovedFunction {
			trials = append(trials, trial.Trial{Features: []string{flip(f)}})
		}
	}
	trials, err := i.try(ctx, trials)
	if err != nil {
		return nil, err
	}
	fixes := working(trials)
	if len(fixes) == 0 && len(trials) > 0 {
		i.note("No single feature helps: it fails with each of the %d tried.", len(trials))
	}
	for _, t := range trials {
		if i.subject.Kind == RemovedFunction && t.Outcome != trial.Compiles && t.Outcome != trial.Removed && strings.Contains(i.subject.Problem, " +"+t.Features[0][1:]+" ") {
			i.note("With %s the function stays, but then %s.", t.Features[0], setback(t, ""))
		}
	}

	changes := make([]Change, len(fixes))
	err = inParallel(ctx, len(fixes), func(ctx context.Context, n int) error {
		changes[n].Entry = fixes[n].Features[0]
		after, err := i.subtargetWith(ctx, changes[n].Entry)
		if err == nil {
			changes[n].Switches = switchedRows(states(i.subtarget), states(after))
		}
		return err
	})
	smallest := smallestChanges(changes)
	return slices.DeleteFunc(fixes, func(t trial.Trial) bool {
		return !slices.ContainsFunc(smallest, func(c Change) bool { return c.Entry == t.Features[0] })
	}), err
}

// states spells which features are on, a character for each.
func states(s *compiler.Subtarget) string {
	var signs []byte
	for _, f := range s.Features {
		signs = append(signs, flip(f)[0])
	}
	return string(signs)
}

// predicateFixes returns the predicates' trials that work, each once.
func (i *inquiry) predicateFixes() (fixes []trial.Trial) {
	for _, p := range i.answer.Predicates {
		for _, t := range working(p.Trials) {
			if !slices.ContainsFunc(fixes, func(fix trial.Trial) bool { return slices.Equal(fix.Features, t.Features) }) {
				fixes = append(fixes, t)
			}
		}
	}
	return fixes
}
