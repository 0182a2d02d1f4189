package why

import (
	"cmp"
	"strconv"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A Question picks what to explain. The zero value asks why the compile failed, lost a function or spilled.
type Question struct {
	Func string // empty for the function that failed or was removed
	// With Step above 0, it asks instead about the false predicates of that step of a block's trace.
	Block, Step int
}

// An Explanation says why something was not selected, and what would change that.
type Explanation struct {
	// Warnings name the processor and features that LLVM does not know. The rest is then about another machine.
	Warnings []string `json:"warnings,omitempty"`

	Func    string         `json:"func,omitempty"`
	Problem string         `json:"problem"`           // one sentence; it also says so if nothing is wrong
	Subject string         `json:"subject,omitempty"` // the node or instruction, with its types
	Stage   string         `json:"stage,omitempty"`   // where the subject can be seen
	Node    *capture.Place `json:"node,omitempty"`
	Line    int            `json:"line,omitempty"` // of the source

	Predicates []Predicate   `json:"predicates,omitempty"` // false ones that stand before an instruction
	Refusals   []Refusal     `json:"refusals,omitempty"`   // the other checks that ruled out an instruction
	Overloads  []string      `json:"overloads,omitempty"`  // other types with which the instruction alone compiles, such as "i32 in place of i64"
	Findings   []string      `json:"findings,omitempty"`   // what else is known, a sentence each
	Fixes      []trial.Trial `json:"fixes,omitempty"`      // all of which compile the function, the smallest change first

	// These are set for a function that spills or runs out of registers.
	Figures    compare.Figures `json:"figures,omitempty"`    // as it is, if it compiles
	Attributes []AttributeFix  `json:"attributes,omitempty"` // the changes that help

	NamesPending bool `json:"-"` // as in a capture.Capture
}

// A Predicate is a subtarget predicate that was false.
type Predicate struct {
	Number      int           `json:"number"`                // as in a capture.Check; -1 under GlobalISel
	Instruction string        `json:"instruction,omitempty"` // what is selected once it holds
	Trials      []trial.Trial `json:"trials,omitempty"`      // the smallest feature changes that make it hold, and what comes of each
	Processors  []string      `json:"processors,omitempty"`  // on which it holds, whether or not they then compile

	Source capture.CheckSource `json:"source,omitzero"` // from LLVM's sources
}

// Name is the predicate's name in TableGen, or else its number.
func (p Predicate) Name() string { return cmp.Or(p.Source.Name, strconv.Itoa(p.Number)) }

// A Refusal is a check of the node or its operands that ruled out patterns of this subtarget.
type Refusal struct {
	Instructions []string            `json:"instructions"`
	Check        capture.Check       `json:"check"`
	Source       capture.CheckSource `json:"source,omitzero"`  // from LLVM's sources
	Cause        string              `json:"cause"`            // the check, as a clause
	Needs        string              `json:"needs,omitempty"`  // a change to the node that makes a node predicate hold
	Forced       string              `json:"forced,omitempty"` // what is selected once a node predicate is forced true
}
