// Package probe builds and runs the probe: a C++ program that does what llc
// does, and reports what LLVM's backend did on the way. docs/probe.md says how
// it works.
package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// Limits bound one run of LLVM.
type Limits struct {
	Time   time.Duration
	Memory int64
	Output int64 // for each of stdout, stderr and the report; a Capture may take twice this
}

func (l Limits) room() int64 { return 2 * l.Output }

// A Config says which probe to run, and how.
type Config struct {
	Toolchain toolchain.Toolchain
	CacheDir  string
	Limits    Limits
	Progress  func(message string) // called during a build, and with "" at its end
}

// A Refusal is the reason why the probe will not take a command line.
type Refusal string

func (r Refusal) Error() string { return string(r) }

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

// Capture does what `llc FLAGS < source` does.
func (p *Probe) Capture(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
	return p.capture(ctx, "compile", source, flags, nil)
}

// CapturePacked does the same, and leaves texts and DAGs to be decoded when they are asked for. preview may be nil.
func (p *Probe) CapturePacked(ctx context.Context, source []byte, flags []string, preview *Preview) (*capture.Capture, error) {
	return p.capture(ctx, "compile", source, flags, &packOptions{preview})
}

// CaptureDetailed does the same, and records rewrites and lineage too.
func (p *Probe) CaptureDetailed(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
	c, err := p.capture(ctx, "detailed", source, flags, nil)
	if err == nil {
		c.Detailed = true
		addMIRLines(c, source)
	}
	return c, err
}

// packOptions are nil for a Capture that is decoded whole.
type packOptions struct{ preview *Preview }

func (p *Probe) capture(ctx context.Context, kind string, source []byte, flags []string, pack *packOptions) (*capture.Capture, error) {
	var d *decoder
	limits := p.config.Limits
	out, err := p.run(ctx, job{kind: kind, stdin: source, flags: flags, limits: limits, follow: func(report io.Reader, stdout io.ReaderAt) {
		d = newDecoder(newReport(&pacer{Reader: report, tick: func() { tellProgress(ctx, d) }, last: time.Now()}, limits.room()))
		d.stdout, d.capture.LLVM, d.capture.Flags = stdout, p.config.Toolchain.Version, append([]string{}, flags...)
		if pack != nil {
			d.packer = newPacker(pack.preview)
		}
		d.readAll()
	}})
	if err != nil {
		return nil, err
	}
	return d.finish(out, limits)
}

// A job is the work of one forked child.
type job struct {
	kind   string
	stdin  []byte
	flags  []string
	limits Limits
	// If set, this reads the report while the child writes it, and the outcome has none.
	// A read that finds nothing new waits a moment and returns no bytes.
	follow func(report io.Reader, stdout io.ReaderAt)
}

// request spells the job as the child reads it.
func (j job) request() []byte {
	words := []string{j.kind, strconv.FormatInt(j.limits.Memory, 10), strconv.FormatInt(j.limits.Output, 10), "llc"}
	var b []byte
	for _, word := range append(words, j.flags...) {
		b = append(append(b, word...), 0)
	}
	return b
}

// An outcome is all that a child left behind.
type outcome struct {
	stdout, stderr string
	report         []byte
	exitCode       int
	signal         syscall.Signal // 0 if it exited
	signalName     string
	timedOut       bool
	outputTooLarge bool
	verdicts       []Verdict // once the report is decoded
}

// A child's exit codes, as in src/Confine.h.
const (
	exitOutOfMemory = 86
	exitOutOfStack  = 88
)

// maxAttempts bounds the tries of a job whose process is lost through no fault of its own.
const maxAttempts = 3

func (p *Probe) run(ctx context.Context, j job) (*outcome, error) {
	for attempt := 1; ; attempt++ {
		l, err := p.running(ctx)
		if err != nil {
			return nil, err
		}
		out, err := l.server.run(ctx, j)
		if errors.Is(err, errServerDied) {
			p.retire(l)
		} else if !errors.Is(err, errChildKilled) {
			return out, err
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
	program, err := obtain(p.life, p.config)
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
