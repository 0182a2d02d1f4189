package tablegen

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A matcher is the output of -gen-dag-isel -instrument-coverage, at the offsets of the library, which has no coverage entries.
type matcher struct {
	checks []*check
	ends   []*patternEnd
	code   predicateCode
	// By a pattern's number in the coverage entries: "SOURCE -> RESULT", and "FILE:LINE".
	texts, places []string
}

// A check is a question that the table asks of the target's C++.
type check struct {
	offset  int
	kind    capture.CheckKind
	comment string
	guarded []*patternEnd
}

// A patternEnd is the MorphNodeTo or CompleteMatch of a pattern.
type patternEnd struct {
	offset, number int
	instruction    string // the last that it makes, if any
	condition      string // of its subtarget predicate
}

// A scope is one alternative of a Scope or a Switch, with what the table has passed on its way there.
type scope struct {
	end         int
	checks      []*check
	instruction string
}

var checkOpcodes = map[string]capture.CheckKind{
	"OPC_CheckPatternPredicate": capture.SubtargetPredicate, "OPC_CheckPredicate": capture.NodePredicate, "OPC_CheckComplexPat": capture.ComplexPattern,
}

// readMatcher fails with errMismatch unless the table is the library's.
func readMatcher(output io.Reader, library []byte) (*matcher, error) {
	lines, m := linesOf(output), &matcher{}
	if !skipTo(lines, "MatcherTable[] = {") {
		return nil, cmp.Or(lines.Err(), errFormat)
	}
	if err := m.readTable(lines, newCursor(library)); err != nil {
		return nil, err
	}
	m.code = readPredicateCode(lines)
	m.texts, m.places = readStrings(lines, "PATTERN_MATCH_TABLE[]"), readStrings(lines, "INCLUDE_PATH_TABLE[]")
	if len(m.texts) != len(m.places) || slices.ContainsFunc(m.ends, func(e *patternEnd) bool { return e.number >= len(m.texts) }) {
		return nil, cmp.Or(lines.Err(), errFormat)
	}
	return m, lines.Err()
}

func (m *matcher) readTable(lines *bufio.Scanner, at *cursor) error {
	scopes := []scope{{end: -1}}
	number := -1 // of the pattern whose coverage entry came last, until its end
	for lines.Scan() {
		items, comment := splitLine(lines.Text())
		if len(items) == 0 {
			continue
		}
		opcode, current := items[0], &scopes[len(scopes)-1]
		sizeAt := -1 // among the items
		switch {
		case opcode == "};":
			if at.offset != len(at.library) || len(scopes) > 1 {
				return errMismatch
			}
			return nil
		case at.offset == current.end:
			scopes, sizeAt = scopes[:len(scopes)-1], 0
		case opcode == "OPC_Scope", strings.HasPrefix(opcode, "OPC_Switch"):
			sizeAt = 1
		case opcode == "OPC_Coverage":
			number, _ = strconv.Atoi(macroArgument(items))
			continue
		case strings.HasPrefix(opcode, "OPC_MorphNodeTo"), strings.HasPrefix(opcode, "OPC_EmitNode") && opcode != "OPC_EmitNodeXForm":
			name := macroArgument(items)
			current.instruction = name[strings.LastIndexByte(name, ':')+1:]
		}
		for prefix, kind := range checkOpcodes {
			if strings.HasPrefix(opcode, prefix) {
				c := &check{offset: at.offset, kind: kind, comment: comment}
				m.checks, current.checks = append(m.checks, c), append(slices.Clip(current.checks), c)
			}
		}
		if number >= 0 {
			m.addEnd(&patternEnd{offset: at.offset, number: number, instruction: current.instruction}, current.checks)
			number = -1
		}
		size, err := passWithSize(at, items, sizeAt)
		if err != nil {
			return err
		}
		if size > 0 {
			inner := scopes[len(scopes)-1]
			inner.end = at.offset + size
			scopes = append(scopes, inner)
		}
	}
	return cmp.Or(lines.Err(), errFormat)
}

func (m *matcher) addEnd(end *patternEnd, checks []*check) {
	m.ends = append(m.ends, end)
	for _, c := range checks {
		c.guarded = append(c.guarded, end)
		if c.kind == capture.SubtargetPredicate {
			end.condition = c.comment
		}
	}
}

// passWithSize passes a line whose items may hold the size of a scope, and returns that.
// The library's is the one that counts: coverage entries make TableGen's larger, and often longer.
func passWithSize(at *cursor, items []string, sizeAt int) (int, error) {
	if sizeAt < 0 || items[0] == "0" { // A size of 0 ends the alternatives.
		return 0, at.pass(items)
	}
	if err := at.pass(items[:sizeAt]); err != nil {
		return 0, err
	}
	size, width := binary.Uvarint(at.library[at.offset:])
	last := slices.IndexFunc(items[sizeAt:], func(item string) bool { return !strings.HasSuffix(item, "|128") })
	if size == 0 || size > uint64(len(at.library)) || last < 0 {
		return 0, errMismatch
	}
	at.offset += width
	return int(size), at.pass(items[sizeAt+last+1:])
}

// macroArgument returns X of the first item that is MACRO(X).
func macroArgument(items []string) string {
	for _, item := range items {
		if _, argument, ok := strings.Cut(item, "("); ok {
			return strings.TrimSuffix(argument, ")")
		}
	}
	return ""
}

// predicateCode is the C++ that follows the table, each piece on one line.
type predicateCode struct {
	subtarget []string
	node      map[string]string // by the fragment's name
}

var (
	subtargetCase = regexp.MustCompile(`^  case \d+: return (.*);$`)
	nodeCase      = regexp.MustCompile(`^  case \d+: \{ ?$`)
	// TableGen's own lines, around a fragment's code.
	preamble = regexp.MustCompile(`^ *(SDNode \*N = (Node|Op\.getNode\(\));|\(void\)N;|auto \*N = cast<\w+>\((Node|Op\.getNode\(\))\);)$`)
)

// readPredicateCode stops where the coverage's tables start.
func readPredicateCode(lines *bufio.Scanner) predicateCode {
	code := predicateCode{node: map[string]string{}}
	var names, body []string
	for lines.Scan() && !strings.Contains(lines.Text(), "getPatternForIndex") {
		line := lines.Text()
		if name, ok := strings.CutPrefix(line, "    // Predicate_"); ok {
			names = append(names, name)
		} else if found := subtargetCase.FindStringSubmatch(line); found != nil {
			code.subtarget = append(code.subtarget, found[1])
		} else if isLast := strings.HasPrefix(line, "#endif // GET_DAGISEL_BODY"); isLast || nodeCase.MatchString(line) {
			text := strings.TrimSuffix(strings.Join(body, " "), " }")
			if isLast {
				text = strings.TrimSuffix(text, " } }") // of the switch and the function
			}
			for _, name := range names {
				code.node[name] = text
			}
			names, body = nil, nil
		} else if names != nil && !preamble.MatchString(line) {
			statement, _, _ := strings.Cut(line, "//")
			body = append(body, strings.Fields(statement)...)
		}
	}
	return code
}

// readStrings reads an array of string literals, which TableGen does not escape.
func readStrings(lines *bufio.Scanner, array string) (texts []string) {
	if skipTo(lines, array) {
		for lines.Scan() && strings.HasPrefix(lines.Text(), `"`) {
			texts = append(texts, strings.TrimSuffix(lines.Text()[1:], `",`))
		}
	}
	return texts
}
