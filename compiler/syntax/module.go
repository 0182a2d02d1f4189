package syntax

import (
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// A Paragraph is a stretch of a module's assembly: a function, the definition of a
// variable, a kernel's entry in the metadata, or some of the debug information.
type Paragraph struct {
	Text     string
	Line     int    // of the module, from 1
	Function string // whose assembly it is, if any
	IsDebug  bool

	isMetadata bool
}

// A Module is llc's whole output.
type Module struct {
	Paragraphs []Paragraph
	dialect    dialect
}

// A Range is the bytes of a module that are one function's.
type Range struct {
	Function   string
	Begin, End int
}

// SplitModule cuts assembly into paragraphs. The functions must be in the order printed.
func SplitModule(asm string, functions []Range) *Module {
	m := &Module{dialect: dialect{comment: dialectOf(linesOf(asm)).comment, isPTX: strings.Contains(asm, "\n\t.reg ")}}
	current, begin, number := Paragraph{Line: 1}, 0, 1
	start := func(at int, next Paragraph) {
		if at > begin {
			current.Text = asm[begin:at]
			m.Paragraphs = append(m.Paragraphs, current)
		}
		next.Line = number
		current, begin = next, at
	}
	for at := 0; at < len(asm); {
		if len(functions) > 0 && functions[0].Begin <= at {
			f := functions[0]
			start(at, Paragraph{Function: f.Function})
			end := max(at, f.End)
			number, at, functions = number+strings.Count(asm[at:end], "\n"), end, functions[1:]
			start(at, Paragraph{})
			continue
		}
		line, _, _ := strings.Cut(asm[at:], "\n")
		switch word, operands := firstWord(line); {
		case target.StartsMetadata(word):
			start(at, Paragraph{isMetadata: true})
		case current.isMetadata && strings.HasPrefix(word, ".end_"):
			start(at, Paragraph{})
		case current.isMetadata && startsEntry(line), word == "":
			start(at, current)
		case sectionSwitches[word] && isDebugSection(operands) != current.IsDebug:
			start(at, Paragraph{IsDebug: !current.IsDebug})
		}
		at, number = at+len(line)+1, number+1
	}
	start(len(asm), Paragraph{})
	return m
}

var sectionSwitches = setOf(".section .dwsect .csect .text .data .bss")

func firstWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], strings.TrimSpace(line[end:])
	}
	return line, ""
}

func isDebugSection(name string) bool {
	for _, prefix := range [...]string{".debug_", ".debug$", "__DWARF,", ".BTF"} {
		if strings.HasPrefix(strings.TrimPrefix(name, `"`), prefix) {
			return true
		}
	}
	return false
}

// startsEntry reports whether a line of YAML starts a kernel, a function that it names, or a key of the whole module.
func startsEntry(line string) bool {
	text := strings.TrimLeft(line, " ")
	return len(line)-len(text) <= 4 && !strings.HasPrefix(line, "    .") || strings.HasSuffix(text, ":") && text[0] != '.'
}

// Pieces returns the paragraphs, cut so that none has more than that many lines.
func (m *Module) Pieces(most int) (pieces []Paragraph) {
	for _, p := range m.Paragraphs {
		for rest := p.Text; rest != ""; p.Line += most {
			size, count := 0, 0
			for line := range strings.Lines(rest) {
				size, count = size+len(line), count+1
				if count == most {
					break
				}
			}
			p.Text, rest = rest[:size], rest[size:]
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// Noise lists what a comparison of modules ignores, beside comments and the numbers of local labels.
type Noise struct {
	Processor bool // the directives that name the processor and its features
	Release   bool // what releases of LLVM spell differently
	Debug     bool // the directives that give source lines
	FileName  bool // the directive that names the input

	ExactLabels bool // makes the numbers of local labels count too
}

// Parse reads some of the module's paragraphs, and returns each line's number with it.
// Unlike in a function's text, every directive has a meaning unless it is listed as noise.
func (m *Module) Parse(paragraphs []Paragraph, noise Noise) (lines []Line, numbers []int) {
	for i, p := range paragraphs {
		d, number := m.dialect, p.Line
		if p.isMetadata { // YAML, whose strings need no quotes
			d = dialect{comment: "\n"}
		}
		for text := range linesOf(p.Text) {
			lines, numbers = append(lines, d.readModuleLine(text, noise, i)), append(numbers, number)
			number++
		}
	}
	dropUnusedLabels(lines)
	return lines, numbers
}

func (d dialect) readModuleLine(text string, noise Noise, paragraph int) Line {
	line := Line{Text: text}
	// A list of characters can hold the sign of a comment, but not after a space.
	tokens, _ := asmAlphabet.split(text, func(rest string) bool {
		before := len(text) - len(rest) - 1
		return (before < 0 || text[before] == ' ' || text[before] == '\t') && d.isComment(rest)
	})
	switch first := at(tokens, 0); {
	case first == "", d.isPTX && first == ".reg":
		return line
	case noise.Processor && target.NamesProcessor(first):
		return line
	case noise.Debug && target.GivesSourceLines(first) && isNumber(at(tokens, 1)):
		return line
	case noise.FileName && first == ".file" && !isNumber(at(tokens, 1)):
		return line
	case noise.Release:
		tokens = withoutReleaseNoise(tokens)
	}
	line.Tokens = tokens
	if noise.ExactLabels {
		return line
	}
	d.nameTokens(&line)
	for k := range tokens {
		if t := &tokens[k]; strings.HasPrefix(t.Class, "%") { // Each function numbers its own registers.
			t.Text += "/" + strconv.Itoa(paragraph)
		}
	}
	return line
}

// Symbols returns the labels that a paragraph defines, and every word that it holds.
func (m *Module) Symbols(p Paragraph) (defined, words []string) {
	var tokens []Token
	for text := range linesOf(p.Text) {
		tokens, _ = asmAlphabet.splitInto(tokens[:0], text, m.dialect.isComment)
		switch first := at(tokens, 0); {
		case at(tokens, 1) == ":" && !p.isMetadata:
			defined = append(defined, first)
		case first == ".comm" || first == ".lcomm":
			defined = append(defined, at(tokens, 1))
		}
		for _, t := range tokens {
			words = append(words, t.Text)
			if bare, isImmediate := strings.CutPrefix(t.Text, "$"); isImmediate {
				words = append(words, bare)
			}
		}
	}
	return defined, words
}
