package syntax

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

var (
	asmAlphabet   = newAlphabet("_.$%")
	beginFunction = regexp.MustCompile(`(\S+) -- Begin function (.+)`)
	localLabel    = regexp.MustCompile(`^\$?(\.L[A-Za-z_]*|(?:L__|[Ll])?(?:BB|CPI|JTI)|L_*(?:tmp|loh|func_begin|func_end|exception)|GCC_except_table|__local_depot)\d+(?:_\d+)?(\$\w+)?$`)
	ptxRegister   = regexp.MustCompile(`^%(p|rs|r|rd|rq|f|fd)\d+$`)
	// LLVM 20 and later repeat a function's resource comments as symbols.
	resourceSymbol = regexp.MustCompile(`\.((?:max_)?num_(?:[avs]gpr|named_barrier)|numbered_sgpr|private_seg_size|uses_vcc|uses_flat_scratch|has_dyn_sized_stack|has_recursion|has_indirect_call)"?$`)
)

// A dialect is what a function's assembly says about its own notation.
type dialect struct {
	function, comment string
	isPTX             bool
}

func (d dialect) isComment(rest string) bool {
	if d.comment != "" {
		return strings.HasPrefix(rest, d.comment)
	}
	isSign := rest[0] == '#' || rest[0] == '@'
	return rest[0] == ';' || strings.HasPrefix(rest, "//") || isSign && (len(rest) == 1 || rest[1] == ' ' || rest[1] == '#')
}

func dialectOf(lines iter.Seq[string]) (d dialect) {
	for text := range lines {
		if d.function == "" && strings.Contains(text, "-- Begin function") {
			if found := beginFunction.FindStringSubmatch(text); found != nil {
				d.comment, d.function = found[1], found[2]
			}
		}
		d.isPTX = d.isPTX || strings.HasPrefix(text, "\t.reg ")
	}
	return d
}

// opcode returns "" unless the line is an instruction.
func (d dialect) opcode(tokens []Token) string {
	switch first := at(tokens, 0); {
	case first == "", at(tokens, 1) == ":":
	case d.isPTX && first == "@": // the instruction follows its predicate
		return at(tokens, slices.IndexFunc(tokens, func(t Token) bool { return t.Text[0] == '%' })+1)
	case first[0] != '.' && asmAlphabet[first[0]] && tokens[0].Start > 0:
		return first
	}
	return ""
}

func readAsm(d dialect, lines []Line) {
	for i := range lines {
		d.read(&lines[i])
	}
	dropUnusedLabels(lines)
}

func dropUnusedLabels(lines []Line) {
	used := map[string]bool{}
	for _, line := range lines {
		for _, t := range line.Tokens {
			if t.Class != "" && !t.Defines {
				used[t.Text] = true
			}
		}
	}
	for i, line := range lines {
		if len(line.Tokens) == 2 && line.Tokens[0].Defines && !used[line.Tokens[0].Text] {
			lines[i].Tokens = nil
		}
	}
}

// read leaves out the directives that say nothing of the function's code. [Module.Parse] reads those too.
func (d dialect) read(line *Line) {
	tokens, comment := asmAlphabet.split(line.Text, d.isComment)
	if len(tokens) == 0 || at(tokens, 1) != ":" && target.IsDescriptive(tokens[0].Text) {
		return
	}
	line.Tokens = withoutReleaseNoise(tokens)
	d.nameTokens(line)
	if offset := strings.Index(line.Text[comment:], "encoding: ["); offset >= 0 {
		from := comment + offset
		bytes, _ := asmAlphabet.split(line.Text[from:], func(string) bool { return false })
		for _, t := range bytes {
			line.Tokens = append(line.Tokens, Token{Text: t.Text, Start: from + t.Start, End: from + t.End})
		}
	}
}

// withoutReleaseNoise drops what only some releases of LLVM print for the same code.
func withoutReleaseNoise(tokens []Token) []Token {
	switch first, second := at(tokens, 0), at(tokens, 1); {
	case second == ":":
	case target.VariesByRelease(first), first == ".set" && resourceSymbol.MatchString(second):
		return nil
	case first == ".section" && (target.VariesByRelease(second) || at(tokens, 2) == "__text"):
		return nil
	case first == ".p2align" && at(tokens, 2) == "0x90": // x86 pads with nops, and LLVM 19 says so
		return tokens[:2]
	}
	return tokens
}

// nameTokens finds a line's opcode, and the names in it that can stand for others.
func (d dialect) nameTokens(line *Line) {
	line.Opcode = d.opcode(line.Tokens)
	for k := range line.Tokens {
		if t := &line.Tokens[k]; k > 0 || line.Opcode == "" {
			d.name(t)
			t.Defines = k == 0 && at(line.Tokens, 1) == ":" && t.Class != ""
		}
	}
}

func (d dialect) name(t *Token) {
	if strings.ContainsAny(t.Text, "LBCJ") || d.isPTX {
		if found := localLabel.FindStringSubmatch(t.Text); found != nil {
			t.Class = found[1] + found[2]
			if t.Text[0] == '$' { // an immediate on x86, and part of every label on others
				t.Text, t.Class = t.Text[1:], "$"+t.Class
			}
			return
		}
	}
	if d.isPTX {
		if found := ptxRegister.FindStringSubmatch(t.Text); found != nil {
			t.Class = "%" + found[1]
			return
		}
	}
	if d.function == "" || !strings.Contains(t.Text, d.function) {
		return
	}
	for _, prefix := range [...]string{"", "_", ".L", ".text."} {
		rest, found := strings.CutPrefix(t.Text, prefix+d.function)
		if found && (rest == "" || rest == "$local" || strings.HasPrefix(rest, "_param_") || resourceSymbol.MatchString(rest)) {
			t.Text = prefix + self + rest
			return
		}
	}
}
