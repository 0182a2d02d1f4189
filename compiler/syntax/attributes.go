package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	groupDefinition = regexp.MustCompile(`^\s*attributes\s+(#\d+)\s*=\s*\{(.*)\}`)
	groupReference  = regexp.MustCompile(`#\d+\b`)
	stringAttribute = regexp.MustCompile(`"([\w.-]+)"\s*=\s*"([^"\n]*)"`)
	// What may follow a function's attributes in its header.
	afterAttributes = setOf("section partition comdat align gc prefix prologue personality {")
)

// FunctionAttributes returns the attributes of the form "key"="value" that IR, or the IR within MIR, gives a function.
// The result is nil if that has no definition of it.
func FunctionAttributes(source, function string) (values map[string]string) {
	var header string
	groups, inHeader := map[string]string{}, false
	for line := range strings.Lines(source) {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "attributes ") {
			groups[groupReference.FindString(text)] += text
		}
		if inHeader = inHeader || header == "" && strings.HasPrefix(text, "define ") && DefinedName(text) == function; inHeader {
			code, _, _ := strings.Cut(text, ";")
			header += code + " "
			inHeader = !strings.Contains(header, ")") || !strings.Contains(header[strings.Index(header, ")"):], "{")
		}
	}
	if header == "" {
		return nil
	}
	for _, name := range groupReference.FindAllString(header, -1) {
		header += groups[name] // which LLVM lets override the header's own
	}
	values = map[string]string{}
	for _, found := range stringAttribute.FindAllStringSubmatch(header, -1) {
		values[found[1]] = found[2]
	}
	return values
}

// EditAttribute gives the function defined on a line, from 1, the attribute "key"="value", or with an empty value takes it away.
// It returns the lines that change, by their numbers; one may follow the last. Other functions keep their
// attributes, and every line its number. The result is nil if nothing changes, or the header is not on that line alone.
func EditAttribute(source string, line int, key, value string) map[int]string {
	lines := strings.Split(source, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	header := lines[line-1]
	start, end := attributeSpan(header)
	if start < 0 {
		return nil
	}
	attribute := regexp.MustCompile(`\s*` + regexp.QuoteMeta(strconv.Quote(key)) + `(?:\s*=\s*"[^"]*")?`)
	uses, unused := map[string]int{}, 0
	for _, name := range groupReference.FindAllString(source, -1) {
		number, _ := strconv.Atoi(name[1:]) // It is digits.
		uses[name], unused = uses[name]+1, max(unused, number+1)
	}
	edits := map[int]string{}
	own := attribute.ReplaceAllLiteralString(header[start:end], "")
	for i, text := range lines {
		group := groupDefinition.FindStringSubmatch(text)
		if group == nil || !slices.Contains(groupReference.FindAllString(own, -1), group[1]) || !attribute.MatchString(group[2]) {
			continue
		}
		name, rest := group[1], strings.TrimSpace(attribute.ReplaceAllLiteralString(group[2], ""))
		at := i + 1
		if rest == "" { // A group may not be empty.
			name = ""
		} else if uses[name] > 2 {
			name, at, unused = "#"+strconv.Itoa(unused), len(lines)+1, unused+1
			lines = append(lines, "")
		}
		if name != "" {
			edits[at] = fmt.Sprintf("attributes %s = { %s }", name, rest)
		}
		own = regexp.MustCompile(group[1]+`\b`).ReplaceAllLiteralString(own, name)
	}
	if value != "" {
		own += fmt.Sprintf(" %q=%q", key, value)
	}
	if own != header[start:end] {
		edits[line] = header[:start] + strings.TrimRight(own, " ") + header[end:]
	}
	if len(edits) == 0 {
		return nil
	}
	return edits
}

// attributeSpan returns the part of a function's header from the end of its parameters to the end of its attributes, or -1.
func attributeSpan(header string) (start, end int) {
	tokens, _ := irAlphabet.split(header, isSemicolon)
	name := slices.IndexFunc(tokens, func(t Token) bool { return t.Text[0] == '@' })
	if at(tokens, 0) != "define" || name < 0 {
		return -1, -1
	}
	start, depth := -1, 0
	for i := name + 1; i < len(tokens); i++ {
		switch word := tokens[i].Text; {
		case word == "(":
			depth++
		case word == ")":
			if depth--; depth == 0 && start < 0 {
				start = tokens[i].End
			}
		case start >= 0 && depth == 0 && (afterAttributes[word] || word[0] == '!'):
			return start, tokens[i-1].End
		}
	}
	return -1, -1
}

// WithLines returns a source with the edits of EditAttribute.
func WithLines(source string, edits map[int]string) string {
	lines := strings.Split(source, "\n")
	for number, text := range edits {
		for len(lines) < number {
			lines = append(lines, "")
		}
		lines[number-1] = text
	}
	return strings.Join(lines, "\n")
}
