package report

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// An Event is one of the types below. Functions and passes are numbered from 0,
// in the order of their Function and Pass events.
type Event any

// Events of the run as a whole. A hook that does not match this LLVM is a [features.Hook].
type (
	// Triple is the target that LLVM settled on.
	Triple string
	// A Diagnostic has a line only if it is about the source.
	// One without a Severity only gives the place of the Fatal before it.
	Diagnostic struct {
		Severity                capture.Severity
		Kind, Function, Message string
		Line, Column            int
		IsFallback              bool // from GlobalISel to SelectionDAG
		Culprit                 Culprit
		At                      capture.Pos // of a remark, from debug info
	}
	// A Culprit is the instruction or node that an error is about. It has no Kind if there is none.
	Culprit struct {
		Kind        capture.Kind
		ID          int    // only in a detailed compile
		Ordinal     int    // of a machine instruction in its function, from 1; only from the verifier
		Function    string // empty for the one that is running
		IsInlineAsm bool   // may be known where the rest is not
	}
	// Fatal is an error that ends the compile.
	Fatal string
	// Refused says why the probe does not take the flags.
	Refused string
	// Finished says that all passes ran.
	Finished struct{}
	// TrialEnd follows each compile of a batch that the child outlives.
	TrialEnd struct {
		StdoutEnd int
		IsLast    bool
	}
)

// Events of passes, and of what they left.
type (
	// A Function that is not wanted gets no texts and no DAGs.
	Function struct {
		Name          string
		IsWanted      bool
		CPU, Features string
	}
	// A Pass that is not scheduled runs only because another requires it.
	Pass struct {
		Argument, Title string
		IsScheduled     bool
	}
	// Printer is the pass that prints the assembly.
	Printer int
	// Enter starts a pass, on a function or with -1 on several.
	Enter struct{ Pass, Function int }
	// Leave ends that pass.
	Leave struct{}
	// A Text has Size 0 if it is unchanged. Its Script makes it from the function's last one.
	Text struct {
		Function int
		IsMIR    bool
		Size     int
		Script   string
	}
	// Assembly says which bytes of stdout are a function's.
	Assembly struct{ Function, Begin, End int }
	// Removed is a function that has lost its body.
	Removed int
	// SpillPseudos counts an opcode in the function that is about to have its pseudo-instructions expanded.
	SpillPseudos struct {
		Opcode string
		Count  int
	}
)

// Events of SelectionDAGs. A node that is new or has changed is a [capture.Node],
// and a question of the matcher's a [capture.Check].
type (
	// Phase starts a phase of the current block; "" ends the last.
	Phase string
	// A DAG is the result of that phase.
	DAG struct {
		Root  int
		Nodes []int
	}
	// Select starts the selection of a node.
	Select int
	// Table says that the selection used the table of patterns.
	Table struct{}
	// Merge says that a node gave way to an equal one.
	Merge struct{ Gone, Equal int }
	// An Edit ends a selection.
	Edit struct {
		Root    int
		Removed []int
	}
	// Address says where a node is in memory, which is how a release build's errors name it.
	Address struct{ Address, ID int }
)

// Events of IR and DAGs that only a detailed compile has.
type (
	// An Instruction of IR is on a Line of the source, or comes From others.
	Instruction struct {
		Function, ID, Line int
		IsInferred         bool
		From               []int
	}
	// InstructionIDs are those of the IR text that comes next, in order.
	InstructionIDs struct {
		Function int
		IDs      []int
	}
	// Built says what the nodes of an initial DAG were built for.
	Built []BuiltNode
	// A BuiltNode has Instruction 0 if it is for an argument.
	BuiltNode struct {
		ID, Instruction int
		IsInferred      bool
	}
	// A Replacement says that one node took over a result of another.
	Replacement struct {
		From, To int
		IsChain  bool
	}
	// LeafUsers are the users of a constant or a register that is about to be replaced.
	LeafUsers struct {
		Leaf  int
		Users []int
	}
	// A Rewrite ends a step of a phase. Visited is -1 for work between visits.
	Rewrite struct {
		Visited int
		By      capture.Author
		Action  string
		Edit
	}
)

// Events of machine instructions, which only a detailed compile has.
type (
	// MachineIDs are those of the MIR text just sent, with what the pass did on the way to it.
	MachineIDs struct {
		Function int
		IDs      []int
		Journal  []Mutation
	}
	// A Mutation is something that a pass did to an instruction.
	Mutation struct {
		Kind     MutationKind
		ID       int
		Original int // of a clone
		Place
		IsBranch bool
	}
	// A Place is where an instruction stood. A neighbour is 0 at an end of the block.
	Place struct{ Previous, Next, BlockPlusOne int }
	// An Origin is the node or IR instruction that a machine instruction was made for.
	Origin struct {
		ID     int
		IsNode bool
		From   int
	}
	// RegisterRead says that a node reads a virtual register.
	RegisterRead struct{ Register, Node int }
	// A MachineStep is a step of a GlobalISel pass. Visited is 0 for work between visits.
	MachineStep struct {
		Visited int
		Opcode  string
		By      capture.Author
		Action  string
		Rule    int // see capture.Rewrite
		Removed []int
		Touched []Touch
	}
	// A Touch is an instruction that a step may have made, moved or changed.
	Touch struct {
		capture.Line
		IsPlaced     bool
		Previous     int // 0 at the start of its block
		BlockPlusOne int
	}
	// Emitted says which bytes of stdout an instruction, or a bundle of Members, became.
	Emitted struct {
		ID, Begin, End int
		Members        []int
	}
)

// MutationKind says what a Mutation did.
type MutationKind int

// The kinds, in the order of src/MachineInstrs.h.
const (
	Cloned MutationKind = iota
	Inserted
	Unlinked
	OpcodeChanged
)

// Events of the subtarget's tables, beside [backend.Target] and [backend.Feature].
type (
	// Processor is a name that -mcpu takes.
	Processor string
	// FeatureBits has a digit for each feature, from the code generator or else from the tables.
	FeatureBits struct {
		IsFromCodeGen bool
		Bits          string
	}
)

// These are in the order of the probe's enums.
var (
	authors      = []capture.Author{"", capture.TargetCode, capture.GenericCode}
	culpritKinds = []capture.Kind{"", capture.KindIR, capture.KindDAG, capture.KindMIR}
	checkKinds   = []capture.CheckKind{capture.SubtargetPredicate, capture.NodePredicate, capture.ComplexPattern, capture.Foldable, capture.MergeChains}
)

// event reads the fields that follow a tag of src/Report.h.
func (r *Reader) event(tag byte) Event {
	switch tag {
	case 'T':
		return Triple(r.text())
	case 'd':
		return Diagnostic{
			capture.Severity(r.word()), r.word(), r.word(), r.text(), r.number(), r.number(), r.flag(),
			Culprit{culpritKinds[r.number()], r.number(), r.number(), r.word(), r.flag()},
			capture.Pos{File: r.word(), Line: r.number()},
		}
	case '!':
		return Fatal(r.text())
	case 'R':
		return Refused(r.text())
	case '.':
		return Finished{}
	case 'U':
		return features.Hook{Feature: features.Feature(r.text()), Name: r.text()}
	case 0x90:
		return TrialEnd{r.number(), r.flag()}
	case 0x80:
		return backend.Verdict{Holds: r.text(), Features: r.text()}

	case 'F':
		return Function{r.text(), r.flag(), r.word(), r.word()}
	case 'P':
		return Pass{r.text(), r.text(), r.flag()}
	case 'W':
		return Printer(r.number())
	case '(':
		return Enter{r.number(), r.number() - 1}
	case ')':
		return Leave{}
	case 't':
		return Text{r.number(), r.flag(), r.length(1), r.textOf(r.length(0))}
	case 'a':
		return Assembly{r.number(), r.number(), r.number()}
	case 'r':
		return Removed(r.number())
	case 'w':
		return SpillPseudos{r.word(), r.number()}

	case 'B':
		return capture.Block{Number: r.number(), Name: r.text()}
	case 'p':
		return Phase(r.word())
	case 'n':
		return r.node()
	case 'D':
		dag := DAG{r.number(), r.numbers()}
		r.Charge(len(dag.Nodes) * int(unsafe.Sizeof(capture.Node{})))
		return dag
	case 's':
		return Select(r.number())
	case 'm':
		return Table{}
	case 'c':
		check := capture.Check{Kind: checkKinds[r.number()], Number: r.number()}
		if node := r.number(); check.Kind != capture.SubtargetPredicate {
			check.Node = new(node)
		}
		check.Holds, check.Offset = r.flag(), r.number()
		return check
	case '=':
		return Merge{r.number(), r.number()}
	case 'e':
		return Edit{r.number(), r.numbers()}
	case '@':
		return Address{r.number(), r.number()}

	case 'i':
		return Instruction{r.number(), r.number(), r.number(), r.flag(), r.numbers()}
	case 'I':
		return InstructionIDs{r.number(), r.numbers()}
	case 'H':
		return Built(list(r, func() BuiltNode { return BuiltNode{r.number(), r.number(), r.flag()} }))
	case 'J':
		return Replacement{r.number(), r.number(), r.flag()}
	case 'l':
		return LeafUsers{r.number(), r.numbers()}
	case 'E':
		return Rewrite{r.number() - 1, authors[r.number()], r.word(), Edit{r.number(), r.numbers()}}

	case 'M':
		return MachineIDs{r.number(), r.numbers(), list(r, func() Mutation {
			return Mutation{MutationKind(r.number()), r.number(), r.number(), Place{r.number(), r.number(), r.number()}, r.flag()}
		})}
	case 'o':
		return Origin{r.number(), r.flag(), r.number()}
	case 'v':
		return RegisterRead{r.number(), r.number()}
	case 'S':
		return MachineStep{r.number(), r.word(), authors[r.number()], r.word(), r.number(), r.numbers(), list(r, func() Touch {
			return Touch{capture.Line{ID: r.number(), Text: syntax.WithoutAddresses(r.text())}, r.flag(), r.number(), r.number()}
		})}
	case 'x':
		return Emitted{r.number(), r.number(), r.number(), r.numbers()}

	case 'G':
		return backend.Target{Name: r.text(), Description: r.text(), Triple: r.text()}
	case 'C':
		return Processor(r.text())
	case 'f':
		return backend.Feature{Name: r.text(), Description: r.text()}
	case 'b':
		return FeatureBits{r.flag(), r.text()}
	}
	panic(fmt.Sprintf("unknown event %q", tag))
}

func (r *Reader) node() capture.Node {
	n := capture.Node{ID: r.number(), Opcode: r.word(), Machine: r.flag(), Divergent: r.flag()}
	types := r.word()
	if r.types[types] == nil {
		r.types[types] = strings.Split(types, ",")
	}
	n.Types = r.types[types]
	n.Flags, n.Detail = splitFlags(syntax.WithoutAddresses(r.word()))
	n.Operands = list(r, func() capture.Operand { return capture.Operand{Node: r.number(), Result: r.number()} })
	n.Memory = list(r, func() string { return syntax.WithoutAddresses(r.word()) })
	return n
}

// splitFlags parts what SDNode::print_details prints. The flags come first,
// and no detail starts with a space and a small letter.
func splitFlags(details string) (flags []string, rest string) {
	for strings.HasPrefix(details, " ") {
		after := strings.TrimLeft(details[1:], "abcdefghijklmnopqrstuvwxyz")
		flag := details[1 : len(details)-len(after)]
		if flag == "" {
			break
		}
		flags, details = append(flags, flag), after
	}
	return flags, details
}
