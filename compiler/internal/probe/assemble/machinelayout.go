package assemble

import (
	"slices"
	"sort"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A layout has a slot for each line before a pass and each line after it, in the order of both.
// A line that kept its place has one slot. Filling and emptying slots then leads from one text to
// the other in any order, in time that does not grow with the square of the text.
type layout struct {
	slots              []slot
	oldSlots, newSlots map[int]int // by instruction
	filledBelow        []int       // a Fenwick tree of the slots that are filled
}

// A slot's lines are nil where it is empty.
type slot struct{ now, final *capture.Line }

// newLayout takes the instructions that the pass did not move to be in place, as far as their order allows.
func newLayout(before, after []capture.Line, wasMoved func(id int) bool) *layout {
	l := &layout{slots: make([]slot, 0, len(after)), oldSlots: make(map[int]int, len(before)), newSlots: make(map[int]int, len(after))}
	i, j := 0, 0
	for _, anchor := range append(anchors(before, after, wasMoved), [2]int{len(before), len(after)}) {
		l.addGap(before[i:anchor[0]], after[j:anchor[1]])
		i, j = anchor[0]+1, anchor[1]+1
		if i <= len(before) {
			l.add(&before[i-1], &after[j-1])
		}
	}
	l.filledBelow = make([]int, len(l.slots)+1)
	for at, s := range l.slots {
		if s.now != nil {
			l.count(at, 1)
		}
	}
	return l
}

// anchors returns the places, before and after, of the instructions that kept their order.
func anchors(before, after []capture.Line, wasMoved func(id int) bool) (kept [][2]int) {
	places := make(map[int]int, len(before))
	for i, line := range before {
		places[line.ID] = i
	}
	var all, unmoved [][2]int
	for j, line := range after {
		if i, isOld := places[line.ID]; isOld && line.ID != 0 {
			all = append(all, [2]int{i, j})
			if !wasMoved(line.ID) {
				unmoved = append(unmoved, [2]int{i, j})
			}
		}
	}
	// An instruction that was moved may have ended up where it was.
	certain := longestAscent(unmoved)
	for _, pair := range all {
		if len(certain) > 0 && pair == certain[0] {
			kept, certain = append(kept, pair), certain[1:]
		} else if (kept == nil || kept[len(kept)-1][0] < pair[0]) && (len(certain) == 0 || pair[0] < certain[0][0]) {
			kept = append(kept, pair)
		}
	}
	return kept
}

// longestAscent returns a longest subsequence in which the first numbers rise.
func longestAscent(pairs [][2]int) [][2]int {
	ends, previous := []int{}, make([]int, len(pairs))
	for at, pair := range pairs {
		length := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]][0] > pair[0] })
		if length > 0 {
			previous[at] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, at)
		}
		ends[length] = at
	}
	ascent := make([][2]int, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		ascent[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return ascent
}

// addGap lays out what lies between two anchors. Its labels and blank lines are paired, so that instructions stay in their blocks.
func (l *layout) addGap(before, after []capture.Line) {
	const lookahead = 1000
	next := 0
	addOldUpTo := func(end int) {
		for ; next < end; next++ {
			l.add(&before[next], nil)
		}
	}
	for j := range after {
		text, partner := syntax.WithoutSlotIndex(after[j].Text), -1
		if after[j].ID == 0 {
			partner = slices.IndexFunc(before[next:min(next+lookahead, len(before))], func(old capture.Line) bool {
				return old.ID == 0 && syntax.WithoutSlotIndex(old.Text) == text
			})
		}
		if partner < 0 {
			l.add(nil, &after[j])
			continue
		}
		addOldUpTo(next + partner)
		l.add(&before[next], &after[j])
		next++
	}
	addOldUpTo(len(before))
}

func (l *layout) add(old, final *capture.Line) {
	if old != nil && old.ID != 0 {
		l.oldSlots[old.ID] = len(l.slots)
	}
	if final != nil && final.ID != 0 {
		l.newSlots[final.ID] = len(l.slots)
	}
	l.slots = append(l.slots, slot{old, final})
}

func (l *layout) count(slot, change int) {
	for i := slot + 1; i < len(l.filledBelow); i += i & -i {
		l.filledBelow[i] += change
	}
}

// set puts a line in a slot, or with nil empties it, and adds that edit to a step.
func (l *layout) set(r *capture.Rewrite, slot int, line *capture.Line) {
	var edit capture.Splice
	for i := slot; i > 0; i -= i & -i {
		edit.At += l.filledBelow[i]
	}
	if l.slots[slot].now != nil {
		edit.Remove = 1
	}
	if line != nil {
		edit.Insert = []capture.Line{*line}
	}
	l.slots[slot].now = line
	l.count(slot, len(edit.Insert)-edit.Remove)
	addSplice(r, edit)
}

// finish adds the edits that are left to a step.
func (l *layout) finish(r *capture.Rewrite) {
	for at, s := range l.slots {
		if (s.now == nil) != (s.final == nil) || s.now != nil && *s.now != *s.final {
			l.set(r, at, s.final)
		}
	}
}
