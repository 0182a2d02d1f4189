package probe

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// An instruction is what lineage needs from a line of MIR.
type instruction struct {
	id         int
	text       string
	opcode     string
	defs, uses []int    // virtual registers
	physical   []string // the explicit operands that are physical registers
}

func parseInstruction(line capture.Line) *instruction {
	in := &instruction{id: line.ID, text: line.Text}
	operands, _, _ := strings.Cut(line.Text, " :: (")
	isImplicit, isDef := false, false
	for word := range strings.FieldsSeq(operands) {
		switch first := word[0]; {
		case word == ";":
			return in
		case first == '%':
			digits := word[1 : len(word)-len(strings.TrimLeft(word[1:], "0123456789"))]
			register, err := strconv.Atoi(digits)
			if err != nil {
				register = namedRegister(word)
			}
			switch {
			case register < 0:
			case in.opcode == "" || isDef:
				in.defs = append(in.defs, register)
			default:
				in.uses = append(in.uses, register)
			}
		case first == '$':
			if name, _, _ := strings.Cut(strings.TrimSuffix(word, ","), "("); !isImplicit && name != "$noreg" {
				in.physical = append(in.physical, strings.Split(name[1:], "_")...)
			}
		case strings.HasPrefix(word, "implicit"), word == "def":
			isImplicit, isDef = word != "def", word != "implicit"
		case in.opcode == "" && (first >= 'A' && first <= 'Z' || first >= 'a' && first <= 'z' && !isFlag(word)):
			in.opcode = word
		}
		if strings.HasSuffix(word, ",") {
			isImplicit, isDef = false, false
		}
	}
	return in
}

// isFlag tells "nuw" and "early-clobber" from opcodes such as "t2ADDri", and
// takes in the pieces of a type such as "<vscale x 4 x s32>".
func isFlag(word string) bool { return strings.ToLower(word) == word }

// namedRegister numbers a register such as "%sum:gpr32" apart from the numbered
// ones. It returns -1 for a block, a stack slot and the like, which have no class.
func namedRegister(word string) int {
	name, _, hasClass := strings.Cut(word, ":")
	if !hasClass {
		return -1
	}
	name, _, _ = strings.Cut(name, ".")
	return 1<<30 | int(crc32.ChecksumIEEE([]byte(name))>>2)
}

func (in *instruction) isCopy() bool { return in.opcode == "COPY" }

func (in *instruction) isPhi() bool { return in.opcode == "PHI" || in.opcode == "G_PHI" }

func (in *instruction) isDebug() bool { return strings.HasPrefix(in.opcode, "DBG_") }

func (in *instruction) accessesMemory() bool { return strings.Contains(in.text, " :: (") }

// isFrameCode is true for prologues and epilogues.
func (in *instruction) isFrameCode() bool {
	return strings.Contains(in.text, "frame-setup ") || strings.Contains(in.text, "frame-destroy ")
}

func (in *instruction) sharesRegisterWith(other *instruction) bool {
	return overlap(in.physical, other.physical) || overlap(slices.Concat(in.defs, in.uses), slices.Concat(other.defs, other.uses))
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(x T) bool { return slices.Contains(b, x) })
}

// A listing indexes the instructions of one text.
type listing struct {
	byID map[int]*instruction
	defs map[int][]*instruction // by virtual register
}

func newListing(lines []capture.Line) *listing {
	l := &listing{map[int]*instruction{}, map[int][]*instruction{}}
	for _, line := range lines {
		if line.ID != 0 {
			l.add(parseInstruction(line))
		}
	}
	return l
}

func (l *listing) add(in *instruction) {
	l.byID[in.id] = in
	for _, register := range in.defs {
		l.defs[register] = append(l.defs[register], in)
	}
}

func (l *listing) remove(in *instruction) {
	delete(l.byID, in.id)
	for _, register := range in.defs {
		l.defs[register] = slices.DeleteFunc(l.defs[register], func(def *instruction) bool { return def == in })
	}
}

// source follows copies back to the one instruction that makes a register's value, or nil.
func (l *listing) source(register int) *instruction {
	const longestChain = 8 // copies can form a cycle once code has left SSA form
	for range longestChain {
		defs := l.defs[register]
		if len(defs) != 1 {
			break
		}
		if !defs[0].isCopy() {
			return defs[0]
		}
		if len(defs[0].uses) != 1 {
			break
		}
		register = defs[0].uses[0]
	}
	return nil
}

// swallowed returns the instructions that fed was, and whose work its successor
// now does itself: it reads their operands, or they were constants. The listing
// is of the code before, and siblings are all that took was's place.
func (l *listing) swallowed(was, successor *instruction, siblings ...*instruction) []int {
	var gained []int
	for _, register := range successor.uses {
		if !slices.Contains(was.uses, register) {
			gained = append(gained, register)
		}
	}
	var ids []int
	for _, register := range was.uses {
		def := l.source(register)
		reads := func(in *instruction) bool {
			return slices.ContainsFunc(in.uses, func(r int) bool { return r == register || l.source(r) == def })
		}
		if def == nil || def == was || def.isPhi() || def.opcode == "IMPLICIT_DEF" || reads(successor) || slices.ContainsFunc(siblings, reads) {
			continue
		}
		isFolded := overlap(def.uses, gained)
		if len(def.uses) == 0 {
			isFolded = len(siblings) <= 1 && len(successor.uses) < len(was.uses)
		}
		if isFolded {
			ids = append(ids, def.id)
		}
	}
	return ids
}
