package scene

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Picture returns what the stage shows, in its layout and with its selection, as graphs to draw side by side.
func (s *Scene) Picture() (graphs []*viz.Graph) {
	var extent string
	switch {
	case s.Now.Stage == nil:
		return []*viz.Graph{viz.Listing(s.Title(), []string{s.Summary()})}
	case s.AsGraph():
		plan := s.At(s.State.View).Plan() // not the one that Draw uses, which has no selection
		graphs = plan.Graphs
		for _, g := range graphs {
			g.Select(s.State.View.Node, s.Highlight().Nodes)
		}
		if plan.Shown < plan.Total {
			extent = fmt.Sprintf("%d of %d boxes", plan.Shown, plan.Total)
		}
	default:
		var gutter map[int]string
		gutter, extent = s.gutterText()
		graphs = s.listings(gutter)
	}
	if len(graphs) > 1 {
		graphs[0].SetCaption("Base")
		extent = strings.TrimSuffix("Current, "+extent, ", ")
	}
	graphs[len(graphs)-1].SetCaption(extent)
	return graphs
}

// A listing collects the lines of a picture of text.
type listing struct {
	lines    []string
	selected map[int]bool // by index
}

func (l *listing) add(text string, isSelected bool) {
	if isSelected {
		l.selected[len(l.lines)] = true
	}
	l.lines = append(l.lines, text)
}

// listings pictures the text in view: one listing, or the base's and then this side's.
func (s *Scene) listings(gutter map[int]string) []*viz.Graph {
	layout, selected := s.Layout(), s.selectedLines()
	base, now := &listing{selected: map[int]bool{}}, &listing{selected: map[int]bool{}}
	switch {
	case s.Replay != nil && s.Replay.Text != nil:
		addRows(s.Replay.Text.Rows, selected, now, now)
	case layout == state.SideBySide:
		addRows(s.Diff.Text.Rows, selected, base, now)
	case layout == state.Merged:
		addRows(s.Diff.Text.Rows, selected, now, now)
	default:
		added := s.NewLines()
		for i, text := range s.Lines() {
			now.add(map[bool]string{false: " ", true: "+"}[added[i+1]]+gutter[i+1]+text, selected[i+1])
		}
	}
	focus := slices.IndexFunc(now.lines, func(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") })
	if len(now.selected) > 0 {
		focus = slices.Min(slices.Collect(maps.Keys(now.selected)))
	}
	graphs := []*viz.Graph{viz.Excerpt(s.Title(), now.lines, focus, now.selected)}
	if base.lines != nil {
		return slices.Insert(graphs, 0, viz.Excerpt(s.Title(), base.lines, focus, nil))
	}
	return graphs
}

// addRows spells a diff side by side, or unified if base and now are one listing. It folds the lines that are far from any change or selection.
func addRows(rows []compare.Row, selected map[int]bool, base, now *listing) {
	const context = 3
	matters := func(row compare.Row) bool { return row.State != compare.Same || selected[row.B.Number] }
	isNear := func(i int) bool {
		return slices.ContainsFunc(rows[max(i-context, 0):min(i+context+1, len(rows))], matters)
	}
	add := func(then, text string, isSelected bool) {
		if base != now || then != "" && then[0] == '-' {
			base.add(then, false)
		}
		if base != now || text != "" {
			now.add(text, isSelected)
		}
	}
	spell := func(sign string, line compare.Line) string {
		if line.Number == 0 {
			return ""
		}
		return sign + line.Text
	}
	folded := 0
	for i, row := range rows {
		switch {
		case row.State != compare.Same:
			add(spell("-", row.A), spell("+", row.B), selected[row.B.Number])
		case isNear(i):
			add(spell(" ", row.A), spell(" ", row.B), selected[row.B.Number])
		default:
			if folded++; i+1 == len(rows) || isNear(i+1) {
				gap := fmt.Sprintf(" … %d unchanged", folded)
				add(gap, gap, false)
				folded = 0
			}
		}
	}
}

var definedNode = regexp.MustCompile(`^\s*(t\d+):`)

// NodeOn names the node that a line of a DAG's text defines, or is empty.
func NodeOn(line string) string {
	if match := definedNode.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

// selectedLines returns the numbers of the lines in view that show the selection or its kin.
func (s *Scene) selectedLines() map[int]bool {
	lights, numbers := s.Highlight(), map[int]bool{}
	for number := range lights.Lines {
		numbers[number] = true
	}
	for number := range lights.Causes {
		numbers[number] = true
	}
	if register := s.Register(); register != nil {
		for _, line := range slices.Concat(register.Definitions, register.Uses) {
			numbers[line.Number] = true
		}
	}
	if s.Now.IsDAG() {
		for i, text := range s.Lines() {
			node := NodeOn(text)
			if _, isKin := lights.Nodes[node]; isKin || node != "" && node == s.State.View.Node {
				numbers[i+1] = true
			}
		}
	}
	return numbers
}
