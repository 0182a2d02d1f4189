package scene

import (
	"cmp"
	"fmt"

	"github.com/ianlancetaylor/demangle"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// A FunctionEntry is a function in a list of them.
type FunctionEntry struct {
	Name, Label string
	Size        int // in instructions; -1 if that is not known
}

// Functions lists those of the module. Where short labels would be alike, they have their template arguments
// and parameters, or if those would bury the name, a number.
func (s *Scene) Functions() []FunctionEntry {
	c, memo := s.Now.Capture, cmp.Or(s.Memo, &Memo{})
	if memo.listed == c {
		return memo.functions
	}
	entries, uses := make([]FunctionEntry, len(c.Functions)), map[string]int{}
	for i, f := range c.Functions {
		entries[i] = FunctionEntry{f.Name, FunctionLabel(f.Name), -1}
		uses[entries[i].Label]++
		if size, isKnown := compare.Size(c, f); isKnown {
			entries[i].Size = size
		}
	}
	numbers := map[string]int{}
	for i, e := range entries {
		if uses[e.Label] == 1 {
			continue
		}
		numbers[e.Label]++
		if entries[i].Label = FullName(e.Name); len(entries[i].Label) > longestLabel {
			entries[i].Label = fmt.Sprint(e.Label, " #", numbers[e.Label])
		}
	}
	memo.listed, memo.functions = c, entries
	return entries
}

const longestLabel = 72

// A crafted name can demangle to gigabytes, so the result ends at 2 to this power.
var nameLimit = demangle.MaxLength(11)

// FunctionLabel spells a function's name for people: demangled, without template arguments or parameters, or else as IR does.
func FunctionLabel(name string) string {
	return demangled(name, demangle.NoParams, demangle.NoTemplateParams, nameLimit)
}

// FullName is FunctionLabel with the template arguments and parameters.
func FullName(name string) string { return demangled(name, nameLimit) }

func demangled(name string, options ...demangle.Option) string {
	if plain, err := demangle.ToString(name, options...); err == nil {
		return plain
	}
	return "@" + name
}
