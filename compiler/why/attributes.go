package why

import (
	"context"
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// attributesInForce returns the function's attributes of the form "key"="value", or nil if they cannot be changed.
func (i *inquiry) attributesInForce() map[string]string {
	values := compiler.OwnAttributes(i.request.Source, i.base, i.answer.Func)
	if values == nil {
		return nil
	}
	changes, _ := llcflags.Attributes(i.request.Flags) // The request has compiled, so they can be read.
	for _, change := range changes {
		values[change.Key] = change.Value
	}
	return values
}

// tryChanges compiles the function with other attributes than its own. The fix is nil unless it then compiles.
func (i *inquiry) tryChanges(ctx context.Context, own map[string]string, changes []llcflags.Attribute) (*AttributeFix, *capture.Capture, error) {
	fix, word := &AttributeFix{Lines: map[int]string{}}, "with "
	source, line := compiler.CleanText(i.request.Source), i.base.Function(i.answer.Func).Line
	var spelled []string
	for _, change := range changes {
		fix.Flags = append(fix.Flags, change.Flag())
		if i.base.Clang == nil {
			maps.Copy(fix.Lines, syntax.EditAttribute(syntax.WithLines(source, fix.Lines), line, change.Key, change.Value))
		}
		if change.Value == "" {
			change.Value, word = own[change.Key], "without "
		}
		spelled = append(spelled, change.String())
	}
	fix.Change = word + listOf(spelled, "and")
	r := i.request
	r.Flags, r.Wanted = llcflags.Layer(r.Flags, fix.Flags), capture.Only(i.answer.Func)
	if i.subject.Kind == Spilling {
		r.Wanted = capture.Only()
	}
	c, err := i.runWanted(ctx, r, i.experiment)
	if err != nil {
		return nil, nil, err
	}
	if outcome, _ := i.judge(c); outcome != trial.Compiles || c.Function(i.answer.Func) == nil {
		return nil, c, nil
	}
	fix.Figures = registerFigures(c, c.Function(i.answer.Func))
	return fix, c, nil
}

// tryAttributes names and offers each of the function's attributes without which it compiles, such as its own processor.
func (i *inquiry) tryAttributes(ctx context.Context) error {
	if i.subject.Function == nil {
		return nil
	}
	own := i.attributesInForce()
	for _, key := range slices.Sorted(maps.Keys(own)) {
		without := llcflags.Attribute{Key: key}
		if _, unreadable := llcflags.Attributes([]string{without.Flag()}); own[key] == "" || unreadable != nil || i.isLate() {
			continue
		}
		fix, _, err := i.tryChanges(ctx, own, []llcflags.Attribute{without})
		if err != nil {
			return err
		} else if fix == nil {
			continue
		}
		i.note("Without its attribute %s, the function compiles.", llcflags.Attribute{Key: key, Value: own[key]})
		if !slices.ContainsFunc(i.answer.Attributes, func(offered AttributeFix) bool { return offered.Change == fix.Change }) {
			i.answer.Attributes = append(i.answer.Attributes, *fix)
		}
	}
	return nil
}
