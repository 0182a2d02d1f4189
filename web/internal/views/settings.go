package views

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

type choice struct{ value, label string }

// including makes sure that a picker can show its value, even one that LLVM does not list.
func including(value string, choices []choice) []choice {
	if slices.ContainsFunc(choices, func(c choice) bool { return c.value == value }) {
		return choices
	}
	return slices.Insert(slices.Clone(choices), 0, choice{value, value})
}

func llvmChoices(s *scene.Scene, chosen string) (choices []choice) {
	for _, t := range s.Toolchains {
		choices = append(choices, choice{t.Name, "LLVM " + t.Name})
	}
	if chosen != "" && !slices.ContainsFunc(choices, func(c choice) bool { return c.value == chosen }) {
		choices = append(choices, choice{chosen, "LLVM " + chosen + " (not installed)"})
	}
	return choices
}

func targetChoices(s *scene.Scene) []choice {
	choices := []choice{{"", "The IR's target"}}
	if s.Subtarget == nil {
		return choices
	}
	chosen := s.Settings().Triple
	if chosen == "" {
		choices[0].label = s.Subtarget.Triple + " (default)"
	}
	for _, t := range s.Subtarget.Targets {
		if t.Name == chosen {
			t.Triple = chosen
		}
		if t.Triple != "" {
			choices = append(choices, choice{t.Triple, t.Name})
		}
	}
	return choices
}

func processorChoices(s *scene.Scene) []choice {
	choices := []choice{{"", "Default CPU"}}
	if s.Subtarget == nil {
		return choices
	}
	if named := llcflags.TripleProcessor(cmp.Or(s.Settings().Triple, s.Subtarget.Triple)); named != "" {
		choices[0].label = named + " (of the triple)"
	} else if named := s.InForce().CPU; named != "" && s.Settings().CPU == "" {
		choices[0].label = named + " (default)"
	}
	for _, name := range slices.SortedFunc(slices.Values(s.Subtarget.Processors), compareProcessors) {
		choices = append(choices, choice{name, name})
	}
	return choices
}

// compareProcessors puts gfx900 before gfx1100.
func compareProcessors(a, b string) int {
	family := func(name string) string {
		if i := strings.IndexAny(name, "0123456789"); i >= 0 {
			return name[:i]
		}
		return name
	}
	return cmp.Or(cmp.Compare(family(a), family(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

var (
	optChoices      = []choice{{"0", "-O0"}, {"1", "-O1"}, {"2", "-O2"}, {"3", "-O3"}}
	selectorChoices = []choice{{"", "Default selector"}, {"dag", "SelectionDAG"}, {"fast", "FastISel"}, {"global", "GlobalISel"}}
)

// featureOrigin says why a feature is not as its processor has it.
func featureOrigin(f compiler.Feature) string {
	switch {
	case f.Enabled == f.Default:
		return ""
	case f.Because == "" || f.Because[1:] == f.Name:
		return "your change"
	}
	return "by " + f.Because
}

// scannedChange spells what a click on a scanned feature needs to show its diff.
func scannedChange(s *scene.Scene, t trial.Trial) string {
	function, stage := s.ViewOf(t)
	return asJSON(map[string]any{"scanned": s.Experiments.Features.Settings, "features": t.Features, "func": function, "stage": stage})
}

// sideEffects lists the other features that an entry of -mattr switched.
func sideEffects(s *scene.Scene, entry string) (switched []string) {
	if s.Subtarget == nil {
		return nil
	}
	for _, f := range s.Subtarget.Features {
		if f.Because == entry && f.Name != entry[1:] && f.Enabled != f.Default {
			switched = append(switched, map[bool]string{true: "+", false: "-"}[f.Enabled]+f.Name)
		}
	}
	return switched
}
