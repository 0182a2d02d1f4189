package lit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/clang"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Default is the number of the RUN line that is used unless the user chooses another.
const Default = 1

// Choose is the one policy by which commands, the HTTP API and the page take flags from a
// source. It returns the Nth RUN line that calls llc, from 1, with the layers, which are as people type them, on top of its Flags.
// A line that has a Problem is used all the same, and the caller shows its Warning.
// With 0, or Default for a source that has no such line, only the layers count.
func Choose(raw []byte, n int, layers ...[]string) (chosen RunLine, err error) {
	switch lines := RunLines(raw); {
	case n > max(len(lines), Default):
		return chosen, noSuchLine(lines)
	case n > 0 && len(lines) > 0:
		chosen = lines[n-1]
	}
	// A command lets clang read the folders in its flags, so a text must not name its own.
	_, chosen.Flags = clang.TakeFolders(chosen.Flags)
	layers = slices.Clone(layers)
	for i, layer := range layers {
		layers[i] = llcflags.Typed(layer)
	}
	// A processor belongs to the module's triple where the RUN line names no target.
	if !llcflags.NamesTarget(chosen.Flags) && slices.ContainsFunc(layers, llcflags.NamesTarget) {
		if triple := source.Triple(source.Clean(raw, nil).Text); triple != "" {
			chosen.Flags = append([]string{"-mtriple=" + triple}, chosen.Flags...)
		}
	}
	chosen.Flags = llcflags.Layer(append([][]string{chosen.Flags}, layers...)...)
	return chosen, nil
}

// Warning says that compiling with the line's Flags is not what the line does, or is empty.
func (r RunLine) Warning() string {
	if r.Problem == "" {
		return ""
	}
	if r.Pasted {
		return "only the flags of this command are used: " + r.Problem
	}
	return "only the flags of this RUN line are used: " + r.Problem
}

func noSuchLine(lines []RunLine) error {
	if len(lines) == 0 {
		return fmt.Errorf("there is no RUN line that calls llc")
	}
	var list strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&list, "\n  %d: llc %s", i+1, llcflags.Join(line.Flags))
	}
	return fmt.Errorf("the llc RUN lines are:%s", list.String())
}
