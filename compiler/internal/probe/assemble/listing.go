package assemble

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// An instruction is a line of MIR with its id.
type instruction struct {
	id   int
	text string
	syntax.Instruction
}

func parseInstruction(line capture.Line) *instruction {
	return &instruction{line.ID, line.Text, syntax.ParseInstruction(line.Text)}
}

func (in *instruction) isCopy() bool  { return in.Opcode == "COPY" }
func (in *instruction) isPhi() bool   { return in.Opcode == "PHI" || in.Opcode == "G_PHI" }
func (in *instruction) isDebug() bool { return strings.HasPrefix(in.Opcode, "DBG_") }

func (in *instruction) sharesRegisterWith(other *instruction) bool {
	return overlap(in.Physical, other.Physical) || overlap(slices.Concat(in.Defs, in.Uses), slices.Concat(other.Defs, other.Uses))
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(x T) bool { return slices.Contains(b, x) })
}

// A listing indexes the instructions of one text.
type listing struct {
	byID map[int]*instruction
	defs map[string][]*instruction // by virtual register
}

// newListing parses only the lines that differ from those of an earlier listing.
func newListing(lines []capture.Line, earlier *listing) *listing {
	l := &listing{make(map[int]*instruction, len(lines)), make(map[string][]*instruction, len(earlier.defs))}
	for _, line := range lines {
		if same := earlier.byID[line.ID]; same != nil && same.text == line.Text {
			l.add(same)
		} else if line.ID != 0 {
			l.add(parseInstruction(line))
		}
	}
	return l
}

func (l *listing) add(in *instruction) {
	l.byID[in.id] = in
	for _, register := range in.Defs {
		l.defs[register] = append(l.defs[register], in)
	}
}

func (l *listing) remove(in *instruction) {
	delete(l.byID, in.id)
	for _, register := range in.Defs {
		l.defs[register] = slices.DeleteFunc(l.defs[register], func(def *instruction) bool { return def == in })
	}
}

// source follows copies back to the one instruction that makes a register's value, or nil.
func (l *listing) source(register string) *instruction {
	const longestChain = 8 // copies can form a cycle once code has left SSA form
	for range longestChain {
		defs := l.defs[register]
		if len(defs) != 1 {
			break
		}
		if !defs[0].isCopy() {
			return defs[0]
		}
		if len(defs[0].Uses) != 1 {
			break
		}
		register = defs[0].Uses[0]
	}
	return nil
}

// absorbed returns the instructions that fed was, and whose work its successor
// now does itself: it reads their operands, or makes their access. A constant is not
// among them, since unrelated lines share it. The listing
// is of the code before, and siblings are all that took was's place.
func (l *listing) absorbed(was, successor *instruction, siblings ...*instruction) []int {
	var gained []string
	for _, register := range successor.Uses {
		if !slices.Contains(was.Uses, register) {
			gained = append(gained, register)
		}
	}
	var ids []int
	for _, register := range was.Uses {
		def := l.source(register)
		reads := func(in *instruction) bool {
			return slices.ContainsFunc(in.Uses, func(r string) bool { return r == register || l.source(r) == def })
		}
		if def == nil || def == was || def.isPhi() || def.Opcode == "IMPLICIT_DEF" || reads(successor) || slices.ContainsFunc(siblings, reads) {
			continue
		}
		isFolded := overlap(def.Uses, gained)
		if len(def.Uses) == 0 {
			isFolded = def.AccessesMemory && len(siblings) <= 1 && len(successor.Uses) < len(was.Uses)
		}
		if isFolded {
			ids = append(ids, def.id)
		}
	}
	return ids
}
