package report

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// Events about the final code of the function that has just been printed. Those about allocation are capture.Decisions.
type (
	// FinalCode has the instructions that are executed, without bundles' headers.
	FinalCode struct {
		Features []string // of the subtarget
		Blocks   []FinalBlock
	}
	// A FinalBlock names its successors by their places in FinalCode.Blocks.
	FinalBlock struct {
		Successors   []int
		Instructions []FinalInstruction
	}
	// A FinalInstruction is what LLVM's tables and objects say of an instruction.
	FinalInstruction struct {
		ID                                  int
		Opcode                              string
		Flags                               uint64 // the target's own
		MayLoad, MayStore, IsCall, IsReturn bool
		Immediate                           int // its first
		AddressSpaces                       []int
		Registers                           []RegisterOperand
	}
	// A RegisterOperand is a physical register. Two overlap if they share a unit.
	RegisterOperand struct {
		Name              string
		IsDef, IsImplicit bool
		Units             []int
	}
	// A Hazard says which instructions a run of no-ops keeps apart. Without Causes, the hazard recognizer does not ask for it.
	Hazard struct {
		NoOps                 []int
		Protected, WaitStates int
		Causes                []int
	}
)

// decisionKinds is in the order of src/Allocation.cpp.
var decisionKinds = []capture.DecisionKind{
	capture.Assigned, capture.Evicted, capture.Released, capture.Split, capture.Spilled,
	capture.Dissolved, capture.Rematerialized, capture.Stored, capture.Reloaded, capture.Folded,
}

// allocationEvent returns nil for the tag of another event.
func (r *Reader) allocationEvent(tag byte) Event {
	switch tag {
	case 0xD0:
		return capture.Decision{Kind: decisionKinds[r.number()], Register: r.word(), Physical: r.word(), Instruction: r.number(), Others: list(r, r.word)}
	case 0xD1:
		return FinalCode{list(r, r.word), list(r, func() FinalBlock { return FinalBlock{r.numbers(), list(r, r.finalInstruction)} })}
	case 0xD2:
		return Hazard{r.numbers(), r.number(), r.number(), r.numbers()}
	}
	return nil
}

func (r *Reader) finalInstruction() FinalInstruction {
	register := func() RegisterOperand { return RegisterOperand{r.word(), r.flag(), r.flag(), r.numbers()} }
	return FinalInstruction{r.number(), r.word(), uint64(r.number()), r.flag(), r.flag(), r.flag(), r.flag(), r.number(), r.numbers(), list(r, register)}
}
