package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
	"github.com/isel-explorer/isel-explorer/web"
)

const reviewSynopsis = `review RANGE BEFORE AFTER [options of diff]

Run it in a Git repository. For each .ll and .mir file that RANGE (A..B or A...B)
adds or changes, it compiles B's text with every llc RUN line on the LLVMs BEFORE
and AFTER, each a major version or the path of an llc, an install or a build tree.
The comment goes to standard output, and is at most 16 KiB.
It exits with 0 whether or not the code differs, and 2 if something was not compared.`

func review(ctx context.Context, args []string, s streams) error {
	if err := parseOptions(flag.NewFlagSet("review", flag.ContinueOnError), reviewSynopsis, args, s); err != nil {
		return err
	}
	if len(args) < 3 {
		return fmt.Errorf("too few arguments\nUsage: explorer %s", reviewSynopsis)
	}
	var call diffCall
	options := slices.Concat([]string{"-llvm", args[1], "-llvm-b", args[2]}, args[3:], []string{"-format", "markdown", "-"})
	if err := call.parse(ctx, options, streams{strings.NewReader(""), s.out, s.err}); err != nil {
		return err
	}
	tests, err := suite.Touched(ctx, args[0])
	if err != nil {
		return err
	}
	var noLLVM error // It still gives a comment, which says that nothing was compared.
	for i, spec := range []string{call.llvm, call.llvmB} {
		if call.sides[i].compiler, noLLVM = call.newCompiler(spec, call.sources, s); noLLVM != nil {
			break
		}
		defer call.sides[i].compiler.Close()
	}
	var touched []web.TouchedTest
	var code error
	for _, test := range tests {
		source, err := test.Read()
		if err != nil {
			return err
		}
		t := web.TouchedTest{Path: test.Name, Runs: len(lit.RunLines(source))}
		if t.Runs == 0 {
			continue
		}
		if err = noLLVM; err == nil {
			err = call.reviewTest(ctx, &t, source, s)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			fmt.Fprintf(s.err, "%s: %v\n", test.Name, err)
			t.InTrouble, code = true, exitTrouble
		}
		touched = append(touched, t)
	}
	if _, err := io.WriteString(s.out, web.PatchMarkdown(touched)); err != nil {
		return err
	}
	return code
}

// reviewTest compares every RUN line as -run all does, and goes back for the comment of each that differs.
func (call *diffCall) reviewTest(ctx context.Context, t *web.TouchedTest, source []byte, s streams) (trouble error) {
	for i := range call.sides {
		call.sides[i].input = input{name: t.Path, source: source}
	}
	for i, line := range lit.RunLines(source) {
		call.allRuns, call.format = true, "text"
		r, err := call.compareRun(ctx, uint(i+1), s)
		if err != nil {
			trouble = errors.Join(trouble, err)
			continue
		}
		trouble = errors.Join(trouble, r.notInView)
		if r.code == exitTrouble {
			trouble = errors.Join(trouble, fmt.Errorf("RUN line %d passed a limit", i+1))
		}
		if line.Problem != "" {
			t.Remark = "a RUN line does more than call llc; only its flags were used"
		} else if t.Remark == "" && r.A.Status != capture.OK && r.B.Status != capture.OK {
			t.Remark = "LLVM fails on both sides of a RUN line"
		}
		if !r.Differs {
			continue
		}
		d := web.RunDifference{Run: i + 1, First: r.First, Output: r.Output}
		call.allRuns, call.format = false, "markdown"
		if r, err = call.compareRun(ctx, uint(i+1), streams{err: io.Discard}); err == nil {
			d.Comment, err = call.export(r, io.Discard).Markdown(call.mermaid)
		}
		t.Differences, trouble = append(t.Differences, d), errors.Join(trouble, err)
	}
	return trouble
}
