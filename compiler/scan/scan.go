// Package scan finds which features or processors change a compile. docs/scan.md has the method.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// Options say what a scan changes, and what it looks at.
type Options struct {
	Processors bool   // try each processor, and not each feature
	Func       string // judge only this function; empty for all
}

// Run compiles a request once with each of its target's features flipped, or
// once for each processor. It calls report with each trial as that ends, in no
// fixed order and never concurrently. A request that fails in the backend is
// scanned too. One that is a log, or that LLVM cannot read, is refused; the
// other errors are those of Capture.
func Run(ctx context.Context, c *compiler.Compiler, r compiler.Request, o Options, report func(t trial.Trial, done, total int)) error {
	r, err := c.Piped(ctx, r)
	if err != nil {
		return err
	}
	r = compiler.Request{Source: r.Source, Flags: r.Flags, Folders: r.Folders, LLVM: r.LLVM, Wanted: o.Wanted(r)}
	revision := c.Revision()
	base, err := c.Capture(ctx, r)
	switch {
	case err != nil:
		return err
	case base.Origin == capture.FromLog:
		return &compiler.RefusedError{Reason: "a log cannot be scanned, because a scan compiles the source again: give the IR or MIR"}
	case base.Status == capture.InvalidInput:
		return &compiler.RefusedError{Reason: "nothing can be scanned until LLVM accepts the source and flags: " + base.Failure.Message}
	case o.Func != "" && base.Function(o.Func) == nil:
		return &compiler.RefusedError{Reason: fmt.Sprintf("there is no function %q to scan", o.Func)}
	}
	if o.Processors && llcflags.TripleProcessor(base.Triple) != "" {
		r.Flags = llcflags.ParseSettings(r.Flags).ForAnyProcessor(base.Triple).Flags()
	}
	planned, err := plannedTrials(ctx, c, r, base, o)
	if err != nil {
		return err
	}
	abilities, err := c.Abilities(ctx, r.LLVM)
	if err != nil {
		return err
	}
	s := &scan{
		compiler: c, request: r, judge: newJudge(base, o.Func), waiting: planned,
		// The new pass manager's hooks serve one compile, and each trial of source code needs IR of its own.
		inBatches: abilities.Batches && base.Clang == nil && !stopsEarly(r.Flags) && !llcflags.Has(r.Flags, "enable-new-pm"),
	}
	s.report = func(t trial.Trial, done, total int) error {
		if c.Revision() != revision {
			return errors.New("LLVM was rebuilt during the scan; scan again")
		}
		report(t, done, total)
		return nil
	}
	return s.run(ctx)
}

// Wanted returns what a scan captures of the request with nothing changed.
func (o Options) Wanted(r compiler.Request) capture.Wanted {
	if o.Func == "" && stopsEarly(r.Flags) {
		return capture.Wanted{} // Without assembly, functions are judged by their last stage.
	}
	return compiler.Wanting(r.Source, o.Func)
}

// stopsEarly reports whether the flags end the pipeline before there is assembly.
func stopsEarly(flags []string) bool {
	return llcflags.Has(flags, "stop-before", "stop-after", "run-pass", "passes", "p") || cmp.Or(llcflags.Value(flags, "filetype"), "asm") != "asm"
}

// plannedTrials returns each processor, or each flip of a feature as one of the judged functions has it.
func plannedTrials(ctx context.Context, c *compiler.Compiler, r compiler.Request, base *capture.Capture, o Options) (trials []trial.Trial, err error) {
	if o.Processors {
		s, err := c.Subtarget(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, name := range s.Processors {
			trials = append(trials, trial.Trial{Processor: name})
		}
		return trials, nil
	}
	functions := base.Functions
	if o.Func != "" || len(functions) == 0 {
		functions = []*capture.Function{base.Function(o.Func)}
	}
	asked, planned := map[[2]string]bool{}, map[string]bool{}
	for _, f := range functions {
		processor, features := compiler.Attributes(base.Triple, f)
		if asked[[2]string{processor, features}] {
			continue
		}
		asked[[2]string{processor, features}] = true
		s, err := c.Subtarget(ctx, r.For(base, f))
		if err != nil {
			return nil, err
		}
		for _, entry := range s.Flips() {
			if !planned[entry] {
				planned[entry], trials = true, append(trials, trial.Trial{Features: []string{entry}})
			}
		}
	}
	return trials, nil
}

// changedFlags returns the request's flags with the trial's processor or feature.
func changedFlags(flags []string, t trial.Trial) []string {
	if t.Processor != "" {
		return llcflags.Layer(flags, []string{"-mcpu=" + t.Processor})
	}
	return append(slices.Clip(flags), "-mattr="+t.Features[0])
}
