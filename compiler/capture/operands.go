package capture

// OperandNames are TableGen's names for the explicit operands of a machine instruction, in their order.
// A machine node has only the Uses as operands.
type OperandNames struct {
	Defs []string `json:"defs,omitempty"`
	Uses []string `json:"uses,omitempty"`
}

// OperandName returns the name of a node's operand, or "". The index must hold the operand's node.
func (f *Function) OperandName(index Index, n *Node, operand int) string {
	uses := f.OperandNames[n.Opcode].Uses
	if !n.Machine || operand >= len(uses) || len(n.Operands) < len(uses) {
		return ""
	}
	// A node whose chain comes among those has left some out, and which is not known.
	if last := index.Type(n.Operands[len(uses)-1]); last == "ch" && index[n.Operands[len(uses)-1].Node].Opcode != "BasicBlock" || last == "glue" {
		return ""
	}
	return uses[operand]
}
