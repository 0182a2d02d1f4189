package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/bugreport"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

const reduceSynopsis = "reduce [-llvm SPEC] [-llvm-source DIR] [-clang 'flags'] [-timeout T] [-max-memory MB] [-run N] [-func F] [-llvm-b SPEC] [-a 'flags'] [-b 'flags'] [-keep NAME] [-time-limit T] [-format ll|markdown|lit] FILE [llc flags]"

// A reduceCall holds the options of reduce.
type reduceCall struct {
	view
	options       reduce.Options
	llvmB, format string
	own           [2][]string // the flags of -a and -b
	isPair        bool
}

func reduceCommand(ctx context.Context, args []string, s streams) error {
	var call reduceCall
	options, err := call.parse(args, s)
	if err != nil {
		return err
	}
	sides, err := call.sides(ctx, options, s)
	if err != nil {
		return err
	}
	llvm, err := call.compiler(s)
	if err != nil {
		return err
	}
	defer llvm.Close()

	progress := newProgressLine(s.err)
	defer progress.clear()
	call.options.Progress = func(p reduce.Progress) {
		progress.show(fmt.Sprintf("Reducing: %d of %d lines, after %d candidates. Ctrl-C keeps that.", p.Lines, p.OriginalLines, p.Candidates))
	}
	// An interrupt ends the search, and what it has found is still printed.
	call.options.Func, call.options.Stop = bareName(call.function), ctx.Done()
	lasting := context.WithoutCancel(ctx)
	result, err := reduce.New(llvm).Reduce(lasting, sides, call.options)
	if progress.clear(); err != nil {
		return err
	}
	fmt.Fprintf(s.err, "Reduced from %d lines to %d, after %d candidates.\nKept: %s\n", result.OriginalLines, result.Lines, result.Candidates, result.Keeps)
	if result.Dropped != nil {
		fmt.Fprintln(s.err, "Flags that do not matter:", strings.Join(result.Dropped, " "))
	}
	if result.Unfinished != "" {
		fmt.Fprintf(s.err, "warning: the reduction is unfinished, because %s; reduce its output to go on\n", result.Unfinished)
	}

	if ctx.Err() == nil { // An interrupt from here on gives up the report.
		lasting = ctx
	}
	text := result.File()
	switch call.format {
	case "markdown":
		progress.show("Trying other settings and versions for the report…")
		text, err = bugreport.Markdown(lasting, llvm, why.New(llvm), result)
	case "lit":
		text, err = bugreport.LitTest(lasting, llvm, result)
	}
	if progress.clear(); err != nil { // The result may have taken minutes, and is not to be lost.
		text = result.File()
	}
	_, unwritten := io.WriteString(s.out, text)
	return errors.Join(err, unwritten, ctx.Err())
}

func (call *reduceCall) parse(args []string, s streams) (*flag.FlagSet, error) {
	options := flag.NewFlagSet("reduce", flag.ContinueOnError)
	call.register(options)
	options.StringVar(&call.llvmB, "llvm-b", "", "keep the difference from the LLVM `SPEC`, which is side B")
	for i, name := range []string{"a", "b"} {
		options.Func(name, "add llc `flags` to side "+strings.ToUpper(name)+" only, and keep the difference", func(line string) error {
			words, err := llcflags.ReadTyped(line)
			call.own[i], call.isPair = append(call.own[i], words...), true
			return err
		})
	}
	options.StringVar(&call.options.Keep, "keep", "", "keep the instruction or figure `NAME`, such as v_mad_u64_u32 or spills; with two sides, the difference in it")
	options.DurationVar(&call.options.TimeLimit, "time-limit", reduce.DefaultTimeLimit, "print the best result so far after this `long`")
	options.StringVar(&call.format, "format", "ll", "write as `FORMAT`: ll, markdown (a report for LLVM's tracker) or lit (a test)")
	if err := parseOptions(options, reduceSynopsis, args, s); err != nil {
		return nil, err
	}
	if call.options.TimeLimit <= 0 {
		return nil, errors.New("-time-limit must be above 0")
	}
	call.isPair = call.isPair || call.llvmB != ""
	return options, checkFormat(call.format, "ll", "markdown", "lit")
}

// sides reads the operands, and returns the one compile or the two. As in diff, each LLVM runs a RUN line's tools itself.
func (call *reduceCall) sides(ctx context.Context, options *flag.FlagSet, s streams) ([]compiler.Request, error) {
	path, shared, err := operands(options)
	if err != nil {
		return nil, err
	}
	in, err := readInput(ctx, path, s)
	if err != nil {
		return nil, err
	}
	sides := []compiler.Request{{}}
	if call.isPair {
		sides = append(sides, compiler.Request{})
	}
	for i := range sides {
		run, err := in.choose(call.run, s, call.clang, shared, call.own[i])
		if err != nil {
			return nil, err
		}
		if sides[i], err = in.request(run); err != nil {
			return nil, err
		}
		for _, note := range sides[i].InputNotes() {
			fmt.Fprintf(s.err, "%s: note: %s\n", in.name, note)
		}
		s.err = io.Discard // Side B has the same notes.
	}
	if call.isPair {
		sides[1].LLVM = call.llvmB
	}
	return sides, nil
}

// compiler offers side A's LLVM first, then side B's, and then the others, which a report tries.
func (call *reduceCall) compiler(s streams) (*compiler.Compiler, error) {
	llvm, err := call.compilerWithOthers(s)
	if err != nil || call.llvmB == "" {
		return llvm, err
	}
	defer llvm.Close()
	first, err := llvm.Toolchain("")
	if err != nil {
		return nil, err
	}
	others := []string{call.llvmB}
	for _, t := range llvm.Toolchains() {
		others = append(others, t.Path)
	}
	return call.newCompiler(first.Path, call.sources, s, others...)
}
