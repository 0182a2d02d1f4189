package scene

import (
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/schedule"
)

// A Memo keeps what is slow to work out, and what a change of view alone does not outdate.
type Memo struct {
	reports Reports

	compared *compare.Function
	sides    [2]string
	text     *compare.TextDiff

	function *capture.Function
	lineage  *lineage.Graph

	parted  *compare.Function
	parting *lineage.Parting

	measured *capture.Function
	figures  compare.Figures

	outlined *capture.Function
	outlines map[*capture.Stage][]Block

	listed    *capture.Capture
	functions []FunctionEntry

	schedule *capture.Schedule
	regions  []*schedule.Graph

	attributed *capture.Function
	attributes map[string]string

	costed costsKey
	costs  *Costs

	source string
	runs   []lit.RunLine
}

// Reports keeps the latest comparison of two Captures. It is safe for concurrent use, so all readers of a link share one.
type Reports struct {
	mu      sync.Mutex
	a, b    *capture.Capture
	options compare.Options
	report  *compare.Report
}

func (r *Reports) of(a, b *capture.Capture, o compare.Options) *compare.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report == nil || r.a != a || r.b != b || r.options != o {
		r.a, r.b, r.options, r.report = a, b, o, compare.Captures(a, b, o)
	}
	return r.report
}

// texts compares a stage as text. Most passes change nothing, and so differ as the one before did.
func (m *Memo) texts(d *Diff, pair compare.Stage) *compare.TextDiff {
	if sides := [2]string{d.Then.Text(), d.Now.Text()}; m.compared != d.Function || m.sides != sides {
		m.compared, m.sides, m.text = d.Function, sides, d.Function.Text(pair)
	}
	return m.text
}
