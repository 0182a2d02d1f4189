// Package viz draws DAGs, control flow and schedules. Graphviz places the boxes and
// routes the edges; the text goes in afterwards, so graphs of one shape share a layout.
package viz

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Graph is a picture that is not laid out yet.
type Graph struct {
	title string
	boxes []*box
	edges []edge
	marks map[string]marking // by the id of a box or of a cell

	selected string          // the id of a box or of a cell
	kin      map[string]bool // the boxes that the selection came from or became
	caption  string

	isSchedule bool

	root   *box         // where a partial picture starts by default
	hidden map[*box]int // in a partial picture, how many neighbours each box has out of sight
}

// A marking sets a node apart. Each has a sign of its own as well as a colour.
type marking uint8

const (
	unmarked marking = iota
	added
	removed
	changed
	failed
)

func (m marking) String() string { return [...]string{"", "added", "removed", "changed", "failed"}[m] }

func (m marking) sign() string { return [...]string{"", "+", "−", "~", "!"}[m] }

// MarkFailed marks the node of that id, such as "t7", as where the compile stopped.
func (g *Graph) MarkFailed(id string) { g.setMark(id, failed) }

// Select shows a box or a leaf as selected, and lights the boxes that are keys of kin.
// It is for pictures that stand alone: in a page, the browser does that.
func (g *Graph) Select(id string, kin map[string]bool) { g.selected, g.kin = id, kin }

// SetCaption puts a line of text above a picture that stands alone.
func (g *Graph) SetCaption(text string) { g.caption = clip(text, maxCodeLine) }

// lighting returns the class by which a box shows its part in the selection, if it has one.
func (g *Graph) lighting(b *box) string {
	if g.selected != "" && b.id == g.selected {
		return "selected"
	}
	if _, isKin := g.kin[b.id]; isKin {
		return "kin"
	}
	return ""
}

func (g *Graph) touchesSelection(e edge) bool {
	return g.selected != "" && (e.from.id == g.selected || e.to.id == g.selected)
}

// setMark moves nothing.
func (g *Graph) setMark(id string, m marking) {
	if g.marks == nil {
		g.marks = map[string]marking{}
	}
	g.marks[id] = m
}

// A box is a node or a block.
type box struct {
	id   string
	face *face // nil for a node that looks as its DAG says, since most of a large one is never drawn
	node *capture.Node
	dag  *dagSource
	text string // of a unit, in full
}

// A face is lines of text between two rows of ports.
type face struct {
	class           string
	inputs, outputs []cell
	lines           []line
	lit             map[int]bool // by index, the lines that show the selection
}

// look returns a face that must not be changed.
func (b *box) look() *face {
	if b.face != nil {
		return b.face
	}
	return b.dag.faceOf(b.node)
}

// edit returns a face to change.
func (b *box) edit() *face {
	b.face = b.look()
	return b.face
}

// tip is empty for a block.
func (b *box) tip() string {
	if b.node == nil {
		return clip(b.text, maxTip)
	}
	return clip(b.dag.index.Line(b.node), maxTip)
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
	output, input int8
	kind          edgeKind
	mark          marking
	isStressed    bool
	latency       int32
}

const noPort = -1

type edgeKind uint8

const (
	dataEdge edgeKind = iota
	chainEdge
	glueEdge
	flowEdge
	antiEdge
	outputEdge
	orderEdge
	clusterEdge
	weakEdge
)

func (k edgeKind) String() string {
	return [...]string{"data", "chain", "glue", "flow", "anti", "output", "order", "cluster", "weak"}[k]
}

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

func (f *face) size() (w, h int) {
	w, h = max(rowWidth(f.inputs), rowWidth(f.outputs)), rowHeight(f.inputs)+rowHeight(f.outputs)
	for _, l := range f.lines {
		w, h = max(w, textWidth(l.text, l.font())+2*linePadding), h+l.height()
	}
	if len(f.outputs) == 0 {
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
