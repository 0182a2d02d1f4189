package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
)

const knownInput = `define i32 @known(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}
`

// selfCheck has a new probe compile a known input, because a linker or a hook
// can go wrong without a word.
func selfCheck(ctx context.Context, program string, unmatched features.Unmatched) error {
	if unmatched.Loses(features.Passes) { // llc shows more than such a probe would.
		return fmt.Errorf("the pass manager's interface has changed: %v", unmatched)
	}
	s, err := startServer(ctx, program)
	if err != nil {
		return err
	}
	defer s.stop()
	limits := backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 64 << 20}
	listed, err := s.runJob(ctx, backend.Job{Tables: true}, "", limits)
	if err != nil {
		return fmt.Errorf("it was built, but does not run: %w", err)
	}

	// A build of LLVM may lack the host's target, and not all use SelectionDAG.
	triples := []string{listed.Tables.Triple}
	for _, target := range listed.Tables.Targets {
		triples = append(triples, target.Triple)
	}
	var first error
	for _, triple := range triples {
		result, err := s.runJob(ctx, backend.Job{Source: []byte(knownInput), Flags: []string{"-mtriple=" + triple}}, "", limits)
		if err == nil {
			err = checkKnownCapture(result.Capture, unmatched)
		}
		if err == nil {
			return nil
		}
		if first == nil {
			first = fmt.Errorf("it was built, but fails on a known input for %s: %w", triple, err)
		}
	}
	return first
}

func checkKnownCapture(c *capture.Capture, unmatched features.Unmatched) error {
	if c.Failure != nil {
		return errors.New(c.Failure.Message)
	}
	f := c.Function("known")
	if f == nil || !strings.Contains(c.Asm, "known") {
		return errors.New("the function is missing")
	}
	stages := []string{capture.Input, "finalize-isel", capture.Asm}
	if !unmatched.Loses(features.DAGs) {
		stages = append(stages, capture.Initial, capture.TypeLegalized, capture.Legalized, capture.Selected)
	}
	for _, name := range stages {
		if f.Stage(name) == nil {
			return fmt.Errorf("the stage %s is missing", name)
		}
	}
	byPattern := func(s capture.Selection) bool { return s.By == capture.Pattern }
	if trace := f.Stage(capture.Trace); !unmatched.Loses(features.Trace) && (trace == nil || !slices.ContainsFunc(trace.DAGs[0].Trace, byPattern)) {
		return errors.New("the trace shows no pattern")
	}
	return nil
}
