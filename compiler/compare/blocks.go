package compare

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// ChangedBlocks returns the blocks of side B whose DAGs differ at one of f's
// Stages, as ascending indexes into capture.Function.Blocks.
func (f *Function) ChangedBlocks(s Stage) (blocks []int) {
	c := f.shown[[2]string{s.A, s.B}]
	if c == nil || c.kind != capture.KindDAG {
		return nil
	}
	for _, pair := range f.Blocks() {
		if d := c.diffs[pair]; pair[1] >= 0 && d != nil && d.Differs() {
			blocks = append(blocks, pair[1])
		}
	}
	return blocks
}

// Blocks pairs the blocks of two functions as Function.Blocks does, without comparing their stages.
func Blocks(a, b *capture.Function) [][2]int { return alignBlocks(a, b) }

// FirstBlock returns the first block of side B that differs at the stage First, or 0.
func (f *Function) FirstBlock() int {
	for _, s := range f.Stages {
		if s.B == f.First {
			return append(f.ChangedBlocks(s), 0)[0]
		}
	}
	return 0
}
