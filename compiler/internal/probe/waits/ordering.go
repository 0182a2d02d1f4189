package waits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// An ordering says which fences and accesses the memory legalizer made waits for. That pass erases
// the fences, and a later one may merge or replace its waits, so they are also known by their neighbours.
type ordering struct {
	existed                    map[int]int   // the instructions from before the pass, to their lines
	byWait, byPrevious, byNext map[int][]int // to the causes
}

var (
	waitsAfter  = regexp.MustCompile(` :: .*\b(volatile|acquire|acq_rel|seq_cst) `)
	waitsBefore = regexp.MustCompile(` :: .*\b(release|acq_rel|seq_cst) `)
)

func newOrdering(f *capture.Function, blocks []*block) *ordering {
	o := &ordering{map[int]int{}, map[int][]int{}, map[int][]int{}, map[int][]int{}}
	stage := f.Stage(target.MemoryLegalizer)
	if stage == nil {
		return o
	}
	before := f.LinesBefore(stage)
	var labels []int
	for i, line := range before {
		if line.ID != 0 {
			o.existed[line.ID] = i
		} else if isLabel(line) {
			labels = append(labels, i)
		}
	}
	isLandmark := map[int]bool{}
	for _, b := range blocks {
		for _, in := range b.instructions {
			isLandmark[in.ID] = o.isLandmark(in)
		}
	}
	// The pass changes no blocks. Labels and landmarks cut both texts into the same gaps.
	start := 0
	var made []int
	endGap := func(end int) {
		if made != nil && start < end {
			o.addGap(before[start:min(end+1, len(before))], made)
		}
		start, made = end, nil
	}
	for _, line := range f.Lines(stage) {
		switch at, existed := o.existed[line.ID]; {
		case isLabel(line) && len(labels) > 0:
			endGap(labels[0])
			labels = labels[1:]
		case isLandmark[line.ID]:
			endGap(at)
		case line.ID != 0 && !existed && target.IsWait(syntax.Opcode(capture.KindMIR, line.Text)):
			made = append(made, line.ID)
		}
	}
	endGap(len(before))
	return o
}

func isLabel(line capture.Line) bool { return line.ID == 0 && strings.HasPrefix(line.Text, "bb.") }

// isLandmark reports whether an instruction does work, and was there before the pass.
func (o *ordering) isLandmark(in *instruction) bool {
	_, existed := o.existed[in.ID]
	return existed && in.doesWork()
}

// addGap takes the lines from one landmark to the next, and the waits that the pass put between them.
func (o *ordering) addGap(lines []capture.Line, waits []int) {
	previous, next := lines[0], lines[len(lines)-1]
	var causes []int
	if waitsAfter.MatchString(previous.Text) {
		causes = append(causes, previous.ID)
	}
	for _, line := range lines {
		if line.ID != 0 && syntax.Opcode(capture.KindMIR, line.Text) == target.Fence {
			causes = append(causes, line.ID)
		}
	}
	if waitsBefore.MatchString(next.Text) || causes == nil && strings.Contains(next.Text, " :: ") {
		causes = append(causes, next.ID)
	}
	o.byPrevious[previous.ID], o.byNext[next.ID] = causes, causes
	for _, id := range waits {
		o.byWait[id] = causes
	}
}

// causesOf returns the fences and accesses that a wait was made for, and with orNearby, also those of a wait that stood in its place.
func (o *ordering) causesOf(wait *instruction, orNearby bool) []int {
	if causes := o.byWait[wait.ID]; causes != nil || !orNearby {
		return causes
	}
	later := wait.block.instructions[wait.index:]
	if i := slices.IndexFunc(later, o.isLandmark); i >= 0 {
		return o.byNext[later[i].ID]
	}
	for _, in := range slices.Backward(wait.block.instructions[:wait.index]) {
		if o.isLandmark(in) {
			return o.byPrevious[in.ID]
		}
	}
	return nil
}

// isRequested reports whether a wait was there before any pass that makes waits.
func (o *ordering) isRequested(wait *instruction) bool {
	_, existed := o.existed[wait.ID]
	return existed
}
