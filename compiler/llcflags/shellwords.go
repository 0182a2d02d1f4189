package llcflags

import (
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxCommandLength bounds the shell parser's recursion.
const MaxCommandLength = 64 << 10

// ErrCommandTooLong is the error for a command line of more than MaxCommandLength.
var ErrCommandTooLong = fmt.Errorf("it is longer than %d KB", MaxCommandLength>>10)

// Split splits a line of flags into words as a shell does, but expands nothing.
func Split(line string) ([]string, error) {
	if len(line) > MaxCommandLength {
		return nil, fmt.Errorf("cannot read the flags: %w", ErrCommandTooLong)
	}
	flags := []string{}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, fmt.Errorf("cannot read the flags: %w; put a value with special characters in single quotes", err)
		}
		flag, err := plainWord(line, word)
		if err != nil {
			return nil, err
		}
		flags = append(flags, flag)
	}
	return flags, nil
}

// plainWord returns the text of a word of the line, unless it needs a shell.
func plainWord(line string, word *syntax.Word) (string, error) {
	text, plain := Unquote(word)
	if !plain {
		return "", fmt.Errorf("cannot read the flags: %s needs a shell to expand it; write the value out, or put it in single quotes",
			line[word.Pos().Offset():word.End().Offset()])
	}
	return text, nil
}

var (
	unquotedEscape     = regexp.MustCompile(`\\(.)`)
	doubleQuotedEscape = regexp.MustCompile("\\\\([\"\\\\$`])")
	needsNoQuotes      = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)
)

// Unquote returns a word's text, and false if it holds a variable or a command.
func Unquote(word *syntax.Word) (string, bool) { return unquoteWord(word.Parts, unquotedEscape) }

func unquoteWord(parts []syntax.WordPart, escape *regexp.Regexp) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, plain := unquoteWord(part.Parts, doubleQuotedEscape)
			if !plain {
				return "", false
			}
			text.WriteString(inner)
		default:
			return "", false
		}
	}
	return text.String(), true
}

// Join spells flags as one line that is safe to paste into a shell.
func Join(flags []string) string {
	words := make([]string, len(flags))
	for i, flag := range flags {
		// syntax.Quote would also quote every flag that has an equals sign.
		if !needsNoQuotes.MatchString(flag) {
			flag = "'" + strings.ReplaceAll(flag, "'", `'\''`) + "'"
		}
		words[i] = flag
	}
	return strings.Join(words, " ")
}
