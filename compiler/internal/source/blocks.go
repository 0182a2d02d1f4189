package source

import (
	"regexp"
	"strings"
)

// A block is a run of lines in one language, within a paste.
type block struct {
	span
	kind     Kind
	name     string // of its file, if the line before it tells
	columns  int    // cut from the start of each line
	isOutput bool   // a program printed it
	inDump   bool   // it is one of the dumps of a log
}

var (
	irEntity = regexp.MustCompile(`^((define|declare) .*@|[a-z].*@[^ ]+\(.*\{$|target +(triple|datalayout) *=|source_filename *=|attributes +#\d+ *=|module +asm |` +
		`[@!$^][^ ]+ *= |%[^ ]+ *= *type\b)`)
	mirDocument = regexp.MustCompile(`^(--- *\|\+?$|name: +[^ ]+$|body: *\|)`)
	mirLabel    = regexp.MustCompile(`^bb\.\d+(\.[^ :]+)?( \(.*\))?:`)
	mirCode     = regexp.MustCompile(`^(liveins: *\$|(renamable |dead |undef |early-clobber )*(\$\w+|%\w+(\.\w+)?:\w+(\(.*?\))?)(, .*)? = (\w+ )*[A-Z]\w*)`)
	yamlLine    = regexp.MustCompile(`^(#|---|\.\.\.$|[a-z]\w*:( |$)|- )`)

	// What LLVM and shells print, and the frame of a web page.
	printedLine = regexp.MustCompile(`^(LLVM ERROR|PLEASE |UNREACHABLE |EOF$|\*\*\* |# (After|Machine code) |#\d+ +0x|\d+\.\s|(t\d+|0x[0-9a-f]+): |\$( |$)|https?://|` +
		`([^ ;]+: )*(fatal )?(error|warning|note|remark): |[^ ;]+: .*Assertion |Stack dump|Segmentation fault|Aborted|</?(details|summary|pre|code|p|br|img|a)\b|<!--|##+ |\*\*\w)`)
	sentence = regexp.MustCompile(`^(([A-Z][a-z']*|[A-Z][A-Z0-9]+,? [a-z]+\b)([,:]? [^;{}=%$]*)?[.:!?]|[A-Z][a-z']*,?( [^ ;{}=%$()]+){3,})$`)
	irProse  = regexp.MustCompile("^([A-Z].*[ .:!?]|[-*>|] |`|[^[:ascii:]]|" +
		`([^=%@{}()<>"]* )?(the|this|these|is|are|it|i|we|on|with|for|when|but|using|see|gives|here)[ ,:][^={}]*$)`)
	irLike = regexp.MustCompile(`^([%@!$]\S+ *=|[{}]$|.*@\S+\(|[a-z]\w* [a-z]+ *= *"|(define|declare|attributes|target|source_filename|align|section|ret|br|store|call|unreachable)\b)`)
)

// isProse reports whether a line outside of any brackets cannot be part of a text of that kind.
func isProse(kind Kind, line string) bool {
	line = strings.TrimSpace(line)
	switch {
	case line == "", strings.HasPrefix(line, "# RUN:"), isComment(kind, line) && !strings.HasPrefix(line, "# Machine code for function "):
		return false
	case kind == IR && irEntity.MatchString(line):
		return false
	case printedLine.MatchString(line), kind == IR && irProse.MatchString(line), sentence.MatchString(line) && !strings.Contains(line, "::"):
		return true
	}
	if kind == C { // A command in a comment after code leaves it code.
		line, _, _ = strings.Cut(line, " // ")
	}
	command, _, isShellLine := commandIn(line, false)
	return isShellLine || command != "" && !strings.ContainsAny(line, `";{}#`)
}

func isComment(kind Kind, line string) bool {
	switch kind {
	case IR:
		return strings.HasPrefix(line, ";")
	case MIR:
		return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
	}
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*")
}

// kindStarting returns the language that a line starts, if it could be in only one.
func kindStarting(line string) (kind Kind, ok bool) {
	switch line = strings.TrimSpace(line); {
	case line == "" || line[0] == ';':
	case mirDocument.MatchString(line), mirLabel.MatchString(line), mirCode.MatchString(line):
		return MIR, true
	case irEntity.MatchString(line):
		return IR, true
	case StartsCode(line):
		return C, !isProse(C, line)
	}
	return IR, false
}

// findBlocks returns the code in some lines of a paste. hasProse is false if no line is clearly something else.
func findBlocks(lines []string, within span) (blocks []block, hasProse bool) {
	free := within.from // the first line that no block has
	noteProse := func(kind Kind, to int) {
		for _, line := range lines[free:to] {
			hasProse = hasProse || isProse(kind, line) && !strings.HasPrefix(line, "##")
		}
	}
	for i := within.from; i < within.to; {
		if strings.HasPrefix(strings.TrimSpace(lines[i]), "/*") {
			for i < within.to && !strings.Contains(lines[i], "*/") {
				i++
			}
			i++
			continue
		}
		kind, starts := kindStarting(lines[i])
		if !starts {
			i++
			continue
		}
		b := block{kind: kind, span: span{startOfBlock(kind, lines, free, i), endOfBlock(kind, lines, i, within.to)}}
		noteProse(kind, b.from)
		blocks, free, i = append(blocks, b), b.to, b.to
	}
	if blocks != nil {
		noteProse(blocks[len(blocks)-1].kind, within.to)
	}
	return blocks, hasProse
}

// startOfBlock takes in the comments before a block's first line, and what may be code with a slip in it.
func startOfBlock(kind Kind, lines []string, free, first int) int {
	start := first
	for i := first - 1; i >= free; i-- {
		switch line := strings.TrimSpace(lines[i]); {
		case line == "":
			continue
		case kind != MIR && strings.HasSuffix(line, "*/"):
			for i > free && !strings.Contains(lines[i], "/*") {
				i--
			}
		case isProse(kind, line):
			return start
		case isComment(kind, line), kind == IR && irLike.MatchString(line), kind == MIR && yamlLine.MatchString(line):
		case kind == C && (strings.ContainsAny(line[len(line)-1:], `;{}),>\`) || line[0] == '#' && !strings.HasPrefix(line, "# ")):
		default:
			return start
		}
		start = i
	}
	return start
}

// endOfBlock returns the line after the last of the block that starts at first.
// Where a line may be code, it stays: LLVM's error is better than code that silently lacks it.
func endOfBlock(kind Kind, lines []string, first, limit int) int {
	end := first
	margin := indentOf(lines[first])
	isDocument := mirDocument.MatchString(strings.TrimSpace(lines[first]))
	open := nesting{kind: kind}
	for i := first; i < limit; i++ {
		line := strings.TrimSpace(lines[i])
		follows := i == end && lines[max(i-1, 0)] != "}"
		switch {
		case line == "":
			continue
		case i == first, kind == MIR && isDocument && indentOf(lines[i]) > margin && strings.TrimSpace(lines[end-1]) != "...":
		case open.isOpen() && !strings.HasPrefix(line, "$ "), kind == C && strings.HasSuffix(lines[i-1], `\`):
		case isProse(kind, line), kind == MIR && isDocument && !yamlLine.MatchString(line):
			return end
		case kind == IR && !follows && line[0] != ';' && !strings.HasPrefix(line, "/*") && !irLike.MatchString(line) && !irEntity.MatchString(line):
			return end
		case kind == C && irEntity.MatchString(line):
			return end
		}
		end = i + 1
		if kind != MIR {
			open.read(line)
		}
	}
	return end
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// A nesting follows the brackets, strings and comments of IR or source code from line to line.
type nesting struct {
	kind   Kind
	depth  int
	awaits string // the end of a string or a comment
}

func (n *nesting) isOpen() bool { return n.depth > 0 || n.awaits != "" }

func (n *nesting) read(line string) {
	for i := 0; i < len(line); i++ {
		switch c, rest := line[i], line[i:]; {
		case n.awaits != "" && strings.HasPrefix(rest, n.awaits):
			i, n.awaits = i+len(n.awaits)-1, ""
		case n.kind == C && c == '\\':
			i++
		case n.awaits != "":
		case n.kind == IR && c == ';', n.kind == C && strings.HasPrefix(rest, "//"):
			return
		case strings.HasPrefix(rest, "/*"):
			i, n.awaits = i+1, "*/"
		case c == '"':
			n.awaits = `"`
		case n.kind == C && c == '\'' && len(rest) > 2 && rest[2] == '\'':
			i += 2
		case c == '(' || c == '[' || c == '{':
			n.depth++
		case c == ')' || c == ']' || c == '}':
			n.depth = max(n.depth-1, 0)
		}
	}
}
