package lineage

import (
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// SourceLine returns the line of the source at which a value's History starts, or 0.
func (g *Graph) SourceLine(v capture.Value) int { return g.ancestry(v)[0].Line }

// OnIRLine returns the function's instructions on a line of the IR that clang made.
func OnIRLine(f *capture.Function, line int) (values []capture.Value) {
	for _, d := range f.Lineage {
		if d.IRLine == line && line > 0 {
			values = append(values, d.Value)
		}
	}
	return values
}

// IRLines returns the lines of the IR that clang made at which some of the kin were written, in order.
func (g *Graph) IRLines(kin Kin) (lines []int) {
	for _, d := range g.f.Lineage {
		if d.IRLine > 0 && kin.Has(d.Value) {
			lines = append(lines, d.IRLine)
		}
	}
	slices.Sort(lines)
	return lines
}

// SourceLines returns the lines whose OnLine has the instruction at which a value's History starts.
func (g *Graph) SourceLines(v capture.Value) []int {
	if d := g.ancestry(v)[0]; !d.BorrowsPlace() {
		return d.Lines()
	}
	return nil
}

// written tells where an instruction of the input is from.
func written(e Event) string {
	if len(e.At) == 0 && e.Line == 0 {
		return "Made by clang, for no particular line"
	} else if len(e.At) == 0 {
		return fmt.Sprintf("Written on line %d", e.Line)
	}
	const mostCalls = 4 // C++ inlines dozens deep, and the outermost are the user's own.
	text, calls := e.At[0].String(), e.At[1:]
	if len(calls) > 0 && e.At[0].Function != "" {
		text += " in " + e.At[0].Function
	}
	if len(calls) > mostCalls {
		text, calls = text+", …", calls[len(calls)-mostCalls:]
	}
	for _, call := range calls {
		text += ", inlined at " + call.String()
	}
	switch {
	case e.At[0].File == "":
		return "Written on " + text
	case e.Line == 0 || slices.ContainsFunc(e.At, func(p capture.Pos) bool { return p.File == "" }):
		return "Written at " + text
	}
	return fmt.Sprintf("Written on line %d, from %s", e.Line, text)
}

// Typical returns the index of the instruction of the input that best stands for several, as for those of one line
// of source code: the first with the commonest opcode, and if it can, not one that only moves values about.
func (g *Graph) Typical(values []capture.Value) (best int) {
	input := g.f.Stage(capture.Input)
	if input == nil || len(values) < 2 {
		return 0
	}
	texts := map[int]string{}
	for _, line := range g.f.Lines(input) {
		texts[line.ID] = line.Text
	}
	opcodes, counts := make([]string, len(values)), map[string]int{}
	for i, v := range values {
		opcodes[i] = syntax.Opcode(input.Kind, texts[v.ID])
		if !plumbing.MatchString(opcodes[i]) && opcodes[i] != "getelementptr" && opcodes[i] != "shufflevector" {
			counts[opcodes[i]]++
		}
	}
	for i, opcode := range opcodes {
		if counts[opcode] > counts[opcodes[best]] {
			best = i
		}
	}
	return best
}
