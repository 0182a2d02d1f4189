package syntax

import (
	"maps"
	"slices"
	"strings"
)

// Neighbours pairs each instruction of a function's IR that has no place, as phis and hoisted code do not, with one that has.
// A phi gets the definition of an incoming value, the last first, and any other instruction its first user.
// The lines of the function count from first, and so do the results.
func Neighbours(function string, first int, isPlaced func(line int) bool) map[int]int {
	type instruction struct {
		line     int
		name     string
		isPhi    bool
		operands []string
	}
	var all []instruction
	definitions := map[string]int{}
	for i, text := range strings.Split(function, "\n") {
		name, rest, isDefinition := strings.Cut(strings.TrimSpace(text), " = ")
		if !isDefinition {
			name, rest = "", name
		}
		if !strings.HasPrefix(text, "  ") || strings.HasPrefix(rest, "uselistorder") {
			continue
		}
		in := instruction{line: first + i, name: name, isPhi: strings.HasPrefix(rest, "phi ")}
		for _, word := range strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(" ,()[]", r) }) {
			if word[0] == '%' {
				in.operands = append(in.operands, word)
			}
		}
		all = append(all, in)
		if name != "" {
			definitions[name] = len(all) - 1
		}
	}
	found := map[int]int{}
	placeOf := func(in instruction) int {
		if isPlaced(in.line) {
			return in.line
		}
		return found[in.line]
	}
	for _, in := range all {
		for _, operand := range slices.Backward(in.operands) {
			if i, isDefined := definitions[operand]; isDefined && in.isPhi && placeOf(in) == 0 && placeOf(all[i]) > 0 {
				found[in.line] = placeOf(all[i])
			}
		}
	}
	// Going backward follows chains, and leaves each with its first user.
	ofPhis := maps.Clone(found)
	for _, in := range slices.Backward(all) {
		for _, operand := range in.operands {
			if i, isDefined := definitions[operand]; isDefined && !isPlaced(all[i].line) && ofPhis[all[i].line] == 0 && placeOf(in) > 0 {
				found[all[i].line] = placeOf(in)
			}
		}
	}
	return found
}
