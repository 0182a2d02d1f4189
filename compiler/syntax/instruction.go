package syntax

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// An Instruction is a line of MIR, taken apart.
type Instruction struct {
	Opcode         string
	Defs, Uses     []string // virtual registers, such as "%12"
	Physical       []string // the units of the explicit physical registers, such as "vgpr0"
	AccessesMemory bool
	IsFrameCode    bool // of a prologue or an epilogue
}

// ParseInstruction reads a line that holds a machine instruction.
func ParseInstruction(text string) Instruction {
	tokens := splitMIR(make([]Token, 0, 64), text)
	opcodeAt := opcodeIndex(tokens)
	in := Instruction{Opcode: at(tokens, opcodeAt)}
	isImplicit, isDef := false, false // of the next register
	for i := 0; i < len(tokens); i++ {
		switch word := tokens[i].Text; {
		case startsMemoryOperands(tokens, i):
			in.AccessesMemory = true
			return in
		case word == "frame-setup" || word == "frame-destroy":
			in.IsFrameCode = true
		case word == "implicit" || word == "implicit-def" || word == "def":
			isImplicit, isDef = word != "def", word != "implicit"
		case word == "regmask":
			i = closing(tokens, i, ">")
		case word[0] == '$':
			if !isImplicit && word != "$noreg" {
				in.Physical = slices.AppendSeq(in.Physical, strings.SplitSeq(word[1:], "_"))
			}
			isImplicit, isDef = false, false
		case isVirtualRegister(tokens, i):
			register, _, _ := strings.Cut(word, ".") // without its subregister
			if i < opcodeAt || isDef {
				in.Defs = append(in.Defs, register)
			} else {
				in.Uses = append(in.Uses, register)
			}
			isImplicit, isDef = false, false
		}
	}
	return in
}

// PhysicalRegisters returns those that a line of MIR defines and those that it uses, implicit ones included.
func PhysicalRegisters(text string) (defined, used []string) {
	tokens := splitMIR(nil, text)
	opcodeAt, isDef := opcodeIndex(tokens), false
	for i := 0; i < len(tokens) && !startsMemoryOperands(tokens, i); i++ {
		switch word := tokens[i].Text; {
		case word == "implicit-def" || word == "def":
			isDef = true
		case word == "regmask":
			i = closing(tokens, i, ">")
		case word[0] == '%':
			isDef = false
		case word[0] != '$':
		case i < opcodeAt || isDef || tokens[0].Text == "liveins":
			defined, isDef = append(defined, word), false
		default:
			used = append(used, word)
		}
	}
	return defined, used
}

// isVirtualRegister tells a named register from a block or a stack slot by the class that follows it.
func isVirtualRegister(tokens []Token, i int) bool {
	word := tokens[i].Text
	return word[0] == '%' && (leadingDigits(word[1:]) > 0 || at(tokens, i+1) == ":" && tokens[i+1].Start == tokens[i].End)
}

func startsMemoryOperands(tokens []Token, i int) bool {
	return tokens[i].Text == ":" && at(tokens, i+1) == ":" && at(tokens, i+2) == "("
}

// IsInstruction tells the instructions from the other lines in the blocks of MIR.
func IsInstruction(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !slices.ContainsFunc([]string{"successors:", "liveins:", "bb.", ";", "#", "}", "..."}, func(start string) bool {
		return strings.HasPrefix(text, start)
	})
}

// InstructionsByLine says which instruction each line of a function's IR or MIR is part of, as LLVM
// prints it. Instructions count from 1, and a line that is part of none has 0.
func InstructionsByLine(kind capture.Kind, text string) []int {
	byLine := make([]int, 0, strings.Count(text, "\n")+1)
	count, inBlocks := 0, kind == capture.KindIR
	for line := range strings.Lines(text) {
		inBlocks = inBlocks || strings.HasPrefix(line, "bb.")
		if !inBlocks || !strings.HasPrefix(line, "  ") || kind == capture.KindMIR && !IsInstruction(line) || strings.HasPrefix(line, "    #dbg") {
			byLine = append(byLine, 0)
			continue
		}
		// The further lines of an IR instruction are indented more, but for the end of a switch.
		if kind == capture.KindMIR || !strings.HasPrefix(line, "   ") && !strings.HasPrefix(line, "  ]") {
			count++
		}
		byLine = append(byLine, count)
	}
	return byLine
}

// Opcode returns the opcode of an instruction of IR or MIR.
func Opcode(kind capture.Kind, text string) string {
	if kind == capture.KindIR {
		tokens, _ := irAlphabet.split(text, isSemicolon)
		return irOpcode(tokens)
	}
	tokens := splitMIR(nil, text)
	return at(tokens, opcodeIndex(tokens))
}

var livenessFlags = setOf("killed dead undef renamable internal early-clobber")

// Shape returns an instruction of IR or MIR without what nearly every pass changes:
// the names and classes of registers, their liveness, implicit operands and annotations.
func Shape(kind capture.Kind, text string) string {
	tokens := splitMIR(nil, text)
	var shape strings.Builder
	for i := 0; i < len(tokens); i++ {
		switch word := tokens[i].Text; {
		case kind == capture.KindIR && (word[0] == '!' || word[0] == '#'),
			kind == capture.KindMIR && (strings.HasPrefix(word, "implicit") || strings.HasPrefix(word, "debug-") || startsMemoryOperands(tokens, i)):
			return shape.String()
		case kind == capture.KindMIR && livenessFlags[word]:
		case word == "(" && at(tokens, i+1) == "tied-def":
			i = closing(tokens, i, ")")
		case word[0] == '%' || word[0] == '$':
			shape.WriteString("% ")
			if at(tokens, i+1) == ":" && tokens[i+1].Start == tokens[i].End {
				i += 2
			}
		default:
			shape.WriteString(word + " ")
		}
	}
	return shape.String()
}
