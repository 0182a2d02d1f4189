package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// limits hold the options that bound one compile, which every command takes.
type limits struct {
	timeout time.Duration
	memory  uint // in MB
}

func (l *limits) register(options *flag.FlagSet) {
	options.DurationVar(&l.timeout, "timeout", 30*time.Second, "end a compile after this `long`")
	options.UintVar(&l.memory, "max-memory", 2048, "let a compile take this many `MB`")
}

func (l limits) applyTo(options *compiler.Options) error {
	if l.timeout <= 0 || l.memory == 0 {
		return errors.New("-timeout and -max-memory must be above 0")
	}
	options.Timeout, options.Memory = l.timeout, int64(l.memory)<<20
	return nil
}

// registerSources adds -llvm-source, which may be repeated.
func registerSources(options *flag.FlagSet, sources *[]string) {
	options.Func("llvm-source", "take names from LLVM's sources in `DIR`, for each LLVM of their version (default: a build tree's own, or those that the command source fetched)", func(dir string) error {
		*sources = append(*sources, dir)
		return nil
	})
}

// newCompiler makes a Compiler for the LLVM that spec names and any others, or for all that
// are installed. It reports on standard error while it builds a probe or runs TableGen.
func (l limits) newCompiler(spec string, sources []string, s streams, others ...string) (*compiler.Compiler, error) {
	options := compiler.Options{Sources: sources, Progress: func(llvm, message string) {
		if message != "" {
			fmt.Fprintf(s.err, "LLVM %s: %s\n", llvm, message)
		}
	}}
	if spec != "" {
		options.LLVM = append([]string{spec}, others...)
	}
	if err := l.applyTo(&options); err != nil {
		return nil, err
	}
	return compiler.New(options)
}

// A progressLine is redrawn in place on a terminal, and left out elsewhere.
type progressLine struct {
	mu      sync.Mutex
	to      io.Writer // nil unless that is a terminal
	isShown bool
}

func newProgressLine(w io.Writer) *progressLine {
	if !takesEscapes(w) {
		w = nil
	}
	return &progressLine{to: w}
}

func (p *progressLine) show(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.to != nil && (message != "" || p.isShown) {
		fmt.Fprintf(p.to, "\r\x1b[K%.79s", message) // A line that wraps cannot be redrawn.
		p.isShown = message != ""
	}
}

func (p *progressLine) clear() { p.show("") }

// captureShowingProgress compiles with a line of progress on a terminal.
func captureShowingProgress(ctx context.Context, llvm *compiler.Compiler, r compiler.Request, s streams) (*capture.Capture, error) {
	progress := newProgressLine(s.err)
	defer progress.clear()
	r.Progress = progress.show
	return llvm.Capture(ctx, r)
}
