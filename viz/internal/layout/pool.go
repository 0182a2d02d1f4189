// Package layout places graphs with Graphviz, in worker processes. Graphviz
// is one WebAssembly instance per process, which cannot be shared between
// goroutines, cannot be interrupted and never gives memory back.
package layout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedLayouts = 512
	// A worker that has grown past this is replaced.
	maxHeap = 64 << 20
	// An abandoned layout may run this much longer: most finish sooner than a new worker starts.
	grace   = 150 * time.Millisecond
	timeout = 2 * time.Minute // for a hung worker, as much as for a huge graph
)

// A Pool runs layouts and remembers them. It is safe for concurrent use.
type Pool struct {
	slots  chan struct{}
	cache  *lru.Cache[[sha256.Size]byte, *Layout]
	closed context.Context
	close  context.CancelFunc
	busy   sync.WaitGroup

	mu   sync.Mutex
	idle []*worker
}

// NewPool returns a Pool that starts its workers as they are needed.
func NewPool() *Pool {
	p := &Pool{slots: make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), 4))}
	p.cache, _ = lru.New[[sha256.Size]byte, *Layout](cachedLayouts) // fails only for a size below 1
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Close ends the workers.
func (p *Pool) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.busy.Wait()
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		w.end()
	}
}

// Place lays out a graph. The result is shared, and must not be changed.
func (p *Pool) Place(ctx context.Context, dot string) (*Layout, error) {
	key := sha256.Sum256([]byte(dot))
	if placed, ok := p.cache.Get(key); ok {
		return placed, nil
	}
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var placed *Layout
	done := make(chan error, 1)
	p.mu.Lock()
	if p.closed.Err() != nil {
		p.mu.Unlock()
		<-p.slots
		return nil, errors.New("the renderer is closed")
	}
	p.busy.Go(func() {
		defer func() { <-p.slots }()
		var err error
		if placed, err = p.run(ctx, dot); err == nil {
			p.cache.Add(key, placed)
		}
		done <- err
	})
	p.mu.Unlock()
	select {
	case err := <-done:
		return placed, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *Pool) run(caller context.Context, dot string) (*Layout, error) {
	limit, cancel := context.WithTimeout(p.closed, timeout)
	defer cancel()
	defer context.AfterFunc(caller, func() { time.AfterFunc(grace, cancel) })()
	for {
		w := p.takeIdle()
		fresh := w == nil
		if fresh {
			var err error
			if w, err = startWorker(); err != nil {
				return nil, err
			}
		}
		spare := context.AfterFunc(limit, w.kill)
		r, err := w.ask(dot)
		if spare() && err == nil && r.Problem == "" && r.Heap < maxHeap {
			p.putIdle(w)
		} else {
			w.end()
		}
		switch {
		case errors.Is(limit.Err(), context.DeadlineExceeded):
			return nil, fmt.Errorf("the layout took more than %v", timeout)
		case err != nil && !fresh && limit.Err() == nil:
			continue // it may have been dying before it was asked
		case err != nil:
			return nil, err
		case r.Problem != "":
			return nil, fmt.Errorf("the layout failed: %s", r.Problem)
		}
		return parsePlain(string(r.Plain))
	}
}

// takeIdle prefers the worker used last, whose pages are warm.
func (p *Pool) takeIdle() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

func (p *Pool) putIdle(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}
