package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// reportDiagnostics prints what a user should know beside the output: first that it is for another machine, and the failure last.
func reportDiagnostics(w io.Writer, file string, c *capture.Capture) {
	reportUnknownSettings(w, file, c)
	if c.Stderr != "" {
		fmt.Fprintln(w, strings.TrimRight(c.Stderr, "\n"))
	}
	for _, d := range c.Diagnostics {
		isFailure := c.Failure != nil && d.Message == c.Failure.Message
		if (d.Severity != capture.Remark || d.Kind == capture.FromClang) && !isFailure && !d.IsUnknownSetting() {
			place := file
			if d.Line > 0 {
				place += fmt.Sprintf(":%d:%d", d.Line, max(d.Column, 1))
			}
			fmt.Fprintf(w, "%s: %s: %s\n", place, d.Severity, strings.TrimRight(d.Message, "\n"))
		}
	}
	for _, f := range c.Functions {
		if f.Removed != nil {
			fmt.Fprintf(w, "%s: warning: %s removed the function %s: %s\n", file, f.Removed.Pass, f.Name, cmp.Or(f.Removed.Reason, "it gave no reason"))
		}
	}
	reportProcessorConflict(w, file, c)
	if c.Failure != nil {
		reportFailure(w, file, c)
	}
}

// reportInputNotes is for the commands that print no other notes.
func reportInputNotes(w io.Writer, file string, c *capture.Capture) {
	for _, d := range c.Diagnostics {
		if d.IsAboutInput() {
			fmt.Fprintf(w, "%s: note: %s\n", file, d.Message)
		}
	}
}

func reportUnknownSettings(w io.Writer, file string, c *capture.Capture) {
	for _, d := range c.UnknownSettings() {
		fmt.Fprintf(w, "%s: warning: %s\n", file, d.Message)
	}
}

// unknownSettingsText heads an answer that is about another machine than the one that was asked for.
func unknownSettingsText(warnings []string) string {
	if len(warnings) == 0 {
		return ""
	}
	return "warning: " + strings.Join(warnings, "\nwarning: ") + "\nWhat follows is for the machine that LLVM took in its place.\n\n"
}

// reportProcessorConflict names the first function whose "target-cpu" disagrees with -mcpu.
func reportProcessorConflict(w io.Writer, file string, c *capture.Capture) {
	var conflicts []string
	for _, f := range c.Functions {
		if conflict := compiler.ProcessorConflict(c, f); conflict != "" {
			conflicts = append(conflicts, conflict)
		}
	}
	if len(conflicts) > 1 {
		conflicts[0] += fmt.Sprintf(" (and %d more)", len(conflicts)-1)
	}
	if conflicts != nil {
		fmt.Fprintf(w, "%s: warning: %s\n", file, conflicts[0])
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
	} else if f != nil && failure.Block != nil {
		add("block", f.Blocks[*failure.Block].String())
	}
	if places != nil {
		fmt.Fprintf(w, "  %s stopped in %s\n", strings.TrimSpace("LLVM "+c.LLVM), strings.Join(places, ", "))
	}
	if failure.Step != nil {
		fmt.Fprintf(w, "  during %s\n", failure.Step)
	}
	for i, function := range failure.Stack {
		fmt.Fprintf(w, "  #%d %s\n", i, function)
	}
}

// finishView reports a compile's diagnostics, and the problem, if any, that kept a command from showing all of it.
// It returns the command's exit.
func finishView(s streams, name string, c *capture.Capture, problem error) error {
	if problem != nil && c.Status != capture.InvalidInput {
		fmt.Fprintln(s.err, "explorer:", problem)
	}
	reportDiagnostics(s.err, name, c)
	if problem != nil && c.Status == capture.OK {
		return exitTrouble
	}
	return exitFor(c)
}
