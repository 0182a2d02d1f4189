// Package suite compares two LLVMs, or two sets of flags, on every llc RUN line of many tests.
// docs/suite.md has the method. The types in this file are also the JSON.
package suite

import (
	"context"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Results are the runs of a comparison as they come: from LLVM, or from the reports of shards.
type Results interface {
	Header() Header
	// Each calls do with every run, in the order of files and RUN lines, and keeps none.
	Each(ctx context.Context, do func(*Run) error) error
	// Explain fills in the examples' diffs, and the sites of those that stand for a cause.
	Explain(ctx context.Context, examples []*Example) error
}

// A Header says what is compared.
type Header struct {
	A      Side   `json:"a"`
	B      Side   `json:"b"`
	Folder string `json:"folder,omitempty"` // starts the name of every file
	Tests  string `json:"tests"`            // a hash of the names and texts of all shards' tests
	Shard  Shard  `json:"shard,omitzero"`
	Total  int    `json:"total"` // of runs in this report
}

// ShortName returns a file's name without the folder that all tests are in.
func (h Header) ShortName(file string) string { return strings.TrimPrefix(file, h.Folder) }

// A Side is an LLVM, and the flags that it gets on top of each RUN line's.
type Side struct {
	LLVM  string   `json:"llvm"` // in Options, its name in the Compiler; in a Header, its version
	Flags []string `json:"flags"`
}

func (s Side) String() string {
	return strings.TrimSpace("LLVM " + s.LLVM + " " + llcflags.Join(s.Flags))
}

// A Verdict says what became of llc's output.
type Verdict string

// The verdicts.
const (
	Same          Verdict = "same"
	Changed       Verdict = "changed"
	NewlyFails    Verdict = "newly-fails"
	NewlyCompiles Verdict = "newly-compiles"
	BothFail      Verdict = "both-fail"
	Skipped       Verdict = "skipped"
)

// Verdicts lists them all, the gravest first.
var Verdicts = []Verdict{NewlyFails, Changed, NewlyCompiles, BothFail, Same, Skipped}

// A Run is one RUN line on both sides.
type Run struct {
	File      string         `json:"file"`
	Run       int            `json:"run"` // among the file's llc RUN lines, from 1
	Verdict   Verdict        `json:"verdict"`
	Flags     []string       `json:"flags"` // the RUN line's own
	Output    compare.Output `json:"output,omitempty"`
	Functions []*Function    `json:"functions"` // those that changed
	FailureA  *Failure       `json:"failure_a,omitempty"`
	FailureB  *Failure       `json:"failure_b,omitempty"`

	// Reason says why the line was skipped, or why its change or failure is a false alarm. Like lines share it.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"` // what else is known of a skipped line
	// Trouble says that the verdict is not LLVM's own: a side passed a limit, or could not be run.
	Trouble bool `json:"trouble,omitempty"`
}

// A Failure says how a side's compile ended.
type Failure struct {
	Status   capture.Status `json:"status"`
	Message  string         `json:"message"` // the first line of LLVM's
	Function string         `json:"function,omitempty"`
	Pass     string         `json:"pass,omitempty"`
}

// A Function is one whose final code differs.
type Function struct {
	Name     string          `json:"name"`
	Kind     Kind            `json:"kind"`
	Cause    string          `json:"cause"` // the stage of the lasting difference; "" if that is unknown
	FiguresA compare.Figures `json:"figures_a"`
	FiguresB compare.Figures `json:"figures_b"`

	// Parts says what differs from that stage on, as in compare.Lasting: "instructions", "order", "registers" and so on.
	Parts string `json:"parts,omitempty"`
	// The opcodes of which side B has most gained and most lost, against side A, in that stage.
	More  string `json:"more,omitempty"`
	Fewer string `json:"fewer,omitempty"`

	Reason string `json:"reason,omitempty"` // of a false alarm, or why the cause is unknown
	// Remeasured says that its occupancy differs only because two releases work that out differently.
	Remeasured bool `json:"remeasured,omitempty"`
}

// A Kind says what a function's change amounts to.
type Kind string

// The kinds. The last four are set apart: they count in no ranking, cause or total.
const (
	Removed     Kind = "removed" // only side A has code for it
	Regression  Kind = "regression"
	Improvement Kind = "improvement"
	Added       Kind = "added"
	Neutral     Kind = "neutral" // other code, with the same figures

	Registers  Kind = "registers" // only their names differ
	Order      Kind = "order"     // of the instructions, and perhaps the registers' names
	Directives Kind = "directives"
	FalseAlarm Kind = "false-alarm"
)

// IsSetApart reports whether a reviewer can pass over changes of this kind.
func (k Kind) IsSetApart() bool {
	return k == Registers || k == Order || k == Directives || k == FalseAlarm
}

// A Place names a RUN line.
type Place struct {
	File string `json:"file"`
	Run  int    `json:"run"`
}

func (r *Run) place() Place { return Place{r.File, r.Run} }

// An Example is a function that a report shows.
type Example struct {
	Place    `json:",inline"`
	Function `json:",inline"`
	Diff     string `json:"diff"`           // of its final code, unified
	Site     string `json:"site,omitempty"` // the C++ function or pattern that acts differently in the stage of its cause

	wantsSite bool
}
