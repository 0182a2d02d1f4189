package compiler

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

const pipedCacheSize = 32 << 20

// RequestFor returns the request that does what a RUN line does with a source.
func RequestFor(raw []byte, run lit.RunLine) (Request, error) {
	input, err := run.Input(raw)
	if err != nil {
		return Request{}, &RefusedError{Reason: err.Error()}
	}
	return Request{Source: input, Flags: run.Flags, Through: run.Tools}, nil
}

// A ToolError says that one of the tools of Request.Through failed. Capture gives its Result in place of it.
type ToolError struct{ Result *capture.Capture }

func (e *ToolError) Error() string { return e.Result.Failure.Message }

// Piped returns the request with its source as the tools of Through leave it, and no more tools.
// That is always bitcode, since the lines of their text are not those of the user's.
func (c *Compiler) Piped(ctx context.Context, r Request) (Request, error) {
	if len(r.Through) == 0 {
		return r, nil
	}
	for _, tool := range r.Through {
		if reason := tool.Refusal(); reason != "" {
			return r, &RefusedError{Reason: reason}
		}
	}
	llvm, err := c.accept(r.LLVM, backend.Job{Source: r.Source})
	if err != nil {
		return r, err
	}
	module, err := onCurrentBuild(ctx, llvm, func(b *build) ([]byte, error) {
		return c.piped.Get(ctx, cache.KeyOf(r.Source, llvm.name, b.stamp.Sum, r.Through), func(ctx context.Context) (module []byte, keep bool, err error) {
			err = c.inTurn(ctx, func(ctx context.Context) (err error) {
				module, err = b.pipe(ctx, r)
				return err
			})
			return module, true, err
		})
	})
	if err == nil {
		r.Source, r.Through, r.unpiped = module, nil, new(source.Read(r.Source, nil))
	}
	return r, err
}

func (b *build) pipe(ctx context.Context, r Request) (module []byte, err error) {
	module = []byte(CleanText(r.Source))
	tools := r.Through
	if llcflags.Has(tools[len(tools)-1].Flags, "S") {
		tools = append(slices.Clip(tools), lit.Tool{Program: "opt"}) // which keeps the order of uses that the text gives
	}
	for i, tool := range tools {
		var failed *capture.Capture
		if module, failed, err = b.runTool(ctx, tool, module); err != nil {
			return nil, err
		}
		if failed != nil {
			if i > 0 {
				failed.Failure.Line, failed.Failure.Column = 0, 0
			}
			failed.Flags = append([]string{}, r.Flags...)
			return nil, &ToolError{failed}
		}
	}
	if !source.IsBitcode(module) {
		return nil, &RefusedError{Reason: "the RUN line's " + tools[len(tools)-1].Program + " writes no module for llc to read"}
	}
	return module, nil
}

// runTool runs one of the programs beside the build's llc in the sandbox. It returns its output, or else how it failed.
func (b *build) runTool(ctx context.Context, tool lit.Tool, input []byte) (output []byte, failed *capture.Capture, err error) {
	path := filepath.Join(filepath.Dir(b.llvm.LLC), strings.Replace(filepath.Base(b.llvm.LLC), "llc", tool.Program, 1))
	program, err := sandbox.Find(ctx, path)
	if err != nil || path == b.llvm.LLC {
		return nil, nil, cmp.Or[error](ctx.Err(), &RefusedError{Reason: fmt.Sprintf("the RUN line needs %s, which LLVM %s does not have beside its llc; in a build tree, build the target %[1]s", tool.Program, b.llvm.Version)})
	}
	limited, kill := context.WithTimeout(ctx, b.limits.Time)
	defer kill()
	// Naming the input makes any other input file an error.
	cmd := program.Command(limited, sandbox.Policy{Memory: b.limits.Memory}, slices.Concat([]string{"-", "-o", "-"}, tool.Flags)...)
	stdout, stderr := &sandbox.BoundedText{Room: b.limits.Output, Full: kill}, &sandbox.BoundedText{Room: b.limits.Output, Full: kill}
	cmd.Args[0] = tool.Program // Its messages start with that, and a link may come to hold them.
	cmd.Env = append(cmd.Env, "LLVM_DISABLE_SYMBOLIZATION=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), stdout, stderr
	err = cmd.Run()
	status, failure := capture.Failed, &capture.Failure{}
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err == nil:
		return []byte(stdout.String()), nil, nil
	case cmd.ProcessState == nil:
		return nil, nil, fmt.Errorf("the %s of LLVM %s did not start", tool.Program, b.llvm.Version)
	case stdout.Room < 0 || stderr.Room < 0:
		status, failure.Message = capture.TooLarge, "it passed the limit on output"
	case limited.Err() != nil:
		status, failure.Message = capture.Timeout, "it passed the limit on time"
	default:
		said, _, _ := strings.Cut(stderr.String(), "\n")
		failure.Message = cmp.Or(strings.TrimPrefix(said, tool.Program+": "), cmd.ProcessState.String())
		if read := logs.ReadLLC("", stderr.String(), nil); read.Failure != nil {
			status, failure = read.Status, &capture.Failure{Message: read.Failure.Message, Line: read.Failure.Line, Column: read.Failure.Column}
		}
	}
	failure.Message = fmt.Sprintf("%s failed, before llc: %s", tool.Program, failure.Message)
	return nil, &capture.Capture{Version: capture.Version, LLVM: b.llvm.Version, Status: status, Failure: failure, Functions: []*capture.Function{}}, nil
}
