package suite

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// largestKept bounds the stages of one compile that the cache keeps. More take about as long to store as to make.
const largestKept = 32 << 20

// A pair compiles the two sides of one RUN line.
type pair struct {
	*Suite
	lines    [2]lit.RunLine
	requests [2]compiler.Request
	store    *store // nil where the compiles depend on more than their keys hold
	// isPassing says that a compile may end otherwise the next time, so that nothing made from it may be kept.
	isPassing bool
}

// key names a side's compile by all that decides it.
func (p *pair) key(side int, more ...any) cache.Key {
	r := p.requests[side]
	return cache.KeyOf(r.Source, p.identities[side], r.Flags, more)
}

// capture compiles both sides, or takes them from the cache. How says whose stages to capture, and in what detail.
func (p *pair) capture(ctx context.Context, how compiler.Request) (captures [2]*capture.Capture, err error) {
	group, ctx := errgroup.WithContext(ctx)
	for side := range captures {
		group.Go(func() (err error) {
			captures[side], err = p.captureSide(ctx, side, how)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return captures, err
	}
	p.isPassing = p.isPassing || slices.ContainsFunc(captures[:], mayEndOtherwise)
	return captures, nil
}

func (p *pair) captureSide(ctx context.Context, side int, how compiler.Request) (*capture.Capture, error) {
	r := p.requests[side]
	r.Wanted, r.Detailed, r.NoNames = how.Wanted, how.Detailed, how.NoNames
	key, c := p.key(side, r.Wanted, r.Detailed, r.NoNames), &capture.Capture{}
	if p.store.get(key, c) {
		return c, nil
	}
	p.compiles[side].Add(1)
	c, err := p.compiler.Capture(ctx, r)
	if err != nil {
		return nil, err
	}
	if now, err := p.compiler.Identity(ctx, r.LLVM); err != nil {
		return nil, err
	} else if now != p.identities[side] {
		return nil, ErrRebuilt
	}

	if !mayEndOtherwise(c) && (!r.Wanted.Any() || c.Size() <= largestKept) {
		p.store.put(key, c)
	}
	return c, nil
}

// mayEndOtherwise is true of a compile that passed a limit, and of a crash, which may be the probe's own or the machine's.
func mayEndOtherwise(c *capture.Capture) bool {
	didNotFit := func(d capture.Diagnostic) bool { return d.Kind == capture.DidNotFit }
	return c.PassedLimit() || c.Status == capture.Crashed || slices.ContainsFunc(c.Diagnostics, didNotFit)
}
