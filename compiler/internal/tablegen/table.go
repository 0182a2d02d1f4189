package tablegen

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"
)

// errMismatch says that TableGen's output is not the table that the library has.
var errMismatch = errors.New("their .td files give other tables than the library has")

// A cursor follows TableGen's text of a table through the library's bytes of it, and fails where they part.
// A number must be the same in both. An enumerator, whose value the text does not give, must have one value throughout.
type cursor struct {
	library []byte
	offset  int
	values  map[string]uint64
}

func newCursor(library []byte) *cursor {
	return &cursor{library: library, values: map[string]uint64{}}
}

var macroWidths = map[string]int{"TARGET_VAL": 2, "GIMT_Encode2": 2, "GIMT_Encode4": 4, "GIMT_Encode8": 8}

// pass moves over some items of the table's initializer.
func (c *cursor) pass(items []string) error {
	for _, item := range items {
		width, expression := 1, item
		if macro, argument, ok := strings.Cut(item, "("); ok && macroWidths[macro] > 0 {
			width, expression = macroWidths[macro], strings.TrimSuffix(argument, ")")
		}
		if c.offset+width > len(c.library) {
			return errMismatch
		}
		var found uint64
		for i, b := range c.library[c.offset : c.offset+width] {
			found |= uint64(b) << (8 * i)
		}
		c.offset += width
		wanted, isKnown := numberOf(expression)
		if !isKnown {
			wanted, isKnown = c.values[item]
		}
		if !isKnown {
			c.values[item] = found
		} else if (wanted^found)<<(64-8*width) != 0 {
			return errMismatch
		}
	}
	return nil
}

// numberOf evaluates "12", "0x0C", "-1" and "12|128".
func numberOf(expression string) (value uint64, ok bool) {
	for part := range strings.SplitSeq(expression, "|") {
		digits, isNegative := strings.CutPrefix(strings.TrimSuffix(part, "u"), "-")
		if digits == "" || digits[0] > '9' {
			return 0, false
		}
		n, err := strconv.ParseUint(digits, 0, 64)
		if err != nil {
			return 0, false
		}
		if isNegative {
			n = -n
		}
		value |= n
	}
	return value, true
}

// splitLine returns the items on a line of an initializer, and the comment at its end.
func splitLine(line string) (items []string, comment string) {
	var code strings.Builder
	for {
		before, after, _ := strings.Cut(line, "/")
		code.WriteString(before)
		if !strings.HasPrefix(after, "*") {
			return splitOutsideBrackets(code.String(), ","), strings.TrimSpace(strings.TrimPrefix(after, "/"))
		}
		_, line, _ = strings.Cut(after[1:], "*/")
	}
}

// splitOutsideBrackets splits a text where a separator stands outside all round brackets. It leaves out empty parts.
func splitOutsideBrackets(text, separator string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), depth == 0 && strings.HasPrefix(text[i:], separator):
			if part := strings.TrimSpace(text[min(start, i):i]); part != "" {
				parts = append(parts, part)
			}
			start = i + len(separator)
		case text[i] == '(':
			depth++
		case text[i] == ')':
			depth--
		}
	}
	return parts
}

// linesOf reads TableGen's output, in which one line can hold a whole list of registers.
func linesOf(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), 1<<28)
	return lines
}

// skipTo reads up to the first line that holds a text, and reports whether there is one.
func skipTo(lines *bufio.Scanner, text string) bool {
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return true
		}
	}
	return false
}

// errFormat is for the output of a TableGen that is newer than this reader.
var errFormat = errors.New("the explorer cannot read what this llvm-tblgen prints")
