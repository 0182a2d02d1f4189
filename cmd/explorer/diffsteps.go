package main

import (
	"context"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// addFirstSteps compiles both sides again with their steps, to find where the functions part.
// Beside the first function it takes as many as have budget bytes of assembly together.
func (r *diffResult) addFirstSteps(ctx context.Context, compilers [2]*compiler.Compiler, budget int) error {
	a, b := r.captures[0], r.captures[1]
	if a.Origin != capture.FromProbe || b.Origin != capture.FromProbe {
		return nil
	}
	var chosen []*functionResult
	requests := r.requests
	for side := range requests {
		requests[side].Wanted, requests[side].Detailed, requests[side].NoNames = capture.Only(), true, true
	}
	for i := range r.Functions {
		f := &r.Functions[i]
		if f.First != f.compared.First || !lineage.MayPart(f.compared, a.Function(f.A), b.Function(f.B)) {
			continue
		}
		if size := len(b.Function(f.B).Assembly()); chosen == nil || size <= budget {
			chosen, budget = append(chosen, f), budget-size
			requests[0].Wanted.Names, requests[1].Wanted.Names = append(requests[0].Wanted.Names, f.A), append(requests[1].Wanted.Names, f.B)
		}
	}
	if chosen == nil {
		return nil
	}
	detailed, err := compiler.CapturePair(ctx, compilers, requests, compare.Options{}, 0)
	if err != nil {
		return err
	}
	for _, f := range chosen {
		f.FirstStep = lineage.FirstParting(f.compared, detailed[0].Function(f.A), detailed[1].Function(f.B))
	}
	return nil
}

func firstStepText(f functionResult) string {
	if f.FirstStep == nil {
		return ""
	}
	return fmt.Sprintf("\n== %s: first step that differs\nA: %s\nB: %s\n", either(f.A, f.B), partingText(f.FirstStep.A), partingText(f.FirstStep.B))
}

func partingText(p *lineage.PartingStep) string {
	if p == nil {
		return "takes no such step"
	}
	text := fmt.Sprintf("%s, step %d: %s", p.Stage, p.Step, p.Opcode)
	if p.Became != "" {
		text += " -> " + p.Became
	}
	if p.How != "" {
		text += "  [" + p.How + "]"
	}
	if p.IsByCode {
		text += "  " + byFunction(capture.Site{Function: p.Function})
	}
	return text
}
