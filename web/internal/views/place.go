package views

import (
	"fmt"

	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// static/js/panes/changes.js knows both marks of a label.
const (
	changedMark = "● "  // starts that of a function or a block that differs
	detailMark  = " · " // ends the name, and parts the figures that follow
)

// functionChoices gives each function its name for people, and its size where that is known.
func functionChoices(s *scene.Scene) (choices []choice) {
	for _, f := range s.Functions() {
		if f.Size >= 0 {
			f.Label += fmt.Sprint(detailMark, f.Size, " ins")
		}
		choices = append(choices, choice{f.Name, f.Label})
	}
	return choices
}

// functionLabels marks the functions that differ.
func functionLabels(s *scene.Scene) []choice {
	differs, choices := s.Diff.ChangedFunctions(), functionChoices(s)
	for i, c := range choices {
		if differs[c.value] && len(choices) > 1 {
			choices[i].label = changedMark + c.label
		}
	}
	return choices
}

// blockLabels gives each block its size and its loop depth, and marks the DAGs that differ in the stage in view.
func blockLabels(s *scene.Scene, blocks []scene.Block) (labels []string) {
	unit := " ins"
	if s.Now.IsDAG() {
		unit = " nodes"
	}
	for _, block := range blocks {
		label := block.Label
		if block.Size >= 0 && !s.ReadOnly { // A panel has one list for all stages.
			label += fmt.Sprint(detailMark, block.Size, unit)
		}
		if block.Depth > 0 {
			label += fmt.Sprint(detailMark, "depth ", block.Depth)
		}
		labels = append(labels, label)
	}
	if s.Now.IsDAG() && len(labels) > 1 {
		for _, block := range s.ChangedBlocks(s.Now.Stage.Name) {
			labels[block] = changedMark + labels[block]
		}
	}
	return labels
}

// placesOf spells each block of a text as its first line, its name, and the name of its IR block.
func placesOf(blocks []scene.Block) string {
	places := make([][3]any, len(blocks))
	for i, block := range blocks {
		places[i] = [3]any{block.Line, block.Name, block.IRName}
	}
	return asJSON(places)
}
