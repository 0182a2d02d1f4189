package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// Every function of a source up to this size is captured, because that costs too little to feel.
const smallSource = 64 << 10

// Wanting returns what to capture for someone who looks at the named functions:
// those, or all of a small source. An empty name is passed over.
func Wanting(source []byte, names ...string) capture.Wanted {
	isShort := len(source) <= smallSource
	if isShort && Language(source, nil) == "" {
		return capture.Wanted{}
	}
	wanted := capture.Only(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })...)
	wanted.AllIfSmall = isShort // Three lines of C++ can make megabytes of IR.
	return wanted
}

// IsSmall reports whether [Wanting] gets all functions of a source, as far as its Capture, which may be nil, tells.
func IsSmall(source []byte, c *capture.Capture) bool {
	if c != nil && c.Clang != nil {
		return len(c.Clang.IR) <= smallSource
	}
	return !Wanting(source).Limited
}

// Capture compiles a source, or reads a log. A compile that fails is a result, with a Failure
// and with the stages of the function at fault. The error is a *RefusedError for a wrong request,
// [ErrBusy] for a full queue, the context's once that is done, and otherwise says why LLVM could not run.
//
// Captures are cached and shared, so they must not be changed.
func (c *Compiler) Capture(ctx context.Context, r Request) (*capture.Capture, error) {
	if limit := max(c.sourceSize, maxLogSize); int64(len(r.Source)) > limit {
		return nil, &RefusedError{Reason: fmt.Sprintf("the input is over the limits of %d MB for a source and %d MB for a log", c.sourceSize>>20, limit>>20), TooLarge: true}
	}
	r, err := c.Piped(ctx, r)
	if failed, ok := errors.AsType[*ToolError](err); ok {
		return failed.Result, nil
	} else if err != nil {
		return nil, err
	}
	in := source.Read(r.Source, logs.Is)
	if in.Kind == source.Log {
		return c.readLog(ctx, r, in)
	}
	result, err := c.throughClang(ctx, r, in, func(r Request, in source.Input) (*capture.Capture, error) {
		result, err := c.compile(ctx, r, in)
		if err != nil || result.Status != capture.InvalidInput {
			return result, err
		}
		return c.explainRefusal(ctx, r, in, result), nil
	})
	if err != nil {
		return nil, err
	}
	return c.withInputNotes(ctx, r, *cmp.Or(r.unpiped, &in), result)
}

func (c *Compiler) compile(ctx context.Context, r Request, in source.Input) (*capture.Capture, error) {
	if llcflags.Has(r.Flags, llcflags.AttributeFlag) {
		return c.compileWithAttributes(ctx, r, in)
	}
	job := jobFor(r, in, backend.Job{})
	llvm, err := c.accept(r.LLVM, job)
	if err != nil {
		return nil, err
	}
	var defined []syntax.Definition
	if in.Kind == source.MIR {
		defined = syntax.MIRDefinitions(in.Text)
	} else if in.Kind != source.Bitcode {
		defined = syntax.IRDefinitions(in.Text)
	}
	if i, _ := slices.BinarySearchFunc(defined, r.Line+1, func(d syntax.Definition, line int) int { return d.Line - line }); i > 0 {
		job.Wanted.Names = append(slices.Clip(job.Wanted.Names), defined[i-1].Name)
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (*capture.Capture, error) {
		key := cache.KeyOf(job.Source, llvm.name, b.stamp.Sum, job.Flags, job.SchedulesOnly, job.PressureAfter, job.Wanted, job.Detailed, job.WithoutReasons)
		result, err := c.captures.Get(ctx, key, func(ctx context.Context) (result *capture.Capture, keep bool, err error) {
			err = c.onWorker(ctx, b, job, func(ctx context.Context, runner backend.Backend) (err error) {
				if result, keep, err = captureWithinLimits(ctx, runner, job); err == nil {
					result, err = withPlaceOfFailure(ctx, runner, job, result)
				}
				return err
			})
			if err == nil {
				addLines(result, defined)
				addPositions(result, in.Text)
				err = c.explainUnknownSettings(ctx, r, result)
			}
			return result, keep, err
		})
		if err != nil || r.NoNames {
			return result, err
		}
		return c.withNames(ctx, llvm, b, result, !r.NamesLater)
	})
}

// captureWithinLimits never fails a compile for what it keeps: one that passes a limit runs again
// with no function wanted, and keeps the stages of those that it had finished.
// isRepeatable is false after a time-out, which may be the fault of a busy machine.
func captureWithinLimits(ctx context.Context, runner backend.Backend, job backend.Job) (result *capture.Capture, isRepeatable bool, err error) {
	first, err := runner.Run(ctx, job)
	if err != nil {
		return nil, false, err
	}
	wanted, isRepeatable := job.Wanted, first.Capture.Status != capture.Timeout
	if !first.Capture.PassedLimit() || !wanted.Any() {
		return first.Capture, isRepeatable, nil
	}
	job.Wanted, job.Preview = capture.Only(), nil
	second, err := runner.Run(ctx, job)
	if err != nil {
		return nil, false, err
	}
	if second.Capture.Status == first.Capture.Status {
		return first.Capture, isRepeatable, nil // LLVM passes the limit by itself.
	}
	result = second.Capture.With(first.Capture)
	if lost := result.Lacking(wanted, false); lost != nil {
		note := capture.Diagnostic{Severity: capture.Note, Kind: capture.DidNotFit, Message: lostStagesNote(lost, first.Capture.Failure.Message)}
		result.Diagnostics = append(result.Diagnostics, note)
	}
	return result, isRepeatable && result.Status != capture.Timeout, nil
}

func lostStagesNote(functions []string, cause string) string {
	const named = 5
	if len(functions) == 1 {
		return fmt.Sprintf("@%s has only its assembly, since keeping more passed a limit: %s.", functions[0], cause)
	}
	list := "@" + strings.Join(functions[:min(named, len(functions))], ", @")
	if more := len(functions) - named; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%d functions have only their assembly, since keeping more passed a limit: %s. Ask for fewer at a time. They are %s.", len(functions), cause, list)
}

func addLines(c *capture.Capture, defined []syntax.Definition) {
	lines := make(map[string]int, len(defined))
	for _, d := range defined {
		lines[d.Name] = d.Line
	}
	for _, f := range c.Functions {
		f.Line = lines[f.Name]
	}
}
