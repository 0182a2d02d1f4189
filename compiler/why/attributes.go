package why

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

var (
	stringAttribute = regexp.MustCompile(`"[\w.-]+"="[^"\n]*"`)
	attributeGroup  = regexp.MustCompile(`#\d+`)
)

// stringAttributes returns the attributes of the form "key"="value" that the function defined on a line has, from 1.
func stringAttributes(source string, line int) []string {
	lines := strings.Split(source, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	found, groups := stringAttribute.FindAllString(lines[line-1], -1), attributeGroup.FindAllString(lines[line-1], -1)
	for _, text := range lines {
		if rest, isGroup := strings.CutPrefix(strings.TrimSpace(text), "attributes "); isGroup && slices.Contains(groups, attributeGroup.FindString(rest)) {
			found = append(found, stringAttribute.FindAllString(rest, -1)...)
		}
	}
	return found
}

// tryAttributes names each of the function's attributes without which it compiles, such as a limit on registers.
func (i *inquiry) tryAttributes(ctx context.Context) error {
	if i.subject.Function == nil {
		return nil
	}
	source := compiler.CleanText(i.request.Source)
	for _, attribute := range stringAttributes(source, i.base.Function(i.answer.Func).Line) {
		if i.isLate() {
			break
		}
		// It is renamed, since a group may not be empty.
		r := i.request
		r.Source, r.Wanted = []byte(strings.ReplaceAll(source, attribute, `"without-`+attribute[1:])), capture.Only(i.answer.Func)
		c, err := i.runWanted(ctx, r, i.experiment)
		if err != nil {
			return err
		}
		if outcome, _ := i.judge(c); outcome == trial.Compiles {
			i.note("Without its attribute %s, the function compiles.", attribute)
		}
	}
	return nil
}
