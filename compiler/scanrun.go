package compiler

import (
	"context"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// maxLanesPerScan bounds the workers of one scan.
const maxLanesPerScan = 8

// newScanLanes leaves one worker that no scan takes, unless there is only one.
func newScanLanes(workers int) chan struct{} {
	return make(chan struct{}, max(1, workersOrDefault(workers)-1))
}

// A scan is one call of Scan, at work.
type scan struct {
	compiler *Compiler
	backend  backend
	source   []byte
	flags    []string
	batcher  *probe.Probe // nil if each trial needs a compile of its own

	mu          sync.Mutex
	judge       *scanJudge
	report      func(t Trial, done, total int)
	waiting     []Trial
	done, total int
}

func (s *scan) run(ctx context.Context) error {
	s.total = len(s.waiting)
	// The new pass manager's hooks serve one compile.
	usesNewPM := llcflags.Has(s.flags, "enable-new-pm")
	if !s.judge.stopsEarly && !usesNewPM {
		s.batcher, _ = s.backend.(*probe.Probe)
	}
	count, share := min(cap(s.compiler.scanLanes), maxLanesPerScan), 1
	if s.batcher != nil {
		share = (s.total + count - 1) / count
	}
	lanes, ctx := errgroup.WithContext(ctx)
	for range count {
		lanes.Go(func() error {
			for trials := s.take(share); len(trials) > 0; trials = s.take(share) {
				if err := s.try(ctx, trials); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return lanes.Wait()
}

func (s *scan) take(n int) (trials []Trial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n = min(n, len(s.waiting))
	trials, s.waiting = s.waiting[:n], s.waiting[n:]
	return trials
}

// try starts a child for as long as trials are left, since a failure ends one.
func (s *scan) try(ctx context.Context, trials []Trial) error {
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
func (s *scan) batch(ctx context.Context, trials []Trial) (results []*capture.Capture, err error) {
	if s.batcher == nil {
		return make([]*capture.Capture, len(trials)), nil
	}
	var changes []string
	for _, t := range trials {
		changes = append(changes, t.Processor+strings.Join(t.Features, ","))
	}
	err = s.inLane(ctx, func(ctx context.Context) (err error) {
		results, err = s.batcher.Batch(ctx, s.source, s.flags, changes)
		return err
	})
	return results, err
}

// conclude reports a trial. One that a batch does not settle gets a whole Capture.
func (s *scan) conclude(ctx context.Context, t Trial, batched *capture.Capture) error {
	if batched != nil && s.judged(ctx, t, batched, false) {
		return ctx.Err()
	}
	var whole *capture.Capture
	err := s.inLane(ctx, func(ctx context.Context) (err error) {
		if p, isProbe := s.backend.(*probe.Probe); isProbe {
			whole, err = p.CaptureInBackground(ctx, s.source, t.scanFlags(s.flags))
		} else {
			whole, err = s.backend.Capture(sandbox.WithLowPriority(ctx), s.source, t.scanFlags(s.flags))
		}
		return err
	})
	if err != nil {
		return err
	}
	s.judged(ctx, t, whole, true)
	return ctx.Err()
}

// judged reports a trial unless that takes stages which c does not have.
func (s *scan) judged(ctx context.Context, t Trial, c *capture.Capture, isWhole bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t = s.judge.outcome(t, c); t.Outcome == DifferentCode {
		if !isWhole {
			return false
		}
		t = s.judge.difference(t, c)
	}
	if ctx.Err() == nil {
		s.done++
		s.report(t, s.done, s.total)
	}
	return true
}

// inLane runs work on one of the workers that scans may have.
func (s *scan) inLane(ctx context.Context, work func(context.Context) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case s.compiler.scanLanes <- struct{}{}:
		defer func() { <-s.compiler.scanLanes }()
	}
	return s.compiler.inTurn(ctx, work)
}
