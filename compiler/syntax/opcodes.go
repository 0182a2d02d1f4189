package syntax

import (
	"iter"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// An OpcodeReader finds the mnemonics in a function's assembly.
type OpcodeReader struct {
	dialect
	tokens []Token
}

// NewOpcodeReader learns from the assembly how it writes comments.
func NewOpcodeReader(asm string) *OpcodeReader {
	return &OpcodeReader{dialect: dialectOf(linesOf(asm))}
}

// x86 prints these on the line of the instruction that they modify.
var prefixes = setOf("lock rep repe repne notrack data16 addr32 rex64")

func (r *OpcodeReader) mnemonicOn(line string) string {
	r.tokens, _ = asmAlphabet.splitInto(r.tokens[:0], line, r.isComment)
	tokens, prefix := r.tokens, ""
	for len(tokens) > 1 {
		if first := tokens[0].Text; prefixes[first] {
			prefix, tokens = prefix+first+" ", tokens[1:]
		} else if first == "{" && at(tokens, 2) == "}" { // an encoding, such as {vex}
			tokens = tokens[3:]
		} else if first == ";" || first == "{" {
			tokens = tokens[1:]
		} else {
			break
		}
	}
	return strings.TrimSpace(prefix + r.opcode(tokens))
}

// Mnemonic returns that of one instruction's text, or "" if it has none. Text that is only a comment is no code.
func (r *OpcodeReader) Mnemonic(text string) (mnemonic string, isCode bool) {
	for line := range linesOf(text) {
		if mnemonic = r.mnemonicOn(line); mnemonic != "" {
			return mnemonic, true
		}
		isCode = isCode || len(r.tokens) > 0
	}
	return "", isCode
}

// Count adds each line of text that looks like an instruction to counts. Settings, as in "name = 1", do not.
func (r *OpcodeReader) Count(text string, counts map[string]int) {
	inCall := false // PTX spreads a call over several lines
	for line := range linesOf(text) {
		mnemonic := r.mnemonicOn(line)
		if mnemonic != "" && !inCall && at(r.tokens, 1) != "=" {
			counts[mnemonic]++
		}
		inCall = r.isPTX && (inCall || strings.HasPrefix(mnemonic, "call")) && !slices.ContainsFunc(r.tokens, func(t Token) bool { return t.Text == ";" })
	}
}

// Operands returns a line without its comment, or "" if it is a label or a directive.
func (r *OpcodeReader) Operands(line string) string {
	tokens, comment := asmAlphabet.split(line, r.isComment)
	if first := at(tokens, 0); first == "" || first[0] == '.' || at(tokens, 1) == ":" {
		return ""
	}
	return line[:comment]
}

// Instructions yields the opcode and the first line of each instruction in a function's IR or MIR.
func Instructions(kind capture.Kind, text string) iter.Seq2[string, string] {
	return func(yield func(opcode, line string) bool) {
		inBlocks := kind == capture.KindIR
		for line := range linesOf(text) {
			opcode := ""
			switch line = WithoutSlotIndex(line); {
			case strings.HasPrefix(line, "bb."):
				inBlocks = true
			case !inBlocks || !strings.HasPrefix(line, "  "):
			case kind == capture.KindMIR && IsInstruction(line),
				kind == capture.KindIR && !strings.HasPrefix(line, "   ") && !strings.HasPrefix(line, "  ]"):
				opcode = leadingOpcode(line)
			}
			if opcode != "" && !yield(opcode, line) {
				return
			}
		}
	}
}

// leadingOpcode reads no further than it must, and so is far quicker than Opcode.
func leadingOpcode(line string) string {
	inDefinitions := false
	for word := range strings.SplitSeq(strings.TrimSpace(line), " ") {
		switch {
		case word == "":
		case word == "=":
			inDefinitions = false
		case word[0] == '%' || word[0] == '$':
			inDefinitions = true
		case !inDefinitions && !beforeOpcode[word] && !callPrefixes[word]:
			return strings.TrimSuffix(word, ",")
		}
	}
	return ""
}

// HasNoVirtualRegisters reports whether the header of a function's MIR says that all its registers are allocated.
func HasNoVirtualRegisters(mir string) bool {
	header, _, _ := strings.Cut(mir, "\n")
	return strings.Contains(header[strings.LastIndexByte(header, ':')+1:], "NoVRegs")
}
