package reduce

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// settingsOf spells each option, and each entry of -mattr, as a flag of its own.
func settingsOf(flags []string) (settings []string) {
	for _, o := range llcflags.Options(flags) {
		if !o.Is("mattr") {
			settings = append(settings, llcflags.Join(o.Words))
			continue
		}
		for _, feature := range llcflags.Features(o.Value) {
			settings = append(settings, "-mattr="+feature)
		}
	}
	return settings
}

// without returns the flags less one of their settingsOf.
func without(flags []string, setting string) []string {
	var kept []llcflags.Option
	for _, o := range llcflags.Options(flags) {
		if o.Is("mattr") {
			features := slices.DeleteFunc(llcflags.Features(o.Value), func(feature string) bool { return "-mattr="+feature == setting })
			o.Words = []string{"-mattr=" + strings.Join(features, ",")}
			if len(features) == 0 {
				continue
			}
		}
		if llcflags.Join(o.Words) != setting {
			kept = append(kept, o)
		}
	}
	return llcflags.Spell(kept)
}

// The machine stays: on another, the same message may be no bug at all.
var namesMachine = regexp.MustCompile(`^--?(mtriple|march|mcpu|x)\b`)

// dropSettings drops the function's features, and then the flags, that do not matter.
func (r *reduction) dropSettings(ctx context.Context) error {
	cause, err := r.causeOf(ctx, r.Text, r.Sides)
	if err != nil {
		return err
	}
	// try takes a text and its flags, if the goal holds for the same cause. An error ends all further tries.
	try := func(text string, sides []Side) bool {
		var f *capture.Function
		var holds bool
		var now string
		if err == nil {
			f, holds, err = r.holds(ctx, text, sides)
		}
		if holds {
			now, err = r.causeOf(ctx, text, sides)
		}
		if r.Candidates++; !holds || err != nil || now != cause {
			return false
		}
		r.Text, r.Sides, r.Lines = text, sides, linesIn(text)
		if f != nil {
			r.processor, r.features = f.TargetCPU, f.TargetFeatures
		}
		r.needed = nil
		clear(r.verdicts)
		return true
	}

	if !r.IsMIR && r.features != "" && !try(withAttribute(r.Text, "target-features", r.features, ""), r.Sides) {
		for _, feature := range strings.Split(r.features, ",") {
			rest := slices.DeleteFunc(strings.Split(r.features, ","), func(other string) bool { return other == feature })
			try(withAttribute(r.Text, "target-features", r.features, strings.Join(rest, ",")), r.Sides)
		}
	}
	namesOther := func(s Side) bool { return llcflags.ParseSettings(s.Flags).CPU != r.processor }
	if !r.IsMIR && r.processor != "" && !slices.ContainsFunc(r.Sides, namesOther) {
		try(withAttribute(r.Text, "target-cpu", r.processor, ""), r.Sides)
	}
	var tried []string
	for _, setting := range slices.Concat(settingsOf(r.Sides[0].Flags), settingsOf(r.Sides[len(r.Sides)-1].Flags)) {
		if namesMachine.MatchString(setting) || slices.Contains(tried, setting) {
			continue
		}
		tried = append(tried, setting)
		sides := slices.Clone(r.Sides)
		for i := range sides {
			sides[i].Flags = without(sides[i].Flags, setting)
		}
		if try(r.Text, sides) {
			r.Dropped = append(r.Dropped, setting)
		}
	}
	return err
}

// causeOf tells a failure from one that has the same message only because a feature was dropped.
// It spells the false predicates of the node that is not selected, or where there is no such trace, all the features.
func (r *reduction) causeOf(ctx context.Context, text string, sides []Side) (cause string, err error) {
	for i, side := range sides {
		if !r.Goal.Troubles[i].mayLackFeature() {
			continue
		}
		request := side.Request(text)
		request.Wanted = capture.Only(r.Goal.Func)
		c, err := r.compile(ctx, request)
		if err != nil {
			return "", err
		}
		f := c.Function(r.Goal.Func)
		if step := failedSelection(f); step != nil {
			cause += fmt.Sprintln(slices.DeleteFunc(slices.Clone(step.Checks), func(c capture.Check) bool { return c.Kind != capture.SubtargetPredicate }))
			continue
		}
		subtarget, err := r.compiler.Subtarget(ctx, request.For(c, f))
		if err != nil {
			return "", err
		}
		cause += fmt.Sprintln(subtarget.Flips())
	}
	return cause, nil
}

func failedSelection(f *capture.Function) *capture.Selection {
	if f == nil || f.Stage(capture.Trace) == nil {
		return nil
	}
	for _, dag := range f.Stage(capture.Trace).DAGs {
		if last := len(dag.Trace) - 1; last >= 0 && dag.Trace[last].Outcome == capture.Unselectable {
			return &dag.Trace[last]
		}
	}
	return nil
}
