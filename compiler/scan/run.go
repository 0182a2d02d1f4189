package scan

import (
	"context"
	"math"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// maxWorkers bounds the workers of one scan.
const maxWorkers = 8

// A scan is one call of Run, at work.
type scan struct {
	compiler  *compiler.Compiler
	request   compiler.Request
	inBatches bool // or else each trial needs a compile of its own

	mu          sync.Mutex
	judge       *judge
	report      func(t trial.Trial, done, total int) error
	waiting     []trial.Trial
	done, total int
}

func (s *scan) run(ctx context.Context) error {
	s.total = len(s.waiting)
	count, share := min(s.compiler.BackgroundWorkers(), maxWorkers), 1
	if s.inBatches {
		share = (s.total + count - 1) / count
	}
	workers, ctx := errgroup.WithContext(ctx)
	for range count {
		workers.Go(func() error {
			for trials := s.take(share); len(trials) > 0; trials = s.take(share) {
				if err := s.try(ctx, trials); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func (s *scan) take(n int) (trials []trial.Trial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n = min(n, len(s.waiting))
	trials, s.waiting = s.waiting[:n], s.waiting[n:]
	return trials
}

// try starts a child for as long as trials are left, since a failure ends one.
func (s *scan) try(ctx context.Context, trials []trial.Trial) error {
	for len(trials) > 0 {
		results, err := s.batch(ctx, trials)
		if err != nil {
			return err
		}
		for i, result := range results {
			if err := s.conclude(ctx, trials[i], result); err != nil {
				return err
			}
		}
		trials = trials[len(results):]
	}
	return nil
}

// batch returns the results of the first few trials, with nil where it has none.
func (s *scan) batch(ctx context.Context, trials []trial.Trial) ([]*capture.Capture, error) {
	if !s.inBatches {
		return make([]*capture.Capture, len(trials)), nil
	}
	job, r := backend.Job{Background: true}, s.request
	for _, t := range trials {
		job.Batch = append(job.Batch, t.Processor+strings.Join(t.Features, ","))
	}
	r.Wanted = capture.Only()
	result, err := s.compiler.Run(ctx, r, job)
	switch {
	case err != nil:
		return nil, err
	case result.Batch == nil: // LLVM was rebuilt, and has lost its probe.
		return make([]*capture.Capture, len(trials)), nil
	}
	return result.Batch, nil
}

func (s *scan) compile(ctx context.Context, t trial.Trial, wanted capture.Wanted) (*capture.Capture, error) {
	r := s.request
	r.Flags, r.Wanted = changedFlags(r.Flags, t), wanted
	result, err := s.compiler.Run(ctx, r, backend.Job{Background: true})
	if err != nil {
		return nil, err
	}
	return result.Capture, nil
}

// conclude reports a trial, given its result from a batch or nil.
func (s *scan) conclude(ctx context.Context, t trial.Trial, c *capture.Capture) (err error) {
	if c == nil {
		if c, err = s.compile(ctx, t, s.request.Wanted); err != nil {
			return err
		}
	}
	s.mu.Lock()
	t = s.judge.outcome(t, c)
	s.mu.Unlock()
	if t.Outcome == trial.DifferentCode {
		if t, err = s.locate(ctx, t, c); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.done++
	return s.report(t, s.done, s.total)
}

// locate finds the stage at which a trial's code begins to differ. In a large module it looks at the first function that changed.
func (s *scan) locate(ctx context.Context, t trial.Trial, c *capture.Capture) (_ trial.Trial, err error) {
	base, r := s.judge.base, s.request
	if !r.Wanted.Any() {
		if changed := compare.Captures(base, c, s.judge.options()).Changed(math.MaxInt); changed != nil {
			r.Wanted = capture.Only(changed[0])
			if base, err = s.compiler.Capture(ctx, r); err != nil {
				return t, err
			}
		}
	}
	if !c.Holds(r.Wanted, false) {
		if c, err = s.compile(ctx, t, r.Wanted); err != nil {
			return t, err
		}
	}
	return s.judge.difference(t, base, c), nil
}
