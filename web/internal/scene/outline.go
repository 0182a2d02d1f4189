package scene

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Block is an entry of the block picker. A DAG's Size is in nodes, and -1 if the stage has none for the block.
type Block struct {
	syntax.BlockSummary
	Label string
}

// Blocks returns the blocks of the stage in view, and which of them stands for View.Block.
func (s *Scene) Blocks() (blocks []Block, chosen int) {
	switch {
	case s.Now.Stage == nil:
		return nil, 0
	case s.Now.IsDAG():
		return s.DAGBlocks(), s.Now.Block
	}
	blocks = s.outline(s.Now.Function, s.Now.Stage)
	if block := s.State.View.Block; block > 0 {
		chosen = counterpartOf(block, s.numberedBlocks(s.Now.Function), blocks)
	}
	return blocks, chosen
}

// DAGBlocks returns the blocks of the function in view that have DAGs.
func (s *Scene) DAGBlocks() []Block { return s.dagBlocks(s.Now.Function, s.Now.Stage) }

// dagBlocks takes each block's depth from the first MIR, or from the last IR if the compile did not get so far.
func (s *Scene) dagBlocks(f *capture.Function, sizedIn *capture.Stage) (blocks []Block) {
	depths := map[int]int{}
	if len(f.Blocks) > 0 {
		for _, b := range s.outline(f, cmp.Or(firstOfKind(f, capture.KindMIR), lastOfKind(f, capture.KindIR))) {
			depths[b.Number] = b.Depth
		}
	}
	for i, b := range f.Blocks {
		block := Block{syntax.BlockSummary{IRName: b.Name, Number: b.Number, Size: -1, Depth: depths[b.Number]}, b.String()}
		if dag := cmp.Or(sizedIn, &capture.Stage{}).DAG(i); dag != nil {
			block.Size = len(dag.Nodes)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// numberedBlocks returns the blocks that View.Block counts: those that have DAGs, or without any, those of the first machine code.
func (s *Scene) numberedBlocks(f *capture.Function) []Block {
	if len(f.Blocks) == 0 {
		return s.outline(f, cmp.Or(firstOfKind(f, capture.KindMIR), f.Stage(capture.Asm)))
	}
	return s.dagBlocks(f, firstOfKind(f, capture.KindDAG))
}

func firstOfKind(f *capture.Function, kind capture.Kind) *capture.Stage {
	if i := slices.IndexFunc(f.Stages, func(stage *capture.Stage) bool { return stage.Kind == kind }); i >= 0 {
		return f.Stages[i]
	}
	return nil
}

func lastOfKind(f *capture.Function, kind capture.Kind) *capture.Stage {
	for _, stage := range slices.Backward(f.Stages) {
		if stage.Kind == kind {
			return stage
		}
	}
	return nil
}

// outline returns the blocks of a stage that is a text. The stage may be nil.
func (s *Scene) outline(f *capture.Function, stage *capture.Stage) []Block {
	if stage == nil {
		return nil
	}
	memo := cmp.Or(s.Memo, &Memo{})
	if memo.outlined != f {
		memo.outlined, memo.outlines = f, map[*capture.Stage][]Block{}
	}
	if _, isKnown := memo.outlines[stage]; !isKnown {
		var blocks []Block
		for _, b := range syntax.Outline(stage.Kind, f.Text(stage)) {
			label := b.Name
			if stage.Kind != capture.KindIR && strings.Trim(b.IRName, "0123456789") != "" {
				label += "." + b.IRName
			}
			blocks = append(blocks, Block{b, label})
		}
		memo.outlines[stage] = blocks
	}
	return memo.outlines[stage]
}

// deepestLoop returns the largest of the blocks that are deepest in loops, or 0 if there is no loop.
func deepestLoop(blocks []Block) (deepest int) {
	for i, b := range blocks {
		if best := blocks[deepest]; b.Depth > 0 && cmp.Or(b.Depth-best.Depth, b.Size-best.Size) > 0 {
			deepest = i
		}
	}
	return deepest
}

// counterpartOf returns the block of another stage that stands for from[i], or 0.
// Passes split blocks and number them afresh, so this is only a good place to start reading.
func counterpartOf(i int, from, among []Block) int {
	if i >= len(from) {
		return 0
	}
	if deepest := deepestLoop(among); i == deepestLoop(from) && deepest > 0 {
		return deepest
	}
	if named := slices.IndexFunc(among, func(b Block) bool { return b.IRName != "" && b.IRName == from[i].IRName }); named >= 0 {
		return named
	}
	return max(slices.IndexFunc(among, func(b Block) bool { return b.Number == from[i].Number }), 0)
}

// opened moves a view that is Opening to the kernel, unless it names a function, and to the deepest loop.
// It stays Opening until the function's stages are there. A failure keeps the view where it is.
func (s *Scene) opened(c *capture.Capture, view state.View) state.View {
	if !view.Opening || s.Stale || !Parsed(c) || len(c.Functions) == 0 {
		return view
	}
	if c.Failure != nil && (view.Func == "" || view.Func == c.Failure.Function) {
		view.Opening = false
		return view
	}
	f := c.Function(view.Func)
	if f == nil {
		if f = cmp.Or(compiler.FirstKernel(c), c.Functions[0]); f != c.Functions[0] {
			view.Func = f.Name
		}
	}
	view.Block, view.Opening = deepestLoop(s.numberedBlocks(f)), s.Partial || f.AssemblyOnly
	return view
}
