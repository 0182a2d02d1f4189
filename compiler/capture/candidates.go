package capture

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Match is one run of the pattern matcher over its table, for one node. Only a detailed compile has them.
type Match struct {
	Node int `json:"node"`
	// Unknown says that the replay of the table did not end as LLVM's own run did. The rest is then empty.
	Unknown bool `json:"unknown,omitempty"`
	// Candidates are the patterns that fit the node's operands, types and kind of access, in the order tried.
	// The last is the winner, unless every pattern failed.
	Candidates []Candidate `json:"candidates,omitempty"`
}

// A Candidate is a pattern that the matcher tried.
type Candidate struct {
	Offset int `json:"offset"` // in the matcher table, of the MorphNodeTo or CompleteMatch that ends the pattern
	// Instructions are those that it would make, in the table's order, so the outermost is last.
	// A pattern without any replaces the node with a value that exists.
	Instructions []string `json:"instructions,omitempty"`
	Failed       *Check   `json:"failed,omitempty"` // the first check that ruled it out; nil for the winner
	Needs        string   `json:"needs,omitempty"`  // a change to the node that makes a failed node predicate hold: "align 8"
	Also         *Check   `json:"also,omitempty"`   // a later subtarget predicate that is false too
}

// The kinds of Check that only a Candidate has. They have no Number.
const (
	Foldable    CheckKind = "foldable"     // the node may be folded into its user
	MergeChains CheckKind = "merge-chains" // the pattern's chained nodes can become one
)

// Winner returns the pattern that matched, or nil.
func (m *Match) Winner() *Candidate {
	if last := len(m.Candidates) - 1; last >= 0 && m.Candidates[last].Failed == nil {
		return &m.Candidates[last]
	}
	return nil
}

// A MatcherTable identifies the table that a function's Matches come from, and names its entries by their offsets.
type MatcherTable struct {
	Size int    `json:"size"`  // in bytes, with the 0 at its end
	CRC  uint32 `json:"crc32"` // IEEE, of those bytes
	// Attributes is a hash of the function's. Where it is the same, so is what a subtarget predicate asks.
	Attributes uint32 `json:"-"`

	// Conditions has the candidates' false subtarget predicates, by number. A compile does not fill it: see why.Explainer.Conditions.
	Conditions map[int]Condition `json:"conditions,omitempty"`

	// These need LLVM's sources, and hold only what the function refers to.
	Patterns map[int]PatternSource `json:"patterns,omitempty"` // by Candidate.Offset
	Checks   map[int]CheckSource   `json:"checks,omitempty"`   // by Check.Offset
}

// A PatternSource is a pattern as TableGen read it.
type PatternSource struct {
	Text string `json:"text,omitempty"` // "(add i32:$a, i32:$b) => (ADD $a, $b)"
	File string `json:"file,omitempty"` // within LLVM's sources: "lib/Target/AMDGPU/DSInstructions.td"
	Line int    `json:"line,omitempty"`
}

// ComplexPatterns returns those that gave the operands of a step's winner, as far as the sources name them. The table may be nil.
func (t *MatcherTable) ComplexPatterns(step *Selection, winner *Candidate) (sources []CheckSource) {
	words := strings.FieldsFunc(t.Pattern(winner).Text, func(r rune) bool { return strings.ContainsRune("(),: ", r) })
	for _, check := range step.Checks {
		source := t.Check(&check)
		if check.Kind == ComplexPattern && check.Holds && slices.Contains(words, source.Name) && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// A CheckSource names a check.
type CheckSource struct {
	Name       string `json:"name,omitempty"`       // of the fragment, complex pattern or TableGen predicates
	Expression string `json:"expression,omitempty"` // C++
	File       string `json:"file,omitempty"`       // where Name is defined, within LLVM's sources
	Line       int    `json:"line,omitempty"`
}

// Pattern returns what is known of a candidate's source. The table may be nil.
func (t *MatcherTable) Pattern(c *Candidate) PatternSource {
	if t == nil {
		return PatternSource{}
	}
	return t.Patterns[c.Offset]
}

// Check returns what is known of a check's source. The table may be nil.
func (t *MatcherTable) Check(c *Check) CheckSource {
	if t == nil || c.Offset == 0 {
		return CheckSource{}
	}
	return t.Checks[c.Offset]
}

// WithConditions returns c with the Conditions of some functions, by their names.
func (c *Capture) WithConditions(conditions map[string]map[int]Condition) *Capture {
	with := *c
	with.Functions = slices.Clone(c.Functions)
	for i, f := range c.Functions {
		if found := conditions[f.Name]; found != nil && f.MatcherTable != nil {
			with.Functions[i] = new(*f)
			with.Functions[i].MatcherTable = f.MatcherTable.With(found)
		}
	}
	return &with
}

// With returns a copy of the table that has those Conditions.
func (t *MatcherTable) With(conditions map[int]Condition) *MatcherTable {
	with := *t
	with.Conditions = conditions
	return &with
}

// FalseSubtargetPredicates returns the number of each that ruled out a candidate.
func (s *Selection) FalseSubtargetPredicates() (numbers []int) {
	for _, m := range s.Matches {
		for _, c := range m.Candidates {
			if c.Failed != nil && c.Failed.Kind == SubtargetPredicate {
				numbers = append(numbers, c.Failed.Number)
			}
		}
	}
	return numbers
}

// Place spells the pattern's file and line, or is empty.
func (p PatternSource) Place() string {
	if p.File == "" {
		return ""
	}
	return path.Base(p.File) + ":" + strconv.Itoa(p.Line)
}

// HasCandidates reports whether the step used the matcher table, and what it tried there is known.
func (s *Selection) HasCandidates() bool {
	return len(s.Matches) > 0 && !slices.ContainsFunc(s.Matches, func(m Match) bool { return m.Unknown })
}
