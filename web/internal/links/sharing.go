package links

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Of returns the record that shows a scene, without what its author neither sees nor chose as the base.
// So it has the text before the last change only if withEarlier. static/js/app/address.js does the same for the address.
func Of(s *scene.Scene, withEarlier bool) *Record {
	r := &Record{Version: Version, State: s.State, Capture: s.Latest, Base: s.Base, Subtarget: s.Subtarget, Why: s.Experiments.Why}
	if found := s.Experiments.Conditions; found != nil {
		r.Capture = r.Capture.WithConditions(map[string]map[int]capture.Condition{s.Now.Function.Name: found})
	}
	r.State.Version = state.Version
	c, view := &r.State.Compare, &r.State.View
	switch {
	case hasEarlierText(s.State) && withEarlier:
		// A base that was chosen stays in the reader's address too.
		c.Against, c.Func, view.Layout = state.Pinned, "", cmp.Or(view.Layout, state.Current)
	case hasEarlierText(s.State), len(s.State.Inputs()) == 1:
		c.Base, r.Base = nil, nil
	}
	r.Cycles = s.Experiments.Cycles
	if r.Base == nil && c.Against != state.OtherFunction {
		r.Cycles = r.Cycles[:min(len(r.Cycles), 1)]
	}
	if c.Against == state.OtherSettings {
		c.Base = nil
	} else {
		c.Other = state.Overrides{}
	}
	gone := goneNames(s, r.Base)
	for _, name := range namesIn(&r.State) {
		if slices.Contains(gone, *name) {
			*name = ""
		}
	}
	return r
}

func hasEarlierText(s state.State) bool {
	return s.Compare.Against == state.LastChange && s.Compare.Base != nil && s.Compare.Base.Source != s.Input.Source
}

// namesIn returns the fields that can hold a name from the author's text.
func namesIn(s *state.State) []*string {
	return []*string{&s.View.Func, &s.View.Node, &s.View.Centre, &s.Compare.Func}
}

// GoneNames returns the names that a state still has of functions and values which were deleted since.
func GoneNames(s *scene.Scene) []string {
	if hasEarlierText(s.State) {
		return goneNames(s, nil)
	}
	return goneNames(s, s.Base)
}

// goneNames takes the base only if that is shared too.
func goneNames(s *scene.Scene, base *capture.Capture) (gone []string) {
	mayLackFunctions := s.Latest == nil || s.Latest.Failure != nil
	defines := func(c *capture.Capture, name string) bool { return c != nil && c.Function(name) != nil }
	for _, field := range namesIn(&s.State) {
		name := *field
		switch isSelection := field == &s.State.View.Node || field == &s.State.View.Centre; {
		case name == "", defines(s.Latest, name), defines(base, name):
		case isSelection && (!strings.ContainsAny(name[:1], "%@") || !s.Stale && strings.Contains(s.Now.Text(), name)):
		case (isSelection || mayLackFunctions) && strings.Contains(s.State.Input.Source, name):
		default:
			gone = append(gone, name)
		}
	}
	return gone
}

// Contents says in phrases what of the author's the record of a scene holds.
// earlier describes the text before the last change, if the scene is compared with that.
func Contents(s *scene.Scene, withEarlier bool) (included []string, earlier string) {
	whole := fmt.Sprintf("all of the text in the editor (%s), with every function and comment", lines(len(s.SourceLines())))
	if s.State.Input.Base64 {
		whole = "all of the file that is open"
	}
	included = []string{whole, "the llc flags, and what LLVM made of the text"}
	if s.Translation() != nil {
		included[1] = "the flags, and what clang and LLVM made of the text, which has the code that it takes from headers"
	}
	inputs := s.State.Inputs()
	if len(inputs) == 1 {
		return included, ""
	}
	now, base := inputs[0], inputs[1]
	switch {
	case base.Source == now.Source:
		return append(included, "the flags of the base, which has the same text"), ""
	case s.State.Compare.Against == state.Pinned:
		return append(included, "the pinned baseline"+surplus(base, now)), ""
	case s.State.Compare.Against == state.OtherText:
		return append(included, "the text in the Base field"+surplus(base, now)), ""
	}
	earlier = "the text before your last change" + surplus(base, now)
	if withEarlier {
		included = append(included, earlier)
	}
	return included, earlier
}

// surplus counts the lines that only the base has, as a clause.
func surplus(base, now state.Input) string {
	if base.Base64 {
		return ", which is another file"
	}
	isShown, n := map[string]bool{"": true}, 0
	for line := range strings.Lines(now.Source) {
		isShown[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(base.Source) {
		if !isShown[strings.TrimSpace(line)] {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	return ", with " + lines(n) + " that the editor does not have"
}

func lines(n int) string {
	if n == 1 {
		return "1 line"
	}
	return fmt.Sprintf("%d lines", n)
}
