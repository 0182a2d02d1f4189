package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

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
	cpu := llcflags.ParseSettings(c.Flags).CPU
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
