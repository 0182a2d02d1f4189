package tablegen

import (
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
)

// Rules name the rules in the match table of a GlobalISel combiner or selector, by the offsets at which they end.
// A combiner's rule has its name for Text, and a selector's the pattern that it was imported from.
type Rules = Shared[int, capture.PatternSource]

var combinerRule = regexp.MustCompile(`^Combiner Rule #\d+: (\w+)`)

// readRules reads the output of -gen-global-isel or -gen-global-isel-combiner. It fails with errMismatch unless the table is the library's.
func readRules(output io.Reader, library []byte, names *Names) (*Rules, error) {
	lines, at, rules := linesOf(output), newCursor(library), &Rules{}
	if !skipTo(lines, "MatchTable0[] = {") {
		return nil, cmp.Or(lines.Err(), errFormat)
	}
	places, end := names.placesByText(), 0
	for lines.Scan() {
		items, comment := splitLine(lines.Text())
		if len(items) > 0 && items[0] == "};" {
			if at.offset != len(library) {
				return nil, errMismatch
			}
			return rules, nil
		}
		if err := at.pass(items); err != nil {
			return nil, err
		}
		var text string
		var place checkout.Place
		if strings.HasPrefix(comment, "Rule ID ") {
			end, _ = strconv.Atoi(macroArgument(items)) // where its GIM_Try goes on failure
		} else if found := combinerRule.FindStringSubmatch(comment); found != nil {
			text, place = found[1], names.CombineRules[found[1]]
		} else if source, result, ok := strings.Cut(comment, "  =>  "); ok {
			text = names.patternText(source, result)
			place = places[text]
		}
		if text != "" {
			rule := capture.PatternSource{Text: text, File: place.File, Line: place.Line}
			rules.put(end, rule, rule)
		}
	}
	return nil, cmp.Or(lines.Err(), errFormat)
}

// placesByText has the places of SelectionDAG's patterns, since GlobalISel's table gives none. A text that stands in two places has no place.
func (n *Names) placesByText() map[string]checkout.Place {
	places := map[string]checkout.Place{}
	for _, p := range n.Patterns.Values {
		place := checkout.Place{File: p.File, Line: p.Line}
		if other, isKnown := places[p.Text]; isKnown && other != place {
			place = checkout.Place{}
		}
		places[p.Text] = place
	}
	return places
}
