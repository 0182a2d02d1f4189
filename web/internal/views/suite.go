package views

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

// A SuiteReport is the summary of a suite, as a page shows it.
type SuiteReport struct {
	suite.Header
	*suite.Summary
	IsLive bool // a server is behind it, which opens any function
}

// A SuiteRun is a RUN line's part of the table, which static/js/suite draws.
type SuiteRun struct {
	Test  string     `json:"test"`
	Run   int        `json:"run"`
	Flags string     `json:"flags"`
	Rows  []SuiteRow `json:"rows"`
}

// A SuiteRow is a changed function, or a RUN line that fails, is skipped or changes no function.
type SuiteRow struct {
	Name     string    `json:"name"`
	Kind     string    `json:"kind"`
	Cause    string    `json:"cause"`
	Note     string    `json:"note"`               // the change in opcodes, a message or a reason
	Measures []*[2]int `json:"measures,omitempty"` // both sides' suite.Measures, or nil where one is unknown
	Weight   []int     `json:"weight,omitempty"`
}

// SuiteRunOf returns a run's rows. One that is the same has none.
func SuiteRunOf(h suite.Header, r *suite.Run) SuiteRun {
	run := SuiteRun{Test: h.ShortName(r.File), Run: r.Run, Flags: llcflags.Join(r.Flags)}
	for _, f := range r.Functions {
		weight := f.Weight()
		row := SuiteRow{Name: f.Name, Kind: string(f.Kind), Cause: f.Cause, Note: cmp.Or(f.Reason, f.Change()), Weight: weight[:]}
		for i, name := range suite.Measures {
			row.Measures = append(row.Measures, nil)
			if a, b, isKnown := f.Measure(name); isKnown && (i > 0 || !f.Remeasured) {
				row.Measures[i] = &[2]int{a, b}
			}
		}
		run.Rows = append(run.Rows, row)
	}
	switch failure := cmp.Or(r.FailureB, r.FailureA); {
	case r.Verdict == suite.Skipped:
		run.Rows = []SuiteRow{{Kind: string(r.Verdict), Note: r.Detail}}
	case r.Verdict == suite.Same || len(run.Rows) > 0:
	case r.Reason != "":
		run.Rows = []SuiteRow{{Kind: string(suite.FalseAlarm), Note: r.Reason}}
	case r.NewFailure() != nil:
		run.Rows = []SuiteRow{{Name: failure.Function, Kind: string(suite.NewlyFails), Cause: failure.Pass, Note: failure.Message}}
	case failure != nil:
		run.Rows = []SuiteRow{{Name: failure.Function, Kind: string(r.Verdict), Cause: failure.Pass, Note: failure.Message}}
	default:
		run.Rows = []SuiteRow{{Kind: string(suite.Directives), Note: "outside functions: " + string(r.Output)}}
	}
	return run
}

// address opens a function's comparison, on the server of a live report.
func (r SuiteReport) address(p suite.Place, function string) string {
	return "?" + url.Values{"test": {r.ShortName(p.File)}, "run": {strconv.Itoa(p.Run)}, "func": {function}}.Encode()
}

// exampleKey names an example as the table's rows do.
func (r SuiteReport) exampleKey(e *suite.Example) string {
	return r.ShortName(e.File) + ":" + strconv.Itoa(e.Run) + ":" + e.Name
}

func suiteLineClass(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return "more"
	case strings.HasPrefix(line, "-"):
		return "less"
	case strings.HasPrefix(line, "@@"):
		return "fold"
	}
	return ""
}
