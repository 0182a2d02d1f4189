package assemble

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// What a register allocator makes comes from no other instruction, unless it is a clone or has a spill folded in.
var allocators = []string{"greedy", "regallocbasic", "regallocfast", "regallocpbqp"}

// An inference works out where the new instructions of one MIR pass came from.
type inference struct {
	pass          string
	before, after *listing
	journal       []report.Mutation
	originals     map[int]int   // of clones
	insertedAt    map[int]int   // ids, to their first insertion in the journal
	replacedAt    map[int]int   // ids, to where they were erased or got another opcode
	from          map[int][]int // what is known so far, in instructions from before the pass
}

// descents explains the lines that a pass without steps has left.
func (m *machine) descents(stage string, lines []capture.Line, code *listing, journal []report.Mutation) []capture.Descent {
	n := newInference(stage, m.code, code, journal)
	var order, made []*instruction
	for _, line := range lines {
		if in := n.after.byID[line.ID]; in != nil && !in.isDebug() {
			order = append(order, in)
			if n.before.byID[in.id] == nil {
				made = append(made, in)
			}
		}
	}
	if len(n.before.byID) == 0 {
		return m.translated(stage, order)
	}
	n.explain(made, order)
	n.addAbsorbed(order)

	var descents []capture.Descent
	for _, in := range order {
		from := n.from[in.id]
		if in.Opcode == "BUNDLE" && n.before.byID[in.id] == nil {
			from = membersOf(in.id, lines)
		}
		if from = distinct(from); len(from) > 0 {
			isClone := len(from) == 1 && from[0] == n.oldestOriginal(in.id)
			descents = append(descents, capture.Descent{Value: machineValue(in.id), From: machineValues(from), Stage: stage, Inferred: !isClone})
		}
	}
	return descents
}

// translated explains a function's first instructions.
func (m *machine) translated(stage string, order []*instruction) []capture.Descent {
	phis := map[string][]capture.Value{} // GlobalISel makes a phi's constants after all else
	for _, in := range order {
		if in.Opcode == "G_PHI" {
			for _, register := range in.Uses {
				phis[register] = m.origins[in.id]
			}
		}
	}
	var descents []capture.Descent
	definers := map[string]*instruction{}
	for i, in := range order {
		for _, register := range in.Defs {
			definers[register] = in
		}
		d := capture.Descent{Value: machineValue(in.id), From: m.origins[in.id], Stage: stage}
		// A copy that only brings an operand into the right register class serves both its ends.
		if in.isCopy() && len(in.Uses) == 1 && len(in.Defs) == 1 && definers[in.Uses[0]] != nil && i+1 < len(order) && slices.Equal(d.From, m.origins[order[i+1].id]) {
			if source := definers[in.Uses[0]]; len(source.Uses) > 0 && !slices.Equal(d.From, m.origins[source.id]) {
				d.From = slices.Concat(d.From, m.origins[source.id])
			}
		}
		if len(d.From) == 0 && len(in.Defs) == 1 {
			if node, isRead := m.reads[in.Defs[0]]; isRead && in.isCopy() && len(in.Physical) > 0 {
				d.From = []capture.Value{node}
			} else if len(in.Uses)+len(in.Physical) == 0 {
				d.From, d.Inferred = phis[in.Defs[0]], true
			}
		}
		if len(d.From) > 0 {
			descents = append(descents, d)
		}
	}
	return descents
}

func membersOf(bundle int, lines []capture.Line) (members []int) {
	for _, line := range lines[slices.IndexFunc(lines, func(l capture.Line) bool { return l.ID == bundle })+1:] {
		if !strings.HasPrefix(line.Text, "    ") {
			break
		}
		members = append(members, line.ID)
	}
	return members
}

func newInference(stage string, before, after *listing, journal []report.Mutation) *inference {
	n := &inference{
		before: before, after: after, journal: journal,
		originals: map[int]int{}, insertedAt: map[int]int{}, replacedAt: map[int]int{}, from: map[int][]int{},
	}
	n.pass, _, _ = strings.Cut(stage, ",")
	for i, e := range slices.Backward(journal) {
		switch {
		case e.Kind == report.Cloned:
			n.originals[e.ID] = e.Original
		case e.Kind == report.Inserted:
			n.insertedAt[e.ID] = i
		case e.Kind == report.OpcodeChanged || n.after.byID[e.ID] == nil:
			n.replacedAt[e.ID] = i
		}
	}
	return n
}

// oldestOriginal follows clones back to the start of the pass. It returns 0 for no clone.
func (n *inference) oldestOriginal(id int) (original int) {
	for n.originals[id] != 0 && n.originals[id] < id {
		id, original = n.originals[id], n.originals[id]
	}
	return original
}

// explain tries the evidence from strongest to weakest: a clone, the same
// register, feeding what is explained already, the same place, feeding what changed.
func (n *inference) explain(made, all []*instruction) {
	var open []*instruction
	for _, in := range made {
		if original := n.oldestOriginal(in.id); n.before.byID[original] != nil {
			n.from[in.id] = []int{original}
		} else if !n.isSynthesized(in) {
			open = append(open, in)
			n.from[in.id] = n.byRegister(in)
		}
	}
	users := map[string][]*instruction{}
	if !slices.Contains(allocators, n.pass) { // They rename registers everywhere.
		for _, in := range all {
			for _, register := range in.Uses {
				users[register] = append(users[register], in)
			}
		}
	}
	n.byUsers(open, users, false)
	for _, in := range open {
		if len(n.from[in.id]) == 0 {
			n.from[in.id] = n.byPlace(in, in.id, 0)
		}
	}
	n.byUsers(open, users, true)
}

func (n *inference) isSynthesized(in *instruction) bool {
	if slices.Contains(allocators, n.pass) {
		return in.isCopy()
	}
	return target.Synthesizes(n.pass) || in.IsFrameCode || in.Opcode == "BUNDLE" || in.Opcode == "CFI_INSTRUCTION"
}

// hasChanged reports whether an instruction from before the pass is gone, or differs in more than its flags.
func (n *inference) hasChanged(was *instruction) bool {
	now := n.after.byID[was.id]
	return now == nil || now.Opcode != was.Opcode || !slices.Equal(now.Defs, was.Defs) || !slices.Equal(now.Uses, was.Uses)
}

// byRegister finds what defined an instruction's register before. Outside SSA
// form there can be several, and only the place tells which.
func (n *inference) byRegister(in *instruction) (from []int) {
	for _, register := range in.Defs {
		if defs := n.before.defs[register]; len(defs) == 1 && n.hasChanged(defs[0]) {
			from = append(from, defs[0].id)
		}
	}
	return from
}

// byUsers explains instructions that define a new register by those that read
// it: the new ones, and with orOld, also those that were changed to read it.
func (n *inference) byUsers(open []*instruction, users map[string][]*instruction, orOld bool) {
	for progress := true; progress; {
		progress = false
		for _, in := range slices.Backward(open) {
			if len(n.from[in.id]) > 0 {
				continue
			}
			for _, register := range in.Defs {
				if len(n.before.defs[register]) > 0 {
					continue
				}
				for _, user := range users[register] {
					if n.before.byID[user.id] == nil {
						n.from[in.id] = append(n.from[in.id], n.from[user.id]...)
					} else if orOld {
						n.from[in.id] = append(n.from[in.id], user.id)
					}
				}
			}
			n.from[in.id] = distinct(n.from[in.id])
			progress = progress || len(n.from[in.id]) > 0
		}
	}
}

// A pass replaces an instruction within this many mutations, and by way of this many temporaries.
const (
	maxDistance    = 256
	maxTemporaries = 4
)

// byPlace finds what was replaced where in, or the temporary id that it took the place of, was inserted.
func (n *inference) byPlace(in *instruction, id, depth int) []int {
	at, found := n.insertedAt[id]
	if !found || depth > maxTemporaries {
		return nil
	}
	e := n.journal[at]
	next := n.neighbour(e.Next, id, func(p report.Place) int { return p.Next })
	previous := n.neighbour(e.Previous, id, func(p report.Place) int { return p.Previous })
	for _, candidate := range []int{next, previous, n.erasedJustBefore(at, next)} {
		replaced, isReplaced := n.replacedAt[candidate]
		// A branch where other code was erased first only bridges the gap.
		if !isReplaced || e.IsBranch && !n.journal[replaced].IsBranch && replaced < at {
			continue
		}
		was := n.before.byID[candidate]
		if was == nil {
			if from := n.byPlace(in, candidate, depth+1); len(from) > 0 {
				return from
			}
		} else if n.isPlausible(in, was, at, replaced) {
			return append([]int{candidate}, n.mergedWith(in, replaced)...)
		}
	}
	return nil
}

func (n *inference) isPlausible(in, was *instruction, at, replaced int) bool {
	if was.isDebug() {
		return false
	}
	if slices.Contains(allocators, n.pass) { // A spill takes the place of nothing, or of a copy.
		return !was.isCopy() && replaced > at && n.journal[at+1].ID == was.id && n.after.byID[was.id] == nil
	}
	if n.pass == "prologepilog" { // It saves registers right where it erases the markers of calls.
		expandsSpill := was.AccessesMemory && n.after.byID[was.id] == nil
		return n.isOneEdit(at, replaced) && (!in.AccessesMemory || expandsSpill)
	}
	if n.after.byID[was.id] != nil { // It only got another opcode, so little says that it grew.
		return n.isOneEdit(at, replaced) && in.sharesRegisterWith(was)
	}
	return n.isOneEdit(at, replaced) || in.sharesRegisterWith(was)
}

// neighbour steps over the instructions that were inserted along with id.
func (n *inference) neighbour(candidate, id int, side func(report.Place) int) int {
	for range maxDistance {
		at, isInserted := n.insertedAt[candidate]
		if _, isReplaced := n.replacedAt[candidate]; !isInserted || n.before.byID[candidate] != nil || candidate == id ||
			isReplaced && n.after.byID[candidate] == nil {
			break
		}
		candidate = side(n.journal[at].Place)
	}
	return candidate
}

// erasedJustBefore returns what was last erased, if it stood where the insertion at that entry went.
func (n *inference) erasedJustBefore(at, next int) int {
	for _, e := range slices.Backward(n.journal[max(at-maxDistance, 0):at]) {
		if e.Kind == report.Unlinked {
			if e.Next == next && e.BlockPlusOne == n.journal[at].BlockPlusOne {
				return e.ID
			}
			break
		}
	}
	return 0
}

// isOneEdit reports whether the pass did nothing between two entries but build
// instructions at that place, and erase others.
func (n *inference) isOneEdit(a, b int) bool {
	a, b = min(a, b), max(a, b)
	if b-a > maxDistance {
		return false
	}
	near := map[int]bool{n.journal[a].ID: true, n.journal[b].ID: true}
	for _, e := range n.journal[a+1 : b] {
		if e.Kind != report.Inserted {
			continue
		}
		if !near[e.Next] && !near[e.Previous] && e.Place != n.journal[a].Place && (e.Next != n.journal[a].Next || e.BlockPlusOne != n.journal[a].BlockPlusOne) {
			return false
		}
		near[e.ID] = true
	}
	return true
}

// mergedWith returns the accesses to the same address that were erased in one go with that entry's.
func (n *inference) mergedWith(in *instruction, replaced int) (ids []int) {
	if !in.AccessesMemory {
		return nil
	}
	for _, step := range []int{-1, 1} {
		for i := replaced + step; i >= 0 && i < len(n.journal) && n.journal[i].Kind == report.Unlinked; i += step {
			was := n.before.byID[n.journal[i].ID]
			if was == nil || n.after.byID[was.id] != nil || !was.AccessesMemory || !in.sharesRegisterWith(was) {
				break
			}
			ids = append(ids, was.id)
		}
	}
	return ids
}

// addAbsorbed adds what was folded into an instruction, or gave way to it as its equal.
func (n *inference) addAbsorbed(all []*instruction) {
	if slices.Contains(allocators, n.pass) {
		return
	}
	for _, now := range all {
		was := n.before.byID[now.id]
		if from := n.from[now.id]; was == nil && len(from) > 0 && n.after.byID[from[0]] == nil && overlap(now.Defs, n.before.byID[from[0]].Defs) {
			was = n.before.byID[from[0]]
		}
		// Code that has lost its virtual registers has absorbed nothing.
		if was == nil || slices.Equal(was.Uses, now.Uses) || len(now.Physical) > len(was.Physical) {
			continue
		}
		n.from[now.id] = append(n.from[now.id], n.before.absorbed(was, now)...)
		if len(was.Uses) != len(now.Uses) {
			continue
		}
		for i, register := range was.Uses {
			old, kept := n.before.defs[register], n.before.defs[now.Uses[i]]
			if len(old) == 1 && len(kept) == 1 && n.after.byID[old[0].id] == nil && old[0].Opcode == kept[0].Opcode && !old[0].isCopy() && old[0] != kept[0] {
				n.from[kept[0].id] = append(n.from[kept[0].id], old[0].id)
			}
		}
	}
}
