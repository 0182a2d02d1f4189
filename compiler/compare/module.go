package compare

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/listing"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const (
	dataContext = 3    // equal lines around each change of [Report.Data]
	maxDataRows = 2000 // Debug information can differ in every one of a million lines.
)

// compareModules finds what differs in the assembly beyond the functions' own comparisons. If their code
// differs, that is what lies outside them. If not, all of the output is compared, so that nothing is missed.
// A function's name limits it to what concerns that function.
func compareModules(a, b *capture.Capture, function string, codeDiffers bool, o Options) (*TextDiff, Output) {
	modules := [2]*syntax.Module{splitModule(a), splitModule(b)}
	noise := syntax.Noise{Processor: o.AnyProcessor, Release: a.LLVM != b.LLVM}
	if function != "" { // The first function's assembly holds some directives of the whole module.
		noise.Processor, noise.Release = true, true
		for _, m := range modules {
			m.Paragraphs = concerning(m, function)
		}
	}
	diff := func(leaveOut func(syntax.Paragraph) bool, noise syntax.Noise) *TextDiff {
		var lines [2][]syntax.Line
		var numbers [2][]int
		for side, m := range modules {
			lines[side], numbers[side] = m.Parse(slices.DeleteFunc(slices.Clone(m.Paragraphs), leaveOut), noise)
		}
		if _, equal := listing.Equal(lines[0], lines[1]); equal {
			return nil
		}
		return excerpt(lines, numbers, a.Asm > b.Asm)
	}
	lenient := syntax.Noise{Processor: true, Release: noise.Release, Debug: true}
	if codeDiffers {
		return diff(func(p syntax.Paragraph) bool { return p.IsDebug || p.Function != "" }, lenient), CodeDiffers
	}
	if d := diff(func(p syntax.Paragraph) bool { return p.IsDebug }, lenient); d != nil {
		return d, DataDiffers
	}
	lenient.Debug = false
	if d := diff(func(syntax.Paragraph) bool { return false }, lenient); d != nil {
		return d, DebugInfoDiffers
	}
	if !noise.Processor {
		if d := diff(func(p syntax.Paragraph) bool { return p.IsDebug }, noise); d != nil {
			return d, ProcessorDiffers
		}
	}
	return nil, SameOutput
}

// splitModule finds the functions in the order they were printed, which on some targets puts callees first.
func splitModule(c *capture.Capture) *syntax.Module {
	var ranges []syntax.Range
	from := 0
	for _, f := range c.Functions {
		text := f.Assembly()
		offset := strings.Index(c.Asm[from:], text)
		if offset < 0 {
			from, offset = 0, strings.Index(c.Asm, text)
		}
		if text != "" && offset >= 0 {
			from += offset
			ranges = append(ranges, syntax.Range{Function: f.Name, Begin: from, End: from + len(text)})
		}
	}
	slices.SortFunc(ranges, func(x, y syntax.Range) int { return x.Begin - y.Begin })
	return syntax.SplitModule(c.Asm, ranges)
}

// concerning returns a function's assembly, the paragraphs that name it or data that it uses,
// directly or through other data, and those that name no symbol, which are the whole module's.
func concerning(m *syntax.Module, function string) (kept []syntax.Paragraph) {
	isSymbol := map[string]bool{} // false for those of other functions, which lead nowhere
	words, namedIn := make([][]string, len(m.Paragraphs)), map[string][]int{}
	var reached []int
	for i, p := range m.Paragraphs {
		if p.IsDebug {
			continue
		}
		defined, all := m.Symbols(p)
		isOthers := p.Function != "" && p.Function != function
		for _, name := range defined {
			isSymbol[name] = !isOthers
		}
		if p.Function == function {
			reached = append(reached, i)
		}
		if !isOthers {
			words[i] = all
			for _, word := range all {
				namedIn[word] = append(namedIn[word], i)
			}
		}
	}
	isReached := map[int]bool{}
	for len(reached) > 0 {
		i := reached[0]
		if reached = reached[1:]; isReached[i] {
			continue
		}
		isReached[i] = true
		for _, word := range words[i] {
			if isSymbol[word] {
				reached, namedIn[word] = append(reached, namedIn[word]...), nil
			}
		}
	}
	isDefined := func(word string) bool { _, defined := isSymbol[word]; return defined }
	for i, p := range m.Paragraphs {
		if isReached[i] || words[i] != nil && !slices.ContainsFunc(words[i], isDefined) {
			kept = append(kept, p)
		}
	}
	return kept
}

// excerpt returns the rows that differ and those around them, numbered as in the whole assembly.
func excerpt(lines [2][]syntax.Line, numbers [2][]int, mirrored bool) *TextDiff {
	all := diffLines(lines[0], lines[1], mirrored).Rows
	d := &TextDiff{}
	for i, row := range all {
		if !(&TextDiff{Rows: all[max(i-dataContext, 0):min(i+dataContext+1, len(all))]}).Differs() {
			continue
		}
		if len(d.Rows) == maxDataRows {
			if row.State != Same {
				d.Omitted++
			}
			continue
		}
		for side, line := range [2]*Line{&row.A, &row.B} {
			if line.Number > 0 {
				line.Number = numbers[side][line.Number-1]
			}
		}
		d.Rows = append(d.Rows, row)
	}
	return d
}
