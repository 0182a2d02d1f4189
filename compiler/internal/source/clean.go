// Package source recognises an input by its content, takes off what saving, quoting and
// a bug report put around it, and supplies what a fragment lacks. Lines keep their numbers.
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

// Reports put a zero-width space after an @, so as to mention nobody. The others come from web pages and word processors.
var (
	invisible = []string{"\u200b", "", "\u200c", "", "\u200d", "", "\u200e", "", "\u200f", "", "\u2060", "", "\ufeff", "", "\u00ad", ""}
	restyled  = []string{"“", `"`, "”", `"`, "−", "-", "–", "-", "&lt;", "<", "&gt;", ">", "&quot;", `"`}
)

// replaceOutsideStrings applies pairs of old and new strings. It reports whether that changed more than comments.
func replaceOutsideStrings(text string, pairs []string) (replaced string, isCodeChanged bool) {
	holdsAny := func(text string) bool {
		for i := 0; i < len(pairs); i += 2 {
			if strings.Contains(text, strings.TrimSuffix(pairs[i], ";")) { // which would start a comment
				return true
			}
		}
		return false
	}
	if !holdsAny(text) {
		return text, false
	}
	return outsideStrings(text, strings.NewReplacer(pairs...).Replace), holdsAny(commentOrString.ReplaceAllLiteralString(text, ""))
}

var patchHeader = regexp.MustCompile(`^(diff |index |new file mode |--- |\+\+\+ |@@ |\\ No newline)`)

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

var quotedCode = regexp.MustCompile(`(?m)^> +define .*@`)

// unquote takes off mail's quotes and a patch's marks, in any nesting. It returns how many columns that cut.
func unquote(text string) (clean string, columns int) {
	start := strings.TrimSpace(text[:min(len(text), 1024)])
	isReply := strings.Contains(text, "\n> ") && quotedCode.MatchString(text)
	if !isReply && !strings.HasPrefix(start, "+") && !strings.HasPrefix(start, ">") && !patchHeader.MatchString(start) {
		return text, 0
	}
	lines := strings.Split(text, "\n")
	const deepest = 8
	for range deepest {
		cut := unmark(lines, "> ") + unmark(lines, "+")
		columns += cut
		if cut == 0 {
			break
		}
	}
	if isReply && columns == 0 { // Only some lines are quoted.
		for i, line := range lines {
			if line == ">" || strings.HasPrefix(line, "> ") {
				lines[i] = " " + line[1:]
			}
		}
	}
	return strings.Join(lines, "\n"), columns
}
