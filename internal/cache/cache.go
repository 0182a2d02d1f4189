// Package cache keeps results that are slow to make, and that many may want at once.
package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A Key names a result by all that it was made from.
type Key [sha256.Size]byte

// KeyOf returns the key of a text, and of the plain values that go with it.
func KeyOf(content []byte, settings ...any) Key {
	sum := sha256.New()
	fmt.Fprintf(sum, "%#v\n", settings)
	sum.Write(content)
	return Key(sum.Sum(nil))
}

// A Cache keeps the latest results up to a total size, and computes each
// only once however many callers want it at a time.
type Cache[V any] struct {
	limit  int
	sizeOf func(V) int

	mu      sync.Mutex
	size    int
	kept    *simplelru.LRU[Key, sized[V]]
	running map[Key]*computation[V]
}

type sized[V any] struct {
	value V
	size  int
}

type computation[V any] struct {
	done  chan struct{}
	value V
	err   error
}

// New returns a Cache whose results take at most limit, as sizeOf counts them.
func New[V any](limit int, sizeOf func(V) int) *Cache[V] {
	c := &Cache[V]{limit: limit, sizeOf: sizeOf, running: map[Key]*computation[V]{}}
	// The only error is for a count that is not positive.
	c.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, old sized[V]) { c.size -= old.size })
	return c
}

// Get returns the result for a key. The first caller computes it. An error may be
// that caller's own, as when it is cancelled, so then another who waits starts again.
func (c *Cache[V]) Get(ctx context.Context, key Key, compute func(context.Context) (value V, keep bool, err error)) (V, error) {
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

			c.finish(key, work, keep && work.err == nil)
			return work.value, work.err
		}
		select {
		case <-ctx.Done():
		case <-work.done:
			if work.err == nil {
				return work.value, work.err
			}
		}
	}
	var none V
	return none, ctx.Err()
}

func (c *Cache[V]) finish(key Key, work *computation[V], keep bool) {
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

// Size returns what the results take now.
func (c *Cache[V]) Size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size
}
