package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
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

// reportDiagnostics prints what a user should know beside the output, the failure last.
func reportDiagnostics(w io.Writer, file string, c *capture.Capture) {
	if c.Stderr != "" {
		fmt.Fprintln(w, strings.TrimRight(c.Stderr, "\n"))
	}
	for _, d := range c.Diagnostics {
		isFailure := c.Failure != nil && d.Message == c.Failure.Message
		if d.Severity != capture.Remark && !isFailure {
			fmt.Fprintf(w, "%s: %s: %s\n", file, d.Severity, strings.TrimRight(d.Message, "\n"))
		}
	}
	cpu := compiler.ParseSettings(c.Flags).CPU
	var overriding []*capture.Function
	for _, f := range c.Functions {
		if f.Removed != nil {
			fmt.Fprintf(w, "%s: warning: %s removed the function %s: %s\n", file, f.Removed.Pass, f.Name, cmp.Or(f.Removed.Reason, "it gave no reason"))
		}
		if cpu != "" && f.TargetCPU != "" && f.TargetCPU != cpu {
			overriding = append(overriding, f)
		}
	}
	if len(overriding) > 0 {
		others := ""
		if len(overriding) > 1 {
			others = fmt.Sprintf(" (and %d more)", len(overriding)-1)
		}
		fmt.Fprintf(w, "%s: warning: \"target-cpu\"=%q overrides -mcpu=%s in the function %s%s\n", file, overriding[0].TargetCPU, cpu, overriding[0].Name, others)
	}
	if c.Failure != nil {
		reportFailure(w, file, c)
	}
}

func reportFailure(w io.Writer, file string, c *capture.Capture) {
	failure := c.Failure
	if failure.Line > 0 {
		file += fmt.Sprintf(":%d:%d", failure.Line, max(failure.Column, 1))
	}
	fmt.Fprintf(w, "%s: error: %s\n", file, strings.TrimRight(failure.Message, "\n"))
	var places []string
	add := func(what, name string) {
		if name != "" {
			places = append(places, what+" "+name)
		}
	}
	add("function", failure.Function)
	add("pass", failure.Pass)
	add("stage", failure.Phase)
	if f := c.Function(failure.Function); f != nil && failure.Node != nil {
		add("block", f.Blocks[failure.Node.Block].String())
		add("node", fmt.Sprintf("t%d", failure.Node.ID))
	}
	if places != nil {
		fmt.Fprintf(w, "  LLVM %s stopped in %s\n", c.LLVM, strings.Join(places, ", "))
	}
}
