package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/listing"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A TextDiff has every line of two texts, in order and as written.
type TextDiff struct {
	Rows    []Row `json:"rows"`
	Omitted int   `json:"omitted,omitempty"` // changed lines after the Rows of [Report.Data]
}

// A Row is a line of either side, with its partner if it has one. Changed
// pairs a removed line with the added line it became. A Same row lacks one
// side where a line carries no meaning, as a comment does.
type Row struct {
	State State `json:"state"`
	A     Line  `json:"a,omitzero"`
	B     Line  `json:"b,omitzero"`
}

// A Line is one side of a Row.
type Line struct {
	Number int      `json:"number"` // from 1; 0 where the side has no line
	Text   string   `json:"text"`
	Marks  [][2]int `json:"marks,omitempty"` // byte ranges of the changed operands
	Moved  int      `json:"moved,omitempty"` // of a Removed or Added instruction: the line that it has on the other side
}

// Text compares two texts of one function's IR, MIR or assembly.
func Text(kind capture.Kind, a, b string, o Options) *TextDiff {
	return diffLines(parse(kind, a, o), parse(kind, b, o), a > b)
}

// diffLines breaks ties by position. To be symmetric, its callers mirror one order of the sides.
func diffLines(x, y []syntax.Line, mirrored bool) *TextDiff {
	if mirrored {
		d := diffLines(y, x, false)
		for i, row := range d.Rows {
			d.Rows[i] = Row{row.State.mirror(), row.B, row.A}
		}
		return d
	}
	pairs, names := listing.Pair(x, y)
	d := &TextDiff{Rows: make([]Row, 0, max(len(x), len(y)))}
	row := func(state State, i, j int) Row {
		r := Row{State: state}
		if i >= 0 {
			r.A = Line{Number: i + 1, Text: x[i].Text}
		}
		if j >= 0 {
			r.B = Line{Number: j + 1, Text: y[j].Text}
		}
		return r
	}
	var next [2]int // the first line of each side that has no row yet
	addIgnored := func(until align.Pair) {
		if until[0] <= next[0] && until[1] <= next[1] {
			return
		}
		texts := func(lines []syntax.Line, side int) (exact, anything []string) {
			for i := next[side]; i < until[side]; i++ {
				exact, anything = append(exact, " "+lines[i].Text), append(anything, "line")
			}
			return exact, anything
		}
		var exact, anything align.Keys
		exact.A, anything.A = texts(x, 0)
		exact.B, anything.B = texts(y, 1)
		for _, p := range align.Sequences(exact, anything) {
			for side := range p {
				if p[side] >= 0 {
					p[side] = next[side]
					next[side]++
				}
			}
			d.Rows = append(d.Rows, row(Same, p[0], p[1]))
		}
	}
	for _, p := range pairs {
		addIgnored(p)
		paired := p[0] >= 0 && p[1] >= 0
		r := row(stateOf(p[0] >= 0, p[1] >= 0, paired && !listing.Same(x[p[0]], y[p[1]], names)), p[0], p[1])
		if r.State == Changed {
			marks := listing.Marks(x[p[0]], y[p[1]], names)
			r.A.Marks, r.B.Marks = marks[0], marks[1]
		}
		d.Rows = append(d.Rows, r)
		next = [2]int{max(next[0], p[0]+1), max(next[1], p[1]+1)}
	}
	addIgnored(align.Pair{len(x), len(y)})
	d.Rows = withMoves(d.Rows, [2][]syntax.Line{x, y}, names)
	return d
}

func equalTexts(kind capture.Kind, a, b string, o Options) bool {
	if kind == capture.KindMIR && !o.OpcodesOnly {
		_, equal := listing.EqualMIR(a, b)
		return equal
	}
	if kind == capture.KindIR && !o.OpcodesOnly && syntax.IRPlainlyDiffers(a, b) {
		return false
	}
	_, equal := listing.Equal(parse(kind, a, o), parse(kind, b, o))
	return equal
}

func parse(kind capture.Kind, text string, o Options) []syntax.Line {
	lines := syntax.Parse(kind, text)
	if o.OpcodesOnly {
		syntax.KeepOpcodes(lines)
	}
	return lines
}

// Differs reports whether any row is not the Same.
func (d *TextDiff) Differs() bool {
	return slices.ContainsFunc(d.Rows, func(r Row) bool { return r.State != Same })
}

// Unified starts each line with "-" for A's, "+" for B's or a space for both.
// An instruction that only moved says so at its end. Lines further than context from a change are folded into one that starts
// with "@@"; a negative context folds none. Equal sides give "".
func (d *TextDiff) Unified(context int) string { return unified(d.Rows, context, "line") }

// Hunks is Unified for a diff that skips lines, as [Report.Data] does.
func (d *TextDiff) Hunks() string {
	var out strings.Builder
	for _, hunk := range d.Split() {
		first := hunk.Rows[0]
		fmt.Fprintf(&out, "@@ line %d @@\n%s", cmp.Or(first.B.Number, first.A.Number), hunk.Unified(-1))
	}
	if d.Omitted > 0 {
		fmt.Fprintf(&out, "@@ and %d more changed lines @@\n", d.Omitted)
	}
	return out.String()
}

// Split returns the runs of rows that skip no line and hold a change.
func (d *TextDiff) Split() (hunks []*TextDiff) {
	var last [2]int
	for _, row := range d.Rows {
		skips := hunks == nil
		for side, number := range [2]int{row.A.Number, row.B.Number} {
			skips = skips || last[side] > 0 && number > last[side]+1
		}
		if skips {
			hunks, last = append(hunks, &TextDiff{}), [2]int{}
		}
		last = [2]int{max(last[0], row.A.Number), max(last[1], row.B.Number)}
		hunks[len(hunks)-1].Rows = append(hunks[len(hunks)-1].Rows, row)
	}
	return slices.DeleteFunc(hunks, func(hunk *TextDiff) bool { return !hunk.Differs() })
}

func unified(rows []Row, context int, unit string) string {
	if !(&TextDiff{Rows: rows}).Differs() {
		return ""
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.State == Same && r.B.Number == 0 })
	var out strings.Builder
	write := func(sign string, run []Row) {
		for _, r := range run {
			line := r.B
			if sign == "-" {
				line = r.A
			}
			if line.Moved > 0 {
				line.Text += map[string]string{"-": "  [moved away]", "+": "  [moved here]"}[sign]
			}
			if line.Number > 0 {
				out.WriteString(sign + line.Text + "\n")
			}
		}
	}
	for start, end := 0, 0; start < len(rows); start = end {
		same := rows[start].State == Same
		for end < len(rows) && (rows[end].State == Same) == same {
			end++
		}
		run, head, tail := rows[start:end], min(context, end-start), min(context, end-start)
		if start == 0 {
			head = 0
		}
		if end == len(rows) {
			tail = 0
		}
		switch folded := len(run) - head - tail; {
		case !same:
			write("-", run)
			write("+", run)
		case context < 0 || folded < 2:
			write(" ", run)
		default:
			write(" ", run[:head])
			fmt.Fprintf(&out, "@@ %d equal %ss @@\n", folded, unit)
			write(" ", run[len(run)-tail:])
		}
	}
	return out.String()
}
