package capture

// A Match is one run of the pattern matcher over its table, for one node. Only a detailed compile has them.
type Match struct {
	Node int `json:"node"`
	// Unknown says that the replay of the table did not end as LLVM's own run did. The rest is then empty.
	Unknown bool `json:"unknown,omitempty"`
	// Candidates are the patterns that fit the node's operands, types and kind of access, in the order tried.
	// The last is the winner, unless every pattern failed.
	Candidates []Candidate `json:"candidates,omitempty"`
	Others     Others      `json:"others,omitzero"`
}

// Others counts the patterns before the winner that are for other nodes of the same opcode.
type Others struct {
	Operands      int `json:"operands,omitempty"` // other opcodes, constants or condition codes among the operands
	Types         int `json:"types,omitempty"`    // of values, or in memory: extending, truncating or indexed accesses too
	AddressSpaces int `json:"address_spaces,omitempty"`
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
