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

// Move returns the linked scene at another place. What was selected there is left behind.
func Move(linked *scene.Scene, function, stage string, block int) *scene.Scene {
	from := linked.State.View
	there := linked.At(state.View{Func: function, Stage: stage, Block: block, Layout: from.Layout, ChangesOnly: from.ChangesOnly})
	if now := linked.Now; there.Now.Stage == now.Stage && there.Now.Block == now.Block {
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
		function := views.FileFunction{Name: f.Name, Views: map[string][]int{}}
		// Block by block, so that those which have room have every phase.
		for block := range max(len(f.Blocks), 1) {
			hasRoom := size <= budget || block == 0 || f == linked.Now.Function && block == linked.State.View.Block
			for i, stage := range f.Stages {
				if block > 0 && stage.DAGs == nil {
					continue
				}
				view := views.NoRoom()
				if hasRoom {
					s := Move(linked, f.Name, stage.Name, block)
					s.Draw(ctx, renderer)
					if view = views.PanelView(s); i == 0 && block == 0 {
						function.Navigation = part(views.PanelNavigation(s, linked.State.View.Stage))
					}
				}
				function.Views[stage.Name] = append(function.Views[stage.Name], part(view))
			}
		}
		file.Functions = append(file.Functions, function)
	}
	return views.PanelFile(linked, file, explorer).Render(ctx, w)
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
	if s.Now.Function != nil {
		rank[s.Now.Function.Name] = -2
	}
	return slices.SortedStableFunc(slices.Values(s.Now.Capture.Functions), func(a, b *capture.Function) int { return rank[a.Name] - rank[b.Name] })
}
