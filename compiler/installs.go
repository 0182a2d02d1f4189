package compiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/llc"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// pollInterval is how often a tree is looked at for Options.Rebuilt.
const pollInterval = time.Second

// An install is one tree of LLVM, through all its rebuilds.
type install struct {
	name    string
	specs   []string // what Options.LLVM called it
	found   toolchain.Toolchain
	options Options
	life    context.Context
	end     context.CancelFunc

	turn    chan struct{} // held while current is replaced
	current atomic.Pointer[build]
	watched sync.Once
}

// A build is an install as one build of LLVM left it.
type build struct {
	llvm   toolchain.Toolchain
	stamp  toolchain.Stamp
	limits backend.Limits
	probe  *probe.Probe

	mu     sync.Mutex
	llc    *llc.Runner // once the probe is ruled out
	spare  *llc.Runner // for jobs that will not wait for the probe's build
	closed bool
}

func (c *Compiler) add(t toolchain.Toolchain, options Options) *install {
	if i := slices.IndexFunc(c.installs, func(in *install) bool { return in.found.LLC == t.LLC }); i >= 0 {
		return c.installs[i]
	}
	name := t.Name
	for n := 2; slices.ContainsFunc(c.installs, func(in *install) bool { return in.name == name }); n++ {
		name = fmt.Sprintf("%s-%d", t.Name, n)
	}
	in := &install{name: name, found: t, options: options, turn: make(chan struct{}, 1)}
	in.life, in.end = context.WithCancel(context.Background())
	c.installs = append(c.installs, in)
	return in
}

func (in *install) describe() Toolchain {
	t := in.found
	if b := in.current.Load(); b != nil {
		t = b.llvm
	}
	return Toolchain{Name: in.name, Version: t.Version, Path: t.LLC}
}

func (in *install) close() {
	in.end()
	in.turn <- struct{}{}
	defer func() { <-in.turn }()
	if b := in.current.Load(); b != nil {
		b.close()
	}
}

func (in *install) progress(message string) {
	if in.options.Progress != nil {
		in.options.Progress(in.name, message)
	}
}

// latest returns the tree as it is now, and waits if it is being rebuilt.
func (in *install) latest(ctx context.Context) (*build, error) {
	if b := in.current.Load(); b != nil && b.stamp == in.found.Stamp() {
		return b, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case in.turn <- struct{}{}:
		defer func() { <-in.turn }()
	}
	if in.life.Err() != nil {
		return nil, errors.New("the compiler is closed")
	}
	old, llvm, stamp := in.current.Load(), in.found, in.found.Stamp()
	if old != nil && old.stamp == stamp {
		return old, nil
	}
	var err error
	if old == nil && !stamp.IsFresh() {
		llvm, err = toolchain.Resolve(llvm.LLC) // It may have been rebuilt since it was found.
	} else {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(in.life, cancel)()
		in.progress("waiting for LLVM's files to stop changing")
		llvm, stamp, err = llvm.Settled(ctx)
		in.progress("")
	}
	if err != nil {
		return nil, err
	}
	b := &build{llvm: llvm, stamp: stamp, limits: in.options.limits()}
	b.probe = probe.New(probe.Config{Toolchain: llvm, CacheDir: in.options.CacheDir, Limits: b.limits, Progress: in.progress})
	in.current.Store(b)
	if old != nil {
		old.close()
	}
	if in.options.Rebuilt != nil {
		in.watched.Do(func() { go in.watch(stamp) })
	}
	return b, nil
}

// watch relinks the probe after each rebuild, and then tells of it.
func (in *install) watch(announced toolchain.Stamp) {
	for {
		select {
		case <-in.life.Done():
			return
		case <-time.After(pollInterval):
		}
		b, err := in.latest(in.life)
		if err != nil || b.stamp == announced {
			continue
		}
		_, _ = b.backend(in.life, false) // The next compile reports what went wrong.
		if in.life.Err() == nil && b.stamp == in.found.Stamp() {
			announced = b.stamp
			in.options.Rebuilt(in.name)
		}
	}
}

// onCurrentBuild runs work on the install as it is now. Work that a rebuild overtakes starts again.
func onCurrentBuild[V any](ctx context.Context, in *install, work func(*build) (V, error)) (value V, err error) {
	for {
		b, err := in.latest(ctx)
		if err != nil {
			return value, err
		}
		value, err := work(b)
		if err == nil || ctx.Err() != nil || b == in.current.Load() && b.stamp == in.found.Stamp() {
			return value, err
		}
	}
}

// backend waits for the probe, or gives llc where there can be none. With noBuild, it also gives llc in place of building one.
func (b *build) backend(ctx context.Context, noBuild bool) (backend.Backend, error) {
	if noBuild && !b.probe.IsBuilt() {
		return b.runner(ctx, &b.spare, "its probe is not built")
	}
	b.mu.Lock()
	isRuledOut := b.llc != nil
	b.mu.Unlock()
	if isRuledOut {
		return b.runner(ctx, &b.llc, "")
	}
	why, err := b.whyNoProbe(ctx)
	if why == "" {
		return b.probe, err
	}
	return b.runner(ctx, &b.llc, why)
}

// runner returns the llc in one of the build's fields, which it makes on first use.
func (b *build) runner(ctx context.Context, field **llc.Runner, whyNoProbe string) (backend.Backend, error) {
	b.mu.Lock()
	if *field == nil {
		*field = llc.New(b.llvm, b.stamp, b.limits, whyNoProbe)
	}
	runner := *field
	if b.closed {
		runner.Close()
	}
	b.mu.Unlock()
	return runner, runner.Ready(ctx)
}

// whyNoProbe returns "" once the probe runs.
func (b *build) whyNoProbe(ctx context.Context) (string, error) {
	if b.llvm.Missing != "" {
		return b.llvm.Missing, nil
	}
	err := b.probe.Ready(ctx)
	failure, isBuild := errors.AsType[*probe.BuildError](err)
	if !isBuild {
		return "", err
	}
	why := fmt.Sprintf("the probe could not be built against it (%s); the whole error is in %s, and removing that file or rebuilding LLVM tries again", failure.Cause(), failure.Record)
	if b.llvm.Major > toolchain.Newest {
		why += fmt.Sprintf("; the probe is known to work with LLVM %d to %d", toolchain.Oldest, toolchain.Newest)
	}
	return why, nil
}

func (b *build) close() {
	b.probe.Close()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for _, runner := range []*llc.Runner{b.llc, b.spare} {
		if runner != nil {
			runner.Close()
		}
	}
}
