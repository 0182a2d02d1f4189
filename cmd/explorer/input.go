package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// The limit on a log. The Compiler applies the lower one on a source.
const maxInputSize = 64 << 20

// An input is a FILE operand with its content.
type input struct {
	name   string // as messages call it
	path   string // "-" for standard input
	source []byte
}

// readInput reads a file, or standard input for "-".
func readInput(ctx context.Context, path string, s streams) (input, error) {
	in := input{name: path, path: path}
	if path == "-" {
		in.name = "<stdin>"
	}
	// A terminal or a pipe can block for ever, and must not hold up an interrupt.
	done := make(chan error, 1)
	go func() {
		var err error
		in.source, err = readSource(path, s.in)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return input{}, ctx.Err()
	case err := <-done:
		if len(in.source) > maxInputSize {
			return input{}, fmt.Errorf("%s is larger than the limit of 16 MB for a source, and %d MB for a log; cut it down with llvm-extract", in.name, maxInputSize>>20)
		}
		return in, err
	}
}

func readSource(path string, from io.Reader) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	return io.ReadAll(io.LimitReader(from, maxInputSize+1))
}

// operands splits what follows a command's options into FILE and llc's flags.
func operands(options *flag.FlagSet) (path string, llcFlags []string, err error) {
	if options.NArg() == 0 {
		return "", nil, errors.New("no FILE given: name a file of LLVM IR, or - for standard input")
	}
	llcFlags = slices.DeleteFunc(slices.Clone(options.Args()[1:]), func(word string) bool { return word == "--" })
	for _, word := range llcflags.Typed(llcFlags) {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if strings.HasPrefix(word, "-") && options.Lookup(name) != nil {
			return "", nil, fmt.Errorf("-%s goes before FILE; what follows FILE is for llc", name)
		}
	}
	return options.Arg(0), llcFlags, nil
}

// misplacedFlag tells where a flag goes that a command does not know, since it is probably llc's, or returns "".
func misplacedFlag(options *flag.FlagSet, synopsis string, args []string, err error) string {
	name, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	i := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg, "-")+"=", name+"=")
	})
	switch {
	case !isUnknown || i < 0:
		return ""
	case strings.Contains(synopsis, "[llc flags]"):
		return fmt.Sprintf("\nIf it is llc's, it goes after FILE: explorer %s FILE %s", options.Name(), args[i])
	case options.Name() == "serve":
		return "\nIf it is llc's, give it in the page, or after FILE to a command such as show"
	}
	return ""
}

// request reads a command's operands.
func (v view) request(ctx context.Context, options *flag.FlagSet, s streams) (in input, r compiler.Request, err error) {
	path, llcFlags, err := operands(options)
	if err != nil {
		return in, r, err
	}
	if in, err = readInput(ctx, path, s); err != nil {
		return in, r, err
	}
	run, err := in.choose(v.run, s, v.clang, llcFlags)
	if err != nil {
		return in, r, err
	}
	if r, err = in.request(run); err != nil || r.Through == nil {
		return in, r, err
	}
	llvm, err := v.newCompiler(v.llvm, v.sources, s)
	if err != nil {
		return in, r, err
	}
	defer llvm.Close()
	return in, piped(ctx, llvm, r), nil
}

// request returns the compile that a RUN line, or else only its flags, makes of the input.
func (in input) request(run lit.RunLine) (compiler.Request, error) {
	r, err := compiler.RequestFor(in.source, run)
	if err != nil {
		return r, err
	}
	return r.ForFile(in.path)
}

// piped returns the request for what llc reads, which is what an export holds. If a tool fails, the compile tells why.
func piped(ctx context.Context, llvm *compiler.Compiler, r compiler.Request) compiler.Request {
	if piped, err := llvm.Piped(ctx, r); err == nil {
		return piped
	}
	return r
}

// compilerFor offers the other installed LLVMs too if the input is a bug report, since one may reproduce its failure.
func (v view) compilerFor(r compiler.Request, s streams) (*compiler.Compiler, error) {
	if r.ReportsFailure() {
		return v.compilerWithOthers(s)
	}
	return v.newCompiler(v.llvm, v.sources, s)
}

// compile runs the view's LLVM once.
func (v view) compile(ctx context.Context, r compiler.Request, s streams) (*capture.Capture, error) {
	llvm, err := v.compilerFor(r, s)
	if err != nil {
		return nil, err
	}
	defer llvm.Close()
	return captureShowingProgress(ctx, llvm, r, s)
}

// choose returns the input's Nth llc RUN line, with layers on top of its flags, and says what there is to say of it.
func (in input) choose(run uint, s streams, layers ...[]string) (lit.RunLine, error) {
	chosen, err := lit.Choose(in.source, int(run), layers...)
	if err != nil {
		return chosen, fmt.Errorf("-run %d: in %s, %w", run, in.name, err)
	}
	if warning := chosen.Warning(); warning != "" {
		fmt.Fprintf(s.err, "%s:%d: warning: %s\n", in.name, chosen.Line, warning)
	}
	for _, note := range chosen.Notes {
		fmt.Fprintf(s.err, "%s:%d: note: %s\n", in.name, chosen.Line, note)
	}
	return chosen, nil
}
