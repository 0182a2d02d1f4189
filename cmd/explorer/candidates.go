package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// compileTrace also finds what would make the false subtarget predicates of the functions in view true.
func (v view) compileTrace(ctx context.Context, r compiler.Request, s streams) (*capture.Capture, error) {
	llvm, err := v.newCompiler(v.llvm, v.sources, s)
	if err != nil {
		return nil, err
	}
	defer llvm.Close()
	c, err := captureShowingProgress(ctx, llvm, r, s)
	if err != nil {
		return nil, err
	}
	progress := newProgressLine(s.err)
	progress.show("Trying the predicates on other subtargets…")
	conditions, err := why.New(llvm).Conditions(ctx, r, c, functionNames(c.Functions)...)
	progress.clear()
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(s.err, "explorer: warning:", err)
	}
	return c.WithConditions(conditions), ctx.Err()
}

// writeTried lists a step's candidates, or where those are not known or not wanted, each of its checks.
// nodes are those that the step found.
func writeTried(w io.Writer, table *capture.MatcherTable, step *capture.Selection, nodes capture.Index, everyCheck bool) {
	if !everyCheck && step.HasCandidates() {
		for _, match := range step.Matches {
			if len(step.Matches) > 1 {
				fmt.Fprintf(w, "  for t%d:\n", match.Node)
			}
			if len(match.Candidates) == 0 {
				fmt.Fprintln(w, "  no pattern is for these operands, types and address space")
			}
			for _, row := range match.Rows() {
				writeRow(w, table, row, nodes)
			}
			if winner := match.Winner(); winner != nil {
				for _, source := range table.ComplexPatterns(step, winner) {
					fmt.Fprintf(w, "        complex pattern %s: %s\n", source.Name, source.Expression)
				}
			}
		}
		return
	}
	if !everyCheck && table != nil && step.By == capture.Pattern {
		fmt.Fprintln(w, "  the candidates are unknown")
	}
	for _, check := range step.Checks {
		fmt.Fprintf(w, "  %s %d", strings.ReplaceAll(string(check.Kind), "-", " "), check.Number)
		if name := table.Check(&check).Name; name != "" {
			fmt.Fprintf(w, " (%s)", name)
		}
		if check.Node != nil {
			fmt.Fprintf(w, " on t%d", *check.Node)
		}
		fmt.Fprintf(w, ": %t\n", check.Holds)
	}
}

func writeRow(w io.Writer, table *capture.MatcherTable, row capture.Row, nodes capture.Index) {
	const indent = "        "
	title, pattern := row.Title(), table.Pattern(row.Candidates[0])
	if place := pattern.Place(); place != "" {
		title += " (" + place + ")"
	}
	if row.Won() {
		fmt.Fprintf(w, "  won   %s\n", title)
		if pattern.Text != "" {
			fmt.Fprintln(w, indent+pattern.Text)
		}
		return
	}
	fmt.Fprintf(w, "  lost  %s: %s", title, row.Cause(table, nodes))
	if remedy := row.Remedy(table); remedy != "" {
		fmt.Fprintf(w, " (%s)", remedy)
	}
	fmt.Fprintln(w)
	writeExpression(w, indent, table.Check(row.Failed[0]))
}

// writeExpression prints the start of a check's C++, if that is known.
func writeExpression(w io.Writer, indent string, source capture.CheckSource) {
	const longest = 200
	if code := []rune(source.Expression); len(code) > longest {
		fmt.Fprintf(w, "%s%s…\n", indent, string(code[:longest]))
	} else if len(code) > 0 {
		fmt.Fprintln(w, indent+source.Expression)
	}
}
