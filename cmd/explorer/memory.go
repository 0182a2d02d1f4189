package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// releaseMemoryWhenIdle gives back what a large input left behind. An idle
// program allocates too little to start a collection, so Go would take minutes.
func releaseMemoryWhenIdle(ctx context.Context) {
	const quiet, worthwhile = 1 << 20, 64 << 20 // bytes allocated: in a tick, and since the last release
	ticks := time.Tick(1500 * time.Millisecond)
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atTick, atRelease uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-atTick < quiet && now-atRelease > worthwhile {
			runtime.GC() // Pooled buffers survive one collection.
			debug.FreeOSMemory()
			atRelease = now
		}
		atTick = now
	}
}
