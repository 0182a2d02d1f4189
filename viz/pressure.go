package viz

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// CurvePath returns the outline of a step plot as the data of an SVG path. It runs from
// x = 0 to width, and y is the negative of the value. Where values crowd, the highest counts.
func CurvePath(values []int, width int) string {
	var path strings.Builder
	path.WriteString("M0 0")
	steps, last := min(len(values), width), 0
	for i := range steps {
		if highest := slices.Max(values[i*len(values)/steps : (i+1)*len(values)/steps]); highest != last {
			fmt.Fprintf(&path, "H%dV%d", i*width/steps, -highest)
			last = highest
		}
	}
	fmt.Fprintf(&path, "H%dV0", width)
	return path.String()
}

// A Plot is a titled curve, with a line at its Limit unless that is 0.
type Plot struct {
	Title  string
	Values []int
	Limit  int
}

// PlotsSVG draws plots one below the other, as a file of its own.
func PlotsSVG(plots []Plot) []byte {
	const width, height, margin, heading = 800, 100, 12, 24
	total := margin + len(plots)*(heading+height+margin)
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", width+2*margin, total)
	svg = append(svg, `<rect width="100%" height="100%" fill="#fff"/>`+"\n"...)
	for i, p := range plots {
		y, top := margin+i*(heading+height+margin), slices.Max(append([]int{p.Limit, 1}, p.Values...))
		title := strings.Map(func(r rune) rune { return max(r, ' ') }, p.Title) // XML has no control characters
		svg = fmt.Appendf(svg, `<text x="%d" y="%d">%s</text>`+"\n", margin, y+heading-8, html.EscapeString(title))
		svg = fmt.Appendf(svg, `<g transform="translate(%d %d) scale(1 %.5f)">`, margin, y+heading+height, float64(height)/float64(top))
		svg = fmt.Appendf(svg, `<path d="M0 0V%dH%dV0" fill="#f5f7f9"/><path d="%s" fill="#7da7ea"/></g>`+"\n", -top, width, CurvePath(p.Values, width))
		if p.Limit > 0 {
			svg = fmt.Appendf(svg, `<path d="M%d %dh%d" stroke="#b42028" stroke-dasharray="4 3"/>`+"\n", margin, y+heading+height-height*p.Limit/top, width)
		}
	}
	return append(svg, "</svg>\n"...)
}
