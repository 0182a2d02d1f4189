// Package reduce cuts an input down while a failure, a difference between two compiles or an instruction stays.
// LLVM's own llvm-reduce proposes the cuts, and the Compiler judges them. docs/reduce.md has the method.
package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

const (
	// DefaultTimeLimit is how long a reduction goes on, unless its Options say otherwise.
	DefaultTimeLimit = 10 * time.Minute

	mostAtOnce    = 4
	mostPerClient = 2
)

// Options adjust a reduction. The zero value keeps the failure, or the difference in instructions.
type Options struct {
	Func string // empty for the function that fails, or differs most
	// Keep names a mnemonic or a figure. One side keeps some of it, and two sides the direction in which it differs.
	Keep string

	KeepSettings bool // drop no flag, and leave the function's processor and features alone
	Foreground   bool // run at the priority of any compile, for a caller whose answer waits for this

	// A reduction ends early, with the best result so far, once TimeLimit has passed or Stop is closed.
	TimeLimit time.Duration
	Stop      <-chan struct{}

	// Progress, if set, is called after each candidate.
	Progress func(Progress)
}

// Progress says how far a reduction has come.
type Progress struct {
	Keeps                string // the goal, in words
	Text                 string // the best so far
	OriginalLines, Lines int
	Candidates           int
}

// A Result is a reduced input. The goal holds for it with the original flags too.
type Result struct {
	Progress
	Goal       Goal
	IsMIR      bool
	Sides      []Side
	Dropped    []string // the flags and features that do not matter
	Unfinished string   // why the reduction ended early, or ""
}

// A Side is one way to compile the input.
type Side struct {
	Name  string // what sets it apart from the other side, such as "LLVM 19.1.7" or "-mattr=+zbb"
	LLVM  compiler.Toolchain
	Flags []string
}

// Request returns a side's compile of a text.
func (s Side) Request(text string) compiler.Request {
	return compiler.Request{Source: []byte(text), Flags: s.Flags, LLVM: s.LLVM.Name}
}

// Command returns a shell command that gives llc a file and the flags, and prints the code. A wrapper, such as "not", may be empty.
// Attributes among the flags are set by sed.
func (r *Result) Command(wrapper string, flags []string, file string) string {
	plain := llcflags.Command(llcflags.Without(flags, llcflags.AttributeFlag))
	llc := strings.TrimSpace(wrapper + " " + plain)
	switch sed, isPiped := strings.CutSuffix(llcflags.Command(flags), " | "+plain); {
	case isPiped && r.IsMIR:
		return sed + " " + file + " | " + llc + " -x=mir"
	case isPiped:
		return sed + " " + file + " | " + llc
	case r.IsMIR: // llc knows MIR by the file's name.
		return llc + " -o - " + file
	}
	return llc + " < " + file
}

// RunLine returns the Command as a RUN line, with more at its end.
func (r *Result) RunLine(wrapper string, flags []string, more string) string {
	const file = "\x00"
	command := strings.NewReplacer("%", "%%", file, "%s").Replace(r.Command(wrapper, flags, file))
	return r.Comment(strings.TrimSpace("RUN: " + command + " " + more))
}

// Comment returns a line of comment in the result's language.
func (r *Result) Comment(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
	if r.IsMIR {
		return "# " + text + "\n"
	}
	return "; " + text + "\n"
}

// File returns the text under RUN lines that give its flags.
func (r *Result) File() string {
	var lines []string
	for _, side := range r.Sides {
		lines = append(lines, r.RunLine("", side.Flags, ""))
	}
	return strings.Join(slices.Compact(lines), "") + r.Text
}

// FileName is what reports call the text.
func (r *Result) FileName() string {
	if r.IsMIR {
		return "reduced.mir"
	}
	return "reduced.ll"
}

// A Reducer runs a few reductions at a time on one Compiler. It is safe for concurrent use.
type Reducer struct {
	compiler *compiler.Compiler

	mu      sync.Mutex
	clients []string // of the reductions under way
}

// New returns a Reducer.
func New(c *compiler.Compiler) *Reducer { return &Reducer{compiler: c} }

// ErrBusy says that too many reductions are under way.
var ErrBusy = errors.New("too many reductions are under way; try again once one has ended")

func (x *Reducer) admit(client string) (leave func(), err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(x.clients), func(name string) bool { return name == client })
	if len(x.clients) >= mostAtOnce || len(x.clients)-len(others) >= mostPerClient {
		return nil, ErrBusy
	}
	x.clients = append(x.clients, client)
	return func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		at := slices.Index(x.clients, client)
		x.clients = slices.Delete(x.clients, at, at+1)
	}, nil
}

var errStopped = errors.New("it was stopped")

// Reduce reduces the source of one request, or that which the two sides of a comparison share.
// An input with nothing to keep is refused, with a *compiler.RefusedError.
func (x *Reducer) Reduce(ctx context.Context, requests []compiler.Request, o Options) (*Result, error) {
	leave, err := x.admit(compiler.ClientOf(ctx))
	if err != nil {
		return nil, err
	}
	defer leave()
	stoppable, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-o.Stop:
			stop(errStopped)
		case <-stoppable.Done():
		}
	}()
	r := &reduction{compiler: x.compiler, options: o, verdicts: map[[32]byte]bool{}}
	if err := r.start(stoppable, requests); errors.Is(context.Cause(stoppable), errStopped) && r.Keeps == "" {
		return nil, errors.New("the reduction was stopped before it began")
	} else if err != nil {
		return nil, err
	}

	limit := cmp.Or(o.TimeLimit, DefaultTimeLimit)
	working, cancel := context.WithTimeoutCause(stoppable, limit, fmt.Errorf("its limit of %v has passed", limit))
	defer cancel()
	// Only the search has low priority. Somebody waits for the few compiles before it and after it.
	if r.isBackground = !o.Foreground; r.isBackground {
		working = sandbox.WithLowPriority(working)
	}
	early := r.shrink(working)
	if early == nil && !o.KeepSettings {
		early = r.dropSettings(working)
	}
	if early != nil {
		early = cmp.Or(context.Cause(working), early)
		if working.Err() == nil && !r.hasBegun {
			return nil, early
		}
		r.Unfinished = early.Error()
	}
	r.isBackground = false
	if err := r.tidy(ctx); err != nil {
		return nil, err
	}
	r.nameSides()
	return &r.Result, nil
}
