package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// releaseMemoryWhenIdle gives memory back once the server is quiet after some work. Go would take minutes to.
func releaseMemoryWhenIdle(ctx context.Context) {
	const (
		quiet = 1 << 20  // bytes allocated in a tick
		work  = 32 << 20 // bytes allocated since memory was last given back
	)
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atTick, atRelease uint64
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atTick < quiet && allocated-atRelease > work {
			debug.FreeOSMemory()
			atRelease = allocated
		}
		atTick = allocated
	}
}
