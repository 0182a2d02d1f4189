package compare

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/listing"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const (
	dataContext = 3 // equal lines around each change of [Report.Data]
	maxDataRows = 2000
	// Debug information can be a million lines. Past this many bytes, only its first difference is looked for.
	maxDebugInfo = 1 << 20
)

// compareModules finds what differs in the assembly beyond the functions' own comparisons. If their code
// differs, that is what lies outside them. If not, all of the output is compared, so that nothing is missed.
// A function's name limits it to what concerns that function.
func compareModules(a, b *capture.Capture, function string, codeDiffers bool, o Options) (*TextDiff, Output) {
	modules := [2]*syntax.Module{splitModule(a), splitModule(b)}
	noise := syntax.Noise{Processor: o.AnyProcessor, Release: a.LLVM != b.LLVM}
	noise.FileName = a.Origin == capture.FromLog || b.Origin == capture.FromLog // The explorer's input is always <stdin>.
	if function != "" {                                                         // The first function's assembly holds some directives of the whole module.
		noise.Processor, noise.Release = true, true
		for _, m := range modules {
			m.Paragraphs = concerning(m, function)
		}
	}
	diff := func(leaveOut func(syntax.Paragraph) bool, noise syntax.Noise) *TextDiff {
		var kept [2][]syntax.Paragraph
		for side, m := range modules {
			kept[side] = slices.DeleteFunc(slices.Clone(m.Paragraphs), leaveOut)
		}
		return diffParagraphs(modules, kept, noise, a.Asm > b.Asm)
	}
	lenient := noise
	lenient.Processor, lenient.Debug = true, true
	if codeDiffers {
		return diff(func(p syntax.Paragraph) bool { return p.IsDebug || p.Function != "" }, lenient), CodeDiffers
	}
	if d := diff(func(p syntax.Paragraph) bool { return p.IsDebug }, lenient); d != nil {
		return d, DataDiffers
	}
	lenient.Debug = false
	if max(debugSize(modules[0]), debugSize(modules[1])) > maxDebugInfo {
		if d := firstDifference(modules, lenient, a.Asm > b.Asm); d != nil {
			return d, DebugInfoDiffers
		}
	} else if d := diff(func(syntax.Paragraph) bool { return false }, lenient); d != nil {
		return d, DebugInfoDiffers
	}
	if !noise.Processor {
		if d := diff(func(p syntax.Paragraph) bool { return p.IsDebug }, noise); d != nil {
			return d, ProcessorDiffers
		}
	}
	return nil, SameOutput
}

// diffParagraphs returns nil if the two sides' paragraphs mean the same.
func diffParagraphs(modules [2]*syntax.Module, paragraphs [2][]syntax.Paragraph, noise syntax.Noise, mirrored bool) *TextDiff {
	var lines [2][]syntax.Line
	var numbers [2][]int
	for side, m := range modules {
		lines[side], numbers[side] = m.Parse(paragraphs[side], noise)
	}
	if _, equal := listing.Equal(lines[0], lines[1]); equal {
		return nil
	}
	return excerpt(lines, numbers, mirrored)
}

func debugSize(m *syntax.Module) (size int) {
	for _, p := range m.Paragraphs {
		if p.IsDebug {
			size += len(p.Text)
		}
	}
	return size
}

// firstDifference compares a piece at a time, and stops at one that differs. A piece
// cannot tell what its labels mean elsewhere, so here their numbers count.
func firstDifference(modules [2]*syntax.Module, noise syntax.Noise, mirrored bool) *TextDiff {
	noise.ExactLabels = true
	pieces := [2][]syntax.Paragraph{modules[0].Pieces(maxDataRows), modules[1].Pieces(maxDataRows)}
	for i := range max(len(pieces[0]), len(pieces[1])) {
		var pair [2][]syntax.Paragraph
		for side, all := range pieces {
			pair[side] = all[min(i, len(all)):min(i+1, len(all))]
		}
		if slices.EqualFunc(pair[0], pair[1], func(x, y syntax.Paragraph) bool { return x.Text == y.Text }) {
			continue
		}
		if d := diffParagraphs(modules, pair, noise, mirrored); d != nil {
			return d
		}
	}
	return nil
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
		reached = reached[1:]
		if isReached[i] {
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
