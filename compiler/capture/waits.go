package capture

// A Wait is an instruction of the final code that only holds up later ones: a wait for memory, a no-op or a delay.
// Instructions are named by their ids.
type Wait struct {
	ID         int       `json:"id"`
	Kind       WaitKind  `json:"kind"`
	WaitStates int       `json:"wait_states,omitempty"` // of a no-op, with those next to it
	For        []Awaited `json:"for,omitempty"`
	Needs      []Need    `json:"needs,omitempty"`      // empty if no reason was found
	Incomplete bool      `json:"incomplete,omitempty"` // the search stopped early, so For may lack some
	Inferred   bool      `json:"inferred,omitempty"`   // worked out from the code, and not by asking LLVM
}

// WaitKind says what a Wait waits on.
type WaitKind string

// The kinds of Wait.
const (
	MemoryWait WaitKind = "memory" // on counters of memory operations
	NoOp       WaitKind = "no-op"
	ALUDelay   WaitKind = "alu" // on the result of an earlier ALU instruction
)

// An Awaited is an earlier instruction that a Wait lets finish.
type Awaited struct {
	ID      int    `json:"id"`
	Counter string `json:"counter,omitempty"` // the part of the wait that covers it: "vmcnt(1)", "VALU_DEP_2"
	Looped  bool   `json:"looped,omitempty"`  // it ran in an earlier iteration of a loop
}

// A Need is a reason for a Wait.
type Need struct {
	Reason   NeedReason `json:"reason"`
	ID       int        `json:"id,omitempty"`       // the instruction that needs it; a fence is in no final code
	On       int        `json:"on,omitempty"`       // the Awaited instruction that it depends on
	Register string     `json:"register,omitempty"` // through which, as MIR spells it
	Later    bool       `json:"later,omitempty"`    // other instructions come between the wait and this one
}

// A NeedReason says how an instruction needs a Wait.
type NeedReason string

// The reasons.
const (
	Reads       NeedReason = "reads"
	Overwrites  NeedReason = "overwrites"
	SharesLDS   NeedReason = "lds"      // it may use memory that a direct load writes
	Orders      NeedReason = "orders"   // a fence, or an atomic or volatile access
	AtBarrier   NeedReason = "barrier"  // which the hardware may not reach with memory operations under way
	Returns     NeedReason = "returns"  // by the calling convention
	Entry       NeedReason = "entry"    // the same, for the caller's operations
	Requested   NeedReason = "source"   // the input, or the lowering of an instruction, asks for the wait
	Hazard      NeedReason = "hazard"   // it may not follow the Awaited so closely
	StandsAfter NeedReason = "position" // it is the next instruction, and no more is known
)

// Wait returns the Wait that is the instruction with that id, or nil.
func (f *Function) Wait(id int) *Wait {
	for i := range f.Waits {
		if f.Waits[i].ID == id {
			return &f.Waits[i]
		}
	}
	return nil
}
