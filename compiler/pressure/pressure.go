// Package pressure counts the registers that are live in a function of a
// detailed Capture, says which values they hold, and what limits occupancy.
package pressure

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Unknown says when a stage of machine code has no Profile.
const Unknown = "It takes the probe, a function whose details fit in memory and that has at most 20,000 instructions, and a stage in which LLVM tracks liveness."

// BeforeAllocation is the stage whose pressure people ask about first: the scheduler has settled it for the allocator.
const BeforeAllocation = "machine-scheduler"

// A Profile is the pressure along one stage of machine code. Lines are those of the stage's text, from 1.
type Profile struct {
	Kinds        []*Kind
	Instructions int

	ranges        *capture.LiveRanges
	ids           []int // by instruction
	lines         []int // by instruction; 0 for one that left no assembly
	instructionOn []int // by line, from 0; -1 where there is none
}

// A Kind is the pressure on one register file.
type Kind struct {
	capture.RegisterKind
	Peak     int
	PeakLine int  // the first with the peak; 0 if no register is live
	AtLeast  bool // some registers have no kind yet, and may be of this one

	slots []int
}

// Of returns the profile of a function's stage, or nil if that is no machine code or was not measured.
// The assembly has that of the last machine pass.
func Of(f *capture.Function, stage *capture.Stage) *Profile {
	if f == nil || stage == nil || stage.Kind != capture.KindMIR && stage.Kind != capture.KindAsm {
		return nil
	}
	var measured *capture.Stage
	for _, s := range slices.Backward(f.Stages[:slices.Index(f.Stages, stage)+1]) {
		if s.Kind == capture.KindMIR && !s.Unchanged {
			measured = s
			break
		}
	}
	if measured == nil || measured.LiveRanges == nil || len(measured.LiveRanges.Blocks) == 0 {
		return nil
	}
	r := measured.LiveRanges
	p := &Profile{Instructions: r.Instructions, ranges: r, ids: slices.DeleteFunc(slices.Clone(measured.IDs), func(id int) bool { return id == 0 })}
	if len(p.ids) != r.Blocks[len(r.Blocks)-1].End {
		return nil
	}
	if stage.Kind == capture.KindMIR {
		p.findLines(measured.IDs)
	} else if p.findLines(stage.IDs); f.Opcodes != nil {
		p.Instructions = 0
		for _, count := range f.Opcodes {
			p.Instructions += count
		}
	}
	p.count()
	return p
}

func (p *Profile) findLines(idsByLine []int) {
	numbers := make(map[int]int, len(p.ids)) // from 1
	for n, id := range p.ids {
		numbers[id] = n + 1
	}
	p.lines, p.instructionOn = make([]int, len(p.ids)), make([]int, len(idsByLine))
	for i, id := range slices.Backward(idsByLine) {
		n := numbers[id] - 1
		p.instructionOn[i] = n
		if n >= 0 {
			p.lines[n] = i + 1
		}
	}
}

func (p *Profile) count() {
	hasUnassigned := slices.ContainsFunc(p.ranges.Kinds, func(k capture.RegisterKind) bool { return k.Name == capture.Unassigned })
	for _, kind := range p.ranges.Kinds {
		p.Kinds = append(p.Kinds, &Kind{RegisterKind: kind, AtLeast: hasUnassigned && kind.Name != capture.Unassigned, slots: make([]int, 2*len(p.ids)+1)})
	}
	for _, r := range p.ranges.Registers {
		changes := p.Kinds[r.Kind].slots
		for _, s := range r.Segments {
			changes[s[0]] += int(s[2])
			changes[s[1]+1] -= int(s[2])
		}
	}
	for _, k := range p.Kinds {
		for slot := 1; slot < len(k.slots); slot++ {
			k.slots[slot] += k.slots[slot-1]
		}
		k.Peak = slices.Max(k.slots)
		if k.Peak > 0 {
			k.PeakLine = p.lineNear(k, slices.Index(k.slots, k.Peak)/2)
		}
	}
}

// lineNear returns the first line that has the peak, or if none left any assembly, the line before the first that did not.
func (p *Profile) lineNear(k *Kind, first int) int {
	for n := first; n < len(p.lines); n++ {
		if p.lines[n] > 0 && k.at(n) == k.Peak {
			return p.lines[n]
		}
	}
	return slices.Max(append([]int{0}, p.lines[:first]...))
}

// busiestSlot is where an instruction reads or where it writes, whichever has more registers live.
func (k *Kind) busiestSlot(instruction int) int {
	if k.slots[2*instruction] > k.slots[2*instruction+1] {
		return 2 * instruction
	}
	return 2*instruction + 1
}

func (k *Kind) at(instruction int) int { return k.slots[k.busiestSlot(instruction)] }

// Curve returns the pressure at each instruction.
func (k *Kind) Curve() []int {
	curve := make([]int, len(k.slots)/2)
	for n := range curve {
		curve[n] = k.at(n)
	}
	return curve
}

// ByLine returns a kind's pressure on each line, from the first, with -1 where there is no instruction.
func (p *Profile) ByLine(k *Kind) []int {
	counts := slices.Clone(p.instructionOn)
	for i, n := range counts {
		if n >= 0 {
			counts[i] = k.at(n)
		}
	}
	return counts
}

// InstructionOn returns the index into a Curve of a line's instruction, or -1.
func (p *Profile) InstructionOn(line int) int {
	if line < 1 || line > len(p.instructionOn) {
		return -1
	}
	return p.instructionOn[line-1]
}

// Kind returns the kind of that name, or nil. A nil Profile has none.
func (p *Profile) Kind(name string) *Kind {
	if p == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return p.Kinds[i]
	}
	return nil
}

// Used returns the kinds of which any register is live.
func (p *Profile) Used() []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool { return k.Peak == 0 })
}

// Scarcest returns the target's first kind that is used, unless another is fuller and over half full. It is nil if none is used.
func (p *Profile) Scarcest() (scarcest *Kind) {
	fill := func(k *Kind) float64 {
		if k.Limit == 0 {
			return 0
		}
		return float64(k.Peak) / float64(k.Limit)
	}
	for _, k := range p.Used() {
		if scarcest == nil || fill(k) > max(fill(scarcest), 0.5) {
			scarcest = k
		}
	}
	return scarcest
}
