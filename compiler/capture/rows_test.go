package capture_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestRowsFoldRepeats(t *testing.T) {
	check := func(kind capture.CheckKind, number int) *capture.Check {
		if kind == capture.SubtargetPredicate {
			return &capture.Check{Kind: kind, Number: number, Offset: 100 + number}
		}
		return &capture.Check{Kind: kind, Number: number, Node: new(5), Offset: 100 + number}
	}
	lost := func(names string, failed *capture.Check) capture.Candidate {
		return capture.Candidate{Instructions: strings.Fields(names), Failed: failed}
	}
	unaligned := func(name string, also *capture.Check) capture.Candidate {
		return capture.Candidate{Instructions: []string{name}, Failed: check(capture.NodePredicate, 1), Needs: "align 8", Also: also}
	}
	match := capture.Match{Candidates: []capture.Candidate{
		unaligned("WIDE_OLD", check(capture.SubtargetPredicate, 2)),
		unaligned("WIDE", check(capture.SubtargetPredicate, 3)),
		unaligned("WIDE", nil),
		lost("OLD", check(capture.SubtargetPredicate, 2)),
		lost("OLD", check(capture.SubtargetPredicate, 3)),
		lost("NEW", check(capture.SubtargetPredicate, 4)),
		lost("BASED", check(capture.SubtargetPredicate, 3)),
		lost("BASED", check(capture.ComplexPattern, 6)),
		lost("MOVE PAIR REG_SEQUENCE", nil),
	}}
	table := &capture.MatcherTable{
		Checks:     map[int]capture.CheckSource{106: {Name: "Address"}},
		Conditions: map[int]capture.Condition{2: {Features: []string{"-new"}, Processors: []string{"a"}}, 3: {Processors: []string{"a", "b"}}},
	}
	var got []string
	for _, row := range match.Rows() {
		got = append(got, row.Title()+" | "+row.Cause(table, nil)+" | "+row.Remedy(table))
	}
	want := []string{
		"WIDE | node predicate 1 is false for t5 | true with align 8",
		"OLD | subtarget predicates 2 and 3 are false | true with -new; on a and b",
		"NEW | subtarget predicate 4 is false | ", // It was not examined, which is not to say that nothing makes it true.
		"BASED | complex pattern Address does not match t5 | ",
		"PAIR + MOVE | selected | ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
