package bugreport

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// writeVersions says what each installed LLVM makes of the input, with a column for each set of flags.
func (r *report) writeVersions(ctx context.Context, c *compiler.Compiler) error {
	columns := slices.CompactFunc(slices.Clone(r.Sides), func(a, b reduce.Side) bool { return slices.Equal(a.Flags, b.Flags) })
	head := "| LLVM | Result |"
	if len(columns) > 1 {
		head = "| LLVM | " + cell(code(llcflags.Join(columns[0].Flags))) + " | " + cell(code(llcflags.Join(columns[1].Flags))) + " |"
	}
	fmt.Fprintf(r, "%s\n|---|%s\n", head, strings.Repeat("---|", len(columns)))
	for _, llvm := range c.Toolchains() {
		fmt.Fprintf(r, "| %s |", code(llvm.Version))
		for _, side := range columns {
			side.LLVM = llvm
			request := side.Request(r.Text)
			request.Wanted = capture.Only(r.Goal.Func)
			outcome := "unknown: it did not run"
			if result, err := c.Run(ctx, request, backend.Job{NoBuild: true}); ctx.Err() != nil {
				return ctx.Err()
			} else if err == nil {
				outcome = r.outcomeOf(result.Capture)
			}
			fmt.Fprintf(r, " %s |", cell(outcome))
		}
		r.WriteString("\n")
	}
	r.WriteString("\n")
	return nil
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func (r *report) outcomeOf(c *capture.Capture) string {
	if reason := why.Unfitness(r.captures[0], r.captures[0].Function(r.Goal.Func), c); reason != "" {
		return "unknown: " + code(fmt.Sprintf("%.200s", reason))
	}
	trouble := reduce.TroubleOf(c, r.Goal.Func)
	isSame := func(t reduce.Trouble) bool { // Passes and functions get new names, and only a crash needs them.
		return t.Message == trouble.Message && (t.Status != capture.Crashed || t.Pass == trouble.Pass)
	}
	counts := reduce.CountsOf(c, r.Goal.Func)
	switch {
	case trouble != reduce.Trouble{} && slices.ContainsFunc(r.Goal.Troubles, isSame):
		return "**affected**"
	case trouble != reduce.Trouble{}:
		return "fails in another way: " + code(fmt.Sprintf("%.200s", reduce.Goal{Troubles: []reduce.Trouble{trouble}}.Describe(nil)))
	case c.Origin == capture.FromLLC && counts == nil:
		return "unknown: it prints no code for the function"
	case r.Goal.Counts == nil || counts == nil:
		return "compiles"
	}
	var parts []string
	for _, count := range r.Goal.Counts {
		parts = append(parts, fmt.Sprintf("%s: %d", code(count.Name), counts[count.Name]))
	}
	return strings.Join(parts, ", ")
}
