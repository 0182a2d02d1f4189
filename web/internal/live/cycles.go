package live

import (
	"context"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// askCycles keeps the estimates in step with the block in view. stored has those of the page's link.
func (x *experiments) askCycles(sc *scene.Scene, sides []*side, stored []scene.BlockCycles) {
	wanted := sc.BlocksToEstimate()
	var known []scene.BlockCycles
	if e := x.cycles; e != nil {
		e.mu.Lock()
		known = slices.Clone(e.cycles)
		e.mu.Unlock()
		if wanted != nil && slices.EqualFunc(known, wanted, func(a, b scene.BlockCycles) bool { return a.Key == b.Key }) {
			return
		}
	}
	x.cycles.stop()
	x.cycles = nil
	if wanted == nil {
		return
	}
	for i := range wanted {
		for _, old := range slices.Concat(known, stored) {
			if old.Key == wanted[i].Key && old.Estimate != nil {
				wanted[i].Estimate = old.Estimate
			}
		}
	}
	filled := make(chan struct{})
	x.cycles = x.start(compiler.Request{}, func(ctx context.Context, e *experiment) error {
		<-filled
		for i, block := range wanted {
			if block.Estimate != nil || block.Problem != "" {
				continue
			}
			var err error
			if block.Estimate, err = x.config.Cycles(ctx, sides[min(i, len(sides)-1)].input.LLVM, block.Simulation); err != nil {
				block.Problem = err.Error()
			}
			e.mu.Lock()
			e.cycles[i] = block
			e.mu.Unlock()
		}
		return nil
	})
	x.cycles.cycles = slices.Clone(wanted)
	close(filled)
}
