// Package viz draws DAGs and control-flow graphs. Graphviz places the boxes and
// routes the edges; the text goes in afterwards, so graphs of one shape share a layout.
package viz

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A Graph is a picture that is not laid out yet.
type Graph struct {
	title string
	boxes []*box
	edges []edge
	marks map[string]marking // by the id of a box or of a cell

	root   *box         // where a partial picture starts by default
	hidden map[*box]int // in a partial picture, how many neighbours each box has out of sight
}

// A marking sets a node apart.
type marking string

// The marks. Each has a sign of its own as well as a colour.
const (
	added   marking = "added"
	removed marking = "removed"
	changed marking = "changed"
	failed  marking = "failed"
)

func (m marking) sign() string {
	return map[marking]string{added: "+", removed: "−", changed: "~", failed: "!"}[m]
}

// MarkFailed marks the node of that id, such as "t7", as where the compile stopped.
func (g *Graph) MarkFailed(id string) { g.setMark(id, failed) }

// setMark moves nothing.
func (g *Graph) setMark(id string, m marking) {
	if g.marks == nil {
		g.marks = map[string]marking{}
	}
	g.marks[id] = m
}

// A box is a node or a block: lines of text between two rows of ports.
type box struct {
	id, class       string
	inputs, outputs []cell
	lines           []line
	tip             func() string // of a node; most of a large DAG is never drawn
}

type cell struct {
	text, class string
	id          string // of the leaf that is folded into the cell
	changed     bool
}

type line struct {
	text  string
	style lineStyle
}

type lineStyle string

const (
	heading     lineStyle = "heading"
	note        lineStyle = "note"
	former      lineStyle = "was"  // what a changed node had
	code        lineStyle = "code" // left-aligned, as are the next two
	addedCode   lineStyle = "code plus"
	removedCode lineStyle = "code minus"
)

func (s lineStyle) isCode() bool { return strings.HasPrefix(string(s), string(code)) }

// An edge runs from an output to an input, or between whole boxes.
type edge struct {
	from, to      *box
	output, input int
	kind          edgeKind
	mark          marking
}

const noPort = -1

type edgeKind string

const (
	dataEdge  edgeKind = "data"
	chainEdge edgeKind = "chain"
	glueEdge  edgeKind = "glue"
	flowEdge  edgeKind = "flow"
)

// Sizes in points. They match the fonts of graph.css, whose characters are 0.6 em wide.
const (
	headingFont   = 12
	smallFont     = 10
	portHeight    = 14
	headingHeight = 19
	lineHeight    = 13
	cellPadding   = 4
	linePadding   = 8
)

func (l line) font() int {
	if l.style == heading {
		return headingFont
	}
	return smallFont
}

func (l line) height() int {
	if l.style == heading {
		return headingHeight
	}
	return lineHeight
}

func textWidth(text string, font int) int {
	columns := 0
	for _, r := range text {
		columns++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
	}
	return int(math.Ceil(float64(columns*font) * 0.603))
}

func (c cell) width() int { return textWidth(c.text, smallFont) + 2*cellPadding }

func rowWidth(row []cell) (total int) {
	for _, c := range row {
		total += c.width()
	}
	return total
}

func rowHeight(row []cell) int { return min(len(row), 1) * portHeight }

func (b *box) size() (w, h int) {
	w, h = max(rowWidth(b.inputs), rowWidth(b.outputs)), rowHeight(b.inputs)+rowHeight(b.outputs)
	for _, l := range b.lines {
		w, h = max(w, textWidth(l.text, l.font())+2*linePadding), h+l.height()
	}
	if len(b.outputs) == 0 {
		h += cellPadding
	}
	return w, h
}

// spread returns the cells' widths once the row is stretched to total.
func spread(row []cell, total int) []int {
	widths := make([]int, len(row))
	spare := total - rowWidth(row)
	for i, c := range row {
		share := spare / (len(row) - i)
		widths[i], spare = c.width()+share, spare-share
	}
	return widths
}

// clip shortens text to so many characters, and replaces those that XML cannot hold.
func clip(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if utf8.RuneCountInString(text) > limit {
		return string([]rune(text)[:limit-1]) + "…"
	}
	return text
}
