package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

var errNoDetail = errors.New("steps and lineage need the probe, which a log or a plain llc does not have")

// fromLine returns a copy of c with only the nodes and instructions that came from a line of the source.
func fromLine(c *capture.Capture, line int) (*capture.Capture, error) {
	if !c.Detailed {
		return nil, errNoDetail
	}
	kept := *c
	kept.Functions, kept.Asm = nil, ""
	for _, f := range c.Functions {
		if values := lineage.OnLine(f, line); values != nil {
			part := keepKin(f, lineage.New(f).Kin(values...))
			kept.Functions, kept.Asm = append(kept.Functions, part), kept.Asm+cmp.Or(part.Stage(capture.Asm), &capture.Stage{}).Text
		}
	}
	if f := c.FunctionAt(line); kept.Functions == nil && f != nil && f.AssemblyOnly {
		return nil, fmt.Errorf("-line %d: the lineage of @%s was not captured", line, f.Name)
	}
	if kept.Functions == nil {
		return nil, fmt.Errorf("-line %d: no instruction is on that line", line)
	}
	return &kept, nil
}

func keepKin(f *capture.Function, kin lineage.Kin) *capture.Function {
	part := *f
	part.Stages = nil
	part.Lineage = slices.DeleteFunc(slices.Clone(f.Lineage), func(d capture.Descent) bool { return !kin.Has(d.Value) })
	for _, original := range f.Stages {
		stage := *original
		stage.IDs, stage.DAGs, stage.Rewrites = nil, nil, nil
		var text strings.Builder
		if !stage.Unchanged {
			for _, line := range f.Lines(original) {
				if kin.Has(lineage.ValueOn(stage.Kind, line.ID)) {
					text.WriteString(line.Text + "\n")
					stage.IDs = append(stage.IDs, line.ID)
				}
			}
		}
		stage.Text = text.String()
		for _, dag := range original.DAGs {
			if nodes := keepNodes(dag, kin); len(nodes.Nodes)+len(nodes.Trace) > 0 {
				stage.DAGs = append(stage.DAGs, nodes)
			}
		}
		part.Stages = append(part.Stages, &stage)
	}
	return &part
}

// keepNodes keeps the leaves too, which are printed inside the nodes that use them.
func keepNodes(dag *capture.DAG, kin lineage.Kin) *capture.DAG {
	related := func(id int) bool { return kin.Has(capture.Value{Kind: capture.KindDAG, Block: dag.Block, ID: id}) }
	index, keep := dag.Index(), map[int]bool{}
	for _, n := range dag.Nodes {
		if related(n.ID) && !n.IsLeaf() {
			keep[n.ID] = true
			for _, op := range n.Operands {
				keep[op.Node] = keep[op.Node] || index[op.Node] != nil && index[op.Node].IsLeaf()
			}
		}
	}
	return &capture.DAG{
		Block: dag.Block, Root: dag.Root,
		Nodes: slices.DeleteFunc(slices.Clone(dag.Nodes), func(n capture.Node) bool { return !keep[n.ID] }),
		Trace: slices.DeleteFunc(slices.Clone(dag.Trace), func(s capture.Selection) bool { return !related(s.Node.ID) }),
	}
}

// stepsOf returns a format that lists the steps of the stages that are left of c. It takes
// them from the whole Capture, because each starts from the stage before.
func stepsOf(c *capture.Capture) format {
	return format{write: func(_ context.Context, w io.Writer, narrowed *capture.Capture) error {
		if !c.Detailed {
			return errNoDetail
		}
		var text strings.Builder
		for _, part := range narrowed.Functions {
			f := c.Function(part.Name)
			if f.AssemblyOnly {
				fmt.Fprintf(&text, "@%s: its steps were not captured\n", f.Name)
			}
			for _, stage := range part.Stages {
				title := fmt.Sprintf("%s: @%s", stage.Name, f.Name)
				if len(stage.DAGs) == 0 && len(stage.Rewrites) > 0 {
					writeSteps(&text, title, lineage.Steps(f, f.Stage(stage.Name), 0))
				}
				for _, dag := range stage.DAGs {
					writeSteps(&text, title+", "+f.Blocks[dag.Block].String(), lineage.Steps(f, f.Stage(stage.Name), dag.Block))
				}
			}
		}
		_, err := io.WriteString(w, cmp.Or(text.String(), "no step had an effect\n"))
		return err
	}}
}

func writeSteps(w *strings.Builder, title string, steps []lineage.Step) {
	if len(steps) > 0 {
		fmt.Fprintln(w, title)
	}
	for _, step := range steps {
		fmt.Fprintf(w, "%5d  %s", step.Number, strings.TrimSpace(step.Visited+" "+step.Subject()))
		if step.Became != "" {
			w.WriteString(" -> " + step.Became)
		}
		if step.How != "" {
			w.WriteString("  [" + step.How + "]")
		}
		if step.IsByCode() {
			w.WriteString("  " + byFunction(step.Site()))
		}
		if site := step.Site(); step.Rewrite != nil && site.Pattern != "" {
			w.WriteString("  " + strings.TrimSpace(site.Place()+" "+site.Pattern))
		} else if site.File != "" { // The trace has the text of a selection's pattern.
			w.WriteString("  " + site.Place())
		}
		w.WriteByte('\n')
	}
}

func byFunction(site capture.Site) string {
	if site.Function == "" {
		return "(function not known)"
	}
	return "by " + site.Function
}
