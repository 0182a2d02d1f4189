package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// ChangedBlocks returns the blocks of the function in view whose DAGs differ in a stage, as ascending indexes.
func (s *Scene) ChangedBlocks(name string) (blocks []int) {
	if s.Diff == nil {
		return nil
	}
	f := s.Now.Function
	if name == capture.Trace {
		name = capture.Selected // as which a trace is compared
	}
	stage := f.Stage(name)
	switch {
	case stage == nil:
	case s.Diff.Function != nil:
		if i := slices.IndexFunc(s.Diff.Function.Stages, func(pair compare.Stage) bool { return pair.B == name }); i >= 0 {
			blocks = s.Diff.Function.ChangedBlocks(s.Diff.Function.Stages[i])
		}
		return slices.DeleteFunc(blocks, func(block int) bool { return stage.DAG(block) == nil })
	case s.Diff.Report == nil:
		for _, dag := range stage.DAGs {
			d := Diff{Now: Side{Capture: s.Now.Capture, Function: f, Stage: stage, Block: dag.Block, DAG: dag}}
			if d.findPreviousStage(); d.Obstacle == "" && compare.Phases(d.Then.DAG, dag).Differs() {
				blocks = append(blocks, dag.Block)
			}
		}
	}
	return blocks
}

// ChangedBlock returns the block in which to show a stage's difference: the one in view, unless only others differ.
func (s *Scene) ChangedBlock(stage string) int {
	if changed := s.ChangedBlocks(stage); len(changed) > 0 && !slices.Contains(changed, s.State.View.Block) {
		return changed[0]
	}
	return s.State.View.Block
}

// FindBlock returns the block of the function in view that stands for one of another compile, or -1.
// isSame is false if that has a name, and only its contents or its place led to another.
func (s *Scene) FindBlock(from Side) (block int, isSame bool) {
	then, now := from.Function.Blocks, s.Now.Function.Blocks
	if slices.Equal(then, now) {
		return from.Block, true
	}
	name := then[from.Block].Name
	// FastISel and switch lowering build several DAGs for one IR block.
	if namesakes := blocksNamed(now, name); name != "" && namesakes != nil {
		return namesakes[min(slices.Index(blocksNamed(then, name), from.Block), len(namesakes)-1)], true
	}
	for _, pair := range compare.Blocks(from.Function, s.Now.Function) {
		if pair[0] == from.Block && pair[1] >= 0 {
			return pair[1], name == ""
		}
	}
	return -1, false
}

func blocksNamed(blocks []capture.Block, name string) (indexes []int) {
	for i, block := range blocks {
		if block.Name == name {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
