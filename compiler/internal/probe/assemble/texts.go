package assemble

import (
	"encoding/binary"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// followScript returns the text of at most size bytes that a script makes of
// the last one, as src/TextChange.h describes. It stops where the script is damaged.
func followScript(script, last string, size int) string {
	var text strings.Builder
	text.Grow(size)
	number := func() uint64 {
		value, length := binary.Uvarint([]byte(script[:min(len(script), binary.MaxVarintLen64)]))
		if length <= 0 {
			length = len(script)
		}
		script = script[length:]
		return value
	}
	for script != "" {
		step := number()
		count := min(step>>1, uint64(size-text.Len()))
		if isCopy := step&1 == 1; isCopy {
			rest := last[min(number(), uint64(len(last))):]
			text.WriteString(rest[:min(count, uint64(len(rest)))])
		} else {
			count = min(count, uint64(len(script)))
			text.WriteString(script[:count])
			script = script[count:]
		}
	}
	return text.String()
}

// idsOfLines spreads the ids of a text's instructions over its lines.
func idsOfLines(kind capture.Kind, text string, ids []int) []int {
	byLine := syntax.InstructionsByLine(kind, text)
	for line, number := range byLine {
		byLine[line] = 0
		if number > 0 && number <= len(ids) {
			byLine[line] = ids[number-1]
		}
	}
	return byLine
}
