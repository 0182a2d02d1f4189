package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// jumpTo selects a changed node, in a view that has it.
func jumpTo(s *scene.Scene, n compare.Node) string {
	change := []any{"node", scene.ChangeName(n), "stage", s.Diff.Now.Stage.Name}
	if n.B == nil && s.Layout() == state.Current {
		change = append(change, "layout", state.Merged, "dagAsText", false)
	}
	return to(change...)
}

const maxListedOperands = 4

// particulars spells what differs in one side of a node, besides its opcode.
func particulars(index capture.Index, n *capture.Node, aspects []string, operands []int) string {
	if len(aspects) == 0 {
		return scene.NodeName(n.ID) + ": " + strings.Join(n.Types, ",")
	}
	var parts []string
	for _, aspect := range []struct {
		name  string
		words []string
	}{{"type", []string{strings.Join(n.Types, ",")}}, {"flags", n.Flags}, {"memory", n.Memory}} {
		if slices.Contains(aspects, aspect.name) {
			parts = append(parts, aspect.words...)
		}
	}
	if slices.Contains(aspects, "divergence") {
		parts = append(parts, map[bool]string{true: "divergent", false: "uniform"}[n.Divergent])
	}
	for listed, i := range operands {
		if listed == maxListedOperands {
			parts = append(parts, "…")
			break
		}
		op := n.Operands[i]
		text := strings.TrimPrefix(index.Operand(op), "TargetConstant:")
		if kind := index.Type(op); (kind == "ch" || kind == "glue") && !index[op.Node].IsLeaf() {
			text = kind + " " + text
		}
		parts = append(parts, fmt.Sprintf("[%d]\u00a0%s", i, text))
	}
	return strings.Join(parts, " ")
}

// figureNames lists the figures that any of the functions has, in their order.
func figureNames(functions []*compare.Function) (names []string) {
	for _, f := range functions {
		for _, figure := range f.FiguresB {
			if !slices.Contains(names, figure.Name) {
				names = append(names, figure.Name)
			}
		}
	}
	return names
}

// changedFirst orders functions for the table.
func changedFirst(functions []*compare.Function) []*compare.Function {
	same := func(f *compare.Function) bool { return f.First == "" }
	differs := func(f *compare.Function) bool { return !same(f) }
	return append(slices.DeleteFunc(slices.Clone(functions), same), slices.DeleteFunc(slices.Clone(functions), differs)...)
}
