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
	resourceSymbol = regexp.MustCompile(`\.(num_[avs]gpr|numbered_sgpr|num_named_barrier|private_seg_size|uses_vcc|uses_flat_scratch|has_dyn_sized_stack|has_recursion|has_indirect_call)"?$`)

	dataDirectives = setOf(`.byte .short .hword .half .long .word .quad .xword .dword .2byte .4byte .8byte
		.ascii .asciz .string .zero .space .comm .lcomm .zerofill .amdgpu_lds .global .const .shared .visible`)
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

// CountOpcodes says how often a function's assembly has each opcode.
func CountOpcodes(asm string) map[string]int {
	counts, d := map[string]int{}, dialectOf(linesOf(asm))
	var tokens []Token
	for text := range linesOf(asm) {
		tokens, _ = asmAlphabet.splitInto(tokens[:0], text, d.isComment)
		if opcode := d.opcode(tokens); opcode != "" {
			counts[opcode]++
		}
	}
	return counts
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
	used := map[string]bool{}
	for i := range lines {
		d.read(&lines[i])
		for _, t := range lines[i].Tokens {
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

func (d dialect) read(line *Line) {
	tokens, comment := asmAlphabet.split(line.Text, d.isComment)
	if len(tokens) == 0 {
		return
	}
	first, isLabel := tokens[0].Text, at(tokens, 1) == ":"
	switch {
	case isLabel:
	case target.IsDescriptive(first), first == ".set" && resourceSymbol.MatchString(at(tokens, 1)):
		return
	case first == ".section" && (at(tokens, 1) == ".AMDGPU.csdata" || at(tokens, 2) == "__text"):
		return
	case first == ".p2align" && at(tokens, 2) == "0x90": // x86 pads with nops, and LLVM 19 says so
		tokens = tokens[:2]
	}
	line.Opcode = d.opcode(tokens)
	for k := range tokens {
		if t := &tokens[k]; k > 0 || line.Opcode == "" {
			d.name(t)
			t.Defines = isLabel && k == 0 && t.Class != ""
		}
	}
	if offset := strings.Index(line.Text[comment:], "encoding: ["); offset >= 0 {
		from := comment + offset
		bytes, _ := asmAlphabet.split(line.Text[from:], func(string) bool { return false })
		for _, t := range bytes {
			tokens = append(tokens, Token{Text: t.Text, Start: from + t.Start, End: from + t.End})
		}
	}
	line.Tokens = tokens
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

// Data returns the lines of assembly that define variables and constants,
// leaving out debug information and notes.
func Data(asm string) string {
	var data strings.Builder
	skipping, inMetadata := false, false
	for line := range strings.Lines(asm) {
		tokens, _ := asmAlphabet.split(strings.TrimRight(line, "\r\n"), dialect{}.isComment)
		switch first := at(tokens, 0); {
		case first == ".amdgpu_metadata" || first == ".amdgpu_pal_metadata":
			inMetadata = true
		case strings.HasPrefix(first, ".end_amdgpu_"):
			inMetadata = false
		case first == ".section" || first == ".data" || first == ".bss" || first == ".text":
			skipping = strings.Contains(line, "debug") || strings.Contains(line, "__DWARF") || strings.Contains(line, ".note") || strings.Contains(line, ".AMDGPU.")
		case !skipping && !inMetadata && (dataDirectives[first] || at(tokens, 1) == ":"):
			data.WriteString(line)
		}
	}
	return data.String()
}
