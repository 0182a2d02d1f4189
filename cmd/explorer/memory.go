package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tidyMemory collects garbage and gives memory back while the server allocates little. Go would let the heap
// double first, which during a long compile adds to LLVM's own peak, and in an idle program takes minutes.
func tidyMemory(ctx context.Context) {
	const (
		calm = 4 << 20 // bytes allocated in a tick
		// An ordinary update needs this much free heap, and would only fault it in again.
		spare = 6 << 20
	)
	ticks := time.Tick(250 * time.Millisecond)
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	var atTick, atCollection uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(samples)
		allocated, live, free := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
		switch {
		case allocated-atTick > calm:
		case free > max(spare, live/4):
			debug.FreeOSMemory() // Its collection also takes the pooled buffers, which survive one.
		case allocated-atCollection > live/8:
			runtime.GC()
			atCollection = allocated
		}
		atTick = allocated
	}
}
