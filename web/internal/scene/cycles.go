package scene

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A BlockCycles is the estimate for one side's block. While llvm-mca runs, it has neither Estimate nor Problem.
type BlockCycles struct {
	Block    string            `json:"block"`
	Key      string            `json:"key"` // the same for the same code on the same machine and LLVM
	Estimate *capture.Estimate `json:"estimate,omitempty"`
	Problem  string            `json:"problem,omitempty"`

	Simulation compiler.Simulation `json:"-"`
}

// CanEstimate reports whether the view offers an estimate of cycles.
func (s *Scene) CanEstimate() bool {
	return s.hasFinalCode() && !s.ReadOnly && (s.Now.Stage.Kind == capture.KindAsm || s.Form() == state.Schedule)
}

func (s *Scene) hasFinalCode() bool {
	return s.Now.Stage != nil && !s.IsLog() && !s.Stale && s.Now.Function.Assembly() != ""
}

// BlocksToEstimate returns the block in view and then the base's that stands for it, if the user asked for their cycles.
func (s *Scene) BlocksToEstimate() []BlockCycles {
	if !s.State.View.Cycles || !s.hasFinalCode() {
		return nil
	}
	asm := s.Now.Function.Assembly()
	blocks := syntax.AsmBlocks(asm)
	if blocks == nil {
		return nil
	}
	block, isChosen := blockWithMost(blocks, s.assemblyInView())
	if !isChosen {
		block = slices.MaxFunc(blocks, func(a, b syntax.AsmBlock) int { return len(a.Code) - len(b.Code) })
	}
	sides := []BlockCycles{cyclesOf(s.Now, block)}
	if s.Diff == nil || s.Diff.Report == nil {
		return sides
	}
	base := BlockCycles{Problem: "the base has no block like this one"}
	if then := s.Diff.Then; then.Function != nil && then.Capture.Origin != capture.FromLog {
		paired := map[int]bool{}
		for _, row := range compare.Text(capture.KindAsm, then.Function.Assembly(), asm, compare.Options{OpcodesOnly: true}).Rows {
			if _, isInBlock := slices.BinarySearch(block.Lines, row.B.Number); isInBlock {
				paired[row.A.Number], paired[row.B.Moved] = true, true
			}
		}
		if counterpart, isFound := blockWithMost(syntax.AsmBlocks(then.Function.Assembly()), paired); isFound {
			base = cyclesOf(then, counterpart)
		}
	}
	return append(sides, base)
}

func cyclesOf(side Side, block syntax.AsmBlock) BlockCycles {
	simulation := compiler.SimulationOf(side.Capture, side.Function, block)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", side.Capture.LLVM, block.Name, simulation))
	return BlockCycles{Block: block.Name, Key: fmt.Sprintf("%x", key[:12]), Simulation: simulation}
}

// assemblyInView returns the lines of the assembly that the selection became, or else the region in view.
func (s *Scene) assemblyInView() map[int]bool {
	isInView := func(int) bool { return false }
	if s.Selected != nil {
		isInView = func(id int) bool { return s.Selected.Kin.Has(lineage.ValueOn(capture.KindAsm, id)) }
	} else if region := s.Region(); region != nil {
		instructions := map[int]bool{}
		for _, u := range region.InOrder() {
			instructions[u.Instruction] = true
			for _, member := range u.Members {
				instructions[member.ID] = true
			}
		}
		isInView = func(id int) bool { return instructions[id] }
	}
	lines := map[int]bool{}
	for i, id := range s.Now.Function.Stage(capture.Asm).IDs {
		lines[i+1] = id != 0 && isInView(id)
	}
	return lines
}

// blockWithMost is false if no block has any of the lines.
func blockWithMost(blocks []syntax.AsmBlock, lines map[int]bool) (best syntax.AsmBlock, isFound bool) {
	most := 0
	for _, block := range blocks {
		count := 0
		for _, line := range block.Lines {
			if lines[line] {
				count++
			}
		}
		if count > most {
			best, most = block, count
		}
	}
	return best, most > 0
}
