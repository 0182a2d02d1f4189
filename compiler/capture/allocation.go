package capture

import "slices"

// A Decision is one thing that a register allocator did with a virtual register. Registers are spelled as in MIR.
type Decision struct {
	Kind        DecisionKind `json:"kind"`
	Stage       string       `json:"stage"`
	Register    string       `json:"register"`
	Physical    string       `json:"physical,omitempty"`    // that it got, or lost
	Others      []string     `json:"others,omitempty"`      // the register that evicted it, or those that take over from it
	Instruction int          `json:"instruction,omitempty"` // the id of the one that was made
}

// DecisionKind says what a Decision did.
type DecisionKind string

// The kinds of Decision. The last three are the instructions that use a spill slot
// when the pass ends. Their Register is the one from before any split.
const (
	Assigned       DecisionKind = "assigned"
	Evicted        DecisionKind = "evicted"
	Released       DecisionKind = "released" // to be recolored, shrunk or erased
	Split          DecisionKind = "split"
	Spilled        DecisionKind = "spilled"
	Dissolved      DecisionKind = "dissolved" // spilled with no slot, since each use could be rematerialized
	Rematerialized DecisionKind = "rematerialized"
	Stored         DecisionKind = "stored"
	Reloaded       DecisionKind = "reloaded"
	Folded         DecisionKind = "folded" // the instruction both reads and writes memory, or only names the slot
)

// Allocation is the decisions on one function, in order.
type Allocation []Decision

// makesPieces reports whether the Others are new parts of the Register.
func (d Decision) makesPieces() bool { return d.Kind != Evicted && len(d.Others) > 0 }

// Original returns the register that another is a piece of, or else that one itself.
func (a Allocation) Original(register string) string {
	for _, d := range slices.Backward(a) {
		if d.makesPieces() && slices.Contains(d.Others, register) {
			register = d.Register
		}
	}
	return register
}

// Of returns the decisions on a register's original and on all pieces of that.
func (a Allocation) Of(register string) (own Allocation) {
	isPiece := map[string]bool{a.Original(register): true}
	for _, d := range a {
		if !isPiece[d.Register] {
			continue
		}
		own = append(own, d)
		if d.makesPieces() {
			for _, piece := range d.Others {
				isPiece[piece] = true
			}
		}
	}
	return own
}
