package syntax

import (
	"slices"
	"strings"
)

// beforeOpcode holds the flags of instructions, and of the registers they define.
var beforeOpcode = setOf(`frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nusw nsw exact
	nofpexcept nomerge unpredictable noconvergent nneg disjoint samesign inbounds lr-split
	dead undef early-clobber renamable internal implicit-def`)

// A MIRReader reads the lines of one function, in order.
type MIRReader struct {
	name    string // of the function
	inBlock bool
	words   []Token // reused from line to line
}

func readMIR(lines []Line) {
	var r MIRReader
	for i := range lines {
		r.Read(&lines[i])
	}
}

// ReadName takes the function's name from its header, and passes over any other line.
func (r *MIRReader) ReadName(text string) {
	if rest, found := strings.CutPrefix(text, "# Machine code for function "); found {
		r.name = "@" + rest[:max(strings.LastIndexByte(rest, ':'), 0)]
	}
}

// Read fills in a line's Tokens and Opcode.
func (r *MIRReader) Read(line *Line) {
	if r.ReadName(line.Text); isMIRRemark(line.Text) {
		return
	}
	r.words = splitMIR(r.words[:0], line.Text)
	tokens := r.words
	if len(tokens) == 0 {
		return
	}
	first := tokens[0].Text
	isLabel := strings.HasPrefix(first, "bb.")
	r.inBlock = r.inBlock || isLabel
	definitions := 0 // how many tokens come before the opcode
	switch {
	case isLabel:
		tokens[0].Text, definitions = "%"+first, 1
	case strings.HasPrefix(first, "fi#"):
		tokens[0].Text, definitions = "%stack."+first[3:], 1
	case strings.HasPrefix(first, "cp#"):
		tokens[0].Text, definitions = "%const."+first[3:], 1
	case strings.HasPrefix(first, "%jump-table."):
		definitions = 1
	case first == "successors" || first == "liveins" || first == "}":
	case r.inBlock || line.Text[0] == ' ' || first[0] == '%':
		definitions = opcodeIndex(tokens)
		line.Opcode = at(tokens, definitions)
	}
	line.Tokens = appendMeaningfulMIR(line.Tokens, tokens, definitions, r.name)
	if isLabel {
		line.Tokens = withoutIRBlock(line.Tokens)
	}
}

// splitMIR appends the tokens of a line, without its slot index and its comment.
func splitMIR(tokens []Token, text string) []Token {
	tokens, _ = irAlphabet.splitInto(tokens, text, isSemicolon)
	if slot, found := strings.CutSuffix(at(tokens, 0), "B"); found && isNumber(slot) {
		return tokens[1:]
	}
	return tokens
}

// WithoutSlotIndex drops the "16B" and the tab that MIR has while slot indexes exist.
func WithoutSlotIndex(line string) string {
	if digits := leadingDigits(line); digits > 0 && (strings.HasPrefix(line[digits:], "B\t") || strings.HasPrefix(line[digits:], "B ")) {
		return line[digits+2:]
	}
	return strings.TrimPrefix(line, "\t")
}

// isMIRRemark reports whether a line only frames the function, or says that it lacks something.
func isMIRRemark(text string) bool {
	return strings.HasPrefix(text, "#") || text == "save/restore points:" || strings.HasSuffix(text, " points are empty")
}

func opcodeIndex(tokens []Token) int {
	i := 0
	for beforeOpcode[at(tokens, i)] {
		i++
	}
	if first := at(tokens, i); first != "" && (first[0] == '%' || first[0] == '$') {
		i = closing(tokens, i, "=") + 1
	}
	for beforeOpcode[at(tokens, i)] {
		i++
	}
	return i
}

// withoutIRBlock drops a label's IR block, which only an unnamed one has in brackets.
func withoutIRBlock(tokens []Token) []Token {
	kept := tokens[:0]
	for _, t := range tokens {
		if t.Class != "%ir-block." && t.Text != "(" && t.Text != ")" {
			kept = append(kept, t)
		}
	}
	return kept
}

func appendMeaningfulMIR(kept, tokens []Token, definitions int, name string) []Token {
	kept = slices.Grow(kept, len(tokens))
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch {
		case t.Text == "killed": // says only that no later instruction reads the register
			continue
		case t.Text == "debug-location" || t.Text == "debug-instr-number":
			i = endOfMetadata(tokens, i+1)
			continue
		case t.Text == "regmask": // cut short after some registers of the release's own list
			i = closing(tokens, i, ">") - 1
		case strings.HasPrefix(t.Text, "0x") && i > 0 && tokens[i-1].Text == "<":
			t.Text = "unnumbered"
		case t.Text == name:
			t.Text = self
		case t.Text[0] == '%' && leadingDigits(t.Text[1:]) > 0:
			end := 1 + leadingDigits(t.Text[1:])
			kept = append(kept, Token{t.Text[:end], t.Start, t.Start + end, "%", i < definitions})
			if i >= definitions {
				i = skipRegisterClass(tokens, i)
			}
			if end == len(t.Text) {
				continue
			}
			t.Text, t.Start = t.Text[end:], t.Start+end // the subregister
		default:
			t.Text, t.Class = MachineName(t.Text)
			t.Defines = t.Class != "" && i < definitions
		}
		kept = append(kept, t)
	}
	return kept
}

// skipRegisterClass passes over the class and type that a use repeats from the definition.
func skipRegisterClass(tokens []Token, i int) int {
	if at(tokens, i+1) == ":" && tokens[i+1].Start == tokens[i].End && i+2 < len(tokens) {
		i += 2
	}
	if at(tokens, i+1) == "(" && tokens[i+1].Start == tokens[i].End && at(tokens, i+2) != "tied-def" {
		i = closing(tokens, i, ")")
	}
	return i
}

// MachineName tells whether a word of MIR or of a DAG node is a name whose
// spelling means nothing. If so it returns the name, without the IR name that
// may trail it, and its class. Any other word comes back with no class.
func MachineName(word string) (name, class string) {
	if len(word) < 2 || word[0] != '%' && word[0] != '!' {
		return word, ""
	}
	if isNumber(word[1:]) {
		return word, word[:1]
	}
	for _, class := range [...]string{"%ir.", "%ir-block."} {
		if strings.HasPrefix(word, class) {
			return word, class
		}
	}
	for _, class := range [...]string{"%bb.", "%stack.", "%const.", "%jump-table."} {
		if rest, found := strings.CutPrefix(word, class); found && leadingDigits(rest) > 0 {
			return word[:len(class)+leadingDigits(rest)], class
		}
	}
	return word, ""
}

// Detail reads what LLVM prints after a DAG node's flags, which borrows MIR's notation.
func Detail(text string) []Token {
	tokens, _ := irAlphabet.split(text, func(string) bool { return false })
	return appendMeaningfulMIR(nil, tokens, 0, "")
}
