package compiler

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

func liveHeap() int {
	runtime.GC() // Pooled buffers survive one collection.
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The cache's limit means nothing unless its count follows what it really keeps.
func TestTheCacheCountsWhatItsCapturesKeepAlive(t *testing.T) {
	c, err := New(Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	mark := 0
	for _, r := range []Request{{}, {Wanted: capture.Only()}, {Detailed: true}} {
		for _, functions := range []int{1, 10} {
			compile := func() {
				r.Flags, r.Source = []string{"-mtriple=amdgcn", "-mcpu=gfx900"}, nil
				for range functions {
					mark++
					r.Source = fmt.Appendf(r.Source, "define i32 @f%d(i32 %%a) {\n%%b = add i32 %%a, %[1]d\nret i32 %%b\n}\n", mark)
				}
				if _, err := c.Capture(t.Context(), r); err != nil {
					t.Fatal(err)
				}
			}
			compile()
			heap, counted := liveHeap(), c.captures.Size()
			for range 20 {
				compile()
			}
			heap, counted = liveHeap()-heap, c.captures.Size()-counted
			if 2*heap > 3*counted || counted > 2*heap {
				t.Errorf("wanted %v, detailed %v, %d functions: counted %d bytes, and kept %d", r.Wanted, r.Detailed, functions, counted, heap)
			}
		}
	}
}

func TestBackgroundJobsLeaveAWorker(t *testing.T) {
	c, err := New(Options{LLVM: []string{"22"}, Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	b, err := c.installs[0].latest(ctx)
	if err != nil {
		t.Fatal(err)
	}
	holding := make(chan struct{}, 3)
	for _, client := range []string{"a", "b", "c"} {
		go func() {
			_ = c.onWorker(WithClient(ctx, client), b, backend.Job{Background: true}, func(ctx context.Context, _ backend.Backend) error {
				holding <- struct{}{}
				<-ctx.Done()
				return nil
			})
		}()
	}
	<-holding
	for range 100 {
		runtime.Gosched()
		if err := c.onWorker(WithClient(ctx, "a"), b, backend.Job{}, func(context.Context, backend.Backend) error { return nil }); err != nil || len(holding) > 0 {
			t.Fatalf("background jobs hold %d workers: %v", 1+len(holding), err)
		}
	}
}
