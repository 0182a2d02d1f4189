package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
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
	return i.compiler.Subtarget(ctx, i.changed(trial.Trial{Features: features}).For(i.base, i.subject.Function))
}

func (i *inquiry) isPinned() bool {
	return compiler.PinnedProcessor(i.base, i.subject.Function, llcflags.ParseSettings(i.request.Flags).Clang) != ""
}

// tryProcessors returns every processor's trial.
func (i *inquiry) tryProcessors(ctx context.Context) ([]trial.Trial, error) {
	const pinned = `Changing -mcpu has no effect, because the function has "target-cpu"=%q.`
	if i.isPinned() && !i.canExperiment {
		i.note(pinned, i.subject.Function.TargetCPU)
		return nil, nil
	}
	if cpu := llcflags.ParseSettings(i.base.Flags).CPU; i.base.Clang != nil && i.isPinned() && i.subject.Function.TargetCPU == cpu {
		i.note("No other processor was tried, because clang's own flags name %s, and they beat -mcpu.", cpu)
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
		i.note("No -mcpu helps: it %s on all %d processors tried.", i.subject.verb(), len(trials))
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

// tryMeant says first what comes of the processor that was probably meant by an unknown one.
func (i *inquiry) tryMeant(ctx context.Context, unknown capture.Diagnostic) error {
	if unknown.Instead == "" {
		return nil
	}
	meant := llcflags.ParseSettings(strings.Fields(unknown.Instead))
	trials, err := i.try(ctx, []trial.Trial{{Processor: meant.CPU, Features: meant.Features}})
	for _, t := range trials {
		result := "the function compiles"
		if t.Outcome != trial.Compiles {
			result = setback(t, "")
		}
		i.answer.Findings = slices.Insert(i.answer.Findings, 0, fmt.Sprintf("With %s, %s.", unknown.Instead, result))
	}
	return err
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
	var trials []trial.Trial
	if !i.subject.FellBack { // SelectionDAG has then compiled it already.
		trials = append(trials, trial.Trial{Selector: other})
	}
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
		if t.Outcome == trial.Inconclusive {
			i.note("%s was left out, because %s.", name, t.Message)
		}
		failing[t.Outcome] = append(failing[t.Outcome], name)
	}
	for _, outcome := range setbacks {
		if names := failing[outcome]; names != nil && outcome == trial.CannotSelect && i.subject.FellBack {
			i.note("Switching to %s does not help: GlobalISel still cannot finish the function.", listOf(names, "or"))
		} else if names != nil {
			i.note("Switching to %s does not help: %s.", listOf(names, "or"), setbackWords[outcome])
		}
	}
	return err
}

// tryFeatures flips each feature, as a scan does. It returns the flips and the
// predicates' combinations that work, those that switch the fewest features first.
func (i *inquiry) tryFeatures(ctx context.Context) ([]trial.Trial, error) {
	var trials []trial.Trial
	for _, entry := range i.subtarget.Flips() {
		trials = append(trials, trial.Trial{Features: []string{entry}})
	}
	trials, err := i.try(ctx, trials)
	if err != nil {
		return nil, err
	}
	fixes := working(trials)
	if len(fixes) == 0 && len(trials) > 0 {
		i.note("No single feature helps: it %s with each of the %d tried.", i.subject.verb(), len(trials))
	}
	for _, t := range trials {
		if i.subject.Kind == RemovedFunction && t.Outcome != trial.Compiles && t.Outcome != trial.Removed && strings.Contains(i.subject.Problem, " +"+t.Features[0][1:]+" ") {
			i.note("With %s the function stays, but then %s.", t.Features[0], setback(t, ""))
		}
	}
	for _, p := range i.answer.Predicates {
		for _, t := range working(p.Trials) {
			if !slices.ContainsFunc(fixes, func(fix trial.Trial) bool { return slices.Equal(fix.Features, t.Features) }) {
				fixes = append(fixes, t)
			}
		}
	}
	return i.smallestFirst(ctx, fixes)
}

// smallestFirst sorts fixes by how many features they switch, and puts last those that only imply another.
func (i *inquiry) smallestFirst(ctx context.Context, fixes []trial.Trial) ([]trial.Trial, error) {
	changes, byEntry := make([]Change, len(fixes)), map[string]trial.Trial{}
	for n, t := range fixes {
		changes[n].Entry = strings.Join(t.Features, ",")
		byEntry[changes[n].Entry] = t
	}
	err := inParallel(ctx, len(fixes), func(ctx context.Context, n int) error {
		after, err := i.subtargetWith(ctx, fixes[n].Features...)
		if err == nil {
			changes[n].Switches = switchedRows(states(i.subtarget), states(after))
		}
		return err
	})
	slices.SortStableFunc(changes, bySize)
	var smallest, larger []trial.Trial
	for _, c := range changes {
		t := byEntry[c.Entry]
		if part := slices.IndexFunc(changes, c.includes); part >= 0 {
			t.Includes = changes[part].Entry
			larger = append(larger, t)
		} else {
			smallest = append(smallest, t)
		}
	}
	return append(smallest, larger...), err
}

// states spells which features are on, a character for each.
func states(s *compiler.Subtarget) string {
	var signs []byte
	for _, f := range s.Features {
		signs = append(signs, flip(f)[0])
	}
	return string(signs)
}
