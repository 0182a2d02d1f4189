package comment

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isel-explorer/isel-explorer/internal/markdown"
)

// Users' text enters a comment only through code and fenced.
var code, fenced, printable = markdown.Code, markdown.Fenced, markdown.Printable

// clip shortens printable text to about size bytes, and says by how much.
// Backticks count thrice, because they lengthen the marks on both sides.
func clip(text string, size int) string {
	text = printable(text)
	for i, r := range text {
		size -= utf8.RuneLen(r)
		if r == '`' || r == '\n' {
			size -= 2
		}
		if size < 0 {
			return fmt.Sprintf("%s… (%s)", text[:i], count(len(text)-i, "more byte"))
		}
	}
	return text
}

var (
	bareName    = regexp.MustCompile(`^[-\w$.]+$`)
	version     = regexp.MustCompile(`^[0-9][0-9a-z.-]{0,30}$`)
	nameEscapes = strings.NewReplacer(`\`, `\5C`, `"`, `\22`, "\n", `\0A`, "\t", `\09`)
	unsafeInURL = regexp.MustCompile(`[^\w:/?#@!$*+,;=.~%\[\]-]`)
)

// functionName spells a name as the IR does.
func functionName(name string) string {
	if !bareName.MatchString(name) {
		name = `"` + nameEscapes.Replace(name) + `"`
	}
	return code(clip("@"+name, maxName))
}

// plain leaves a version number outside a code span.
func plain(text string) string {
	if version.MatchString(text) {
		return text
	}
	return code(clip(text, maxName))
}

// destination escapes what would end a link early, or be read as an entity.
func destination(url string) string {
	return unsafeInURL.ReplaceAllStringFunc(url, func(s string) (escaped string) {
		if s == "&" {
			return "&amp;"
		}
		for _, c := range []byte(s) {
			escaped += fmt.Sprintf("%%%02X", c)
		}
		return escaped
	})
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// table returns a table's lines, with the columns lined up.
func table(rows [][]string) (lines []string) {
	const maxPadding = 32 // one long name must not widen every row
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "|", `\|`)
			widths[i] = max(widths[i], min(utf8.RuneCountInString(row[i]), maxPadding))
		}
	}
	for n, row := range rows {
		line, rule := "|", "|"
		for i, cell := range row {
			line += fmt.Sprintf(" %-*s |", widths[i], cell)
			rule += strings.Repeat("-", widths[i]+2) + "|"
		}
		lines = append(lines, line+"\n")
		if n == 0 {
			lines = append(lines, rule+"\n")
		}
	}
	return lines
}
