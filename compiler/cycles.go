package compiler

import (
	"cmp"
	"context"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/mca"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Simulation is a block of assembly, and the machine that it was compiled for.
type Simulation = mca.Block

// SimulationOf describes a block of a function's assembly.
func SimulationOf(c *capture.Capture, f *capture.Function, block syntax.AsmBlock) Simulation {
	settings := llcflags.ParseSettings(c.Flags)
	processor, features := Attributes(c.Triple, f)
	code := strings.Join(block.Code, "\n") + "\n"
	if strings.Contains(c.Asm, "\t.intel_syntax") {
		code = ".intel_syntax noprefix;" + code
	}
	return Simulation{
		Triple: c.Triple, Processor: cmp.Or(processor, settings.CPU, llcflags.TripleProcessor(c.Triple)),
		Features: strings.Join(append(llcflags.Features(features), settings.Features...), ","), Code: code,
	}
}

// Cycles has the llvm-mca of the LLVM of that name estimate a block's cycles. It takes its turn as a compile does.
func (c *Compiler) Cycles(ctx context.Context, name string, s Simulation) (*capture.Estimate, error) {
	llvm, err := c.installNamed(name)
	if err != nil {
		return nil, err
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (e *capture.Estimate, err error) {
		err = c.inTurn(ctx, func(ctx context.Context) (err error) {
			e, err = mca.Estimate(ctx, b.llvm, b.limits, s)
			return err
		})
		return e, err
	})
}
