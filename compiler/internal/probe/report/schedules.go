package report

import "github.com/isel-explorer/isel-explorer/compiler/capture"

type (
	// A Schedule is one attempt of a scheduler at one region of the running pass's function.
	Schedule struct {
		Block        capture.Block
		Reverted     bool
		StageMethods []int          // addresses of the virtual methods of AMDGPU's stage
		Units        []ScheduleUnit // by their numbers
		Order        []int          // as the attempt left them
		PressureSets []string
		Picks        []capture.Pick
	}
	// An InstructionOrder has the ids of a function's instructions, before a scheduler and again after its Text.
	// Only a job for schedules alone has it.
	InstructionOrder []int
	// A ScheduleUnit is an SUnit, with the edges that lead to it. Their To is not set.
	ScheduleUnit struct {
		Instruction, Latency, ExitLatency int
		Edges                             []capture.Edge
	}
)

// edgeKinds is in the order of SchedEdgeKind in src/Schedules.cpp.
var edgeKinds = []capture.Edge{
	{Kind: capture.DataEdge}, {Kind: capture.AntiEdge}, {Kind: capture.OutputEdge},
	{Kind: capture.OrderEdge, Cause: capture.Barrier}, {Kind: capture.OrderEdge, Cause: capture.Memory}, {Kind: capture.OrderEdge, Cause: capture.Artificial},
	{Kind: capture.ClusterEdge}, {Kind: capture.WeakEdge},
}

// scheduleEvent returns nil for the tag of another event.
func (r *Reader) scheduleEvent(tag byte) Event {
	if tag == 0xC9 {
		return InstructionOrder(r.numbers())
	} else if tag != 0xC8 {
		return nil
	}
	unit := func() ScheduleUnit { return ScheduleUnit{r.number(), r.number(), r.number(), list(r, r.scheduleEdge)} }
	return Schedule{capture.Block{Name: r.word(), Number: r.number()}, r.flag(), r.numbers(), list(r, unit), r.numbers(), list(r, r.word), list(r, r.pick)}
}

func (r *Reader) scheduleEdge() capture.Edge {
	from := r.number()
	edge := edgeKinds[r.number()]
	edge.From, edge.Latency = from, r.number()
	if register := r.word(); register != "" {
		edge.Cause = register
	}
	return edge
}

func (r *Reader) pick() capture.Pick {
	optional := func() *int {
		if plusOne := r.number(); plusOne > 0 {
			return new(plusOne - 1)
		}
		return nil
	}
	return capture.Pick{Unit: r.number(), Top: r.flag(), Reason: capture.Reason(r.word()), Rival: optional(), Ready: r.number(), Cycle: optional(), Pressure: r.numbers()}
}
