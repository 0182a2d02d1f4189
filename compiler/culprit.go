package compiler

import (
	"cmp"
	"context"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// withPlaceOfFailure compiles again, with the details of the function at fault if it lacks them.
// Only then does a failure know its phase, its node or instruction, and its line.
func withPlaceOfFailure(ctx context.Context, runner backend.Backend, job backend.Job, c *capture.Capture) (*capture.Capture, error) {
	if c.Failure == nil || c.PassedLimit() {
		return c, nil
	}
	f, hasDetails := c.Function(c.Failure.Function), c.Origin == capture.FromProbe
	mayBeVerifier := c.Status == capture.InvalidInput && c.Failure.Line == 0 && c.Triple != "" && hasDetails && !job.Detailed
	if f != nil && (f.AssemblyOnly || hasDetails && !f.Detailed) || mayBeVerifier {
		job.Wanted, job.Detailed, job.Preview = capture.Only(c.Failure.Function), true, nil
		again, err := runner.Run(ctx, job)
		if err == nil && again.Capture.PassedLimit() && f != nil && f.AssemblyOnly {
			job.Detailed = false
			again, err = runner.Run(ctx, job)
		}
		switch {
		case err != nil || again.Capture.Status != c.Status:
			return c, err
		case f == nil:
			c.Failure.Line = again.Capture.Failure.Line
		default:
			c = again.Capture.With(c)
		}
	}
	culprit := c.Failure.Instruction
	if node := c.Failure.Node; node != nil {
		culprit = &capture.Value{Kind: capture.KindDAG, Block: node.Block, ID: node.ID}
	}
	c.Failure.Line = cmp.Or(c.Failure.Line, SourceLine(c.Function(c.Failure.Function), culprit))
	return c, nil
}

// SourceLine returns the line of the source that a value of a detailed function came from, or 0. Either may be nil.
func SourceLine(f *capture.Function, v *capture.Value) int {
	if f == nil || v == nil {
		return 0
	}
	// Of several, the last is the one that uses the others' values.
	if lines := lineage.New(f).Kin(*v).Lines; len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return 0
}
