package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/viz"
)

const showSynopsis = "show [-llvm SPEC] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-block B] [-stage S] [-line N] [-steps] [-checks] [-format text|json|dot|svg] FILE [llc flags]"

// A format writes a narrowed Capture.
type format struct {
	defaultStage string // "" keeps every stage
	write        func(context.Context, io.Writer, *capture.Capture) error
}

// stageFor stands the last stage of a log in for a default one that it does not hold.
func (f format) stageFor(c *capture.Capture) string {
	names := stageNames(c.Functions)
	if c.Origin == capture.FromLog && f.defaultStage != "" && len(names) > 0 && !slices.Contains(names, f.defaultStage) {
		return names[len(names)-1]
	}
	return f.defaultStage
}

var showFormats = map[string]format{
	"text": {capture.Asm, writeText},
	"json": {"", writeJSON},
	"dot":  {capture.Selected, writeDOT},
	"svg":  {capture.Selected, writeSVG},
}

func show(ctx context.Context, args []string, s streams) error {
	var v view
	options := flag.NewFlagSet("show", flag.ContinueOnError)
	v.register(options)
	line := options.Int("line", 0, "keep only the nodes and instructions that came from line `N` of FILE")
	steps := options.Bool("steps", false, "list the rewrites inside the stage, or without -stage, inside every stage")
	checks := options.Bool("checks", false, "with -stage trace, list every check of the matcher in place of the candidates")
	formatName := options.String("format", "text", "write as `FORMAT`; without -stage, text shows asm, json every stage, and dot and svg selected")
	if err := parseOptions(options, showSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(*formatName, "text", "json", "dot", "svg"); err != nil {
		return err
	}
	chosen := showFormats[*formatName]
	if *line < 0 || *steps && (*line > 0 || *formatName == "dot" || *formatName == "svg") {
		return errors.New("-line counts from 1, and -steps goes with neither -line nor a picture")
	}
	isTrace := v.stage == capture.Trace && !*steps && (*formatName == "text" || *formatName == "json")
	if *checks && (!isTrace || *formatName != "text") {
		return errors.New("-checks goes only with -stage trace, as text and without -steps")
	}
	if *checks {
		chosen.write = writeTextWithChecks
	}
	in, request, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	request.Detailed, request.Line = *steps || *line > 0 || isTrace, *line
	// TableGen is slow the first time, and only JSON, the trace and the steps of passes have its names.
	isOtherPhase := slices.ContainsFunc(capture.Phases(), func(phase *capture.Stage) bool { return phase.Name == v.stage && phase.Kind == capture.KindDAG })
	request.NoNames = *formatName != "json" && !isTrace && (!*steps || isOtherPhase)
	switch stage := cmp.Or(v.stage, chosen.defaultStage); {
	case v.function != "" && *line == 0:
		request.Wanted = capture.Only(namesOf(v.function)...)
	case *line > 0:
		request.Wanted = compiler.Wanting(request.Source)
	case *formatName == "text" && stage == capture.Asm && !*steps:
		request.Wanted = capture.Only()
	case (*formatName == "dot" || *formatName == "svg") && v.block == "": // of the first function
		request.Wanted = compiler.Wanting(request.Source)
		request.Wanted.OrFirst = true
	}
	compile := v.compile
	if isTrace && !*checks {
		compile = v.compileTrace
	}
	c, err := compile(ctx, request, s)
	if err != nil {
		return err
	}
	if *line > 0 && c.Status != capture.InvalidInput {
		whole := c
		if c, err = fromLine(c, *line); err != nil {
			reportDiagnostics(s.err, in.name, whole)
			return err
		}
	}
	if *steps && *formatName == "text" {
		chosen = withoutUnrecorded(stepsOf(c))
	}
	if v.stage == "" {
		v.stage = chosen.stageFor(c)
	}

	out := bufio.NewWriter(s.out)
	if *formatName == "text" && v.stage == capture.Asm && v.function == "" && !*steps {
		// llc's output is more than its functions' parts.
		_, err = out.WriteString(c.Asm)
	} else {
		err = v.write(ctx, out, c, chosen)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if err == nil && v.block != "" && !hasDAGs(c, v.stageName()) {
		fmt.Fprintln(s.err, "explorer: warning: -block narrows only DAGs, and there are none here")
	}
	// Rejected input has no stages at all, and the failure says why.
	if err != nil && c.Status != capture.InvalidInput && ctx.Err() == nil {
		fmt.Fprintln(s.err, "explorer:", err)
	}
	reportDiagnostics(s.err, in.name, c)
	if err != nil && c.Status == capture.OK {
		return exitTrouble
	}
	return exitFor(c)
}

// withoutUnrecorded keeps a list of steps from passing off a stage whose steps are not recorded as one that has none.
func withoutUnrecorded(steps format) format {
	return format{write: func(ctx context.Context, w io.Writer, c *capture.Capture) error {
		names := stageNames(c.Functions)
		mayHaveSteps := func(f *capture.Function) bool {
			return f.AssemblyOnly || slices.ContainsFunc(f.Stages, (*capture.Stage).RecordsSteps)
		}
		if !c.Detailed || len(names) != 1 || slices.ContainsFunc(c.Functions, mayHaveSteps) {
			return steps.write(ctx, w, c)
		}
		_, err := fmt.Fprintf(w, "%s has no recorded steps: %s\n", names[0], capture.StepsAreRecorded)
		return err
	}}
}

func (v view) write(ctx context.Context, w io.Writer, c *capture.Capture, f format) error {
	narrowed, err := v.narrow(c)
	if err == nil {
		return f.write(ctx, w, narrowed)
	}
	if c.Status != capture.OK && f.defaultStage == "" {
		// The compile stopped short of the view; a program still needs the status and the failure.
		empty := *c
		empty.Functions = []*capture.Function{}
		if err := f.write(ctx, w, &empty); err != nil {
			return err
		}
	}
	return err
}

func hasDAGs(c *capture.Capture, stage string) bool {
	if stage == "" {
		return len(blockNames(c.Functions)) > 0
	}
	return len(blockNames(keepStage(c.Functions, stage))) > 0
}

func writeJSON(_ context.Context, w io.Writer, c *capture.Capture) error {
	return capture.WriteJSON(w, c)
}

func writeDOT(_ context.Context, w io.Writer, c *capture.Capture) error {
	graph, err := firstGraph(c)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, graph.DOT())
	return err
}

func writeSVG(ctx context.Context, w io.Writer, c *capture.Capture) error {
	graph, err := firstGraph(c)
	if err != nil {
		return err
	}
	renderer := viz.NewRenderer()
	defer renderer.Close()
	svg, err := renderer.SVG(ctx, graph)
	if err != nil {
		return err
	}
	_, err = w.Write(svg)
	return err
}

// firstGraph pictures the first DAG, or the control flow of the first IR or MIR.
func firstGraph(c *capture.Capture) (*viz.Graph, error) {
	stage := c.Functions[0].Stages[0]
	switch {
	case len(stage.DAGs) > 0:
		return viz.DAG(stage.DAGs[0]), nil
	case stage.Kind == capture.KindIR, stage.Kind == capture.KindMIR:
		return viz.CFG(stage.Text), nil
	default:
		return nil, fmt.Errorf("the stage %s has no picture; name a DAG stage, such as -stage selected, or a pass", stage.Name)
	}
}
