// Package probe builds and runs the probe: a C++ program that does what llc
// does, and reports what LLVM's backend did on the way. docs/internals/probe.md says how
// it works.
package probe

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/assemble"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/build"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

//go:embed src
var sources embed.FS

// A Config says which probe to run, and how.
type Config struct {
	Toolchain toolchain.Toolchain
	CacheDir  string
	Limits    backend.Limits
	Progress  func(message string) // called during a build, and with "" at its end
}

func (c Config) build() build.Config {
	return build.Config{Toolchain: c.Toolchain, Sources: sources, CacheDir: c.CacheDir, Progress: c.Progress, Check: selfCheck}
}

// A BuildError says that there can be no probe for this LLVM.
type BuildError = build.Error

// A Probe runs jobs on one LLVM. It is safe for concurrent use.
type Probe struct {
	config Config
	life   context.Context
	end    context.CancelFunc

	mu      sync.Mutex
	current *launch
}

// A launch is one attempt to get a server running, which all jobs share.
type launch struct {
	done   chan struct{}
	server *server
	err    error
}

var (
	errClosed      = errors.New("the compiler is closed")
	errServerDied  = errors.New("the probe's server ended or hung")
	errChildKilled = errors.New("the compile was killed from outside; the machine may be short of memory")
)

// New returns a Probe that builds and starts when it is first used.
func New(config Config) *Probe {
	life, end := context.WithCancel(context.Background())
	return &Probe{config: config, life: life, end: end}
}

// Close ends the server, its children and any build.
func (p *Probe) Close() {
	p.mu.Lock()
	p.end()
	last := p.current
	p.mu.Unlock()
	if last != nil {
		p.retire(last)
	}
}

// Ready waits until the probe is built and running.
func (p *Probe) Ready(ctx context.Context) error {
	_, err := p.running(ctx)
	return err
}

// IsBuilt reports whether the probe can start without a build.
func (p *Probe) IsBuilt() bool { return build.IsBuilt(p.config.build()) }

// Abilities says that the probe can do all that a Job may ask.
func (p *Probe) Abilities() backend.Abilities {
	return backend.Abilities{Experiments: true, Batches: true}
}

// Run runs a job in a child of the server.
func (p *Probe) Run(ctx context.Context, j backend.Job) (*backend.Result, error) {
	if !j.Background {
		return p.run(ctx, j)
	}
	// On a busy machine a child of the lowest priority is slow even to die, so nobody waits for that.
	var result *backend.Result
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = p.run(ctx, j)
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-ended:
		return result, err
	}
}

// backgroundPatience is how many times its limit on CPU time a child of the
// lowest priority may take by the clock.
const backgroundPatience = 10

// A child is the work of one forked process.
type child struct {
	source  []byte
	request request
	limits  backend.Limits
	// follow reads the report while the child writes it. If it returns false, the child is killed.
	follow func(report io.Reader, stdout io.ReaderAt) bool
}

func (s *server) runJob(ctx context.Context, j backend.Job, llvm string, limits backend.Limits) (*backend.Result, error) {
	assembler := assemble.New(j, llvm, limits)
	assembler.Symbols = s.symbols
	c := child{j.Source, requestFor(j, limits), limits, assembler.Read}
	if j.Background {
		c.limits.Time = max(limits.Time, limits.Time*backgroundPatience) // It may overflow.
	}
	exit, err := s.run(ctx, c)
	if err != nil {
		return nil, err
	}
	return assembler.Finish(exit)
}

// maxAttempts bounds the tries of a job whose process is lost through no fault of its own.
const maxAttempts = 3

func (p *Probe) run(ctx context.Context, j backend.Job) (*backend.Result, error) {
	for attempt := 1; ; attempt++ {
		l, err := p.running(ctx)
		if err != nil {
			return nil, err
		}
		result, err := l.server.runJob(ctx, j, p.config.Toolchain.Version, p.config.Limits)
		if errors.Is(err, errServerDied) {
			p.retire(l)
		} else if !errors.Is(err, errChildKilled) {
			return result, err
		}
		if attempt == maxAttempts {
			return nil, fmt.Errorf("LLVM %s: %w", p.config.Toolchain.Name, err)
		}
	}
}

// running waits for a server. The launch belongs to the Probe, so it outlives
// a caller who stops waiting.
func (p *Probe) running(ctx context.Context) (*launch, error) {
	p.mu.Lock()
	if p.life.Err() != nil {
		p.mu.Unlock()
		return nil, errClosed
	}
	if p.current == nil {
		p.current = &launch{done: make(chan struct{})}
		go p.launch(p.current)
	}
	l := p.current
	p.mu.Unlock()

	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.done:
	}
	if l.err != nil {
		p.retire(l) // The next job tries again: the user may have mended the cause.
	}
	return l, l.err
}

func (p *Probe) launch(l *launch) {
	defer close(l.done)
	program, err := build.Obtain(p.life, p.config.build())
	if err == nil {
		l.server, err = startServer(p.life, program)
	}
	if err != nil {
		l.err = fmt.Errorf("the probe for LLVM %s: %w", p.config.Toolchain.Version, err)
	}
}

func (p *Probe) retire(l *launch) {
	<-l.done
	p.mu.Lock()
	if p.current == l {
		p.current = nil
	}
	p.mu.Unlock()
	if l.server != nil {
		l.server.stop()
	}
}
