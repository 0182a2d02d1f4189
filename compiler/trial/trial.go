// Package trial is what the experiments have in common: a compile with one thing changed, and what came of it.
package trial

import (
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// An Outcome is what came of a compile with one thing changed.
type Outcome string

// The outcomes. An explanation, which starts from a failure, has Compiles in place of the first two.
const (
	NoEffect      Outcome = "no effect"
	DifferentCode Outcome = "different code"
	Compiles      Outcome = "compiles"
	CannotSelect  Outcome = "cannot select" // or GlobalISel's "unable to legalize"
	Removed       Outcome = "function removed"
	Fails         Outcome = "error"        // any other that LLVM reports
	Crashes       Outcome = "crash"        // or passes a limit
	Inconclusive  Outcome = "inconclusive" // another LLVM does not know the source, a flag or the machine
)

// A Trial is a full compile of a request with one thing changed. One of the first four fields says what.
type Trial struct {
	Features  []string `json:"features,omitempty"` // appended to -mattr, each with its sign
	Processor string   `json:"processor,omitempty"`
	Selector  string   `json:"selector,omitempty"` // as in llcflags.Settings
	LLVM      string   `json:"llvm,omitempty"`     // a compiler.Toolchain's name

	Outcome  Outcome `json:"outcome"`
	Message  string  `json:"message,omitempty"`  // one line on a failure or a removal
	Includes string  `json:"includes,omitempty"` // of a fix: a smaller one that it implies

	// Only a scan fills these.
	Code    string          `json:"code,omitempty"`    // equal for trials that give the same code
	First   string          `json:"first,omitempty"`   // for DifferentCode: the first stage that differs
	Func    string          `json:"func,omitempty"`    // and the function in which it does
	Changes compare.Figures `json:"changes,omitempty"` // this trial's figures less the request's, where that is not 0
}

// GenericFailure matches GlobalISel's complaint. Its groups are what it could not do, and the instruction.
var GenericFailure = regexp.MustCompile(`(?m)\A(cannot select|unable to (?:legalize|translate|map) instruction): (.*?)(?: \(in function: .*\))?$`)

// IsUnselected reports whether a failure's message is a selector's or GlobalISel's legalizer's.
func IsUnselected(message string) bool {
	return strings.HasPrefix(message, "Cannot select") || GenericFailure.MatchString(message)
}

var nodeReference = regexp.MustCompile(` (t\d+|0x[0-9a-f]+)\b(:\d*)?,?| # D:\d`)

// MessageOf returns the first line of a failure's message, without its nodes' names. A trial
// does not number nodes, and a message without numbers is shared by more trials.
func MessageOf(failure string) string {
	line, _, _ := strings.Cut(failure, "\n")
	if strings.HasPrefix(line, "Cannot select: ") {
		line = nodeReference.ReplaceAllString(line, "")
	}
	return strings.TrimSpace(line)
}
