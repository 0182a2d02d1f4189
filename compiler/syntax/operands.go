package syntax

import "strings"

// ExplicitOperands returns the opcode of a line of MIR, and the text of each explicit operand, definitions first.
func ExplicitOperands(text string) (opcode string, operands []string) {
	tokens := splitMIR(nil, text)
	opcodeAt := opcodeIndex(tokens)
	start, depth := 0, 0
	endOperand := func(end int) {
		if start < end {
			operands = append(operands, text[tokens[start].Start:tokens[end-1].End])
		}
		start = end
	}
	for i, token := range tokens {
		word := token.Text
		if i > 0 && depth == 0 && strings.Contains(text[tokens[i-1].End:token.Start], ",") { // A comma is no token.
			endOperand(i)
		}
		switch {
		case i == opcodeAt: // Its flags, which stand before it, are no operand.
			start = i + 1
		case i > opcodeAt && depth == 0 && (startsMemoryOperands(tokens, i) || word == "{" || i == start && followsOperands(word)):
			endOperand(i)
			return at(tokens, opcodeAt), operands
		case word == "(" || word == "<":
			depth++
		case word == ")" || word == ">":
			depth--
		case depth == 0 && word == "=":
			endOperand(i)
			start++
		}
	}
	endOperand(len(tokens))
	return at(tokens, opcodeAt), operands
}

var annotations = setOf("pre-instr-symbol post-instr-symbol heap-alloc-marker pcsections mmra cfi-type debug-instr-number debug-location")

func followsOperands(word string) bool {
	return strings.HasPrefix(word, "implicit") || annotations[word]
}
