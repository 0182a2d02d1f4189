package compiler

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
)

type cacheKey [sha256.Size]byte

func contentKey(llvm string, source []byte, flags []string) cacheKey {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", llvm, flags)
	sum.Write(source)
	return cacheKey(sum.Sum(nil))
}

// A resultCache keeps the latest results up to a total size, and computes each
// only once however many callers want it at a time.
type resultCache[V any] struct {
	limit  int
	sizeOf func(V) int

	mu      sync.Mutex
	size    int
	kept    *simplelru.LRU[cacheKey, sized[V]]
	running map[cacheKey]*computation[V]
}

type sized[V any] struct {
	value V
	size  int
}

type computation[V any] struct {
	done      chan struct{}
	value     V
	err       error
	abandoned bool // by its caller, so it answers nobody else
}

func newResultCache[V any](limit int, sizeOf func(V) int) *resultCache[V] {
	c := &resultCache[V]{limit: limit, sizeOf: sizeOf, running: map[cacheKey]*computation[V]{}}
	// The only error is for a count that is not positive.
	c.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, old sized[V]) { c.size -= old.size })
	return c
}

// get returns the result for a key. The first caller computes it; if that one
// is cancelled or turned away, another who waits starts again.
func (c *resultCache[V]) get(ctx context.Context, key cacheKey, compute func(context.Context) (value V, keep bool, err error)) (V, error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		if hit, ok := c.kept.Get(key); ok {
			c.mu.Unlock()
			return hit.value, nil
		}
		work, started := c.running[key]
		if !started {
			work = &computation[V]{done: make(chan struct{})}
			c.running[key] = work
		}
		c.mu.Unlock()

		if !started {
			var keep bool
			work.value, keep, work.err = compute(ctx)
			work.abandoned = work.err != nil && ctx.Err() != nil || errors.Is(work.err, ErrBusy)
			c.finish(key, work, keep)
		}
		select {
		case <-ctx.Done():
		case <-work.done:
			if !work.abandoned || !started && ctx.Err() == nil {
				return work.value, work.err
			}
		}
	}
	var none V
	return none, ctx.Err()
}

func (c *resultCache[V]) finish(key cacheKey, work *computation[V], keep bool) {
	defer close(work.done)
	size := 0
	if keep {
		size = c.sizeOf(work.value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.running, key)
	if !keep {
		return
	}
	c.kept.Add(key, sized[V]{work.value, size})
	c.size += size
	// The newest stays even if it is over the limit alone: it is the one in view.
	for c.size > c.limit && c.kept.Len() > 1 {
		c.kept.RemoveOldest()
	}
}

// captureSize estimates a Capture's memory, in bytes.
func captureSize(c *capture.Capture) int {
	const (
		perRecord = 256 // a struct with its short strings and slices
		perNode   = int(unsafe.Sizeof(capture.Node{})) + 16
		perCheck  = int(unsafe.Sizeof(capture.Check{})) + 8
	)
	size := perRecord + len(c.Asm) + len(c.Stderr) + probe.PackedSize(c)
	for _, flag := range c.Flags {
		size += len(flag)
	}
	if c.Failure != nil {
		size += len(c.Failure.Message)
	}
	for _, d := range c.Diagnostics {
		size += perRecord + len(d.Message)
	}
	counted := map[*capture.Stage]bool{} // The probe's functions share their unchanged stages.
	for _, f := range c.Functions {
		for _, descent := range f.Lineage {
			size += int(unsafe.Sizeof(descent)) + int(unsafe.Sizeof(descent.Value))*len(descent.From)
		}
		for _, stage := range f.Stages {
			size += 8
			if stage.Unchanged {
				if counted[stage] {
					continue
				}
				counted[stage] = true
			}
			size += perRecord + len(stage.Text) + 8*len(stage.IDs)
			for _, step := range stage.Rewrites {
				size += perRecord
				for _, splice := range step.Lines {
					size += int(unsafe.Sizeof(splice))
					for _, line := range splice.Insert {
						size += int(unsafe.Sizeof(line)) + len(line.Text)
					}
				}
			}
			for _, dag := range stage.DAGs {
				size += perNode * len(dag.Nodes)
				for _, step := range dag.Rewrites {
					size += perRecord*(1+len(step.Changed)) + 8*len(step.Removed)
				}
				for _, step := range dag.Trace {
					size += perRecord*(1+len(step.Changed)) + perCheck*len(step.Checks)
				}
			}
		}
	}
	return size
}

func subtargetSize(s *Subtarget) int {
	const perRow = 128
	return len(s.Triple) + perRow*(len(s.Targets)+len(s.Processors)+len(s.Features))
}
