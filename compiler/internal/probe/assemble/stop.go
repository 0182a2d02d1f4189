package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/symbols"
)

// addStop gives a failure the stack and the step that the probe has just reported, if it was inside a pass.
func (a *Assembler) addStop(f *capture.Failure) *capture.Failure {
	stop := a.stacks.stopped
	a.stacks.stopped = nil
	if stop == nil || a.pass == nil {
		return f
	}
	for _, call := range slices.Backward(a.resolve(stop.Stack)) {
		f.Stack = append(f.Stack, call.Name)
		if f.Site.Function == "" && call.Role != symbols.Helps {
			f.Site.Function = call.Name
		}
	}
	if a.function == nil {
		return f
	}
	switch b, m := a.block, a.function.machine; {
	case b.selecting():
		f.Step = &capture.FailedStep{Number: len(b.trace.Trace), Opcode: b.step.Node.Opcode}
	case f.Block != nil && b.history != nil && a.phase != capture.Trace && a.phase != capture.Selected:
		f.Step = &capture.FailedStep{Number: len(b.history.rewrites) + 1, Action: stop.Action}
		if n, isKnown := b.nodes[stop.Visited]; isKnown {
			f.Step.Opcode, f.Node = n.Opcode, &capture.Place{Block: b.index, ID: n.ID}
		}
	case m != nil && (stop.Visited > 0 || m.hasSteps(a.pass)):
		f.Step = &capture.FailedStep{Number: 1, Action: stop.Action}
		if m.hasSteps(a.pass) {
			f.Step.Number += len(m.steps.rewrites)
		}
		if stop.Visited > 0 && f.Instruction == nil {
			f.Instruction = new(machineValue(stop.Visited))
		}
		a.nameFailedStep(f)
	}
	return f
}

// nameFailedStep takes the step's opcode from the node or instruction at fault, which may be reported after the stack.
func (a *Assembler) nameFailedStep(f *capture.Failure) {
	switch {
	case f.Step == nil || f.Step.Opcode != "":
	case f.Node != nil:
		f.Step.Opcode = a.block.nodes[f.Node.ID].Opcode
	case f.Instruction != nil && f.Instruction.Kind == capture.KindMIR && a.function.machine != nil:
		m := a.function.machine
		code := m.code
		if m.hasSteps(a.pass) {
			code = m.steps.code
		}
		if in := code.byID[f.Instruction.ID]; in != nil {
			f.Step.Opcode = in.Opcode
		}
	}
}
