package comment

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

const maxGraphNodes, maxGraphEdges = 30, 100

// Fills are light and the text dark in both of a host's themes.
const graphClasses = `classDef added fill:#dafbe1,stroke:#1a7f37,color:#111
classDef removed fill:#ffebe9,stroke:#cf222e,color:#111
classDef changed fill:#fff8c5,stroke:#9a6700,color:#111
`

// An edge runs from an operand to its user, as indexes into DAGDiff.Nodes.
type edge struct {
	from, to int
	arrow    string
	sign     string // if only one side has it
}

// mermaid draws the changed nodes and their neighbours, and says how many of those had no room.
func mermaid(d *compare.DAGDiff) (graph string, hidden int) {
	edges := edgesOf(d)
	var wanted []int
	for i, n := range d.Nodes {
		if n.State != compare.Same {
			wanted = append(wanted, i)
		}
	}
	seen := map[int]bool{}
	for _, e := range edges {
		for _, ends := range [][2]int{{e.from, e.to}, {e.to, e.from}} {
			if d.Nodes[ends[0]].State != compare.Same && d.Nodes[ends[1]].State == compare.Same && !seen[ends[1]] {
				seen[ends[1]] = true
				wanted = append(wanted, ends[1])
			}
		}
	}
	shown := wanted[:min(len(wanted), maxGraphNodes)]
	for ; ; shown = shown[:len(shown)-1] {
		edges = slices.DeleteFunc(edges, func(e edge) bool { return !slices.Contains(shown, e.from) || !slices.Contains(shown, e.to) })
		if len(edges) <= maxGraphEdges {
			break
		}
	}

	var b strings.Builder
	b.WriteString("flowchart TD\n")
	for _, i := range slices.Sorted(slices.Values(shown)) {
		fmt.Fprintf(&b, `n%d["%s"]`, i, nodeLabel(d.Nodes[i]))
		if state := d.Nodes[i].State; state != compare.Same {
			b.WriteString(":::" + string(state))
		}
		b.WriteByte('\n')
	}
	for _, e := range edges {
		if e.sign != "" && d.Nodes[e.to].State == compare.Changed {
			e.arrow += `|"` + label(e.sign) + `"|`
		}
		fmt.Fprintf(&b, "n%d %s n%d\n", e.from, e.arrow, e.to)
	}
	return b.String() + graphClasses, len(wanted) - len(shown)
}

func edgesOf(d *compare.DAGDiff) (edges []edge) {
	places := [2]map[int]int{{}, {}}
	for i, n := range d.Nodes {
		for side, node := range []*capture.Node{n.A, n.B} {
			if node != nil {
				places[side][node.ID] = i
			}
		}
	}
	for to, n := range d.Nodes {
		var sides [2][]edge
		for side, node := range []*capture.Node{n.A, n.B} {
			if node == nil {
				continue
			}
			for _, operand := range node.Operands {
				from, drawn := places[side][operand.Node]
				if !drawn {
					continue // a constant or a register
				}
				e := edge{from: from, to: to, arrow: "-->"}
				if types := []*capture.Node{d.Nodes[from].A, d.Nodes[from].B}[side].Types; operand.Result < len(types) {
					e.arrow = cmp.Or(arrows[types[operand.Result]], e.arrow)
				}
				if !slices.Contains(sides[side], e) {
					sides[side] = append(sides[side], e)
				}
			}
		}
		for _, e := range sides[0] {
			if !slices.Contains(sides[1], e) {
				e.sign = "-"
				edges = append(edges, e)
			}
		}
		for _, e := range sides[1] {
			if !slices.Contains(sides[0], e) {
				e.sign = "+"
			}
			edges = append(edges, e)
		}
	}
	return edges
}

var arrows = map[string]string{"ch": "-.->", "glue": "==>"}

func nodeLabel(n compare.Node) string {
	spell := func(n *capture.Node) string {
		text := strings.Join(append([]string{n.Opcode}, n.Flags...), " ")
		return clip(fmt.Sprintf("t%d: %s = %s", n.ID, strings.Join(n.Types, ","), text), maxName)
	}
	switch {
	case n.B == nil:
		return label("- " + spell(n.A))
	case n.A == nil:
		return label("+ " + spell(n.B))
	case n.State == compare.Same:
		return label(spell(n.B))
	case slices.ContainsFunc(n.Aspects, func(a string) bool { return a == "opcode" || a == "type" || a == "flags" }):
		return label("- "+spell(n.A)) + "<br>" + label("+ "+spell(n.B))
	}
	return label("~ "+spell(n.B)) + "<br>" + label("other "+strings.Join(n.Aspects, ", "))
}

// An underscore inside a word is no markup.
var labelPieces = regexp.MustCompile(`\b[A-Za-z0-9]+(_[A-Za-z0-9]+)+|[^A-Za-z0-9 ,=]`)

// label writes all that could be Markdown or HTML as Mermaid's entity codes.
func label(text string) string {
	text = labelPieces.ReplaceAllStringFunc(text, func(piece string) string {
		if runes := []rune(piece); len(runes) == 1 {
			return fmt.Sprintf("#%d;", runes[0])
		}
		return piece
	})
	return strings.ReplaceAll(text, "direction ", "direction#32;") // a statement even between quotes
}
