package logs

import "strings"

// A scanner yields a log's lines, without colours.
type scanner struct {
	rest   string
	ahead  string // a line that was put back
	number int    // of the line last taken, from 1
	margin string // what quoting put before the latest header
}

func (s *scanner) more() bool { return s.rest != "" || s.ahead != "" }

func (s *scanner) putBack(line string) { s.ahead, s.number = line, s.number-1 }

func (s *scanner) peek() string {
	if s.ahead != "" {
		return s.ahead
	}
	line, _, _ := strings.Cut(s.rest, "\n")
	return withoutColours(line)
}

func (s *scanner) take() string {
	line := s.ahead
	s.ahead = ""
	if line == "" {
		line, s.rest, _ = strings.Cut(s.rest, "\n")
	}
	s.number++
	return withoutColours(line)
}

// unquoted takes off the margin alone, since IR and MIR keep their indentation.
func (s *scanner) unquoted(line string) string {
	if rest, found := strings.CutPrefix(line, s.margin); found {
		return rest
	}
	_, rest := splitMargin(line)
	return rest
}

// splitMargin parts a line from its indentation and the marks of mail and patches.
func splitMargin(line string) (margin, rest string) {
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i] == '\t' || line[i] == '>' || line[i] == '+') {
		i++
	}
	return line[:i], strings.TrimRight(line[i:], " \t")
}

func withoutColours(line string) string {
	if strings.IndexByte(line, '\x1b') < 0 {
		return line
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(line, "\x1b[")
		b.WriteString(before)
		if line = strings.TrimLeft(after, "0123456789;"); !found || line == "" {
			return b.String()
		}
		line = line[1:]
	}
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// span counts the leading bytes of a class.
func span(text string, class func(byte) bool) int {
	i := 0
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// cutNumber reads a leading number of up to nine digits.
func cutNumber(text string) (n int, rest string, ok bool) {
	digits := span(text, isDigit)
	if digits == 0 || digits > 9 {
		return 0, text, false
	}
	for i := range digits {
		n = n*10 + int(text[i]-'0')
	}
	return n, text[digits:], true
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// replaceAddresses puts what with returns in place of each hexadecimal number.
func replaceAddresses(text string, with func(before, address, after string) string) string {
	if !strings.Contains(text, "0x") {
		return text
	}
	var b strings.Builder
	for {
		i := strings.Index(text, "0x")
		if i < 0 {
			return b.String() + text
		}
		end := i + 2 + span(text[i+2:], isHex)
		b.WriteString(text[:i])
		b.WriteString(with(text[:i], text[i:end], text[end:]))
		text = text[end:]
	}
}
