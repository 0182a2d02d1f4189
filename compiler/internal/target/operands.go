package target

import (
	"regexp"
	"strings"
)

// An Operand is a register of an instruction in assembly, or any other word of it.
type Operand struct {
	Shape     string   // the word; of a register, all but its number
	Parts     []string // of a register, as RegisterParts gives them
	IsWritten bool
}

// A RegisterReader finds the registers among an instruction's words. It goes by
// their look, and takes an instruction to write one register at most.
type RegisterReader struct {
	triple     string
	writesLast bool
	seen       map[string]Operand
	onlyReads  map[string]bool
}

var (
	// numberedRegister matches "v3", "v[2:3]", "x0", "%xmm1", "%r8d", "v0.4s" and "%eax".
	numberedRegister = regexp.MustCompile(`^(?:(%?[a-z]{1,4})(?:\d{1,3}|\[\d+:\d+\])([dwb]?)|(%[re]?)(?:[abcd][xl]|[sd]il?|bpl?))(\.\w+)?$`)
	// readingMnemonic matches stores, comparisons and branches, whose first register is no result.
	readingMnemonic = regexp.MustCompile(`store|ds_write|^(st[^x]|f?s[bhwd]$|vs[su]?x?e|exp|s_(bit)?cmp|s_setpc|f?c?cm[pn]($|[bwlq])|v?u?comi|tst|test|push|[ct]bn?z|b(eq|ne|lt|ge|le|gt|l?r)|j|call)`)
)

// NewRegisterReader returns a reader of the assembly for a triple.
func NewRegisterReader(triple string) *RegisterReader {
	architecture, _, _ := strings.Cut(triple, "-")
	return &RegisterReader{triple, strings.HasPrefix(Architecture(architecture), "x86"), map[string]Operand{}, map[string]bool{}}
}

// Operands reads the words of one instruction, the mnemonic first. Signs such as brackets are words of their own.
func (r *RegisterReader) Operands(words []string) []Operand {
	operands := []Operand{{Shape: words[0]}}
	for i := 1; i < len(words); i++ {
		word := words[i]
		if rest := words[i:]; len(rest) >= 6 && rest[1] == "[" && rest[3] == ":" && rest[5] == "]" {
			word, i = strings.Join(rest[:6], ""), i+5
		}
		operands = append(operands, r.operand(word))
	}
	onlyReads, isKnown := r.onlyReads[words[0]]
	if !isKnown {
		onlyReads = readingMnemonic.MatchString(words[0])
		r.onlyReads[words[0]] = onlyReads
	}
	if len(operands) == 1 || onlyReads {
		return operands
	}
	result := &operands[1]
	if r.writesLast {
		result = &operands[len(operands)-1]
	}
	result.IsWritten = result.Parts != nil
	return operands
}

func (r *RegisterReader) operand(word string) Operand {
	o, isKnown := r.seen[word]
	if isKnown {
		return o
	}
	o.Shape = word
	if found := numberedRegister.FindStringSubmatch(word); found != nil {
		o.Parts = RegisterParts(r.triple, strings.TrimSuffix(word, found[4]))
		o.Shape = strings.Join(found[1:], "")
		if r.writesLast || strings.HasPrefix(r.triple, "riscv") {
			o.Shape = "register" // Registers of one kind have many prefixes there, and the mnemonic tells the kind.
		}
	}
	r.seen[word] = o
	return o
}
