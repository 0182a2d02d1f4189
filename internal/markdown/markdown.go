// Package markdown quotes users' text as code, inside which hosts see no markup, mention, reference, emoji or command.
package markdown

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code returns a code span.
func Code(text string) string {
	text = strings.ReplaceAll(Printable(text), "\n", `\0A`)
	ticks := backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Fenced returns a code block and the blank line after it.
func Fenced(language, text string) string {
	fence := backticks(text, 3)
	return fence + language + "\n" + strings.TrimSuffix(Printable(text), "\n") + "\n" + fence + "\n\n"
}

// backticks returns a run that text does not hold.
func backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Printable spells control characters and stray bytes as LLVM does.
func Printable(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(text[:size])
		} else {
			for _, c := range []byte(text[:size]) {
				fmt.Fprintf(&b, `\%02X`, c)
			}
		}
		text = text[size:]
	}
	return b.String()
}
