// Package waits works out what each wait, no-op and delay of a function's final code is for.
package waits

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

type instruction struct {
	report.FinalInstruction
	class  target.Class
	limits []target.Limit
	block  *block
	index  int // in the block
}

type block struct {
	instructions             []*instruction
	predecessors, successors []*block
	latches                  []*block // the predecessors that close a loop
	isEntry                  bool
}

// Explain returns the waits of a function that has its assembly.
func Explain(f *capture.Function, code report.FinalCode, hazards []report.Hazard) (waits []capture.Wait) {
	blocks := newBlocks(f, code)
	ordering := newOrdering(f, blocks)
	hazardOf := map[int]report.Hazard{}
	for _, h := range hazards {
		for _, id := range h.NoOps {
			hazardOf[id] = h
		}
	}
	for _, b := range blocks {
		for _, in := range b.instructions {
			if in.limits != nil {
				waits = append(waits, in.explainMemoryWait(ordering))
			} else if delays := target.Delays(in.Opcode, in.Immediate); delays != nil {
				waits = append(waits, in.explainDelays(delays, ordering))
			} else if target.IsNoOp(in.Opcode) {
				waits = append(waits, in.explainNoOp(hazardOf[in.ID]))
			}
		}
	}
	return waits
}

func newBlocks(f *capture.Function, code report.FinalCode) []*block {
	assembly := map[int]string{}
	for _, line := range f.Lines(f.Stage(capture.Asm)) {
		assembly[line.ID] = line.Text
	}
	blocks := make([]*block, len(code.Blocks))
	for i := range blocks {
		blocks[i] = &block{isEntry: i == 0}
	}
	for i, reported := range code.Blocks {
		b := blocks[i]
		for _, next := range reported.Successors {
			if next < len(blocks) { // or else the report is damaged
				b.successors, blocks[next].predecessors = append(b.successors, blocks[next]), append(blocks[next].predecessors, b)
			}
		}
		for index, in := range reported.Instructions {
			op := target.Operation{Opcode: in.Opcode, Flags: in.Flags, MayLoad: in.MayLoad, MayStore: in.MayStore, AddressSpaces: in.AddressSpaces}
			b.instructions = append(b.instructions, &instruction{in, op.Class(code.Features), target.Limits(in.Opcode, in.Immediate, assembly[in.ID]), b, index})
		}
	}
	if len(blocks) > 0 {
		blocks[0].findLatches(map[*block]bool{})
	}
	return blocks
}

// findLatches searches depth first. isOpen has the blocks seen so far, and is true for those on the path.
func (b *block) findLatches(isOpen map[*block]bool) {
	isOpen[b] = true
	for _, next := range b.successors {
		if open, seen := isOpen[next]; open {
			next.latches = append(next.latches, b)
		} else if !seen {
			next.findLatches(isOpen)
		}
	}
	isOpen[b] = false
}

// mostSteps bounds each search, so that the time grows linearly with the function.
const mostSteps = 1 << 13

// walkBack visits what may run before an instruction, along every path. Each path has a state,
// which visit changes, and ends when visit returns false. The result is false if the search was cut short.
func walkBack[State comparable](from *instruction, start State, visit func(in *instruction, s *State, looped bool) bool) (isWhole bool) {
	type path struct {
		block *block
		end   int
		state State
		loop  *block // the header of the loop whose earlier iteration this is
	}
	seen, steps := map[path]bool{}, 0
	for queue := []path{{from.block, from.index, start, nil}}; len(queue) > 0; queue = queue[1:] {
		p, goesOn := queue[0], true
		for i := p.end - 1; i >= 0 && goesOn; i-- {
			if steps++; steps > mostSteps {
				return false
			}
			goesOn = visit(p.block.instructions[i], &p.state, p.loop != nil)
		}
		if !goesOn {
			continue
		}
		for _, earlier := range p.block.predecessors {
			next := path{earlier, len(earlier.instructions), p.state, p.loop}
			if isLatch := slices.Contains(p.block.latches, earlier); isLatch && p.loop == nil {
				next.loop = p.block
			} else if !isLatch && p.loop == p.block {
				next.loop = nil
			}
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return true
}

// firstAfter returns the first instruction that may run after this one and that matches, or nil.
func (in *instruction) firstAfter(matches func(*instruction) bool) *instruction {
	seen, steps := map[*block]bool{}, 0
	for queue, start := []*block{in.block}, in.index+1; len(queue) > 0 && steps < mostSteps; queue, start = queue[1:], 0 {
		for _, later := range queue[0].instructions[start:] {
			if steps++; matches(later) {
				return later
			}
		}
		for _, next := range queue[0].successors {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return nil
}

func (in *instruction) doesWork() bool { return !target.DoesNoWork(in.Opcode) }

// dependsOn says how an instruction needs an earlier one to be done with a register: with its results, or else with its sources.
func (in *instruction) dependsOn(earlier *instruction, onSources bool, concerns func(register string) bool) (need capture.Need, found bool) {
	for _, theirs := range earlier.Registers {
		// The implicit operands of an access say only which wider register a part belongs to.
		if theirs.IsDef == onSources || theirs.IsImplicit && (earlier.MayLoad || earlier.MayStore) || concerns != nil && !concerns(theirs.Name) {
			continue
		}
		for _, own := range in.Registers {
			if onSources && !own.IsDef || !slices.ContainsFunc(own.Units, func(unit int) bool { return slices.Contains(theirs.Units, unit) }) {
				continue
			}
			narrower := theirs
			if len(own.Units) < len(theirs.Units) {
				narrower = own
			}
			need, found = capture.Need{Reason: capture.Overwrites, ID: in.ID, On: earlier.ID, Register: "$" + strings.ToLower(narrower.Name)}, true
			if !own.IsDef {
				need.Reason = capture.Reads
				return need, true
			}
		}
	}
	return need, found
}

// beforeNext is the Needs of a wait for which no reason was found.
func (in *instruction) beforeNext() []capture.Need {
	if next := in.firstAfter((*instruction).doesWork); next != nil {
		return []capture.Need{{Reason: capture.StandsAfter, ID: next.ID}}
	}
	return nil
}
