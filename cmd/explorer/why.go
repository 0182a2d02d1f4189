package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

const whySynopsis = "why [-llvm SPEC] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-block B] [-step N | -asm-line N] [-format text|json] FILE [llc flags]"

func explain(ctx context.Context, args []string, s streams) error {
	var v view
	options := flag.NewFlagSet("why", flag.ContinueOnError)
	v.register(options)
	step := options.Uint("step", 0, "explain the checks that failed in step `N` of the ISel trace, in place of the failure")
	asmLine := options.Uint("asm-line", 0, "explain line `N` of the assembly that show prints: a wait, a no-op, a spill, or else its history")
	format := options.String("format", "text", "write as `FORMAT`: text or json")
	if err := parseOptions(options, whySynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(*format, "text", "json"); err != nil {
		return err
	}
	asksForLine := false
	options.Visit(func(f *flag.Flag) { asksForLine = asksForLine || f.Name == "asm-line" })
	if asksForLine && (*step > 0 || v.block != "" || v.stage != "" && v.stage != capture.Asm) {
		return errors.New("-asm-line counts lines of the assembly, so it goes with none of -step, -block and -stage")
	}
	in, r, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	if asksForLine {
		return v.explainAsmLine(ctx, in, r, int(*asmLine), *format, s)
	}
	llvm, err := v.compilerWithOthers(s)
	if err != nil {
		return err
	}
	defer llvm.Close()

	r.Wanted = why.Question{Func: bareName(v.function), Step: int(*step)}.Wanted(r.Source)
	c, err := captureShowingProgress(ctx, llvm, r, s)
	switch {
	case err != nil:
		return err
	case c.Status == capture.InvalidInput, c.PassedLimit():
		reportDiagnostics(s.err, in.name, c)
		return exitFor(c)
	}
	if *format == "json" {
		reportUnknownSettings(s.err, in.name, c)
	}
	reportInputNotes(s.err, in.name, c)
	reportProcessorConflict(s.err, in.name, c)
	q, err := v.question(c, int(*step))
	if err != nil {
		return err
	}
	progress := newProgressLine(s.err)
	progress.show("Trying other settings…")
	e, err := why.New(llvm).Explain(ctx, r, q)
	progress.clear()
	if err != nil {
		return err
	}
	if *format == "json" {
		return jsonEncoder(s.out).Encode(e)
	}
	text := explanationText(e, in)
	if c.Failure == nil && e.Stage == "" && e.Figures == nil && c.Origin == capture.FromProbe && hasDAGs(c, capture.Trace) {
		text += "To ask why a node did not become another instruction, find its step with `explorer show -stage trace`, and give it as -step N.\n"
	}
	_, err = io.WriteString(s.out, text)
	return err
}

// compilerWithOthers offers the installed LLVMs after the chosen one, since they may be a fix.
func (v view) compilerWithOthers(s streams) (*compiler.Compiler, error) {
	var others []string
	for _, llvm := range compiler.Installations() {
		others = append(others, llvm.Path)
	}
	return v.newCompiler(v.llvm, v.sources, s, others...)
}

func (v view) question(c *capture.Capture, step int) (why.Question, error) {
	q := why.Question{Step: step}
	narrowed, err := v.narrow(c)
	if err != nil {
		return q, err
	}
	if v.function != "" || step > 0 && len(narrowed.Functions) == 1 {
		q.Func = narrowed.Functions[0].Name
	}
	if step == 0 {
		return q, nil
	}
	if q.Func == "" {
		return q, fmt.Errorf("-step needs -func; the functions are: %s", strings.Join(functionNames(narrowed.Functions), ", "))
	}
	if blocks := c.Function(q.Func).Blocks; v.block != "" {
		q.Block = slices.IndexFunc(blocks, func(b capture.Block) bool { return b.IsNamed(v.block) })
	} else if len(blocks) > 1 {
		return q, fmt.Errorf("-step needs -block; the blocks are: %s", strings.Join(blockNames(narrowed.Functions), ", "))
	}
	return q, nil
}

func explanationText(e *why.Explanation, in input) string {
	var b strings.Builder
	fmt.Fprintln(&b, unknownSettingsText(e.Warnings)+e.Problem)
	if e.Subject != "" {
		fmt.Fprintf(&b, "  %s\n", e.Subject)
	}
	if e.Func != "" && !strings.Contains(e.Problem, "@"+e.Func) {
		fmt.Fprintf(&b, "  in @%s\n", e.Func)
	}
	if lines := strings.Split(compiler.CleanText(in.source), "\n"); e.Line > 0 && e.Line <= len(lines) {
		fmt.Fprintf(&b, "  %s:%d: %s\n", in.name, e.Line, strings.TrimSpace(lines[e.Line-1]))
	}
	for _, r := range e.Refusals {
		writeRefusal(&b, r)
	}
	for _, p := range e.Predicates {
		writePredicate(&b, p)
	}
	if e.Overloads != nil {
		fmt.Fprintf(&b, "\nOn its own, the instruction compiles with other types:\n  %s\n", strings.Join(e.Overloads, "\n  "))
	}
	writeAttributeFixes(&b, e)
	if len(e.Findings) > 0 {
		fmt.Fprintf(&b, "\n%s\n", strings.Join(e.Findings, "\n"))
	}
	if len(e.Fixes) > 0 {
		writeFixes(&b, e.Fixes)
	}
	return b.String()
}

func writeAttributeFixes(w io.Writer, e *why.Explanation) {
	spell := func(figures compare.Figures) string {
		var parts []string
		for _, f := range figures {
			parts = append(parts, f.Name+" "+f.String())
		}
		return strings.Join(parts, ", ")
	}
	if e.Figures != nil {
		fmt.Fprintf(w, "  %s\n", spell(e.Figures))
	}
	if len(e.Attributes) > 0 {
		fmt.Fprintln(w, "\nAttributes that help, each checked by a full compile:")
	}
	for _, fix := range e.Attributes {
		change := fix.Change
		if fix.Caveat != "" {
			change += " (" + fix.Caveat + ")"
		}
		fmt.Fprintf(w, "  %s\n    %s\n    flags: %s\n", change, spell(fix.Figures), strings.Join(fix.Flags, " "))
	}
}

func writePredicate(w io.Writer, p why.Predicate) {
	name := "its predicate"
	if p.Number >= 0 {
		name = "predicate " + p.Name()
	}
	fmt.Fprintf(w, "\nLLVM would select %s, but %s is false.\n", p.Instruction, name)
	writeExpression(w, "  ", p.Source)
	for _, t := range p.Trials {
		features := strings.Join(t.Features, ",")
		switch {
		case t.Outcome == trial.Compiles:
			fmt.Fprintf(w, "  %s makes it true, and the function compiles.\n", features)
		case t.Message == "":
			fmt.Fprintf(w, "  %s makes it true, but is no fix: %s.\n", features, t.Outcome)
		default:
			fmt.Fprintf(w, "  %s makes it true, but is no fix: %s (%s).\n", features, t.Outcome, t.Message)
		}
	}
	if len(p.Trials) == 0 {
		fmt.Fprintln(w, "  The search found no features that make it true.")
	}
	if len(p.Processors) > 0 {
		fmt.Fprintln(w, wrapped("  It is true on:", "   ", " ", p.Processors))
	}
}

func writeRefusal(w io.Writer, r why.Refusal) {
	fmt.Fprintf(w, "\n%s lost: %s.\n", strings.Join(r.Instructions, ", "), r.Cause)
	writeExpression(w, "  ", r.Source)
	if r.Needs != "" {
		fmt.Fprintf(w, "  It is true with %s.\n", r.Needs)
	}
	if r.Forced != "" {
		fmt.Fprintf(w, "  With it forced true, LLVM selects %s.\n", r.Forced)
	}
}

func writeFixes(w io.Writer, fixes []trial.Trial) {
	fmt.Fprintln(w, "\nFixes, each checked by a full compile:")
	var processors, larger []string
	for _, t := range fixes {
		change := "-mattr=" + strings.Join(t.Features, ",")
		switch {
		case t.Processor != "" && t.Message == "":
			processors = append(processors, t.Processor)
			continue
		case t.Includes != "" && t.Message == "":
			larger = append(larger, strings.Join(t.Features, ","))
			continue
		case t.Processor != "":
			change = "-mcpu=" + t.Processor
		case t.Selector != "":
			change = llcflags.Join(llcflags.Settings{Selector: t.Selector}.Flags())
		case t.LLVM != "":
			change = "LLVM " + t.LLVM
		}
		if t.Message != "" {
			change += " (" + t.Message + ")"
		}
		fmt.Fprintf(w, "  %s\n", change)
	}
	if len(larger) > 0 {
		fmt.Fprintln(w, wrapped("  -mattr, implying one of those:", "   ", " ", larger))
	}
	if len(processors) > 0 {
		fmt.Fprintln(w, wrapped(fmt.Sprintf("  -mcpu (%d):", len(processors)), "   ", " ", processors))
	}
}
