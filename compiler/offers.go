package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/llc"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// pollInterval is how often a tree is looked at for Options.Rebuilt.
const pollInterval = time.Second

// An offer is one tree of LLVM, through all its rebuilds.
type offer struct {
	name    string
	specs   []string // what Options.LLVM called it
	found   toolchain.Toolchain
	options Options
	life    context.Context
	end     context.CancelFunc

	turn    chan struct{} // held while current is replaced
	current atomic.Pointer[edition]
	watched sync.Once
}

// An edition is a tree as one build left it.
type edition struct {
	llvm   toolchain.Toolchain
	stamp  toolchain.Stamp
	limits probe.Limits
	probe  *probe.Probe

	mu     sync.Mutex
	llc    *llc.Runner // once the probe is ruled out
	closed bool
}

// A backend is the probe, or llc in its place.
type backend interface {
	Capture(ctx context.Context, source []byte, flags []string) (*capture.Capture, error)
	Tables(ctx context.Context, source []byte, flags []string) (*probe.Tables, error)
}

// byPromise puts first the LLVMs that are likeliest to give DAGs.
func byPromise(toolchains []toolchain.Toolchain) []toolchain.Toolchain {
	rank := func(t toolchain.Toolchain) int {
		switch {
		case t.Missing != "":
			return 2
		case t.Major > toolchain.Newest:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(toolchains, func(a, b toolchain.Toolchain) int { return cmp.Compare(rank(a), rank(b)) })
	return toolchains
}

func (c *Compiler) add(t toolchain.Toolchain, options Options) *offer {
	if i := slices.IndexFunc(c.offers, func(o *offer) bool { return o.found.LLC == t.LLC }); i >= 0 {
		return c.offers[i]
	}
	name := t.Name
	for n := 2; slices.ContainsFunc(c.offers, func(o *offer) bool { return o.name == name }); n++ {
		name = fmt.Sprintf("%s-%d", t.Name, n)
	}
	o := &offer{name: name, found: t, options: options, turn: make(chan struct{}, 1)}
	o.life, o.end = context.WithCancel(context.Background())
	c.offers = append(c.offers, o)
	return o
}

func (o *offer) describe() Toolchain {
	t := o.found
	if e := o.current.Load(); e != nil {
		t = e.llvm
	}
	return Toolchain{Name: o.name, Version: t.Version, Path: t.LLC}
}

func (o *offer) close() {
	o.end()
	o.turn <- struct{}{}
	defer func() { <-o.turn }()
	if e := o.current.Load(); e != nil {
		e.close()
	}
}

func (o *offer) progress(message string) {
	if o.options.Progress != nil {
		o.options.Progress(o.name, message)
	}
}

// latest returns the tree as it is now, and waits if it is being rebuilt.
func (o *offer) latest(ctx context.Context) (*edition, error) {
	if e := o.current.Load(); e != nil && e.stamp == o.found.Stamp() {
		return e, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
	}
	if o.life.Err() != nil {
		return nil, errors.New("the compiler is closed")
	}
	old, llvm, stamp := o.current.Load(), o.found, o.found.Stamp()
	if old != nil && old.stamp == stamp {
		return old, nil
	}
	var err error
	if old == nil && !stamp.IsFresh() {
		llvm, err = toolchain.Resolve(llvm.LLC) // It may have been rebuilt since it was found.
	} else {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(o.life, cancel)()
		o.progress("waiting for LLVM's files to stop changing")
		llvm, stamp, err = llvm.Settled(ctx)
		o.progress("")
	}
	if err != nil {
		return nil, err
	}
	e := &edition{llvm: llvm, stamp: stamp, limits: probe.Limits{
		Time:   cmp.Or(o.options.Timeout, defaultTimeout),
		Memory: cmp.Or(o.options.Memory, defaultMemory),
		Output: maxOutputSize,
	}}
	e.probe = probe.New(probe.Config{Toolchain: llvm, CacheDir: o.options.CacheDir, Limits: e.limits, Progress: o.progress})
	o.current.Store(e)
	if old != nil {
		old.close()
	}
	if o.options.Rebuilt != nil {
		o.watched.Do(func() { go o.watch(stamp) })
	}
	return e, nil
}

// watch relinks the probe after each rebuild, and then tells of it.
func (o *offer) watch(announced toolchain.Stamp) {
	for {
		select {
		case <-o.life.Done():
			return
		case <-time.After(pollInterval):
		}
		e, err := o.latest(o.life)
		if err != nil || e.stamp == announced {
			continue
		}
		_, _ = e.backend(o.life) // The next compile reports what went wrong.
		if o.life.Err() == nil && e.stamp == o.found.Stamp() {
			announced = e.stamp
			o.options.Rebuilt(o.name)
		}
	}
}

// answer returns what a job gives on the tree as it is now, from the cache if
// it can. A job that a rebuild overtakes starts again.
func answer[V any](ctx context.Context, c *Compiler, o *offer, cache *resultCache[V], source []byte, flags []string,
	job func(context.Context, backend) (value V, keep bool, err error),
) (value V, err error) {
	for {
		e, err := o.latest(ctx)
		if err != nil {
			return value, err
		}
		value, err := cache.get(ctx, contentKey(o.name+" "+e.stamp.Sum, source, flags), func(ctx context.Context) (value V, keep bool, err error) {
			b, err := e.backend(ctx) // Waiting for the probe's build takes no worker.
			if err == nil {
				err = c.inTurn(ctx, func(ctx context.Context) (err error) {
					value, keep, err = job(ctx, b)
					return err
				})
			}
			// llc is read from the tree at each run, so it may have been a newer one.
			if _, isLLC := b.(*llc.Runner); isLLC && err == nil && e.stamp != o.found.Stamp() {
				err = errors.New("llc changed during the compile")
			}
			return value, keep && err == nil, err
		})
		if err == nil || ctx.Err() != nil || e == o.current.Load() && e.stamp == o.found.Stamp() {
			return value, err
		}
	}
}

// backend waits for the probe, or gives llc where there can be none.
func (e *edition) backend(ctx context.Context) (backend, error) {
	e.mu.Lock()
	runner := e.llc
	e.mu.Unlock()
	if runner == nil {
		why, err := e.whyNoProbe(ctx)
		if why == "" {
			return e.probe, err
		}
		e.mu.Lock()
		if e.llc == nil {
			e.llc = llc.New(e.llvm, e.limits, why)
		}
		if runner = e.llc; e.closed {
			runner.Close()
		}
		e.mu.Unlock()
	}
	return runner, runner.Ready(ctx)
}

// whyNoProbe returns "" once the probe runs.
func (e *edition) whyNoProbe(ctx context.Context) (string, error) {
	if e.llvm.Missing != "" {
		return e.llvm.Missing, nil
	}
	err := e.probe.Ready(ctx)
	failure, isBuild := errors.AsType[*probe.BuildError](err)
	if !isBuild {
		return "", err
	}
	why := fmt.Sprintf("the probe could not be built against it (%s); the whole error is in %s, and removing that file or rebuilding LLVM tries again", failure.Cause(), failure.Record)
	if e.llvm.Major > toolchain.Newest {
		why += fmt.Sprintf("; the probe is known to work with LLVM %d to %d", toolchain.Oldest, toolchain.Newest)
	}
	return why, nil
}

func (e *edition) close() {
	e.probe.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.llc != nil {
		e.llc.Close()
	}
}
