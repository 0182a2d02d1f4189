package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

const diffSynopsis = "diff [-llvm SPEC] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-run N|all] [-clang 'flags'] [-func F] [-block B] [-stage S] [-llvm-b SPEC] [-func-b F] [-a 'flags'] [-b 'flags'] [-continue S] [-continue-from a|b] [-opcodes] [-encodings] [-format text|json|markdown|html] [-mermaid] [-url URL] FILE [FILE_B] [llc flags]"

// A diffCall holds the options and operands of diff.
type diffCall struct {
	view
	allRuns, opcodes, encodings bool
	llvmB, functionB, format    string
	continueAfter, continueFrom string
	mermaid                     bool
	link                        explorerURL
	shared                      []string // llc's flags for both sides
	sides                       [2]diffSide
}

type diffSide struct {
	input
	own      []string // the flags of -a or -b
	compiler *compiler.Compiler
}

func diff(ctx context.Context, args []string, s streams) error {
	var call diffCall
	if err := call.parse(ctx, args, s); err != nil {
		return err
	}
	for i, spec := range []string{call.llvm, call.llvmB} {
		if i == 1 && spec == "" {
			call.sides[1].compiler = call.sides[0].compiler
			break
		}
		llvm, err := call.newCompiler(spec, call.sources, s)
		if err != nil {
			return err
		}
		defer llvm.Close()
		call.sides[i].compiler = llvm
	}
	runs, err := call.runLines()
	if err != nil {
		return err
	}
	var all runResults
	var code exitCode
	for _, run := range runs {
		result, err := call.compareRun(ctx, run, s)
		if err != nil {
			return err
		}
		all.Runs = append(all.Runs, result)
		all.Differs, all.First = all.Differs || result.Differs, cmp.Or(all.First, result.First)
		all.AssemblyOnly += result.AssemblyOnly
		code = max(code, result.code)
	}
	if !slices.ContainsFunc(all.Runs, func(r *diffResult) bool { return r.notInView == nil }) {
		return all.Runs[0].notInView
	}
	out := bufio.NewWriter(s.out)
	if err := errors.Join(call.write(ctx, out, s.err, all, wantsColour(s.out)), out.Flush()); err != nil {
		return err
	}
	if code != 0 {
		return code
	}
	return nil
}

func (call *diffCall) write(ctx context.Context, w, warnings io.Writer, all runResults, colour bool) error {
	switch {
	case call.format == "markdown":
		comment, err := call.export(all.Runs[0], warnings).Markdown(call.mermaid)
		if err == nil {
			_, err = io.WriteString(w, comment)
		}
		return err
	case call.format == "html":
		return call.export(all.Runs[0], warnings).WriteHTML(ctx, w)
	case call.format == "json" && call.allRuns:
		return jsonEncoder(w).Encode(all)
	case call.format == "json":
		return jsonEncoder(w).Encode(all.Runs[0])
	case call.allRuns:
		return writeDiff(w, runTable(all), colour)
	}
	return writeDiff(w, diffText(all.Runs[0]), colour)
}

func (call *diffCall) parse(ctx context.Context, args []string, s streams) error {
	options, viewOptions := flag.NewFlagSet("diff", flag.ContinueOnError), flag.NewFlagSet("", flag.ContinueOnError)
	call.register(viewOptions)
	viewOptions.VisitAll(func(f *flag.Flag) {
		if f.Name != "run" {
			options.Var(f.Value, f.Name, f.Usage)
		}
	})
	options.Func("run", "take flags from each file's `N`th llc RUN line (default 1); 0 for none, or all for a table of every one", func(value string) error {
		if call.allRuns = value == "all"; call.allRuns {
			return nil
		}
		return viewOptions.Set("run", value)
	})
	options.StringVar(&call.llvmB, "llvm-b", "", "use the LLVM `SPEC` for side B (default: side A's)")
	options.StringVar(&call.functionB, "func-b", "", "compare the function of -func with side B's function `F`")
	for i, name := range []string{"a", "b"} {
		options.Func(name, "add llc `flags` to side "+strings.ToUpper(name)+" only", func(line string) error {
			words, err := llcflags.ReadTyped(line)
			call.sides[i].own = append(call.sides[i].own, words...)
			return err
		})
	}
	options.StringVar(&call.continueAfter, "continue", "", "compare what both sides' remaining passes make of the MIR that one has after the stage `S`; \""+atLasting+"\" for that of the lasting difference")
	options.StringVar(&call.continueFrom, "continue-from", "", "take the MIR of -continue from the `SIDE` a or b (default: A's, or B's if B cannot go on from that)")
	options.BoolVar(&call.opcodes, "opcodes", false, "compare IR, MIR and assembly by opcode alone, which also ignores register allocation")
	options.BoolVar(&call.encodings, "encodings", false, "show and compare the instructions' bytes")
	options.StringVar(&call.format, "format", "text", "write as `FORMAT`: text, json, markdown (a review comment) or html (one file with every stage)")
	options.BoolVar(&call.mermaid, "mermaid", false, "add a Mermaid graph of the changed nodes to a review comment")
	call.link.register(options)
	if err := parseOptions(options, diffSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(call.format, "text", "json", "markdown", "html"); err != nil {
		return err
	}
	_, isSide := mirWriters[call.continueFrom]
	switch {
	case !isSide || call.continueFrom != "" && call.continueAfter == "":
		return errors.New("-continue-from takes a or b, and needs -continue")
	case call.continueAfter != "" && (call.allRuns || call.functionB != ""):
		return errors.New("-continue follows one function under one RUN line, so it cannot go with -run all or -func-b")
	case call.allRuns && call.isDocument():
		return fmt.Errorf("-format %s shows one RUN line; choose it with -run N", call.format)
	case call.mermaid && call.format != "markdown":
		return errors.New("-mermaid needs -format markdown")
	case call.functionB != "" && call.function == "":
		return errors.New("-func-b needs -func, to name the function of side A")
	case call.opcodes && call.encodings:
		return errors.New("-opcodes leaves out the bytes that -encodings adds; choose one")
	}
	return call.readOperands(ctx, options, s)
}

func (call *diffCall) readOperands(ctx context.Context, options *flag.FlagSet, s streams) error {
	path, rest, err := operands(options)
	if err != nil {
		return err
	}
	pathB := path
	if len(rest) > 0 && (rest[0] == "-" || !strings.HasPrefix(rest[0], "-")) {
		pathB, rest = rest[0], rest[1:]
	}
	call.shared = rest
	if call.encodings {
		call.shared = append(rest, "-show-mc-encoding")
	}
	if call.sides[0].input, err = readInput(ctx, path, s); err != nil {
		return err
	}
	call.sides[1].input = call.sides[0].input
	if pathB != path {
		call.sides[1].input, err = readInput(ctx, pathB, s)
	}
	return err
}

// flagSource returns the input whose RUN lines a side uses. An edited copy
// often has none, and is still meant for the same target.
func (call *diffCall) flagSource(side int) input {
	own, other := call.sides[side].input, call.sides[1-side].input
	if len(lit.RunLines(own.source)) == 0 && len(lit.RunLines(other.source)) > 0 {
		own.source = other.source
	}
	return own
}

func (call *diffCall) runLines() ([]uint, error) {
	if !call.allRuns {
		return []uint{call.run}, nil
	}
	var runs []uint
	for i := range max(len(lit.RunLines(call.sides[0].source)), len(lit.RunLines(call.sides[1].source))) {
		runs = append(runs, uint(i+1))
	}
	if runs == nil {
		return nil, fmt.Errorf("-run all: %s has no RUN line that calls llc", call.sides[0].name)
	}
	return runs, nil
}

// isDocument reports whether the output covers every stage and block, whatever the view.
func (call *diffCall) isDocument() bool { return call.format == "markdown" || call.format == "html" }

// wanted returns the functions to capture on both sides, beside those whose output differs.
func (call *diffCall) wanted() capture.Wanted {
	namesEarlierStages := call.block != "" || call.stage != "" && call.stage != capture.Asm
	if call.function == "" && namesEarlierStages {
		return capture.Wanted{}
	}
	larger := slices.MaxFunc(call.sides[:], func(a, b diffSide) int { return len(a.source) - len(b.source) })
	wanted := compiler.Wanting(larger.source, slices.Concat(namesOf(call.function), namesOf(call.functionB))...)
	wanted.OrFirst = wanted.Limited && call.isDocument() && call.function == "" // which opens on some function
	return wanted
}

func (call *diffCall) compareRun(ctx context.Context, run uint, s streams) (*diffResult, error) {
	var requests [2]compiler.Request
	progress := newProgressLine(s.err)
	for i, side := range call.sides {
		warnings := s
		if i == 1 && side.name == call.sides[0].name {
			warnings.err = io.Discard
		}
		chosen, err := call.flagSource(i).choose(run, warnings, call.clang, call.shared, side.own)
		if err != nil {
			return nil, err
		}
		r, err := side.request(chosen)
		if err != nil {
			return nil, err
		}
		r.Wanted, r.Progress = call.wanted(), progress.show
		requests[i] = piped(ctx, side.compiler, r)
	}
	budget := math.MaxInt
	if call.function != "" {
		budget = 0
	}
	compilers := [2]*compiler.Compiler{call.sides[0].compiler, call.sides[1].compiler}
	captures, err := compiler.CapturePair(ctx, compilers, requests, compare.Options{OpcodesOnly: call.opcodes}, budget)
	var continued *continuation
	if err == nil && call.continueAfter != "" {
		if requests, continued, err = call.continued(ctx, requests, captures); err == nil {
			captures, err = compiler.CapturePair(ctx, compilers, requests, compare.Options{OpcodesOnly: call.opcodes}, budget)
		}
	}
	if progress.clear(); err != nil {
		return nil, err
	}
	for i, name := range []string{"A", "B"} {
		var said strings.Builder
		if reportDiagnostics(&said, call.sides[i].name, captures[i]); said.Len() == 0 {
			continue
		}
		if call.allRuns {
			name += " of RUN line " + strconv.Itoa(int(run))
		}
		fmt.Fprintf(s.err, "side %s:\n%s", name, said.String())
	}
	result := call.result(captures)
	result.Run, result.Continued, result.requests, result.captures = run, continued, requests, captures
	if call.allRuns && call.format == "text" {
		return result, nil
	}
	defer progress.clear()
	if !call.isDocument() {
		return result, result.addFirstSteps(ctx, compilers, compare.ChangedBudget)
	}
	if err := result.addLiveRanges(ctx, compilers); err != nil || call.format != "markdown" {
		return result, err
	}
	return result, result.addFirstSteps(ctx, compilers, 0)
}
