package scene

import (
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

// A Memo keeps what is slow to work out, and what a change of view alone does not outdate.
type Memo struct {
	a, b    *capture.Capture
	options compare.Options
	report  *compare.Report

	compared *compare.Function
	sides    [2]string
	text     *compare.TextDiff

	function *capture.Function
	lineage  *lineage.Graph

	measured *capture.Function
	figures  compare.Figures

	source string
	runs   []lit.RunLine
}

func (m *Memo) captures(a, b *capture.Capture, o compare.Options) *compare.Report {
	if m.report == nil || m.a != a || m.b != b || m.options != o {
		m.a, m.b, m.options, m.report = a, b, o, compare.Captures(a, b, o)
	}
	return m.report
}

// texts compares a stage as text. Most passes change nothing, and so differ as the one before did.
func (m *Memo) texts(d *Diff, pair compare.Stage) *compare.TextDiff {
	if sides := [2]string{d.Then.Text(), d.Now.Text()}; m.compared != d.Function || m.sides != sides {
		m.compared, m.sides, m.text = d.Function, sides, d.Function.Text(pair)
	}
	return m.text
}
