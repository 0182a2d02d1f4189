package views

import (
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// A nodeLine is a line of the text that stands beside a picture of part of a graph.
type nodeLine struct {
	text, class string
	node        string // the id that pictures and the list of changes give it, if it defines a node
}

// nodeLinesOf returns the stage's text. In a diff, a changed node follows the base's, and those that only the base has come last.
func nodeLinesOf(s *scene.Scene) (lines []nodeLine) {
	changes, removed := map[string]compare.Node{}, []nodeLine{}
	then := func(n compare.Node) nodeLine { return nodeLine{} }
	if s.CanShowDiff() && s.Diff.DAG != nil {
		index := s.Diff.Then.DAG.Index()
		then = func(n compare.Node) nodeLine {
			return nodeLine{"  " + index.Line(n.A), "before removed", scene.ChangeName(n)}
		}
		for _, n := range s.Diff.Changes() {
			changes[scene.ChangeName(n)] = n
			if n.B == nil {
				removed = append(removed, then(n))
			}
		}
	}
	for _, text := range s.Lines() {
		line := nodeLine{text: text, node: scene.NodeOn(text)}
		if n, isChanged := changes[line.node]; isChanged {
			line.class = "added"
			if n.A != nil {
				lines = append(lines, then(n))
			}
		}
		lines = append(lines, line)
	}
	return append(lines, removed...)
}
