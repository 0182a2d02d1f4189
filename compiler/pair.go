package compiler

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// CapturePair compiles the two sides of a comparison, each with its Compiler. Beside the functions
// that the requests want, it captures those that are compared and whose output differs, up to
// the budget of [compare.Report.Changed].
func CapturePair(ctx context.Context, compilers [2]*Compiler, requests [2]Request, o compare.Options, budget int) ([2]*capture.Capture, error) {
	both := func() (captures [2]*capture.Capture, err error) {
		group, ctx := errgroup.WithContext(ctx)
		for side := range captures {
			group.Go(func() (err error) {
				captures[side], err = compilers[side].Capture(ctx, requests[side])
				return err
			})
		}
		err = group.Wait()
		return captures, err
	}
	captures, err := both()
	if err != nil || !requests[0].Wanted.Limited && !requests[1].Wanted.Limited || captures[0].PassedLimit() || captures[1].PassedLimit() {
		return captures, err
	}
	changed := capture.Only(compare.Captures(captures[0], captures[1], o).Changed(budget)...)
	if captures[0].Holds(changed, false) && captures[1].Holds(changed, false) {
		return captures, nil
	}
	for side := range requests {
		requests[side].Wanted, requests[side].Detailed = changed, false
	}
	more, err := both()
	if err != nil {
		return captures, err
	}
	return [2]*capture.Capture{captures[0].With(more[0]), captures[1].With(more[1])}, nil
}
