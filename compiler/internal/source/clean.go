// Package source recognises an input by its content, and takes off what saving,
// quoting and pasting put around it. Lines keep their numbers.
package source

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns the text with LF line ends. Bytes that are not UTF-8 stay as they are, as they would for llc.
func decode(raw []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // it replaces what it cannot decode
	if !bytes.ContainsRune(text, '\r') {
		return string(text)
	}
	return outsideStrings(string(text), strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace)
}

// A comment, or a string, which ends with its line at the latest.
var commentOrString = regexp.MustCompile(`(?:;|#[ \t])[^\r\n]*|"[^"\n]*"`)

// outsideStrings changes all of a text but its strings, in which every byte is data.
func outsideStrings(text string, change func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range commentOrString.FindAllStringIndex(text, -1) {
		if text[at[0]] == '"' {
			out.WriteString(change(text[done:at[0]]))
			out.WriteString(text[at[0]:at[1]])
			done = at[1]
		}
	}
	out.WriteString(change(text[done:]))
	return out.String()
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// uncolour removes a terminal's colours. Where only strings have such codes, they are data.
func uncolour(text string) string {
	strip := func(text string) string { return colour.ReplaceAllLiteralString(text, "") }
	if !colour.MatchString(text) || outsideStrings(text, strip) == text {
		return text
	}
	return strip(text)
}

const wideSpaces = "\u00a0\u2007\u202f"

// plainSpaces replaces the spaces of web pages, except inside strings, where they are data.
func plainSpaces(text string) string {
	if !slices.ContainsFunc([]rune(wideSpaces), func(r rune) bool { return strings.ContainsRune(text, r) }) {
		return text
	}
	return outsideStrings(text, strings.NewReplacer("\u00a0", " ", "\u2007", " ", "\u202f", " ").Replace)
}

var (
	fence       = regexp.MustCompile("^\\s*(```+|~~~+)[^`]*$")
	patchHeader = regexp.MustCompile(`^(diff |index |new file mode |--- |\+\+\+ |@@ |\\ No newline)`)
	code        = regexp.MustCompile(`(?m)^\s*(define|declare|target|name:|@|; RUN:|# RUN:)`)
)

// unfence blanks all but the Markdown code blocks that hold IR or MIR, or all of them if none does.
func unfence(lines []string) {
	var blocks, withCode [][2]int
	for i := 0; i < len(lines); i++ {
		opening := fence.FindStringSubmatch(lines[i])
		if opening == nil {
			continue
		}
		start := i + 1
		for i = start; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), opening[1]); {
			i++
		}
		blocks = append(blocks, [2]int{start, i})
		if slices.ContainsFunc(lines[start:i], code.MatchString) {
			withCode = append(withCode, [2]int{start, i})
		}
	}
	switch {
	case withCode != nil:
		blocks = withCode
	case blocks == nil:
		return
	case slices.ContainsFunc(lines[:blocks[0][0]], code.MatchString):
		blocks = [][2]int{{0, blocks[0][0] - 1}} // only the closing fence was copied
	}
	done := 0
	for _, block := range blocks {
		clear(lines[done:block[0]])
		done = block[1]
	}
	clear(lines[done:])
}

// unmark removes a mark that starts every line, and returns its width.
func unmark(lines []string, mark string) (width int) {
	isHeader := func(line string) bool {
		return mark == "+" && patchHeader.MatchString(line) && !strings.HasPrefix(line, "+--- ")
	}
	for _, line := range lines {
		switch {
		case strings.TrimSpace(line) == "" || isHeader(line):
		case strings.HasPrefix(line, mark) || line == strings.TrimSpace(mark):
			width = len(mark)
		default:
			return 0
		}
	}
	for i, line := range lines {
		if width > 0 && isHeader(line) {
			lines[i] = ""
		} else {
			lines[i] = line[min(width, len(line)):]
		}
	}
	return width
}

// unwrap takes off fences, mail's quotes and a patch's marks, in any nesting. It returns how many columns that cut.
func unwrap(text string) (clean string, columns int) {
	start := strings.TrimSpace(text[:min(len(text), 1024)])
	marked := strings.HasPrefix(start, "+") || strings.HasPrefix(start, ">") || patchHeader.MatchString(start)
	if !marked && !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return text, 0
	}
	lines := strings.Split(text, "\n")
	const deepest = 8
	for range deepest {
		unfence(lines)
		cut := unmark(lines, "> ") + unmark(lines, "+")
		if columns += cut; cut == 0 {
			break
		}
	}
	return strings.Join(lines, "\n"), columns
}
