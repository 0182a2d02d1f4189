package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// writeText prints every stage that is left, with a blank line between the parts.
func writeText(_ context.Context, w io.Writer, c *capture.Capture) error {
	var parts []string
	for _, f := range c.Functions {
		for _, stage := range f.Stages {
			if stage.Text != "" {
				parts = append(parts, strings.Trim(stage.Text, "\n")+"\n")
			}
			for _, d := range stage.DAGs {
				block := f.Blocks[d.Block]
				heading := fmt.Sprintf("%s: %%bb.%d '%s:%s'\n", stage.Title, block.Number, f.Name, block.Name)
				if stage.Kind == capture.KindTrace {
					parts = append(parts, heading+traceText(d))
				} else {
					parts = append(parts, heading+d.String())
				}
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

var chooserText = map[capture.Chooser]string{
	capture.Pattern:     " by a pattern",
	capture.HandWritten: " by hand-written C++",
}

// traceText lists each node in selection order, what was asked about it, and what it became.
func traceText(d *capture.DAG) string {
	var b strings.Builder
	index := d.Index()
	for i, step := range d.Trace {
		fmt.Fprintf(&b, "Selecting %s  [step %d]\n", index.Line(&step.Node), i+1)
		for _, check := range step.Checks {
			fmt.Fprintf(&b, "  %s %d", strings.ReplaceAll(string(check.Kind), "-", " "), check.Number)
			if check.Node != nil {
				fmt.Fprintf(&b, " on t%d", *check.Node)
			}
			fmt.Fprintf(&b, ": %t\n", check.Holds)
		}
		index.Apply(step.Edit)
		fmt.Fprintf(&b, "  %s%s\n", step.Outcome, chooserText[step.By])
		for _, id := range step.Results {
			if result := index[id]; result != nil && step.Outcome != capture.Kept {
				fmt.Fprintf(&b, "    %s\n", index.Line(result))
			}
		}
	}
	return b.String()
}
