package listing

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// EqualMIR is Equal on the parsed texts, but quicker. It holds one line at a
// time, and leaves the lines that are spelled alike for last, as they seldom decide.
func EqualMIR(a, b string) (renaming.Map, bool) {
	names := renaming.New()
	x, y := mirStream{rest: a}, mirStream{rest: b}
	var alike []string
	for x.rest != "" || y.rest != "" {
		lineA, restA, _ := strings.Cut(x.rest, "\n")
		lineB, restB, _ := strings.Cut(y.rest, "\n")
		if lineA == lineB {
			x.ReadName(lineA)
			y.ReadName(lineB)
			alike, x.rest, y.rest = append(alike, lineA), restA, restB
		} else if !Same(x.next(), y.next(), names) {
			return names, false
		}
	}
	for _, text := range alike {
		if !Same(x.parse(text), y.parse(text), names) {
			return names, false
		}
	}
	return names, true
}

// A mirStream yields lines, each of which holds until the next.
type mirStream struct {
	syntax.MIRReader
	rest string
	line syntax.Line
}

func (s *mirStream) parse(text string) syntax.Line {
	s.line = syntax.Line{Text: strings.TrimRight(text, "\r"), Tokens: s.line.Tokens[:0]}
	s.Read(&s.line)
	return s.line
}

// next passes over the lines without meaning, and returns one at the end of the text.
func (s *mirStream) next() (line syntax.Line) {
	for s.rest != "" && len(line.Tokens) == 0 {
		var text string
		text, s.rest, _ = strings.Cut(s.rest, "\n")
		line = s.parse(text)
	}
	return line
}
