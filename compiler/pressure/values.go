package pressure

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// A Value is a register that is live at an instruction.
type Value struct {
	Register string `json:"register"`
	Width    int    `json:"width"`              // how many registers of its kind it takes there
	Defined  int    `json:"defined,omitempty"`  // the line of the nearest definition that reaches here; 0 if it comes from the caller, or left no line
	NextUse  int    `json:"next_use,omitempty"` // the line of the nearest use; 0 if nothing reads it, or the use left no line

	definer int // the instruction's id, or 0
}

// A Group is the live values that came from one line of the source.
type Group struct {
	Source int     `json:"source_line,omitempty"` // 0 for values whose line is not known
	Width  int     `json:"width"`
	Values []Value `json:"values"`
}

// LiveAt returns the values of a kind that are live at a line, by source line and widest first.
// Their widths add up to the pressure there.
func (p *Profile) LiveAt(k *Kind, line int, origins *lineage.Graph) (groups []Group) {
	n := p.InstructionOn(line)
	if n < 0 {
		return nil
	}
	slot, flow, places := k.busiestSlot(n), p.flow(), map[int]int{}
	for i := range p.ranges.Registers {
		r := &p.ranges.Registers[i]
		v := Value{Register: r.Name, Width: widthAt(r, slot)}
		if p.Kinds[r.Kind] != k || v.Width == 0 {
			continue
		}
		if def := flow.definition(r, slot); def >= 0 {
			v.Defined, v.definer = p.lines[def], p.ids[def]
		}
		if use := flow.nextUse(r, slot); use >= 0 {
			v.NextUse = p.lines[use]
		}
		source := sourceLine(origins, v.definer)
		if _, isKnown := places[source]; !isKnown {
			places[source], groups = len(groups), append(groups, Group{Source: source})
		}
		g := &groups[places[source]]
		g.Width, g.Values = g.Width+v.Width, append(g.Values, v)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Width-a.Width, a.Source-b.Source) })
	return groups
}

func sourceLine(origins *lineage.Graph, id int) int {
	return origins.SourceLine(lineage.ValueOn(capture.KindMIR, id))
}

func widthAt(r *capture.LiveRegister, slot int) int {
	i, _ := slices.BinarySearchFunc(r.Segments, slot, func(s [3]int32, slot int) int { return int(s[1]) - slot })
	if i == len(r.Segments) || int(r.Segments[i][0]) > slot {
		return 0
	}
	return int(r.Segments[i][2])
}

// A flow is the control flow of a stage. Its searches go breadth first, and return an instruction or -1.
type flow struct {
	blocks       []capture.LiveBlock
	predecessors [][]int
}

func (p *Profile) flow() flow {
	f := flow{p.ranges.Blocks, make([][]int, len(p.ranges.Blocks))}
	for b, block := range f.blocks {
		for _, next := range block.Successors {
			f.predecessors[next] = append(f.predecessors[next], b)
		}
	}
	return f
}

func (f flow) begin(block int) int {
	if block == 0 {
		return 0
	}
	return f.blocks[block-1].End
}

func (f flow) blockOf(instruction int) int {
	b, _ := slices.BinarySearchFunc(f.blocks, instruction+1, func(b capture.LiveBlock, end int) int { return b.End - end })
	return b
}

// between returns the instructions of a sorted list from begin up to end.
func between(instructions []int32, begin, end int) []int32 {
	first, _ := slices.BinarySearch(instructions, int32(begin))
	last, _ := slices.BinarySearch(instructions, int32(end))
	return instructions[first:max(first, last)]
}

func (f flow) definition(r *capture.LiveRegister, slot int) int {
	n, end := slot/2, (slot+1)/2
	if slices.ContainsFunc(r.Segments, func(s [3]int32) bool { return int(s[0]) == slot }) && len(between(r.Uses, n, n+1)) == 0 {
		end = n + 1 // An early clobber is live while its instruction reads.
	}
	seen := map[int]bool{}
	for queue := [][2]int{{f.blockOf(n), end}}; len(queue) > 0; queue = queue[1:] {
		block := queue[0][0]
		if defs := between(r.Defs, f.begin(block), queue[0][1]); len(defs) > 0 {
			return int(defs[len(defs)-1])
		}
		for _, before := range f.predecessors[block] {
			if !seen[before] {
				seen[before], queue = true, append(queue, [2]int{before, f.blocks[before].End})
			}
		}
	}
	return -1
}

func (f flow) nextUse(r *capture.LiveRegister, slot int) int {
	seen := map[int]bool{}
	for queue := [][2]int{{f.blockOf(slot / 2), (slot + 1) / 2}}; len(queue) > 0; queue = queue[1:] {
		block, begin := queue[0][0], queue[0][1]
		end := f.blocks[block].End
		uses := between(r.Uses, begin, end)
		if len(uses) > 0 {
			end = int(uses[0])
		}
		// A write ends the value, unless it is of other lanes: then the register is live as it reads.
		isOverwritten := slices.ContainsFunc(between(r.Defs, begin, end), func(def int32) bool { return widthAt(r, 2*int(def)) == 0 })
		if isOverwritten {
			continue
		} else if len(uses) > 0 {
			return end
		}
		for _, next := range f.blocks[block].Successors {
			if !seen[next] {
				seen[next], queue = true, append(queue, [2]int{next, f.begin(next)})
			}
		}
	}
	return -1
}

// A Range is where one register is live.
type Range struct {
	Register string
	Width    int      // at its widest
	Length   int      // in instructions
	Source   int      // the line of its first definition; 0 if that is not known, or a physical register holds several values
	Spans    [][2]int // the first slot and one past the last. Index N of a Curve has the slots 2N and 2N+1
}

// Longest returns the most ranges of a kind that take up most, as width times length, and how many there are in all.
func (p *Profile) Longest(k *Kind, most int, origins *lineage.Graph) (ranges []Range, total int) {
	type sized struct {
		*capture.LiveRegister
		area int
	}
	var all []sized
	for i := range p.ranges.Registers {
		if r := (sized{LiveRegister: &p.ranges.Registers[i]}); p.Kinds[r.Kind] == k {
			for _, s := range r.Segments {
				r.area += int(s[1]-s[0]+1) * int(s[2])
			}
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b sized) int { return b.area - a.area })
	for _, r := range all[:min(most, len(all))] {
		shown, slots := Range{Register: r.Name}, 0
		for _, s := range r.Segments {
			shown.Width, slots = max(shown.Width, int(s[2])), slots+int(s[1]-s[0]+1)
			if last := len(shown.Spans) - 1; last >= 0 && shown.Spans[last][1] == int(s[0]) {
				shown.Spans[last][1] = int(s[1]) + 1
			} else {
				shown.Spans = append(shown.Spans, [2]int{int(s[0]), int(s[1]) + 1})
			}
		}
		shown.Length = (slots + 1) / 2
		if len(r.Defs) == 1 || len(r.Defs) > 1 && r.Name[0] == '%' {
			shown.Source = sourceLine(origins, p.ids[r.Defs[0]])
		}
		ranges = append(ranges, shown)
	}
	return ranges, len(all)
}
