// Package panel makes the read-only forms of a link: the embedded panel, and the same as one file.
package panel

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// Scene returns a record's linked view as the panel shows it.
func Scene(r *links.Record) *scene.Scene {
	m := r.Inputs()
	m.ReadOnly = true
	return scene.New(r.State, m)
}

// A Place is a view that a panel may ask for.
type Place struct {
	Func, Stage string
	Block       int
	Centre      string // the node that a large graph opens around, if not the default
}

// Move returns the linked scene at another place. What was selected there is left behind.
func Move(linked *scene.Scene, to Place) *scene.Scene {
	from := linked.State.View
	view := state.View{Func: to.Func, Stage: to.Stage, Block: to.Block, Centre: to.Centre, Layout: from.Layout, Pressure: from.Pressure, Kind: from.Kind, ChangesOnly: from.ChangesOnly && to.Centre == ""}
	if linked.Latest.Function(to.Func) == nil && linked.Base != nil && linked.Base.Function(to.Func) != nil {
		return linked.InBase(view)
	}
	if region := linked.Region(); region != nil && to.Centre != "" { // Only the linked view can be a schedule.
		view.Form, view.Region = from.Form, region.Number
	}
	there := linked.At(view)
	if now := linked.Now; there.Now.Stage == now.Stage && there.Now.Block == now.Block && to.Centre == "" {
		return linked.At(from)
	}
	return there
}

// A file takes no more functions or blocks once it is this large. The linked function comes first, then those that differ.
const fileBudget = 24 << 20

// WriteFile writes the panel with every stage, as a page that loads nothing.
func WriteFile(ctx context.Context, w io.Writer, renderer *viz.Renderer, r *links.Record, explorer string) error {
	return writeWithin(ctx, w, renderer, r, explorer, fileBudget)
}

func writeWithin(ctx context.Context, w io.Writer, renderer *viz.Renderer, r *links.Record, explorer string, budget int) error {
	linked := Scene(r)
	linked.Draw(ctx, renderer)
	var file views.File
	numbers, size := map[string]int{}, 0
	part := func(c templ.Component) int {
		var html strings.Builder
		_ = c.Render(ctx, &html) // fails only when ctx ends, which the last Render reports
		if _, ok := numbers[html.String()]; !ok {
			numbers[html.String()], size = len(file.Parts), size+html.Len()
			file.Parts = append(file.Parts, html.String())
		}
		return numbers[html.String()]
	}
	for _, f := range byInterest(linked) {
		if size > budget || ctx.Err() != nil {
			file.LeftOut++
			continue
		}
		opening := Move(linked, Place{Func: f.Name, Stage: capture.Asm})
		function := views.FileFunction{Name: f.Name, Views: map[string][]int{}, Navigation: part(views.PanelNavigation(opening, linked.State.View.Stage))}
		view := func(stage string, block int) int {
			s := Move(linked, Place{Func: f.Name, Stage: stage, Block: block})
			s.Draw(ctx, renderer)
			return part(views.PanelView(s))
		}
		phases := slices.DeleteFunc(slices.Clone(f.Stages), func(stage *capture.Stage) bool { return stage.DAGs == nil })
		for _, stage := range phases {
			function.Views[stage.Name] = make([]int, len(f.Blocks))
		}
		// Block by block, so that those which have room have every phase, and ahead of the texts, which are always written.
		for _, block := range changedBlocksFirst(opening) {
			hasRoom := size <= budget || block == 0 || f == linked.Now.Function && block == linked.State.View.Block
			for _, stage := range phases {
				if hasRoom {
					function.Views[stage.Name][block] = view(stage.Name, block)
				} else {
					function.Views[stage.Name][block] = part(views.NoRoom())
				}
			}
		}
		for _, stage := range f.Stages {
			if stage.DAGs == nil {
				function.Views[stage.Name] = []int{view(stage.Name, 0)}
			}
		}
		file.Functions = append(file.Functions, function)
	}
	return views.PanelFile(linked, file, explorer).Render(ctx, w)
}

// changedBlocksFirst orders the blocks of the function in view.
func changedBlocksFirst(s *scene.Scene) []int {
	blocks, rank := make([]int, len(s.Now.Function.Blocks)), map[int]int{}
	for i := range blocks {
		blocks[i] = i
	}
	for _, stage := range s.Now.Function.Stages {
		for _, block := range s.ChangedBlocks(stage.Name) {
			rank[block] = -1
		}
	}
	slices.SortStableFunc(blocks, func(a, b int) int { return rank[a] - rank[b] })
	return blocks
}

func byInterest(s *scene.Scene) []*capture.Function {
	if s.Now.Capture == nil {
		return nil
	}
	rank := map[string]int{}
	for name, changed := range s.Diff.ChangedFunctions() {
		if changed {
			rank[name] = -1
		}
	}
	removed := s.BaseOnlyFunctions()
	for _, f := range removed {
		rank[f.Name] = -1
	}
	if s.Now.Function != nil {
		rank[s.Now.Function.Name] = -2
	}
	return slices.SortedStableFunc(slices.Values(slices.Concat(s.Now.Capture.Functions, removed)), func(a, b *capture.Function) int { return rank[a.Name] - rank[b.Name] })
}
