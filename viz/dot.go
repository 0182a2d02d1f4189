package viz

import (
	"fmt"
	"html"
	"strings"
)

// Past this many boxes Graphviz is told to stop improving the layout early.
const hastyAbove = 80

var (
	edgeStyles = map[edgeKind]string{
		chainEdge: `color=blue style=dashed`, glueEdge: `color=red style=bold`,
		antiEdge: `color=purple style=dashed arrowhead=empty`, outputEdge: `color=red style=dashed arrowhead=diamond`, orderEdge: `color=blue style=dashed`,
		clusterEdge: `color=darkgreen style=dotted arrowhead=dot`, weakEdge: `color=gray style=dotted`,
	}
	markFills = map[marking]string{added: "#d5f5dc", removed: "#ffdcdc", changed: "#fff0c2", failed: "#ffdcdc"}
	// By a box's lighting, and by whether a cell or a line shows the selection.
	borders       = map[string]string{"": `border="1"`, "selected": `border="3" color="#1f5fd1"`, "kin": `border="2" color="#08818a"`}
	selectionFill = map[bool]string{true: ` bgcolor="#d3e3fc"`}
)

// DOT returns the graph in Graphviz's language.
func (g *Graph) DOT() string { return DOT(g) }

// DOT returns graphs as one in Graphviz's language, each that has a caption in a cluster.
func DOT(graphs ...*Graph) string {
	var w strings.Builder
	graphs[len(graphs)-1].writeHead(&w)
	w.WriteString("\tedge [arrowsize=0.6]\n")
	boxes := 0
	for i, g := range graphs {
		if g.caption != "" {
			fmt.Fprintf(&w, "\tsubgraph cluster%d {\n\tlabel=<%s>\n", i, dotText(g.caption))
		}
		g.writeBody(&w, g.boxNames(boxes))
		if g.caption != "" {
			w.WriteString("\t}\n")
		}
		boxes += len(g.boxes)
	}
	w.WriteString("}\n")
	return w.String()
}

func (g *Graph) writeBody(w *strings.Builder, names map[*box]string) {
	for _, b := range g.boxes {
		f, fill, sign := b.look(), "white", ""
		if m := g.marks[b.id]; m != unmarked {
			fill, sign = markFills[m], m.sign()+" "
		}
		fmt.Fprintf(w, "\t%s [label=<<table %s cellborder=\"0\" cellspacing=\"0\" cellpadding=\"0\" style=\"rounded\" bgcolor=%q>", names[b], borders[g.lighting(b)], fill)
		g.writeRow(w, "i", f.inputs)
		for i, l := range f.lines {
			align, text := "center", dotText(l.text)
			switch l.style {
			case heading:
				text = "<b>" + sign + text + "</b>"
			case former:
				text = "<s>" + text + "</s>"
			case code, addedCode, removedCode:
				align = "left"
			}
			fmt.Fprintf(w, `<tr><td cellpadding="2" align=%q%s><font point-size="%d">%s</font></td></tr>`, align, selectionFill[f.lit[i]], l.font(), text)
		}
		g.writeRow(w, "o", f.outputs)
		w.WriteString("</table>>]\n")
	}
	for _, e := range g.edges {
		style := edgeStyles[e.kind]
		if g.touchesSelection(e) {
			style += " penwidth=2.4"
		}
		if g.isSchedule {
			style += fmt.Sprintf(" class=%s label=%d", e.kind, e.latency)
		}
		if e.isStressed {
			style += " penwidth=3"
		}
		if e.mark != unmarked {
			style += fmt.Sprintf(" label=%q", e.mark.sign())
		}
		fmt.Fprintf(w, "\t%s [%s]\n", e.ends(names), style)
	}
}

// dotText is the one way that text enters DOT. Graphviz expands backslash
// escapes even in HTML labels, and refuses an empty font element.
func dotText(text string) string {
	if text == "" {
		return " "
	}
	return strings.NewReplacer(`\`, `\\`, "]", "&#93;").Replace(html.EscapeString(text))
}

func (g *Graph) writeRow(w *strings.Builder, port string, row []cell) {
	if len(row) == 0 {
		return
	}
	w.WriteString(`<tr><td><table border="0" cellspacing="0" cellpadding="2" columns="*"><tr>`)
	for i, c := range row {
		fmt.Fprintf(w, `<td port="%s%d"%s>%s</td>`, port, i, selectionFill[c.id != "" && c.id == g.selected], dotText(c.text))
	}
	w.WriteString("</tr></table></td></tr>")
}

// skeleton returns DOT for the graph's shape alone: empty boxes of fixed sizes.
func (g *Graph) skeleton() string {
	const table = `<table border="0" cellspacing="0" cellpadding="0">`
	var w strings.Builder
	g.writeHead(&w)
	names := g.boxNames(0)
	w.WriteString("edge [arrowhead=none]\n")
	for _, b := range g.boxes {
		f := b.look()
		width, height := f.size()
		row := func(port string, cells []cell) {
			if len(cells) == 0 {
				return
			}
			w.WriteString("<tr><td>" + table + "<tr>")
			for i, cellWidth := range spread(cells, width) {
				fmt.Fprintf(&w, `<td port="%s%d" width="%d" height="%d"></td>`, port, i, cellWidth, portHeight)
			}
			w.WriteString("</tr></table></td></tr>")
		}
		w.WriteString(names[b] + " [label=<" + table)
		row("i", f.inputs)
		fmt.Fprintf(&w, `<tr><td width="%d" height="%d"></td></tr>`, width, height-rowHeight(f.inputs)-rowHeight(f.outputs))
		row("o", f.outputs)
		w.WriteString("</table>>]\n")
	}
	for i, e := range g.edges {
		fmt.Fprintf(&w, "%s [color=%q]\n", e.ends(names), edgeTag(i))
	}
	w.WriteString("}\n")
	return w.String()
}

// edgeTag is a colour that only the ith edge has, by which its route is found again.
func edgeTag(i int) string { return fmt.Sprintf("#%06x", i) }

func boxName(i int) string { return fmt.Sprintf("n%d", i) }

func (g *Graph) writeHead(w *strings.Builder) {
	w.WriteString("digraph {\n\tgraph [nodesep=0.2 ranksep=0.36")
	if len(g.boxes) > hastyAbove {
		w.WriteString(" nslimit=1 nslimit1=1 mclimit=0.1")
	}
	fmt.Fprintf(w, "]\n\tnode [shape=plain fontname=Courier fontsize=%d]\n", smallFont)
}

// boxNames numbers the boxes on from first.
func (g *Graph) boxNames(first int) map[*box]string {
	names := make(map[*box]string, len(g.boxes))
	for i, b := range g.boxes {
		names[b] = boxName(first + i)
	}
	return names
}

func (e edge) ends(names map[*box]string) string {
	from, to := names[e.from], names[e.to]
	if e.output != noPort {
		from += fmt.Sprintf(":o%d:s", e.output)
	}
	if e.input != noPort {
		to += fmt.Sprintf(":i%d:n", e.input)
	}
	return from + " -> " + to
}
