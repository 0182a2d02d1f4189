package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/static"
	"github.com/isel-explorer/isel-explorer/viz"
)

// doctor reports on each part that the explorer needs, and tries the default LLVM for real.
func doctor(ctx context.Context, args []string, s streams) error {
	options := flag.NewFlagSet("doctor", flag.ContinueOnError)
	spec := options.String("llvm", "", "try the LLVM `SPEC` in place of the default")
	var l limits
	l.register(options)
	if err := parseOptions(options, "doctor [-llvm SPEC] [-timeout T] [-max-memory MB]", args, s); err != nil {
		return err
	}
	if options.NArg() > 0 {
		return fmt.Errorf("doctor takes no operand, but got %q", options.Arg(0))
	}
	report := func(verdict, format string, args ...any) {
		fmt.Fprintf(s.out, "%-9s%s\n", verdict, fmt.Sprintf(format, args...))
	}

	for _, llvm := range compiler.Installations() {
		if llvm.Missing == "" {
			report("ok", "LLVM %s in %s, with %s", llvm.Version, llvm.Path, llvm.CXX)
		} else {
			report("llc only", "LLVM %s in %s: %s", llvm.Version, llvm.Path, llvm.Missing)
		}
		switch {
		case llvm.NoClang != "":
			report("note", "  it has no clang, for source code: %s", llvm.NoClang)
		case llvm.NoLibclc != "":
			report("note", "  its clang has no libclc, for OpenCL's built-ins: %s", llvm.NoLibclc)
		default:
			report("ok", "  it has clang and libclc")
		}
	}
	if why := compiler.Unsandboxed(); why == "" {
		report("ok", "LLVM runs in a Landlock sandbox")
	} else {
		report("missing", "the sandbox: %s", why)
	}
	if _, err := fs.Stat(static.Files, "bundle/editor.js"); err == nil {
		report("ok", "the editor is bundled")
	} else {
		report("missing", "the editor bundle, so the page has a plain textarea; run `make build` in the explorer's source")
	}

	c, sources, err := trialCompile(ctx, l, *spec, s)
	if err != nil {
		report("problem", "%v", err)
		return exitTrouble
	}
	if c.Origin == capture.FromProbe {
		report("ok", "the probe captured a trial compile with LLVM %s", c.LLVM)
	} else {
		report("llc only", "llc captured a trial compile with LLVM %s", c.LLVM)
	}
	for _, d := range c.Diagnostics {
		if d.Severity == capture.Note {
			report("note", "%s", d.Message)
		}
	}
	if trialDAG(c) == nil {
		return nil
	}
	if sources != "" {
		report("ok", "its sources are in %s", sources)
	} else {
		report("note", "without its sources, patterns and predicates have no names; `explorer source` fetches a release's, and -llvm-source names a copy")
	}

	renderer := viz.NewRenderer()
	defer renderer.Close()
	if _, err := renderer.SVG(ctx, viz.DAG(trialDAG(c))); err != nil {
		report("problem", "Graphviz cannot draw: %v", err)
		return exitTrouble
	}
	report("ok", "Graphviz drew its DAG")
	return nil
}

const trialSource = "define i32 @trial(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n"

// trialCompile also returns the folder of the LLVM's sources, or "".
func trialCompile(ctx context.Context, l limits, spec string, s streams) (c *capture.Capture, sources string, err error) {
	llvm, err := l.newCompiler(spec, nil, s)
	if err != nil {
		return nil, "", err
	}
	defer llvm.Close()
	if c, err = compileTrial(ctx, llvm); err != nil {
		return nil, "", err
	}
	return c, llvm.Toolchains()[0].Sources, nil
}

func compileTrial(ctx context.Context, llvm *compiler.Compiler) (*capture.Capture, error) {
	trial := compiler.Request{Source: []byte(trialSource), Flags: []string{}}
	// A tree with only some targets may lack the host's.
	if host, err := llvm.Subtarget(ctx, trial); err == nil && len(host.Processors) == 0 && len(host.Targets) > 0 {
		trial.Flags = []string{"-mtriple=" + host.Targets[0].Triple}
	}
	c, err := llvm.Capture(ctx, trial)
	switch {
	case err != nil:
		return nil, err
	case c.Failure != nil:
		return nil, fmt.Errorf("LLVM %s cannot compile a trial function: %s", c.LLVM, c.Failure.Message)
	case c.Origin == capture.FromProbe && trialDAG(c) == nil:
		return nil, fmt.Errorf("the probe saw no DAG in a trial compile with LLVM %s", c.LLVM)
	}
	return c, nil
}

func trialDAG(c *capture.Capture) *capture.DAG {
	if functions := keepStage(c.Functions, capture.Selected); len(functions) > 0 {
		return functions[0].Stages[0].DAG(0)
	}
	return nil
}
