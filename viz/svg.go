package viz

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/isel-explorer/isel-explorer/static"
	"github.com/isel-explorer/isel-explorer/viz/internal/layout"
)

// A Renderer lays out graphs and draws them. It is safe for concurrent use.
// Its workers are the running program, started again.
type Renderer struct{ pool *layout.Pool }

// NewRenderer returns a Renderer, which the caller must close.
func NewRenderer() *Renderer { return &Renderer{layout.NewPool()} }

// Close ends the Renderer's processes.
func (r *Renderer) Close() error {
	r.pool.Close()
	return nil
}

// SVG draws graphs side by side, as one picture that stands alone with its styles.
func (r *Renderer) SVG(ctx context.Context, graphs ...*Graph) ([]byte, error) {
	var body bytes.Buffer
	var width, height int
	for _, g := range graphs {
		placed, err := r.place(ctx, g)
		if err != nil {
			return nil, err
		}
		w, h := sizeOf(placed)
		top := 0
		if width > 0 {
			fmt.Fprintf(&body, `<rect class="divider" x="%d" width="1" height="100%%"/>`, width)
		}
		if g.caption != "" {
			w, top = max(w, textWidth(g.caption, headingFont)+2*margin), headingHeight+margin
			fmt.Fprintf(&body, `<text class="heading" x="%d" y="%d">%s</text>`, width+w/2, headingHeight, html.EscapeString(g.caption))
		}
		fmt.Fprintf(&body, `<g class="alone" transform="translate(%d %d)">`, width, top)
		g.draw(&body, placed)
		body.WriteString("</g>")
		width, height = width+w, max(height, top+h)
	}
	return fmt.Appendf(nil, svgTag+`<style>%s</style><rect class="paper" width="100%%" height="100%%"/>%s</svg>`+"\n",
		graphs[len(graphs)-1].title, width, height, static.GraphStyle(), body.Bytes()), nil
}

// Inline draws a picture for a page that has the explorer's styles.
func (r *Renderer) Inline(ctx context.Context, g *Graph) ([]byte, error) {
	placed, err := r.place(ctx, g)
	if err != nil {
		return nil, err
	}
	var w bytes.Buffer
	width, height := sizeOf(placed)
	fmt.Fprintf(&w, svgTag, g.title, width, height)
	g.draw(&w, placed)
	w.WriteString("</svg>\n")
	return w.Bytes(), nil
}

const (
	margin = 12
	svgTag = `<svg xmlns="http://www.w3.org/2000/svg" class="graph" role="img" aria-label="%s" width="%d" height="%d" viewBox="0 0 %[2]d %[3]d">`
)

func sizeOf(placed *layout.Layout) (width, height int) {
	return int(placed.Size.X) + 2*margin, int(placed.Size.Y) + 2*margin
}

func (g *Graph) draw(w *bytes.Buffer, placed *layout.Layout) {
	for i, e := range g.edges {
		g.drawEdge(w, e, placed.Splines[edgeTag(i)])
	}
	for i, b := range g.boxes {
		g.drawBox(w, b, placed.Centres[boxName(i)])
	}
	w.WriteString("\n") // static/js/panes/slices.js takes each edge and box to be a line
}

// classIf returns the class if the condition holds.
func classIf(condition bool, class string) string {
	if condition {
		return class
	}
	return ""
}

func (r *Renderer) place(ctx context.Context, g *Graph) (*layout.Layout, error) {
	if g.Len() > mostForGraphviz || g.isSchedule && g.Edges() > mostScheduleEdges {
		return g.inLayers(), nil
	}
	return r.pool.Place(ctx, g.skeleton())
}

func classes(names ...string) string {
	return strings.Join(strings.Fields(strings.Join(names, " ")), " ")
}

func (g *Graph) drawEdge(w *bytes.Buffer, e edge, spline []layout.Point) {
	if len(spline) < 4 {
		return
	}
	fmt.Fprintf(w, "\n"+`<g class="%s" data-from="%s" data-to="%s"><path d="`,
		classes("edge", e.kind.String(), e.mark.String(), classIf(e.isStressed, "stressed"), classIf(g.touchesSelection(e), "related")), html.EscapeString(e.from.id), html.EscapeString(e.to.id))
	for i, p := range spline {
		fmt.Fprintf(w, "%c%.0f %.0f", "MC "[min(i, 2)], p.X+margin, p.Y+margin)
	}
	// Control points can coincide, so the arrow points along the last stretch that has a length.
	tip, angle := spline[len(spline)-1], math.Pi/2
	for _, p := range spline[len(spline)-4:] {
		if dx, dy := float64(tip.X-p.X), float64(tip.Y-p.Y); math.Hypot(dx, dy) > 2 {
			angle = math.Atan2(dy, dx)
		}
	}
	fmt.Fprintf(w, `"/><path class="arrow" d="M0 0-6 2.8v-5.6z" transform="translate(%.0f %.0f)rotate(%.0f)"/>`, tip.X+margin, tip.Y+margin, angle*180/math.Pi)
	if e.mark != unmarked {
		middle := spline[len(spline)/2]
		if len(spline) == 4 {
			middle = layout.Point{X: (spline[0].X + tip.X) / 2, Y: (spline[0].Y + tip.Y) / 2}
		}
		fmt.Fprintf(w, `<text x="%.0f" y="%.0f">%s</text>`, middle.X+margin+7, middle.Y+margin+4, e.mark.sign())
	}
	if e.latency > 0 {
		// Edges meet at their ends, and are apart on the way.
		at := along(spline[:4], 0.6)
		fmt.Fprintf(w, `<text class="latency" x="%.0f" y="%.0f">%d</text>`, at.X+margin, at.Y+margin+3, e.latency)
	}
	w.WriteString("</g>")
}

// along returns a point of a cubic Bézier curve.
func along(curve []layout.Point, t float32) (at layout.Point) {
	s := 1 - t
	for i, weight := range [4]float32{s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t} {
		at.X, at.Y = at.X+weight*curve[i].X, at.Y+weight*curve[i].Y
	}
	return at
}

func (g *Graph) drawBox(w *bytes.Buffer, b *box, centre layout.Point) {
	f := b.look()
	width, height := f.size()
	mark := g.marks[b.id]
	fmt.Fprintf(w, "\n"+`<g class="%s" data-node="%s" transform="translate(%.0f %.0f)">`, classes("node", f.class, mark.String(), g.lighting(b)),
		html.EscapeString(b.id), centre.X+margin-float32(width)/2, centre.Y+margin-float32(height)/2)
	if tip := b.tip(); tip != "" {
		w.WriteString("<title>" + html.EscapeString(tip) + "</title>")
	}
	fmt.Fprintf(w, `<rect class="box" width="%d" height="%d" rx="4"/>`, width, height)
	g.drawRow(w, f.inputs, width, 0, portHeight)
	y := rowHeight(f.inputs)
	for i, l := range f.lines {
		if f.lit[i] {
			fmt.Fprintf(w, `<rect class="selected" x="1" y="%d" width="%d" height="%d"/>`, y, width-2, l.height())
		}
		x := width / 2
		if l.style.isCode() {
			x = linePadding
		}
		y += l.height()
		fmt.Fprintf(w, `<text class="%s" x="%d" y="%d">%s</text>`, l.style, x, y-(l.height()-l.font())/2-2, html.EscapeString(l.text))
	}
	g.drawRow(w, f.outputs, width, y, y)
	if mark != unmarked {
		fmt.Fprintf(w, `<g class="badge" transform="translate(%d)"><circle r="7"/><text y="4">%s</text></g>`, width, mark.sign())
	}
	if hidden := g.hidden[b]; hidden > 0 {
		label := fmt.Sprintf("+%d", hidden)
		pill := textWidth(label, smallFont) + 2*cellPadding
		fmt.Fprintf(w, `<g class="more"><title>Show the neighbours</title><rect x="-8" y="-11" width="%d" height="14" rx="7"/><text x="%d">%s</text></g>`, pill, pill/2-8, label)
	}
	w.WriteString("</g>")
}

// drawRow draws a row of ports from top down, with a rule between it and the box's lines.
func (g *Graph) drawRow(w *bytes.Buffer, row []cell, width, top, rule int) {
	if len(row) == 0 {
		return
	}
	rules, x := fmt.Sprintf("M0 %dh%d", rule, width), 0
	for i, cellWidth := range spread(row, width) {
		c, leaf := row[i], ""
		mark := g.marks[c.id]
		if c.changed {
			mark = changed
		}
		if c.id != "" {
			leaf = ` data-leaf="` + c.id + `"`
		}
		fmt.Fprintf(w, `<text class="%s"%s x="%d" y="%d">%s</text>`, classes(c.class, mark.String(), classIf(c.id != "" && c.id == g.selected, "selected")), leaf, x+cellWidth/2, top+portHeight-4, html.EscapeString(c.text))
		if i > 0 {
			rules += fmt.Sprintf("M%d %dv%d", x, top, portHeight)
		}
		x += cellWidth
	}
	fmt.Fprintf(w, `<path class="rule" d="%s"/>`, rules)
}
