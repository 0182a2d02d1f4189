package state

import (
	"strconv"
	"strings"
)

// A Ref is what the user has selected.
type Ref struct {
	Kind   RefKind
	Number int // of the node, the instruction or the line
}

// A RefKind is the letter that View.Node starts with.
type RefKind byte

// The kinds of Ref.
const (
	ByName        RefKind = 0 // nothing, or a register or a removed node, which only the view in sight can find
	DAGNode       RefKind = 't'
	IRInstruction RefKind = 'i'
	MachineInstr  RefKind = 'm'
	SourceLine    RefKind = 'L'
	IRLine        RefKind = 'R' // of the IR that clang made
	ListingLine   RefKind = '#' // of the text in view
	Peak          RefKind = '^' // "^0" is the instruction at which most registers of View.Kind are live
)

// ParseRef reads a selection as View.Node spells it.
func ParseRef(text string) Ref {
	if len(text) < 2 {
		return Ref{}
	}
	number, err := strconv.ParseUint(text[1:], 10, 31)
	switch kind := RefKind(text[0]); kind {
	case DAGNode, IRInstruction, MachineInstr, SourceLine, IRLine, ListingLine, Peak:
		if err == nil {
			return Ref{kind, int(number)}
		}
	}
	return Ref{}
}

// Ref returns the view's selection.
func (v View) Ref() Ref { return ParseRef(v.Node) }

// String is the inverse of ParseRef, for any kind but ByName.
func (r Ref) String() string { return string(rune(r.Kind)) + strconv.Itoa(r.Number) }

// IsVirtualRegister reports whether the selection is spelled as a virtual register of MIR is: "%12".
func (v View) IsVirtualRegister() bool {
	number, isValue := strings.CutPrefix(v.Node, "%")
	_, err := strconv.ParseUint(number, 10, 31)
	return isValue && err == nil
}
