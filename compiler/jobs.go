package compiler

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/queue"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// ErrBusy says that the queue of compiles is full, or that the client has too
// many waiting. The same request may succeed later.
var ErrBusy = queue.ErrFull

type clientKey struct{}

// WithClient says whom the compiles under a context are for. Clients take
// turns, and contexts without a name count as one client.
func WithClient(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, clientKey{}, name)
}

// ClientOf returns the name that WithClient gave a context, or "".
func ClientOf(ctx context.Context) string {
	client, _ := ctx.Value(clientKey{}).(string)
	return client
}

// inTurn runs work once it is the client's turn.
func (c *Compiler) inTurn(ctx context.Context, work func(context.Context) error) error {
	return c.queue.Do(ctx, ClientOf(ctx), work)
}

func (c *Compiler) startQueue(workers int) {
	workers = cmp.Or(workers, max(2, runtime.GOMAXPROCS(0)))
	perClient := max(32, 2*workers)
	c.queue = queue.New(queue.Limits{Workers: workers, Waiting: 4 * perClient, WaitingPerClient: perClient, Patience: 500 * time.Millisecond})
	c.background = make(chan struct{}, max(1, workers-1))
}

// BackgroundWorkers returns how many background jobs run at once. They leave one worker free, unless there is only one.
func (c *Compiler) BackgroundWorkers() int { return cap(c.background) }

// Run is for experiments, which compile one request in many ways. It runs the job on
// the request's source, flags and LLVM, and caches nothing. Its errors are those of Capture.
func (c *Compiler) Run(ctx context.Context, r Request, job backend.Job) (*backend.Result, error) {
	r, err := c.Piped(ctx, r)
	if err != nil {
		return nil, err
	}
	result := &backend.Result{}
	placed, err := c.throughClang(ctx, r, source.Read(r.Source, nil), func(r Request, in source.Input) (_ *capture.Capture, err error) {
		if result, err = c.run(ctx, r, in, job); err != nil {
			return nil, err
		}
		return result.Capture, nil
	})
	if err != nil {
		return nil, err
	}
	result.Capture = placed
	return result, nil
}

func (c *Compiler) run(ctx context.Context, r Request, in source.Input, job backend.Job) (*backend.Result, error) {
	if llcflags.Has(r.Flags, llcflags.AttributeFlag) {
		edited, _, err := withAttributes(in, r.Flags)
		if err != nil {
			return nil, err
		}
		in, r.Flags = edited, llcflags.Without(r.Flags, llcflags.AttributeFlag)
	}
	job = jobFor(r, in, job)
	llvm, err := c.accept(r.LLVM, job)
	if err != nil {
		return nil, err
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (result *backend.Result, err error) {
		err = c.onWorker(ctx, b, job, func(ctx context.Context, runner backend.Backend) (err error) {
			if job.Batch != nil || job.Experiment != nil && job.Experiment.Step > 0 {
				result, err = runner.Run(ctx, job)
				return err
			}
			result = &backend.Result{}
			result.Capture, _, err = captureWithinLimits(ctx, runner, job)
			return err
		})
		return result, err
	})
}

// Abilities says what the jobs of Run may ask of the LLVM of that name.
func (c *Compiler) Abilities(ctx context.Context, name string) (backend.Abilities, error) {
	llvm, err := c.accept(name, backend.Job{})
	if err != nil {
		return backend.Abilities{}, err
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (backend.Abilities, error) {
		runner, err := b.backend(ctx, false)
		if err != nil {
			return backend.Abilities{}, err
		}
		return runner.Abilities(), nil
	})
}

// jobFor fills in the part of a job that a request gives.
func jobFor(r Request, in source.Input, job backend.Job) backend.Job {
	job.Source, job.Flags = []byte(in.Text), r.Flags
	job.Wanted, job.Detailed, job.Preview, job.Progress = r.Wanted, r.Detailed, r.Preview, r.Progress
	job.WithoutReasons = job.WithoutReasons || r.WithoutReasons
	job.SchedulesOnly = r.SchedulesOnly && !r.Detailed
	if r.Detailed {
		job.PressureAfter = r.PressureAfter
	}
	if in.Kind == source.MIR && !llcflags.Has(r.Flags, "x") { // llc knows MIR only by the file's name
		job.Flags = append([]string{"-x=mir"}, r.Flags...)
	}
	return job
}

// onWorker gives work the backend for a job, once it is the client's turn.
func (c *Compiler) onWorker(ctx context.Context, b *build, job backend.Job, work func(context.Context, backend.Backend) error) error {
	runner, err := b.backend(ctx, job.NoBuild) // Waiting for the probe's build takes no worker.
	if err != nil {
		return err
	}
	if job.Background {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c.background <- struct{}{}:
			defer func() { <-c.background }()
		}
	}
	err = c.inTurn(ctx, func(ctx context.Context) error { return work(ctx, runner) })
	if refusal, ok := errors.AsType[backend.Refusal](err); ok {
		return &RefusedError{Reason: string(refusal)}
	}
	return err
}
