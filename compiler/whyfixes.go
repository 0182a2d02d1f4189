package compiler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/why"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

func working(trials []Trial) []Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return t.Outcome != Compiles })
}

var (
	setbacks     = []Outcome{Crashes, Removed, Fails, CannotSelect}
	setbackWords = map[Outcome]string{
		Crashes: "LLVM crashes", Removed: "LLVM removes the function", Fails: "LLVM reports an error", CannotSelect: "selection fails",
	}
)

// setback says what went wrong in a trial, as a clause.
func (t Trial) setback(where string) string {
	if t.Message == "" {
		return setbackWords[t.Outcome]
	}
	return fmt.Sprintf("%s (%s%s)", setbackWords[t.Outcome], where, strings.TrimPrefix(t.Message, "LLVM crashed with "))
}

func (f Feature) flip() string {
	if f.Enabled {
		return "-" + f.Name
	}
	return "+" + f.Name
}

// subtargetWith describes the function's subtarget, which its attributes help to choose.
func (i *inquiry) subtargetWith(ctx context.Context, features ...string) (*Subtarget, error) {
	r, s := i.request, llcflags.ParseSettings(i.request.Flags)
	if f := i.subject.Function; f != nil {
		s.Features = append(llcflags.Features(f.TargetFeatures), s.Features...)
		if f.TargetCPU != "" {
			s.CPU = f.TargetCPU
		}
	}
	s.Features = append(s.Features, features...)
	r.Flags = s.Flags()
	return i.Subtarget(ctx, r)
}

func (i *inquiry) isPinned() bool {
	return i.subject.Function != nil && i.subject.Function.TargetCPU != ""
}

// tryProcessors returns every processor's trial.
func (i *inquiry) tryProcessors(ctx context.Context) ([]Trial, error) {
	const pinned = `Changing -mcpu has no effect, because the function has "target-cpu"=%q.`
	if i.isPinned() && i.base.Origin != capture.FromProbe {
		i.note(pinned, i.subject.Function.TargetCPU)
		return nil, nil
	}
	var trials []Trial
	for _, name := range i.subtarget.Processors {
		trials = append(trials, Trial{Processor: name})
	}
	trials, err := i.try(ctx, trials)
	switch fixes := working(trials); {
	case !i.isPinned():
		i.answer.Fixes = fixes
	case len(fixes) > 0:
		i.note(pinned+` Remove that attribute and "target-features", and it compiles on %s.`, i.subject.Function.TargetCPU, why.List(processorsOf(fixes), "and"))
	}
	if len(working(trials)) == 0 && len(trials) > 0 {
		i.note("No -mcpu helps: it fails on all %d processors tried.", len(trials))
	}
	return trials, err
}

func processorsOf(trials []Trial) (names []string) {
	for _, t := range trials {
		names = append(names, t.Processor)
	}
	return names
}

// noteSetbacks names the processors that satisfy a predicate, and still do not compile the function.
func (i *inquiry) noteSetbacks(processors []Trial) {
	processors = slices.DeleteFunc(slices.Clone(processors), func(t Trial) bool {
		return t.Outcome == Compiles || !slices.ContainsFunc(i.answer.Predicates, func(p Predicate) bool { return slices.Contains(p.Processors, t.Processor) })
	})
	predicate := "the predicate"
	if len(i.answer.Predicates) > 1 {
		predicate = "one of the predicates"
	}
	for _, outcome := range setbacks {
		if alike := slices.DeleteFunc(slices.Clone(processors), func(t Trial) bool { return t.Outcome != outcome }); len(alike) > 0 {
			example := ""
			if len(alike) > 1 && alike[0].Message != "" {
				example = "on " + alike[0].Processor + ": "
			}
			i.note("Switching to %s makes %s true, but then %s.", why.Some(processorsOf(alike)), predicate, alike[0].setback(example))
		}
	}
}

// tryOthers tries the other selector and the other LLVMs.
func (i *inquiry) tryOthers(ctx context.Context) error {
	own, err := i.accept(i.request)
	if err != nil {
		return err
	}
	other, name := "global", "GlobalISel"
	if f := i.subject.Function; llcflags.ParseSettings(i.request.Flags).Selector == "global" || f != nil && f.Stage("irtranslator") != nil {
		other, name = "dag", "SelectionDAG"
	}
	trials := []Trial{{Selector: other}}
	for _, o := range i.offers {
		if o != own {
			trials = append(trials, Trial{LLVM: o.name})
		}
	}
	trials, err = i.try(ctx, trials)
	i.answer.Fixes = append(i.answer.Fixes, working(trials)...)
	failing := map[Outcome][]string{}
	for _, t := range trials {
		if t.LLVM != "" {
			name = "LLVM " + t.LLVM
		}
		failing[t.Outcome] = append(failing[t.Outcome], name)
	}
	for _, outcome := range setbacks {
		if names := failing[outcome]; names != nil {
			i.note("Switching to %s does not help: %s.", why.List(names, "or"), setbackWords[outcome])
		}
	}
	return err
}

// tryFeatures flips each feature where no predicate points to any, and returns the smallest flips that work.
func (i *inquiry) tryFeatures(ctx context.Context) ([]Trial, error) {
	var trials []Trial
	for _, f := range i.subtarget.Features {
		// A function is removed for a feature that it has.
		if f.Enabled || i.subject.Kind != why.RemovedFunction {
			trials = append(trials, Trial{Features: []string{f.flip()}})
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
		if i.subject.Kind == why.RemovedFunction && t.Outcome != Compiles && t.Outcome != Removed && strings.Contains(i.subject.Problem, " +"+t.Features[0][1:]+" ") {
			i.note("With %s the function stays, but then %s.", t.Features[0], t.setback(""))
		}
	}

	changes := make([]why.Change, len(fixes))
	err = inParallel(ctx, len(fixes), func(ctx context.Context, n int) error {
		changes[n].Entry = fixes[n].Features[0]
		after, err := i.subtargetWith(ctx, changes[n].Entry)
		if err == nil {
			changes[n].Switches = why.Switched(i.subtarget.states(), after.states())
		}
		return err
	})
	smallest := why.Smallest(changes)
	return slices.DeleteFunc(fixes, func(t Trial) bool {
		return !slices.ContainsFunc(smallest, func(c why.Change) bool { return c.Entry == t.Features[0] })
	}), err
}

// states spells which features are on, a character for each.
func (s *Subtarget) states() string {
	var signs []byte
	for _, f := range s.Features {
		signs = append(signs, f.flip()[0])
	}
	return string(signs)
}

// predicateFixes returns the predicates' trials that work, each once.
func (i *inquiry) predicateFixes() (fixes []Trial) {
	for _, p := range i.answer.Predicates {
		for _, t := range working(p.Trials) {
			if !slices.ContainsFunc(fixes, func(fix Trial) bool { return slices.Equal(fix.Features, t.Features) }) {
				fixes = append(fixes, t)
			}
		}
	}
	return fixes
}
