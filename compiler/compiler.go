// Package compiler runs LLVM's backend on a source and returns the stages that it
// went through as a [capture.Capture].
package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
	"github.com/isel-explorer/isel-explorer/compiler/internal/queue"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/internal/cache"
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
	// Sources lists folders of LLVM's sources, from which a detailed compile takes names. Each serves
	// the toolchains of its version. A build tree has its own, and FetchSources puts some into the cache.
	Sources []string
	// CacheDir keeps the built probes, fetched sources and the names from them. The default is isel-explorer in the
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
	// builds or its TableGen runs, and with the message "" when that ends. Calls come from other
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
	installs   []*install
	noLLVM     error // why there are no installs
	sources    []checkout.Checkout
	namers     map[*install]*namer
	sourceSize int64
	queue      *queue.Queue
	background chan struct{} // one entry for each worker that background jobs hold or wait for
	captures   *cache.Cache[*capture.Capture]
	subtargets *cache.Cache[*Subtarget]
	piped      *cache.Cache[[]byte]
	frontends  *frontends
}

// A Toolchain is one LLVM that a Compiler offers.
type Toolchain struct {
	Name    string // for Request.LLVM: the major version, such as "22", and "22-2" for a second of that version
	Version string // such as "22.1.8"
	Path    string // of its llc
	Sources string // the folder of its sources, or ""
}

// Major returns the number of its release, such as 22.
func (t Toolchain) Major() int { return majorOf(t.Version) }

// A Request asks for what `llc FLAGS < SOURCE` does.
type Request struct {
	Source []byte   // IR, MIR, bitcode, a log of llc's or source code, told apart by content
	Flags  []string // final: the source's RUN lines are not read. [llcflags.Clang] carries clang's
	LLVM   string   // a Toolchain's name or an entry of Options.LLVM; empty for the default

	// Through lists the tools that the source is piped through before llc, as a RUN line asks. See RequestFor.
	Through []lit.Tool
	// Folders are for a source that the user has named on the command line; see ForFile.
	Folders Folders

	// Wanted says whose stages to capture. Where they do not all fit in the limits, some
	// functions have only their assembly, and a note says which. A log has all that it holds.
	Wanted capture.Wanted
	// Line, if set, also wants the function that holds this line of the source.
	Line int
	// Detailed asks for the wanted functions' rewrites and lineage too, which take longer
	// and change no text. A log and an LLVM without the probe have none to give.
	Detailed bool
	// WithoutReasons leaves the C++ functions, the candidates, the facts about nodes and the steps of ordinary machine passes out of those details.
	WithoutReasons bool
	// NamesLater does not wait for TableGen, which takes most of a minute the first time that
	// a target's names are wanted. The Capture then has NamesPending, and no names.
	NamesLater bool
	// NoNames leaves the sources alone, for a caller that would show nothing from them.
	NoNames bool

	// SchedulesOnly gives the wanted functions their Schedules, and of their stages only the input, the schedulers and the assembly.
	// It is far cheaper than Detailed, and is ignored with it. An LLVM without the probe ignores it too.
	SchedulesOnly bool
	// PressureAfter narrows Detailed to the live ranges after one machine pass, and the lineage that leads there.
	// It leaves out the passes on IR, and all stages between that pass and the assembly.
	PressureAfter string

	// Preview, if set, asks for one stage ahead of the rest. A compile that is
	// detailed or cached, or that another caller started, has none.
	Preview *Preview
	// Progress, if set, is told twice a second what a slow compile is working on. It may be
	// called from another goroutine, and is not for a compile that another caller started.
	Progress func(message string)

	ownFeatures string        // a function's "target-features"; see For
	unpiped     *source.Input // what the source was before Piped
}

// A Preview asks for one stage ahead of the rest.
type Preview = backend.Preview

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
		captures:   cache.New(captureCacheSize, (*capture.Capture).Size),
		subtargets: cache.New(subtargetCacheSize, subtargetSize),
		piped:      cache.New(pipedCacheSize, func(module []byte) int { return len(module) }),
		frontends:  newFrontends(),
	}
	c.startQueue(options.Workers)
	if options.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder to keep the probe in: %w", err)
		}
		options.CacheDir = filepath.Join(dir, "isel-explorer")
	}
	for _, dir := range options.Sources {
		sources, err := checkout.Open(dir)
		if err != nil {
			return nil, err
		}
		c.sources = append(c.sources, sources)
	}
	for _, spec := range options.LLVM {
		t, err := toolchain.Resolve(spec)
		if err != nil {
			return nil, err
		}
		llvm := c.add(t, options)
		llvm.specs = append(llvm.specs, spec)
	}
	if len(options.LLVM) == 0 {
		c.noLLVM = errors.New("no LLVM is installed; " + toolchain.InstallAdvice(toolchain.Newest))
		for _, t := range toolchain.SortByProbeSupport(toolchain.Installed()) {
			c.add(t, options)
		}
	}
	c.namers = map[*install]*namer{}
	for _, llvm := range c.installs {
		c.namers[llvm] = newNamer(llvm)
	}
	return c, nil
}

// Close ends the Compiler's processes, and with them any compile or build.
func (c *Compiler) Close() error {
	for _, llvm := range c.installs {
		llvm.close()
		c.namers[llvm].store.Close()
	}
	return nil
}

// Toolchains returns the LLVMs on offer, the default first.
func (c *Compiler) Toolchains() []Toolchain {
	var toolchains []Toolchain
	for _, llvm := range c.installs {
		toolchains = append(toolchains, c.describe(llvm))
	}
	return toolchains
}

// Revision changes whenever one of the LLVMs is rebuilt.
func (c *Compiler) Revision() (revision string) {
	for _, llvm := range c.installs {
		revision += llvm.found.Stamp().Sum + " "
	}
	return revision
}

// Toolchain returns the LLVM that a Request of that name runs on.
func (c *Compiler) Toolchain(name string) (Toolchain, error) {
	llvm, err := c.installNamed(name)
	if err != nil {
		return Toolchain{}, err
	}
	return c.describe(llvm), nil
}

func (c *Compiler) describe(llvm *install) Toolchain {
	t := llvm.describe()
	sources, _ := c.sourcesOf(llvm) // A compile tells what is wrong with them.
	t.Sources = sources.Dir
	return t
}

// accept checks what can be checked without LLVM, and picks the toolchain.
func (c *Compiler) accept(name string, job backend.Job) (*install, error) {
	if int64(len(job.Source)) > c.sourceSize {
		return nil, &RefusedError{Reason: fmt.Sprintf("the source is over the limit of %.4g MB; cut it down with llvm-extract", float64(c.sourceSize)/(1<<20)), TooLarge: true}
	}
	if reason := llcflags.Refusal(job.Flags); reason != "" {
		return nil, &RefusedError{Reason: reason}
	}
	return c.installNamed(name)
}

func (c *Compiler) installNamed(name string) (*install, error) {
	if len(c.installs) == 0 {
		return nil, c.noLLVM
	}
	var names []string
	for _, llvm := range c.installs {
		if name == "" || slices.Contains(llvm.specs, name) {
			return llvm, nil
		}
		names = append(names, llvm.name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return c.installs[i], nil
	}
	return nil, &RefusedError{Reason: fmt.Sprintf("LLVM %q is not on offer: choose from %s", name, strings.Join(names, ", "))}
}
