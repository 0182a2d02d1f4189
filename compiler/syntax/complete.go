package syntax

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Completion is a fragment of IR with what it lacks supplied. Lines and columns keep their numbers.
type Completion struct {
	Text     string
	Declared []string // functions, globals and comdats, whose declarations follow the fragment
	Dropped  []string // the kinds of attachment, records and lists that needed missing metadata, such as "!tbaa"
	Groups   []string // attribute groups that are not defined, which LLVM takes as empty
	Missing  []string // what only its author can supply; the Text is then the fragment itself
}

// These bound the work. No fragment that someone has cut out comes near them.
const (
	mostNames  = 4000
	mostUses   = 4    // of one global, that are looked at
	mostTokens = 1024 // on each side of a use
)

// Complete supplies what a fragment of IR uses and does not define, where its uses tell what that is.
// It changes no module that LLVM can read.
func Complete(fragment string) Completion {
	c := Completion{Text: fragment}
	undefined := undefinedNames(fragment)
	for _, name := range slices.Sorted(maps.Keys(undefined)) {
		if name[0] == '#' || strings.HasPrefix(name, "@llvm.") { // LLVM declares intrinsics itself
			if delete(undefined, name); name[0] == '#' {
				c.Groups = append(c.Groups, name)
			}
		}
	}
	if len(undefined) == 0 && !strings.Contains(fragment, " comdat") || len(undefined) > mostNames {
		return c
	}
	m := splitModule(fragment)
	text := []byte(fragment)
	c.dropMetadata(m, text, undefined)
	var declarations []string
	declare := func(name, declaration string) {
		if declaration == "" {
			c.Missing = append(c.Missing, name)
		} else {
			c.Declared, declarations = append(c.Declared, name), append(declarations, declaration)
		}
	}
	uses := map[string]*global{}
	var globals []*global
	for _, e := range m.entities {
		for i, t := range e.tokens {
			name := unquoted(fragment[t.Start:t.End])
			switch {
			case t.Text == "comdat" && e.name.Text[0] == '@':
				named := e.name
				if at(e.tokens, i+1) == "(" && i+2 < len(e.tokens) {
					named = e.tokens[i+2]
				}
				if name = "$" + fragment[named.Start+1:named.End]; m.byName["$"+unquoted(named.Text[1:])] == nil && len(c.Declared) < mostNames && !slices.Contains(c.Declared, name) {
					declare(name, name+" = comdat any")
				}
			case !undefined[name] || name[0] != '@' || text[t.Start] == ' ':
			default:
				if uses[name] == nil {
					uses[name] = &global{name: fragment[t.Start:t.End]}
					globals = append(globals, uses[name])
				}
				if g, from := uses[name], max(i-mostTokens, 0); g.uses < mostUses {
					g.noteUse(fragment, e.tokens[from:min(i+mostTokens, len(e.tokens))], i-from)
				}
			}
		}
	}
	for _, g := range globals {
		declare(g.name, g.declaration())
	}
	if c.Missing != nil {
		return Completion{Text: fragment, Missing: c.Missing}
	}
	c.Text = string(text)
	if declarations != nil {
		c.Text += "\n" + strings.Join(declarations, "\n") + "\n"
	}
	return c
}

// undefinedNames returns the globals, numbered metadata and attribute groups that are used and not defined.
// Every input pays for it, so it makes no tokens.
func undefinedNames(text string) map[string]bool {
	isDefined := map[string]bool{}
	declares := false // the next global is that of a define or a declare
	for i := 0; i < len(text); {
		start, c := i, text[i]
		switch {
		case c == ';':
			i = endOf(text, i, "\n")
			continue
		case strings.HasPrefix(text[i:], "/*"):
			i = endOf(text, i, "*/")
			continue
		case c != '"' && !irAlphabet[c]:
			i++
			continue
		}
		for i < len(text) && (irAlphabet[text[i]] || text[i] == '"') && (i == start || text[i] != '@') {
			if i++; text[i-1] == '"' {
				i = endOf(text, i, `"`)
			}
		}
		switch word := text[start:i]; {
		case word == "define" || word == "declare":
			declares = true
		case c == '@' && len(word) > 1, (c == '!' || c == '#') && isNumber(word[1:]):
			word = unquoted(word)
			isDefined[word] = isDefined[word] || declares && c == '@' || strings.HasPrefix(strings.TrimLeft(text[i:], " \t\n"), "=")
			declares = declares && c != '@'
		}
	}
	undefined := map[string]bool{}
	for name, defined := range isDefined {
		if !defined {
			undefined[name] = true
		}
	}
	return undefined
}

// endOf returns the offset after the next sign, or the end of the text.
func endOf(text string, from int, sign string) int {
	if i := strings.Index(text[from:], sign); i >= 0 {
		return from + i + len(sign)
	}
	return len(text)
}

// dropMetadata blanks all that leads to missing metadata.
func (c *Completion) dropMetadata(m *module, text []byte, undefined map[string]bool) {
	blank := func(what string, from, to int) {
		for i := from; i < to; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
		if what != "" && !slices.Contains(c.Dropped, what) {
			c.Dropped = append(c.Dropped, what)
		}
	}
	broken := m.brokenMetadata(undefined)
	isBroken := func(t Token) bool { return broken[t.Text] }
	for _, e := range m.entities {
		tokens := e.tokens
		if name := e.name.Text; tokens[0].Text[0] == '!' {
			if broken[name] && isNumber(name[1:]) {
				blank("", tokens[0].Start, tokens[len(tokens)-1].End)
			} else if broken[name] {
				blank(name, tokens[0].Start, tokens[len(tokens)-1].End)
			}
			continue
		}
		for i := 1; i < len(tokens); i++ {
			switch word := tokens[i].Text; {
			case strings.HasPrefix(word, "#dbg_"), tokens[0].Text == "define" && (strings.HasPrefix(word, "@llvm.dbg.") || word == "@llvm.experimental.noalias.scope.decl"):
				from, to := strings.LastIndexByte(c.Text[:tokens[i].Start], '\n')+1, endOf(c.Text, tokens[endOfMetadata(tokens, i)].End, "\n")
				first := i
				for i+1 < len(tokens) && tokens[i+1].Start < to {
					i++
				}
				if slices.ContainsFunc(tokens[first:i+1], isBroken) {
					blank(word, from, to)
				}
			case isAttachment(tokens, i) && isBroken(tokens[i+1]):
				blank(word, tokens[i-1].End, tokens[i+1].End)
				i++
			case isBroken(tokens[i]) && !slices.Contains(c.Missing, word): // an operand, which has a meaning
				c.Missing = append(c.Missing, word)
			}
		}
	}
}

// brokenMetadata returns the metadata that is missing, or that leads to some that is.
func (m *module) brokenMetadata(undefined map[string]bool) map[string]bool {
	users := map[string][]string{}
	for _, e := range m.entities {
		for _, t := range e.tokens[1:] {
			if e.tokens[0].Text[0] == '!' && t.Text[0] == '!' {
				users[t.Text] = append(users[t.Text], e.name.Text)
			}
		}
	}
	broken := map[string]bool{}
	for queue := slices.Collect(maps.Keys(undefined)); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; name[0] == '!' && !broken[name] {
			broken[name], queue = true, append(queue, users[name]...)
		}
	}
	return broken
}

// A global is what the uses of an undefined one tell of it.
type global struct {
	name          string
	uses          int
	function      string // its declaration, if it is called
	valueType     string
	space         string // such as "addrspace(1) "
	isPointer     bool
	isThreadLocal bool
	needsBody     bool // a constant such as a blockaddress names it
}

func (g *global) noteUse(text string, tokens []Token, i int) {
	g.uses++
	// The instruction starts on this line, or this use tells nothing.
	start := i
	for start > 0 && !strings.Contains(text[tokens[start-1].End:tokens[start].Start], "\n") {
		start--
	}
	verb := i
	for verb > start && !usingWords[tokens[verb].Text] {
		verb--
	}
	before := i - 1
	if before >= 4 && tokens[before-3].Text == "addrspace" {
		g.space, before = text[tokens[before-3].Start:tokens[before].End]+" ", before-4
	}
	switch word := tokens[verb].Text; {
	case g.function != "":
	case (word == "call" || word == "invoke") && at(tokens, i+1) == "(":
		g.function = declarationOf(text, tokens, verb+1, i)
	case word == "personality":
		g.function = fmt.Sprintf("declare i32 %s(...)", g.name)
	case word == "load" || word == "getelementptr" || word == "store" && isAddressOfStore(text, tokens, verb, i):
		if from, to := findType(tokens, verb+1, i); g.valueType == "" && to > from {
			g.valueType = text[tokens[from].Start:tokens[to-1].End]
		}
	}
	// In a typed pointer or behind attributes, the address space is not plain.
	g.isPointer = g.isPointer || slices.ContainsFunc(tokens[max(before-6, start):max(before+1, start)], func(t Token) bool { return t.Text == "ptr" })
	g.needsBody = g.needsBody || i > 1 && (tokens[i-1].Text == "dso_local_equivalent" || tokens[i-2].Text == "blockaddress")
	g.isThreadLocal = g.isThreadLocal || slices.ContainsFunc(tokens[start:i], func(t Token) bool { return strings.HasPrefix(t.Text, "@llvm.threadlocal.address") })
}

var usingWords = setOf("call invoke personality load store getelementptr")

// isAddressOfStore tells the address from the value, which comes first.
func isAddressOfStore(text string, tokens []Token, store, i int) bool {
	return strings.Contains(text[tokens[store].End:tokens[i].Start], ",")
}

// declaration is "" where the code would depend on what the uses do not tell, such as the size of local memory or a thread-local's model.
func (g *global) declaration() string {
	switch {
	case isNumber(g.name[1:]), g.needsBody:
		return ""
	case g.function != "":
		return g.function
	case !g.isPointer || g.isThreadLocal || g.space == "addrspace(3) ":
		return ""
	case g.valueType == "":
		g.valueType = "i8"
	}
	return fmt.Sprintf("%s = external %sglobal %s", g.name, g.space, g.valueType)
}

var callingConvention = regexp.MustCompile(`^(\w+cc|cc\d+|amdgpu_\w+|aarch64_\w+|riscv_\w+|ptx_\w+|spir_\w+)$`)

// declarationOf declares the function that a call names. The call's head runs from the token at start to the callee.
func declarationOf(text string, tokens []Token, start, callee int) string {
	spell := func(from, to int) string { return text[tokens[from].Start:tokens[to-1].End] }
	from, to := findType(tokens, start, callee)
	if to <= from {
		return ""
	}
	head := "declare "
	for _, t := range tokens[start:from] {
		if callingConvention.MatchString(t.Text) {
			head += t.Text + " "
		}
	}
	head += spell(from, to) + " " + spell(callee, callee+1)
	if to < callee { // The call spells the function's type, as it must for one with variable arguments.
		return head + spell(to, callee)
	}
	var types []string
	end := endOfBrackets(tokens, callee+1)
	for i := callee + 2; i < end; i++ {
		if i == callee+2 || strings.Contains(text[tokens[i-1].End:tokens[i].Start], ",") {
			first, after := findType(tokens, i, end)
			if first != i || after <= first {
				return ""
			}
			types = append(types, spell(first, after))
		}
		i = endOfBrackets(tokens, i)
	}
	return head + "(" + strings.Join(types, ", ") + ")"
}

var typeWord = regexp.MustCompile(`^(i\d+|void|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|x86_amx|x86_mmx|ptr|token|metadata|target|[<\[{]|%.+)$`)

// findType returns the tokens of the first type from i on, past any attributes. The range is empty if there is none before end.
func findType(tokens []Token, i, end int) (from, to int) {
	for i < end && !typeWord.MatchString(tokens[i].Text) {
		i = endOfBrackets(tokens, i) + 1
	}
	if i >= end {
		return end, end
	}
	to = endOfBrackets(tokens, i) + 1
	if tokens[i].Text == "target" {
		to = endOfBrackets(tokens, i+1) + 1
	}
	for to < end && (tokens[to].Text == "*" || tokens[to].Text == "addrspace") {
		if tokens[to].Text == "addrspace" {
			to = endOfBrackets(tokens, to+1)
		}
		to++
	}
	return i, min(to, end)
}

// endOfBrackets returns the token that closes the bracket at i, or i if there is none there.
func endOfBrackets(tokens []Token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		}
		if depth <= 0 {
			return i
		}
	}
	return len(tokens) - 1
}

// UndefinedLocals returns the types and values, such as %struct.S, that IR uses and defines nowhere. Numbered values are left out.
func UndefinedLocals(source string) (names []string) {
	m := splitModule(source)
	isKnown := map[string]bool{}
	for _, e := range m.entities {
		isHead := e.tokens[0].Text == "define" || e.tokens[0].Text == "declare"
		for i, t := range e.tokens {
			next := at(e.tokens, i+1)
			isHead = isHead && (t.Text != "{" || t.Start < e.name.Start)
			isArgument := isHead && t.Text[0] == '%' && strings.ContainsAny(source[t.End:min(t.End+1, len(source))], ",)") && source[t.Start-1] == ' ' && source[t.Start-2] != ','
			if next == ":" {
				isKnown["%"+unquoted(t.Text)] = true
			} else if next == "=" || isArgument {
				isKnown[unquoted(t.Text)] = true
			}
		}
	}
	for _, e := range m.entities {
		for _, t := range e.tokens {
			if name := unquoted(t.Text); t.Text[0] == '%' && !isKnown[name] && !isNumber(name[1:]) {
				isKnown[name], names = true, append(names, source[t.Start:t.End])
			}
		}
	}
	return names
}
