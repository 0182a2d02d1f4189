package compiler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// ScanOptions say what a scan changes, and what it looks at.
type ScanOptions struct {
	Processors bool   // try each processor, and not each feature
	Func       string // judge only this function; empty for all
}

// Scan compiles a request once with each of its target's features flipped, or
// once for each processor. It calls report with each trial as that ends, in no
// fixed order and never concurrently. A request that fails in the backend is
// scanned too. One that is a log, or that LLVM cannot read, is refused; the
// other errors are those of Capture.
func (c *Compiler) Scan(ctx context.Context, r Request, o ScanOptions, report func(t Trial, done, total int)) error {
	offer, err := c.accept(r)
	if err != nil {
		return err
	}
	in := source.Read(r.Source, logs.Is)
	if in.Kind == source.Log {
		return &RefusedError{Reason: "a log cannot be scanned, because a scan compiles the source again: give the IR or MIR"}
	}
	r.Detailed = false
	base, err := c.Capture(ctx, r)
	switch {
	case err != nil:
		return err
	case base.Status == capture.InvalidInput:
		return &RefusedError{Reason: "nothing can be scanned until LLVM accepts the source and flags: " + base.Failure.Message}
	case o.Func != "" && base.Function(o.Func) == nil:
		return &RefusedError{Reason: fmt.Sprintf("there is no function %q to scan", o.Func)}
	}
	subtarget, err := c.Subtarget(ctx, r)
	if err != nil {
		return err
	}
	e, err := offer.latest(ctx)
	if err != nil {
		return err
	}
	b, err := e.backend(ctx)
	if err != nil {
		return err
	}
	s := &scan{
		compiler: c, backend: b, source: []byte(in.Text), flags: flagsFor(in, r.Flags),
		judge: newScanJudge(base.Unpacked(), o.Func), report: report, waiting: plannedTrials(subtarget, o),
	}
	if err = s.run(ctx); err != nil && ctx.Err() == nil && e.stamp != offer.found.Stamp() {
		return errors.New("LLVM was rebuilt during the scan; scan again")
	}
	return err
}

func plannedTrials(s *Subtarget, o ScanOptions) (trials []Trial) {
	if o.Processors {
		for _, name := range s.Processors {
			trials = append(trials, Trial{Processor: name})
		}
		return trials
	}
	for _, f := range s.Features {
		unknown := s.Unknown && f.Because == ""
		if unknown || !f.Enabled {
			trials = append(trials, Trial{Features: []string{"+" + f.Name}})
		}
		if unknown || f.Enabled {
			trials = append(trials, Trial{Features: []string{"-" + f.Name}})
		}
	}
	return trials
}

// scanFlags returns the request's flags with the trial's processor or feature.
func (t Trial) scanFlags(flags []string) []string {
	if t.Processor != "" {
		return llcflags.Layer(flags, []string{"-mcpu=" + t.Processor})
	}
	return append(slices.Clip(flags), "-mattr="+t.Features[0])
}
