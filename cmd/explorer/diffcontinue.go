package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/resume"
)

// A continuation says whose MIR both sides went on from.
type continuation struct {
	From  string   `json:"from"` // "a" or "b"
	Stage string   `json:"stage"`
	Notes []string `json:"notes"`
}

// atLasting is the value of -continue that stands for the stage of the lasting difference.
const atLasting = "lasting"

var mirWriters = map[string]int{"": resume.Either, "a": 0, "b": 1}

// continued returns the requests with which both sides go on from one's MIR, for -continue.
func (call *diffCall) continued(ctx context.Context, requests [2]compiler.Request, captures [2]*capture.Capture) ([2]compiler.Request, *continuation, error) {
	var options compare.Options
	if call.function != "" {
		var err error
		if options.FuncA, _, err = call.functionPair(captures[0], captures[1]); err != nil {
			return requests, nil, err
		}
	}
	functions := compare.Captures(captures[0], captures[1], options).Functions
	if len(functions) == 0 {
		return requests, nil, errors.New("-continue: no function was compiled")
	}
	f := functions[max(slices.IndexFunc(functions, func(f *compare.Function) bool { return f.Lasting() != nil && !f.SameInstructions }), 0)]
	name, stage := cmp.Or(f.B, f.A), view{stage: call.continueAfter}.stageName()
	if stage == atLasting {
		if stage = cmp.Or(f.Lasting(), &compare.Lasting{}).Stage; stage == "" {
			return requests, nil, fmt.Errorf("-continue: no lasting difference of @%s is known; name a stage", name)
		}
	}
	var sides [2]resume.Side
	for i, letter := range []string{"A", "B"} {
		sides[i] = resume.Side{Name: fmt.Sprintf("%s (LLVM %s)", letter, captures[i].LLVM), Compile: call.sides[i].compiler.Capture, Request: requests[i], Capture: captures[i]}
	}
	c, err := resume.Continue(ctx, sides, name, stage, mirWriters[call.continueFrom])
	if err != nil {
		return requests, nil, fmt.Errorf("-continue: %w", err)
	}
	for i := range c.Requests {
		c.Requests[i].Wanted, c.Requests[i].Progress = requests[i].Wanted, requests[i].Progress
		if wanted := requests[i].Wanted; wanted.AllIfSmall { // That asks about the IR of source code, which this no longer is.
			c.Requests[i].Wanted = compiler.Wanting(c.Requests[i].Source, wanted.Names...)
		}
	}
	return c.Requests, &continuation{[]string{"a", "b"}[c.From], c.Stage, c.Notes}, nil
}
