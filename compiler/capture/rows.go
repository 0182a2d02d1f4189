package capture

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Row is a line in the table of a Match: the winner, or the instructions that lost for one reason.
type Row struct {
	// Candidates has the first for each instruction.
	Candidates []*Candidate
	// Elsewhere has those for further instructions, which a subtarget predicate would rule out too.
	Elsewhere []*Candidate
	// Failed is empty for the winner. Only subtarget predicates come several to a row: each guards one of the same instruction's patterns.
	Failed []*Check
	Needs  string
}

// plumbing is what patterns wrap around the instructions that matter.
var plumbing = []string{"COPY", "COPY_TO_REGCLASS", "EXTRACT_SUBREG", "IMPLICIT_DEF", "INSERT_SUBREG", "REG_SEQUENCE", "SUBREG_TO_REG"}

// Name spells the candidate's instructions, the outermost first, and without copies if there is more.
func (c *Candidate) Name() string {
	var names []string
	for _, name := range slices.Backward(c.Instructions) {
		if !slices.Contains(plumbing, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case len(c.Instructions) == 0:
		return "no instruction"
	case names == nil:
		return c.Instructions[len(c.Instructions)-1]
	}
	return strings.Join(names, " + ")
}

// Rows folds the candidates, and keeps the order in which they were first tried.
func (m *Match) Rows() (rows []Row) {
	for _, own := range m.rowsByInstruction() {
		i := slices.IndexFunc(rows, func(r Row) bool { return r.Needs == own.Needs && slices.EqualFunc(r.Failed, own.Failed, sameQuestion) })
		if i < 0 {
			rows = append(rows, own)
		} else {
			rows[i].Candidates = append(rows[i].Candidates, own.Candidates...)
		}
	}
	hasAlso := func(c *Candidate) bool { return c.Also != nil }
	for i := range rows {
		r := &rows[i]
		if here := slices.DeleteFunc(slices.Clone(r.Candidates), hasAlso); len(here) > 0 {
			r.Candidates, r.Elsewhere = here, slices.DeleteFunc(r.Candidates, func(c *Candidate) bool { return !hasAlso(c) })
		}
		if len(r.Failed) == 1 { // Checks of one number have different names in different places.
			r.Failed[0] = r.Candidates[0].Failed
		}
	}
	return rows
}

// rowsByInstruction folds the patterns of one instruction that lost to the same check, or to any subtarget predicate.
// It drops an instruction's patterns for other subtargets if it has one for this, since those are not why it lost.
func (m *Match) rowsByInstruction() (rows []Row) {
	type key struct {
		name, needs  string
		kind         CheckKind
		number, node int
	}
	// The table checks the subtarget just before complex patterns and chains.
	isOnThisSubtarget := map[string]bool{}
	for _, c := range m.Candidates {
		if c.Failed == nil || c.Failed.Kind == ComplexPattern || c.Failed.Kind == MergeChains {
			isOnThisSubtarget[c.Name()] = true
		}
	}
	places := map[key]int{}
	for i := range m.Candidates {
		c := &m.Candidates[i]
		k := key{name: c.Name(), needs: c.Needs}
		if isOnThisSubtarget[k.name] && (c.Also != nil || c.Failed != nil && c.Failed.Kind == SubtargetPredicate) {
			continue
		}
		if c.Failed != nil {
			k.kind = c.Failed.Kind
		}
		if c.Failed != nil && c.Failed.Node != nil {
			k.number, k.node = c.Failed.Number, *c.Failed.Node
		}
		if _, known := places[k]; !known {
			places[k], rows = len(rows), append(rows, Row{Candidates: []*Candidate{c}, Needs: c.Needs})
		}
		r := &rows[places[k]]
		if r.Candidates[0].Also != nil && c.Also == nil {
			r.Candidates[0] = c
		}
		if c.Failed != nil && !slices.ContainsFunc(r.Failed, func(known *Check) bool { return sameQuestion(known, c.Failed) }) {
			r.Failed = append(r.Failed, c.Failed)
		}
	}
	return rows
}

func sameQuestion(a, b *Check) bool {
	return a.Kind == b.Kind && a.Number == b.Number && (a.Node == nil || *a.Node == *b.Node)
}

// Won reports whether the row is the winner's.
func (r Row) Won() bool { return len(r.Failed) == 0 }

// Names returns the name of each of the Candidates.
func (r Row) Names() (names []string) {
	for _, c := range r.Candidates {
		names = append(names, c.Name())
	}
	return names
}

// Title lists the first few Names, and counts the rest.
func (r Row) Title() string { return someOf(r.Names(), "and") }

// Cause says in a clause which check ruled the row out. The table may be nil. nodes are those that the step found.
func (r Row) Cause(t *MatcherTable, nodes Index) string {
	if r.Won() {
		return "selected"
	}
	var names []string
	for _, check := range r.Failed {
		name := cmp.Or(t.Check(check).Name, strconv.Itoa(check.Number))
		if strings.Contains(name, ", ") { // several of TableGen's predicates in one check
			name = "[" + name + "]"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	check, node := r.Failed[0], ""
	if check.Node != nil {
		node = nodes.Operand(Operand{Node: *check.Node})
	}
	switch {
	case check.Kind == NodePredicate:
		return fmt.Sprintf("node predicate %s is false for %s", names[0], node)
	case check.Kind == ComplexPattern:
		return fmt.Sprintf("complex pattern %s does not match %s", names[0], node)
	case check.Kind == Foldable:
		return "folding " + node + " into it is not legal, or not profitable"
	case check.Kind == MergeChains:
		return node + " has other users, or merging its chain would make a cycle"
	case len(names) > 1:
		return "subtarget predicates " + someOf(names, "and") + " are false"
	}
	return "subtarget predicate " + names[0] + " is false"
}

// Remedy says in a clause what would get the row past that check, or returns "" if that is not known.
func (r Row) Remedy(t *MatcherTable) string {
	if r.Won() {
		return ""
	}
	var clauses []string
	if r.Needs != "" {
		clauses = append(clauses, "true with "+r.Needs)
	} else if r.Failed[0].Kind == SubtargetPredicate {
		return t.condition(r.Failed).String()
	}
	if r.Candidates[0].Also != nil {
		clauses = append(clauses, "a subtarget predicate is false too")
	}
	return strings.Join(clauses, ", but ")
}

// Processors returns all on which the row's subtarget predicate is known to be true.
func (r Row) Processors(t *MatcherTable) []string {
	if c := t.condition(r.Failed); c != nil && !r.Won() && r.Failed[0].Kind == SubtargetPredicate {
		return c.Processors
	}
	return nil
}

// A Condition says where a false subtarget predicate would be true.
type Condition struct {
	Features   []string `json:"features,omitempty"`   // entries of -mattr, each enough by itself, the smallest change first
	Processors []string `json:"processors,omitempty"` // the most like the function's own first
}

// condition returns where any of the predicates is true, or nil unless all have been examined.
func (t *MatcherTable) condition(checks []*Check) *Condition {
	if t == nil {
		return nil
	}
	union := func(list, more []string) []string {
		return append(list, slices.DeleteFunc(slices.Clone(more), func(name string) bool { return slices.Contains(list, name) })...)
	}
	var all Condition
	for _, check := range checks {
		c, known := t.Conditions[check.Number]
		if !known {
			return nil
		}
		all = Condition{union(all.Features, c.Features), union(all.Processors, c.Processors)}
	}
	return &all
}

// String is empty for a nil Condition.
func (c *Condition) String() string {
	if c == nil {
		return ""
	}
	var ways []string
	if len(c.Features) > 0 {
		ways = append(ways, "with "+someOf(c.Features, "or"))
	}
	if len(c.Processors) > 0 {
		ways = append(ways, "on "+someOf(c.Processors, "and"))
	}
	if ways == nil {
		return "no processor or single feature makes it true"
	}
	return "true " + strings.Join(ways, "; ")
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string, conjunction string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(slices.Clip(names[:shown]), fmt.Sprintf("%d more", len(names)-shown))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return names[0]
}
