// Package compiler runs LLVM's backend on a source and returns every stage it
// went through as a [capture.Capture].
package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/queue"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

const (
	defaultTimeout    = 30 * time.Second
	defaultMemory     = 2 << 30
	defaultSourceSize = 16 << 20
	maxOutputSize     = 96 << 20

	captureCacheSize   = 64 << 20
	subtargetCacheSize = 4 << 20
)

// Options configure a Compiler. The zero value is ready to use.
type Options struct {
	// LLVM lists the toolchains to offer, the default first. Each is a major
	// version, or the path of an llc, an install or a build tree. Empty means
	// every installed LLVM: newest first, and those that the probe can use
	// before those that only have an llc.
	LLVM []string
	// CacheDir keeps the built probes. The default is isel-explorer in the
	// user's cache folder.
	CacheDir string
	// Timeout bounds one compile. The default is 30 seconds.
	Timeout time.Duration
	// Memory bounds one compile, in bytes. The default is 2 GB.
	Memory int64
	// SourceSize bounds a source, in bytes. The default is 16 MB.
	SourceSize int64
	// Workers is how many compiles run at once. The default is the number of
	// cores, and at least 2.
	Workers int
	// Progress, if set, is called with a Toolchain's name while its probe
	// builds, and with the message "" when that ends. Calls come from other
	// goroutines, and may overlap for different toolchains.
	Progress func(llvm, message string)
	// Rebuilt, if set, is called with a Toolchain's name after its files have
	// changed and its probe is ready again. Only toolchains that have been used
	// are watched. Calls come from other goroutines. Compiles notice a rebuild
	// whether or not it is set.
	Rebuilt func(llvm string)
}

// A Compiler runs compiles. It is safe for concurrent use.
type Compiler struct {
	offers     []*offer
	noLLVM     error // why there are no offers
	sourceSize int64
	queue      *queue.Queue
	scanLanes  chan struct{} // one entry for each worker that scans hold or wait for
	captures   *resultCache[*capture.Capture]
	subtargets *resultCache[*Subtarget]

	explanations *resultCache[*Explanation]
}

// A Toolchain is one LLVM that a Compiler offers.
type Toolchain struct {
	Name    string // for Request.LLVM: the major version, such as "22", and "22-2" for a second of that version
	Version string // such as "22.1.8"
	Path    string // of its llc
}

// A Request asks for what `llc FLAGS < SOURCE` does.
type Request struct {
	Source []byte   // IR, MIR, bitcode or a log of llc's, told apart by content
	Flags  []string // final: the source's RUN lines are not read
	LLVM   string   // a Toolchain's name or an entry of Options.LLVM; empty for the default

	// Detailed asks for rewrites and lineage too, which take longer and change no
	// text. A log and an LLVM without the probe have none to give.
	Detailed bool

	// Packed allows a Capture whose stages are packed: see [capture.Packing]. It
	// suits a caller that will look at a few stages of a compile that may be large.
	Packed bool

	// Preview, if set, asks a packed compile for one stage ahead of the rest.
	Preview *Preview

	// Progress, if set, is told twice a second what a slow compile is working on. It may be
	// called from another goroutine, and is not for a compile that another caller started.
	Progress func(message string)
}

// A Preview names a function's stage. A DAG phase is ready once the function is selected, and any other stage once it is printed.
type Preview struct {
	Function string // the first stands in for one that the source lacks
	Stage    string
	// Show is given a Capture with no Status, in which only that function has stages. It is called from
	// another goroutine, and must not wait. A compile that is cached, or that another caller started, has no preview.
	Show func(*capture.Capture)
}

// A RefusedError says that the request itself is wrong.
type RefusedError struct {
	Reason   string
	TooLarge bool // the source is over Options.SourceSize
}

func (e *RefusedError) Error() string { return e.Reason }

// New finds the toolchains, and starts nothing: a probe is built on first use.
// It fails if one that the options name has no llc. If they name none and
// none is installed, it is each compile that fails, and says what to install.
func New(options Options) (*Compiler, error) {
	if options.Timeout < 0 || options.Memory < 0 || options.SourceSize < 0 || options.Workers < 0 {
		return nil, errors.New("the limits on time, memory, source size and workers must be positive")
	}
	c := &Compiler{
		sourceSize: cmp.Or(options.SourceSize, defaultSourceSize),
		queue:      newQueue(options.Workers),
		scanLanes:  newScanLanes(options.Workers),
		captures:   newResultCache[*capture.Capture](captureCacheSize, captureSize),
		subtargets: newResultCache[*Subtarget](subtargetCacheSize, subtargetSize),

		explanations: newResultCache(explanationCacheSize, explanationSize),
	}
	if options.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder to keep the probe in: %w", err)
		}
		options.CacheDir = filepath.Join(dir, "isel-explorer")
	}
	for _, spec := range options.LLVM {
		t, err := toolchain.Resolve(spec)
		if err != nil {
			return nil, err
		}
		o := c.add(t, options)
		o.specs = append(o.specs, spec)
	}
	if len(options.LLVM) == 0 {
		c.noLLVM = errors.New("no LLVM is installed; " + toolchain.InstallAdvice(toolchain.Newest))
		for _, t := range byPromise(toolchain.Installed()) {
			c.add(t, options)
		}
	}
	return c, nil
}

// Close ends the Compiler's processes, and with them any compile or build.
func (c *Compiler) Close() error {
	for _, o := range c.offers {
		o.close()
	}
	return nil
}

// Toolchains returns the LLVMs on offer, the default first.
func (c *Compiler) Toolchains() []Toolchain {
	var toolchains []Toolchain
	for _, o := range c.offers {
		toolchains = append(toolchains, o.describe())
	}
	return toolchains
}

// compile runs LLVM on a source that is clean.
func (c *Compiler) compile(ctx context.Context, r Request) (*capture.Capture, error) {
	o, err := c.accept(r)
	if err != nil {
		return nil, err
	}
	key := append([]string{fmt.Sprint("detailed=", r.Detailed, " packed=", r.Packed && !r.Detailed)}, r.Flags...)
	return answer(ctx, c, o, c.captures, r.Source, key, func(ctx context.Context, b backend) (*capture.Capture, bool, error) {
		run := b.Capture
		if p, isProbe := b.(*probe.Probe); isProbe && r.Detailed {
			run = p.CaptureDetailed
		} else if isProbe && r.Packed {
			run = func(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
				return p.CapturePacked(ctx, source, flags, (*probe.Preview)(r.Preview))
			}
		}
		result, err := run(probe.WithProgress(ctx, r.Progress), r.Source, r.Flags)
		if refusal, ok := errors.AsType[probe.Refusal](err); ok {
			err = &RefusedError{Reason: string(refusal)}
		}
		// A time-out may be the fault of a busy machine.
		return result, err == nil && result.Status != capture.Timeout, err
	})
}

// accept checks what can be checked without LLVM, and picks the toolchain.
func (c *Compiler) accept(r Request) (*offer, error) {
	if int64(len(r.Source)) > c.sourceSize {
		return nil, &RefusedError{Reason: fmt.Sprintf("the source is over the limit of %.4g MB; cut it down with llvm-extract", float64(c.sourceSize)/(1<<20)), TooLarge: true}
	}
	if reason := llcflags.Refusal(r.Flags); reason != "" {
		return nil, &RefusedError{Reason: reason}
	}
	if len(c.offers) == 0 {
		return nil, c.noLLVM
	}
	var names []string
	for _, o := range c.offers {
		if r.LLVM == "" || slices.Contains(o.specs, r.LLVM) {
			return o, nil
		}
		names = append(names, o.name)
	}
	if i := slices.Index(names, r.LLVM); i >= 0 {
		return c.offers[i], nil
	}
	return nil, &RefusedError{Reason: fmt.Sprintf("LLVM %q is not on offer: choose from %s", r.LLVM, strings.Join(names, ", "))}
}
