// Package bugreport writes a reduced input up for LLVM's own people: as a report for their tracker, and as a lit test.
package bugreport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/internal/markdown"
)

// These keep a report within GitHub's 65,536 characters.
const (
	largestInput = 32 << 10
	largestQuote = 5 << 10
)

// A report is Markdown that is being written. Users' text enters it only as code.
type report struct {
	strings.Builder
	*reduce.Result
	captures []*capture.Capture // of each side
}

// Markdown returns a report that is ready to paste into LLVM's tracker. It names no folder of this machine.
func Markdown(ctx context.Context, c *compiler.Compiler, x *why.Explainer, result *reduce.Result) (string, error) {
	captures, err := capturesOf(ctx, c, result)
	if err != nil {
		return "", err
	}
	r := &report{Result: result, captures: captures}
	architecture, _, _ := strings.Cut(captures[0].Triple, "-")
	fmt.Fprintf(r, "### %s\n\n", code(fmt.Sprintf("[%s] %.200s", architecture, r.Keeps)))
	switch input := reduce.WithoutPaths(r.Text); {
	case len(input) > largestInput:
		fmt.Fprintf(r, "The input has %d lines, which is too long to quote. Attach it as %s.\n\n", r.Lines, code(r.FileName()))
	case r.IsMIR:
		fmt.Fprintf(r, "%s:\n\n%s", code(r.FileName()), markdown.Fenced("yaml", input))
	default:
		fmt.Fprintf(r, "%s:\n\n%s", code(r.FileName()), markdown.Fenced("llvm", input))
	}
	for i := range r.Sides {
		r.writeSide(i)
	}
	r.writeDifference()
	// The trials on an input that is still large would take minutes.
	if at := slices.IndexFunc(r.Goal.Troubles, func(t reduce.Trouble) bool { return t != reduce.Trouble{} }); at >= 0 && r.Unfinished == "" {
		request := r.Sides[at].Request(r.Text)
		request.NamesLater = true
		e, err := x.Explain(ctx, request, why.Question{Func: r.Goal.Troubles[at].Function})
		if err != nil {
			return "", err
		}
		r.writeExplanation(e)
	}
	if err := r.writeVersions(ctx, c); err != nil {
		return "", err
	}
	fmt.Fprintf(r, "Reduced from %d lines with llvm-reduce, by ISel Explorer.", r.OriginalLines)
	if r.Unfinished != "" {
		r.WriteString(" The reduction did not run to its end, so a smaller input may do.")
	}
	return r.String() + "\n", nil
}

func capturesOf(ctx context.Context, c *compiler.Compiler, r *reduce.Result) (captures []*capture.Capture, err error) {
	for _, side := range r.Sides {
		request := side.Request(r.Text)
		request.Wanted, request.NoNames = capture.Only(r.Goal.Func), true
		compiled, err := c.Capture(ctx, request)
		if err != nil {
			return nil, err
		}
		captures = append(captures, compiled)
	}
	return captures, nil
}

func code(text string) string { return markdown.Code(reduce.WithoutPaths(text)) }

// excerpt returns the start of what LLVM printed, without paths.
func excerpt(text string) string {
	if text = reduce.WithoutPaths(text); len(text) > largestQuote {
		text = text[:strings.LastIndexByte(text[:largestQuote], '\n')+1] + "…"
	}
	return text
}

func (r *report) quote(language, text string) { r.WriteString(markdown.Fenced(language, text)) }

// writeSide gives a side's version and command, and what comes of it.
func (r *report) writeSide(i int) {
	side, c := r.Sides[i], r.captures[i]
	fmt.Fprintf(r, "With LLVM %s:\n\n", code(side.LLVM.Version))
	command := "$ " + r.Command("", side.Flags, r.FileName()) + "\n"
	f, failure := c.Function(r.Goal.Func), c.Failure
	switch trouble := r.Goal.Troubles[i]; {
	case failure != nil:
		r.quote("console", command+excerpt(failure.Message))
		r.writePlace(c)
	case trouble.IsRemoval() && f != nil && f.Removed != nil:
		r.quote("console", command)
		fmt.Fprintf(r, "The pass %s removes %s without an error: %s\n\n", code(f.Removed.Pass), code("@"+f.Name), code(cmp.Or(f.Removed.Reason, "it gives no reason")))
	case trouble.IsFallback() && c.Fallback(r.Goal.Func) != nil:
		r.quote("console", command)
		fmt.Fprintf(r, "%s\n\n", code(c.Fallback(r.Goal.Func).Message))
	default:
		r.quote("console", command+excerpt(instructionsOf(f)))
	}
}

// instructionsOf returns the assembly of a function, which may be nil, without directives and comments.
func instructionsOf(f *capture.Function) (text string) {
	if f == nil {
		return ""
	}
	reader := syntax.NewOpcodeReader(f.Assembly())
	for line := range strings.Lines(f.Assembly()) {
		label, _, _ := strings.Cut(line, ":")
		if instruction := strings.TrimRight(reader.Operands(line), " \t\n"); instruction != "" {
			text += instruction + "\n"
		} else if label == f.Name || strings.HasPrefix(strings.TrimPrefix(label, "."), "LBB") {
			text += label + ":\n"
		}
	}
	return text
}

// writePlace says where in LLVM a compile failed.
func (r *report) writePlace(c *capture.Capture) {
	failure := c.Failure
	subject := why.DefaultSubject(c)
	line := ""
	if lines := strings.Split(r.Text, "\n"); failure.Line > 0 && failure.Line <= len(lines) {
		line = strings.TrimSpace(lines[failure.Line-1])
	}
	node := "Node"
	if failure.Node == nil {
		node = "Instruction"
	}
	for _, row := range [][2]string{{"Pass", failure.Pass}, {"Phase", failure.Phase}, {node, subject.Text}, {"From", line}, {"In", failure.Site.Function}} {
		if row[1] != "" && row[1] != capture.Trace {
			fmt.Fprintf(r, "- %s: %s\n", row[0], code(fmt.Sprintf("%.500s", row[1])))
		}
	}
	if r.WriteString("\n"); failure.Stack != nil {
		r.WriteString("Stack, innermost first:\n\n")
		r.quote("text", excerpt(strings.Join(failure.Stack, "\n")))
	}
}

// writeDifference says where two sides that both compile come apart.
func (r *report) writeDifference() {
	if len(r.captures) < 2 || r.Goal.HasTrouble() {
		return
	}
	for _, f := range compare.Captures(r.captures[0], r.captures[1], compare.Options{}).Functions {
		if f.B == r.Goal.Func && f.First != "" {
			fmt.Fprintf(r, "The first stage that differs is %s.\n\n", code(f.First))
		}
	}
}

func (r *report) writeExplanation(e *why.Explanation) {
	lines := slices.Clone(e.Warnings)
	for _, refusal := range e.Refusals {
		lines = append(lines, fmt.Sprintf("%s lost: %s.", strings.Join(refusal.Instructions, ", "), refusal.Cause))
	}
	for _, p := range e.Predicates {
		predicate := "a subtarget predicate"
		if p.Source.Name != "" { // Its number means nothing to a reader.
			predicate = "predicate " + p.Source.Name
		}
		lines = append(lines, fmt.Sprintf("%s would be selected, but %s is false.", cmp.Or(p.Instruction, "A pattern"), predicate))
	}
	if e.Overloads != nil {
		lines = append(lines, "It compiles with other types: "+strings.Join(e.Overloads, "; ")+".")
	}
	lines = append(lines, e.Findings...)
	var processors, others []string
	for _, t := range e.Fixes {
		switch {
		case t.Processor != "":
			processors = append(processors, t.Processor)
		case t.LLVM == "" && t.Includes == "":
			others = append(others, llcflags.Join(llcflags.Settings{Features: t.Features, Selector: t.Selector}.Flags()))
		}
	}
	if others != nil {
		lines = append(lines, "It compiles with each of: "+strings.Join(others, "; "))
	}
	if processors != nil {
		lines = append(lines, "It compiles on: "+strings.Join(processors, " "))
	}
	if lines != nil {
		r.WriteString("What other compiles of this input show:\n\n")
		r.quote("text", excerpt(strings.Join(slices.Compact(lines), "\n")))
	}
}
