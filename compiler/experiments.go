package compiler

import (
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// An Outcome is what came of a compile with one thing changed.
type Outcome string

// The outcomes. An Explanation, which starts from a failure, has Compiles in place of the first two.
const (
	NoEffect      Outcome = "no effect"
	DifferentCode Outcome = "different code"
	Compiles      Outcome = "compiles"
	CannotSelect  Outcome = "cannot select" // or GlobalISel's "unable to legalize"
	Removed       Outcome = "function removed"
	Fails         Outcome = "error" // any other that LLVM reports
	Crashes       Outcome = "crash" // or passes a limit
)

// A Trial is a full compile of a request with one thing changed. One of the first four fields says what.
type Trial struct {
	Features  []string `json:"features,omitempty"` // appended to -mattr, each with its sign
	Processor string   `json:"processor,omitempty"`
	Selector  string   `json:"selector,omitempty"` // as in Settings
	LLVM      string   `json:"llvm,omitempty"`     // a Toolchain's name

	Outcome Outcome `json:"outcome"`
	Message string  `json:"message,omitempty"` // one line on a failure or a removal

	// Only a scan fills these.
	Code    string          `json:"code,omitempty"`    // equal for trials that give the same code
	First   string          `json:"first,omitempty"`   // for DifferentCode: the first stage that differs
	Func    string          `json:"func,omitempty"`    // and the function in which it does
	Changes compare.Figures `json:"changes,omitempty"` // this trial's figures less the request's, where that is not 0
}

// A Question picks what to explain. The zero value asks why the compile failed, or lost a function.
type Question struct {
	Func string // empty for the function that failed or was removed
	// With Step above 0, it asks instead about the false predicates of that step of a block's trace.
	Block, Step int
}

// An Explanation says why something was not selected, and what would change that.
type Explanation struct {
	Func    string         `json:"func,omitempty"`
	Problem string         `json:"problem"`           // one sentence; it also says so if nothing is wrong
	Subject string         `json:"subject,omitempty"` // the node or instruction, with its types
	Stage   string         `json:"stage,omitempty"`   // where the subject can be seen
	Node    *capture.Place `json:"node,omitempty"`
	Line    int            `json:"line,omitempty"` // of the source

	Predicates []Predicate `json:"predicates,omitempty"` // false ones that stand before an instruction
	Findings   []string    `json:"findings,omitempty"`   // what else is known, a sentence each
	Fixes      []Trial     `json:"fixes,omitempty"`      // all of which compile the function
}

// A Predicate is a subtarget predicate that was false.
type Predicate struct {
	Number      int      `json:"number"`                // as in a capture.Check; -1 under GlobalISel
	Instruction string   `json:"instruction,omitempty"` // what is selected once it holds
	Trials      []Trial  `json:"trials,omitempty"`      // the smallest feature changes that make it hold, and what comes of each
	Processors  []string `json:"processors,omitempty"`  // on which it holds, whether or not they then compile
}
