package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tidyMemory collects garbage when the server has time to. Go would let the heap double first, which
// during a long compile adds to LLVM's own peak, and in an idle program takes minutes.
func tidyMemory(ctx context.Context) {
	const (
		tick       = 250 * time.Millisecond
		idleTicks  = 6
		calm       = 8 << 20   // bytes allocated in a tick
		quiet      = 256 << 10 // the same
		worthwhile = 64 << 20  // bytes allocated since memory was given back
	)
	ticks := time.Tick(tick)
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	var atTick, atRelease uint64
	for quietTicks := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(samples)
		allocated, live, held := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
		if quietTicks++; allocated-atTick > quiet {
			quietTicks = 0
		}
		switch {
		case quietTicks >= idleTicks && allocated-atRelease > worthwhile:
			runtime.GC() // Pooled buffers survive one collection.
			debug.FreeOSMemory()
			atRelease = allocated
		case allocated-atTick < calm && held > live+live/4:
			runtime.GC()
		}
		atTick = allocated
	}
}
