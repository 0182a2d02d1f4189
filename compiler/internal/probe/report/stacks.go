package report

// Events that say which of LLVM's code did something.
type (
	// A Stack is addresses in the probe's code, innermost first. Stacks are numbered from 1, in the order of their events.
	Stack []int
	// Actions are those of the step, selection or machine pass whose event comes next, in order.
	Actions []Action
	// An Action is something that the code of a Stack did to a node or a machine instruction.
	Action struct {
		Kind      ActionKind
		ID, Stack int
	}
	// Stopped says where LLVM was at a crash, or at the error that comes next.
	Stopped struct {
		Stack   Stack
		Visited int // the node or instruction of the step under way; -1 if that is not certain
		Action  string
	}
)

// ActionKind says what an Action did.
type ActionKind int

// The kinds, in the order of src/Stacks.h.
const (
	Made     ActionKind = iota
	Found               // asked for a node that was there already, and that then replaced another
	Changed             // in place, or by replacing a node's uses
	Answered            // a hook of the target's returned a result; its stack starts at the hook
	Moved
	Erased
)

// stackEvent returns nil for the tag of another event.
func (r *Reader) stackEvent(tag byte) Event {
	switch tag {
	case 0xA0:
		return Stack(r.numbers())
	case 0xA1:
		budget := r.budget
		actions := list(r, func() Action { return Action{ActionKind(r.number()), r.number(), r.number()} })
		r.budget = budget + EventSize // They are not kept.
		return Actions(actions)
	case 0xA2:
		return Stopped{r.numbers(), r.number() - 1, r.word()}
	}
	return nil
}
