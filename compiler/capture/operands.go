package capture

import "slices"

// OperandNames are TableGen's names for the explicit operands of a machine instruction, in their order.
type OperandNames struct {
	Defs []string `json:"defs,omitempty"`
	Uses []string `json:"uses,omitempty"`
}

// A NamedOperand is the text of an operand, with its name.
type NamedOperand struct{ Name, Value string }

// Name pairs the names with an instruction's explicit operands, of which a variadic one has more.
// With too few it gives none, since which are left out is not known.
func (n OperandNames) Name(values []string) (named []NamedOperand) {
	if len(values) < len(n.Defs)+len(n.Uses) {
		return nil
	}
	for i, name := range slices.Concat(n.Defs, n.Uses) {
		named = append(named, NamedOperand{name, values[i]})
	}
	return named
}

// NamedOperands returns the first operands of a machine node: all but its chain, its glue and those that are variadic.
func (f *Function) NamedOperands(index Index, n *Node) []NamedOperand {
	if !n.Machine {
		return nil
	}
	var values []string
	for _, op := range n.Operands {
		if kind := index.Type(op); kind == "glue" || kind == "ch" && index[op.Node].Opcode != "BasicBlock" {
			break
		}
		values = append(values, index.Operand(op))
	}
	return OperandNames{Uses: f.OperandNames[n.Opcode].Uses}.Name(values) // A node's definitions are its results.
}
