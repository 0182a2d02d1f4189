// Package compiler runs LLVM's backend on a source and returns every stage it
// went through as a [capture.Capture].
package compiler

import (
	"context"
	"errors"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Options configure a Compiler. The zero value is ready to use.
type Options struct {
	LLVM     []string
	CacheDir string
	Timeout  time.Duration
	Memory   int64
	Progress func(llvm, message string)
}

// A Compiler runs compiles.
type Compiler struct{}

// A Toolchain is one LLVM that a Compiler offers.
type Toolchain struct{ Name, Version, Path string }

// A Request asks for one compile.
type Request struct {
	Source []byte
	Flags  []string
	LLVM   string
}

// A RefusedError says that the request itself is wrong.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// A Subtarget lists what can be chosen for a target.
type Subtarget struct {
	Triple     string
	Targets    []Target
	Processors []string
	Features   []Feature
}

// A Target is one of LLVM's backends.
type Target struct{ Name, Description, Triple string }

// A Feature is one entry of a target's feature table.
type Feature struct {
	Name, Description string
	Enabled, Default  bool
	Because           string
}

var errNoProbe = errors.New("the probe is not written yet")

// New finds the toolchains.
func New(Options) (*Compiler, error) { return &Compiler{}, nil }

// Close ends the Compiler's processes.
func (*Compiler) Close() error { return nil }

// Toolchains returns the LLVMs on offer, the default first.
func (*Compiler) Toolchains() []Toolchain { return nil }

// Capture compiles a source.
func (*Compiler) Capture(context.Context, Request) (*capture.Capture, error) { return nil, errNoProbe }

// Subtarget describes the subtarget that the request's flags choose.
func (*Compiler) Subtarget(context.Context, Request) (*Subtarget, error) { return nil, errNoProbe }
