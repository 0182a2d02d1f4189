package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// ExtractFunction returns a module of valid IR cut down to one function, or "" if it defines none of that name.
// What the function names stays, but other functions and globals only as bare declarations. Comments are
// dropped, and so is metadata that can tell of other code, such as debug info.
// lines has the source's number for each line of the result, from 1.
func ExtractFunction(source, name string) (module string, lines []int) {
	m := splitModule(source)
	i := slices.IndexFunc(m.entities, func(e *entity) bool { return e.tokens[0].Text == "define" && m.spelling(e) == name })
	if i < 0 {
		return "", nil
	}
	m.function = m.entities[i]
	m.keep(m.function)
	var b strings.Builder
	number, counted := 1, 0
	for _, e := range m.entities {
		start, end := e.tokens[0].Start, e.tokens[len(e.tokens)-1].End
		number, counted = number+strings.Count(source[counted:start], "\n"), start
		if !e.isKept && e.tokens[0].Text != "target" {
			continue
		}
		text := e.declaration
		if text == "" {
			text = strings.ReplaceAll(string(m.text[start:end]), string(erased), "")
		}
		for i, line := range strings.Split(text, "\n") {
			if line = strings.TrimRight(line, " \t"); line != "" {
				b.WriteString(line + "\n")
				lines = append(lines, number+i)
			}
		}
	}
	return b.String(), lines
}

// An entity is one top-level definition or declaration.
type entity struct {
	name        Token // such as @f, %struct.S, #0 or !7
	tokens      []Token
	isKept      bool
	declaration string // stands in for it, if set
}

type module struct {
	text     []byte // the source, in which what is dropped is erased
	entities []*entity
	byName   map[string]*entity
	function *entity
}

const erased = '\x00'

var (
	stringOrComment = regexp.MustCompile(`"[^"]*"|;[^\n]*|/\*(?s:.*?)\*/`)
	entityKeywords  = setOf("define declare attributes module source_filename uselistorder_bb")
)

func splitModule(source string) *module {
	m := &module{text: []byte(source), byName: map[string]*entity{}}
	plain := []byte(source)
	for _, span := range stringOrComment.FindAllStringIndex(source, -1) {
		if from, to := span[0], span[1]; source[from] == '"' {
			copy(plain[from:], strings.ReplaceAll(source[from:to], `\`, "_")) // in IR it does not escape a quote
		} else {
			copy(plain[from:], bytes.Repeat([]byte{' '}, to-from))
			m.erase(from, to)
		}
	}
	tokens, _ := irAlphabet.split(string(plain), func(string) bool { return false })
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Text == "\n" })
	for i := len(tokens) - 1; i >= 0; i-- {
		if !startsEntity(tokens[i:]) {
			continue
		}
		e := &entity{name: tokens[i], tokens: tokens[i:]}
		if entityKeywords[e.name.Text] {
			e.name = e.tokens[max(0, slices.IndexFunc(e.tokens, func(t Token) bool { return t.Text[0] == '@' || t.Text[0] == '#' }))]
		}
		if strings.Contains("@%!$#", e.name.Text[:1]) && tokens[i].Text != "uselistorder_bb" {
			m.byName[unquoted(e.name.Text)] = e
		}
		m.entities, tokens = append(m.entities, e), tokens[:i]
	}
	slices.Reverse(m.entities)
	return m
}

// startsEntity does not count brackets, since nothing inside a function looks like these.
func startsEntity(tokens []Token) bool {
	switch word, next := tokens[0].Text, at(tokens, 1); {
	case word == "target":
		return next == "triple" || next == "datalayout"
	case word[0] == '%':
		return next == "=" && at(tokens, 2) == "type"
	case word == "^":
		return at(tokens, 2) == "="
	case strings.Contains("@!$", word[:1]):
		return next == "="
	default:
		return entityKeywords[word] && next != ":"
	}
}

func unquoted(name string) string { return strings.ReplaceAll(name, `"`, "") }

func (m *module) spelling(e *entity) string {
	return DefinedName(string(m.text[e.name.Start:e.name.End]))
}

func (m *module) erase(from, to int) {
	for i := from; i < to; i++ {
		if m.text[i] != '\n' {
			m.text[i] = erased
		}
	}
}

// keep marks an entity, and all that it needs.
func (m *module) keep(e *entity) {
	if e == nil || e.isKept {
		return
	}
	e.isKept = true
	if first := e.tokens[0].Text; e != m.function && (first == "define" || first[0] == '@') {
		e.declaration = m.declare(e)
		return
	}
	if e.name.Text[0] == '@' {
		m.eraseMetadata(e.tokens)
	}
	for _, t := range e.tokens {
		if t.Text == "comdat" {
			m.keep(m.byName["$"+unquoted(e.name.Text[1:])])
		} else if m.text[t.Start] != erased {
			m.keep(m.byName[unquoted(t.Text)])
		}
	}
}

// declare returns a declaration that has only the name, and what decides how it is addressed.
func (m *module) declare(e *entity) string {
	local, place, align := "", "", ""
	isHead := true
	for i, t := range e.tokens {
		switch word := t.Text; {
		case word == "global" || word == "constant" || word == "alias" || word == "ifunc" || i > 0 && t.Start == e.name.Start:
			isHead = false
		case word == "align":
			align = ", align " + at(e.tokens, i+1)
		case !isHead:
		case word == "private" || word == "internal" || word == "dso_local" || word == "hidden" || word == "protected":
			local = "dso_local "
		case word == "thread_local" || word == "addrspace":
			place += string(m.text[t.Start:e.tokens[endOfMetadata(e.tokens, i)].End]) + " "
		}
	}
	name := string(m.text[e.name.Start:e.name.End])
	if e.tokens[0].Text == "define" {
		return "declare " + local + "void " + name + "()"
	}
	return name + " = external " + local + place + "global i8" + align
}

// eraseMetadata drops a function's debug records, and the attachments that are more than numbers.
func (m *module) eraseMetadata(tokens []Token) {
	for i := 1; i < len(tokens); i++ {
		switch word := tokens[i].Text; {
		case strings.HasPrefix(word, "#dbg_"), strings.HasPrefix(word, "@llvm.dbg.") && tokens[0].Text == "define":
			start := bytes.LastIndexByte(m.text[:tokens[i].Start], '\n') + 1
			for i = endOfMetadata(tokens, i); strings.HasPrefix(at(tokens, i+1), "#") && isNumber(tokens[i+1].Text[1:]); {
				i++
			}
			m.erase(start, tokens[i].End)
		case isAttachment(tokens, i):
			end := endOfMetadata(tokens, i+1)
			if at(tokens, i+2) == "{" && tokens[i+1].Text == "!" {
				end = closing(tokens, i, "}")
			}
			if m.tellsOfCode(tokens[i+1:end+1], map[*entity]bool{}) {
				m.erase(tokens[i-1].End, tokens[end].End)
			}
			i = end
		}
	}
}

func isAttachment(tokens []Token, i int) bool {
	kind, isMetadata := strings.CutPrefix(tokens[i].Text, "!")
	return isMetadata && kind != "" && kind[0] >= 'A' && strings.HasPrefix(at(tokens, i+1), "!")
}

// tellsOfCode reports whether metadata leads to a name, a global or debug info. LLVM's own hints are no names.
func (m *module) tellsOfCode(tokens []Token, seen map[*entity]bool) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool {
		if e := m.byName[t.Text]; e != nil && t.Text[0] == '!' {
			isNew := !seen[e]
			seen[e] = true
			return isNew && m.tellsOfCode(e.tokens, seen)
		}
		isHint := strings.HasPrefix(t.Text, `!"llvm.`) || t.Text == `!"branch_weights"` || t.Text == `!"expected"`
		return t.Text[0] == '@' || strings.HasPrefix(t.Text, "!DI") || strings.HasPrefix(t.Text, `!"`) && !isHint
	})
}
