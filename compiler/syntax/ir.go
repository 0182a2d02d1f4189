package syntax

import (
	"regexp"
	"slices"
	"strings"
)

var (
	irAlphabet   = newAlphabet("_.$%@!#-")
	moduleLines  = setOf("target attributes source_filename")
	callPrefixes = setOf("tail musttail notail")
)

func isSemicolon(rest string) bool { return rest[0] == ';' }

func readIR(lines []Line) {
	defined := map[string]bool{}
	name, atEntry := "", false
	for i := range lines {
		line := &lines[i]
		tokens, _ := irAlphabet.split(line.Text, isSemicolon)
		if len(tokens) == 0 || moduleLines[tokens[0].Text] && at(tokens, 1) != ":" {
			continue
		}
		isEntry := atEntry
		atEntry = false
		switch {
		case at(tokens, 1) == ":":
			tokens[0].Text, tokens[0].Defines = "%"+tokens[0].Text, true
			if isEntry { // an entry block without a name has no label
				defined[tokens[0].Text] = true
				continue
			}
		case tokens[0].Text == "define":
			atEntry = true
			for k, t := range tokens {
				if name == "" && t.Text[0] == '@' {
					name = t.Text
				}
				isLast := t.End < len(line.Text) && (line.Text[t.End] == ',' || line.Text[t.End] == ')')
				tokens[k].Defines = t.Text[0] == '%' && isLast && line.Text[t.Start-1] == ' '
			}
		case tokens[0].Text != "}":
			tokens[0].Defines, line.Opcode = at(tokens, 1) == "=", irOpcode(tokens)
		}
		line.Tokens = meaningfulIR(line.Text, tokens, name)
		for _, t := range line.Tokens {
			if t.Defines {
				defined[t.Text] = true
			}
		}
	}
	// A %name that the function does not define is a type's.
	for _, line := range lines {
		for k, t := range line.Tokens {
			if t.Text[0] == '%' && (defined[t.Text] || isNumber(t.Text[1:])) {
				line.Tokens[k].Class = "%"
			}
		}
	}
}

// IRPlainlyDiffers reports whether two functions' IR has, on the same line, instructions that no renaming makes equal.
// It reads only the lines that are spelled differently. Where it is false, the texts may still differ.
func IRPlainlyDiffers(a, b string) bool {
	for a != "" && b != "" {
		var lineA, lineB string
		lineA, a, _ = strings.Cut(a, "\n")
		lineB, b, _ = strings.Cut(b, "\n")
		if lineA == lineB {
			continue
		}
		x, y := wordsWithoutNames(lineA), wordsWithoutNames(lineB)
		if x == nil || y == nil { // The lines that follow may no longer be each other's partners.
			return false
		}
		if !slices.Equal(x, y) {
			return true
		}
	}
	return false
}

// wordsWithoutNames returns what an instruction means, with each name cut to its sigil. It is nil for any other line.
func wordsWithoutNames(line string) (words []string) {
	tokens, _ := irAlphabet.split(strings.TrimRight(line, "\r"), isSemicolon)
	if first := at(tokens, 0); first == "define" || moduleLines[first] || at(tokens, 1) == ":" {
		return nil
	}
	for _, t := range meaningfulIR(line, tokens, "") {
		if strings.IndexByte("%@!", t.Text[0]) >= 0 {
			t.Text = t.Text[:1]
		}
		words = append(words, t.Text)
	}
	return words
}

func irOpcode(tokens []Token) string {
	i := 0
	if at(tokens, 1) == "=" {
		i = 2
	}
	if callPrefixes[at(tokens, i)] {
		i++
	}
	return at(tokens, i)
}

func meaningfulIR(text string, tokens []Token, name string) []Token {
	kept := tokens[:0]
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch {
		case t.Text == "!dbg":
			i = endOfMetadata(tokens, i+1)
			continue
		case t.Text[0] == '#' && isNumber(strings.TrimPrefix(t.Text[1:], "-")): // -1 for a group that has no number
			continue
		case t.Text == "captures" && at(tokens, i+2) == "none" && at(tokens, i+3) == ")":
			i += 3
			t.Text, t.End = "nocapture", tokens[i].End // as LLVM 19 spells it
		case t.Text == "<" && at(tokens, i+2) != "x" || t.Text == "splat" || t.Text == "shufflevector": // <4 x float> is a type
			if element, length := splat(text[t.Start:]); length > 0 {
				t.Text, t.End = "splat "+element, t.Start+length
				for i+1 < len(tokens) && tokens[i+1].Start < t.End {
					i++
				}
			}
		case t.Text == name:
			t.Text = self
		case t.Text[0] == '!' && isNumber(t.Text[1:]):
			t.Class = "!"
		}
		kept = append(kept, t)
	}
	return kept
}

var splatSpellings = regexp.MustCompile(`^(?:splat \(([^()]+)\)|<(\w+ [^ ,<>]+(?:, [^<>]+)?)>|` +
	`shufflevector \(<[^<>]+> insertelement \(<[^<>]+> poison, ([^,()]+), i64 0\), <[^<>]+> poison, <[^<>]+> zeroinitializer\))`)

// splat reads a vector constant of equal elements, which LLVM 19 spells out.
func splat(text string) (element string, length int) {
	found := splatSpellings.FindStringSubmatch(text)
	if found == nil {
		return "", 0
	}
	elements := slices.Compact(strings.Split(found[1]+found[2]+found[3], ", "))
	if len(elements) > 1 {
		return "", 0
	}
	return elements[0], len(found[0])
}
