// Package syntax is the only parser of IR, MIR and assembly as text. It reads
// them as definitions, blocks, instructions, and lines of tokens.
package syntax

import (
	"iter"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Line is one line of a text. One without tokens carries no meaning.
type Line struct {
	Text   string
	Tokens []Token
	Opcode string // "" unless the line is an instruction
}

// A Token is a word or a sign, spelled so that equal meanings read the same.
type Token struct {
	Text       string
	Start, End int // in the line
	// Class is set for a name whose spelling means nothing, such as a virtual
	// register. It can stand for another name of its class.
	Class   string
	Defines bool
}

// self stands for the function's own name, so that two functions can be equal.
const self = "\x00self"

// Parse reads one function's text.
func Parse(kind capture.Kind, text string) []Line {
	if text == "" {
		return nil
	}
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for line := range linesOf(text) {
		lines = append(lines, Line{Text: line})
	}
	switch kind {
	case capture.KindIR:
		readIR(lines)
	case capture.KindMIR:
		readMIR(lines)
	default:
		readAsm(dialectOf(linesOf(text)), lines)
	}
	return lines
}

func linesOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if !yield(strings.TrimRight(line, "\r\n")) {
				return
			}
		}
	}
}

// KeepOpcodes takes the meaning from all but the opcodes.
func KeepOpcodes(lines []Line) {
	for i := range lines {
		line := &lines[i]
		tokens := line.Tokens
		line.Tokens = nil
		for k, t := range tokens {
			if t.Text == line.Opcode {
				line.Tokens = tokens[k : k+1]
				break
			}
		}
	}
}

// An alphabet holds the bytes that words are made of.
type alphabet [256]bool

func newAlphabet(signs string) *alphabet {
	var a alphabet
	for c := range a {
		a[c] = c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.IndexByte(signs, byte(c)) >= 0
	}
	return &a
}

// split returns the tokens of a line, without commas, and the offset at which
// its comment starts. A quoted string is part of a word.
func (a *alphabet) split(text string, isComment func(rest string) bool) ([]Token, int) {
	return a.splitInto(make([]Token, 0, len(text)/5+1), text, isComment)
}

func (a *alphabet) splitInto(tokens []Token, text string, isComment func(rest string) bool) ([]Token, int) {
	for i := 0; i < len(text); {
		if c := text[i]; c == ' ' || c == '\t' || c == ',' {
			i++
			continue
		}
		if isComment(text[i:]) {
			return tokens, i
		}
		start := i
		for i < len(text) && (a[text[i]] || text[i] == '"') {
			if text[i] == '"' {
				for i++; i < len(text) && text[i] != '"'; i++ {
					if text[i] == '\\' {
						i++
					}
				}
			}
			i++
		}
		i = min(max(i, start+1), len(text))
		tokens = append(tokens, Token{Text: text[start:i], Start: start, End: i})
	}
	return tokens, len(text)
}

func isNumber(text string) bool {
	return text != "" && leadingDigits(text) == len(text)
}

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && text[n] >= '0' && text[n] <= '9' {
		n++
	}
	return n
}

// at returns the text of a token, or "" beyond the end.
func at(tokens []Token, i int) string {
	if i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

// closing returns the index of the first token from i on that reads sign, or the last index.
func closing(tokens []Token, i int, sign string) int {
	for i < len(tokens)-1 && tokens[i].Text != sign {
		i++
	}
	return i
}

// endOfMetadata returns the last token of the metadata that starts at i: "!7", "<unnumbered>" or "!DILocation(...)".
func endOfMetadata(tokens []Token, i int) int {
	if at(tokens, i) == "<" {
		return closing(tokens, i, ">")
	}
	if at(tokens, i+1) != "(" || tokens[i+1].Start != tokens[i].End {
		return i
	}
	for depth := 0; i < len(tokens)-1; {
		switch i++; tokens[i].Text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return i
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// WithoutAddresses hides where LLVM keeps metadata that has no number, since that differs from run to run.
func WithoutAddresses(text string) string {
	if !strings.Contains(text, "<0x") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, "<0x")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if rest := strings.TrimLeft(after, "0123456789abcdef"); len(rest) < len(after) && strings.HasPrefix(rest, ">") {
			out.WriteString("<unnumbered>")
			text = rest[1:]
		} else {
			out.WriteString("<0x")
			text = after
		}
	}
}
