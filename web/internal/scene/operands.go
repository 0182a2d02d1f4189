package scene

import (
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// NamedOperands returns those of the selected instruction, as the MIR in view has it. They need LLVM's sources.
func (s *Scene) NamedOperands() []capture.NamedOperand {
	if s.Selected == nil || len(s.Selected.Values) != 1 || s.Selected.Values[0].Kind != capture.KindMIR || s.Now.Stage.Kind != capture.KindMIR {
		return nil
	}
	for _, line := range s.lines() {
		if line.ID == s.Selected.Values[0].ID {
			opcode, operands := syntax.ExplicitOperands(line.Text)
			return s.Now.Function.OperandNames[opcode].Name(operands)
		}
	}
	return nil
}
