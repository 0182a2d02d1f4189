package source

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A span is a run of lines.
type span struct{ from, to int } // from 0, and up to but not including to

func (s span) holds(i int) bool { return s.from <= i && i < s.to }

// A Report is what a paste holds beside its code: a bug report's prose, or a transcript's commands and their output.
type Report struct {
	Rest        string   // the paste with blank lines in place of all its code
	FailureLine int      // the first that tells of a failure, from 1, or 0
	Name        string   // of the code's file, or ""
	OtherNames  []string // of the files whose code is left out

	hasFunction bool // the code is more than a few lines that a log may quote
}

var (
	fenceMark   = regexp.MustCompile("```+|^\\s*~~~+")
	fileName    = regexp.MustCompile(`[\w.+-]+\.(ll|mir|c|cc|cpp|cxx|cl|hip|cu)\b`)
	dumpHeader  = regexp.MustCompile(`\*\*\* IR Dump |selection DAG: |^\W*# Machine code for function`)
	failureLine = regexp.MustCompile(`LLVM ERROR|error in backend|Stack dump:|Bad machine code|UNREACHABLE exec|: Assertion |\berror: |Segmentation fault`)
	gluedPrompt = regexp.MustCompile(`^\}\S*[$%>] .`)
	definedName = regexp.MustCompile(`^\s*(?:(?:define|declare) [^@]*(@[^(]+)\(|(target \w+|attributes #\d+|[@!$][^ ]+|%[^ ]+ = type|name: +\S+) *(?:=|$|[{<]))`)
)

// A paste is a text as lines, while its code is being found.
type paste struct {
	lines  []string
	fences []span // their contents
	blocks []block
	glued  map[int]string // prompts that followed the last line of a file with no newline, by line
}

// findFences notes the Markdown code blocks, and blanks their marks. One that is not closed runs to the end.
func (p *paste) findFences() {
	opening, start, inComment := "", 0, false
	for i, line := range p.lines {
		// The comments of code have Markdown too.
		bare := strings.TrimSpace(line)
		if inComment = inComment || opening == "" && strings.HasPrefix(bare, "/*"); inComment {
			inComment = !strings.Contains(line, "*/")
			continue
		}
		if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") || isComment(MIR, bare) || isComment(C, bare) || strings.Contains(line, " // ") || strings.Contains(line, " ; ") {
			continue
		}
		marks := fenceMark.FindAllStringIndex(line, 2)
		if len(marks) != 1 {
			continue
		}
		before, mark, after := line[:marks[0][0]], strings.TrimSpace(line[marks[0][0]:marks[0][1]]), strings.TrimSpace(line[marks[0][1]:])
		switch {
		case mark[0] == '~' && strings.ContainsAny(after, "^~"), strings.Count(before, `"`)%2 == 1: // under an error's place, or in a string
		case opening == "" && strings.Contains(after, " "): // The code starts on this line.
			opening, start, p.lines[i] = mark, i, strings.Repeat(" ", marks[0][1])+line[marks[0][1]:]
		case opening == "":
			opening, start, p.lines[i] = mark, i+1, before
		case strings.HasPrefix(mark, opening):
			p.fences, opening, p.lines[i] = append(p.fences, span{start, i + 1}), "", before
		}
	}
	if opening != "" {
		p.fences = append(p.fences, span{start, len(p.lines)})
	}
}

func (p *paste) isFenced(i int) bool {
	at, _ := slices.BinarySearchFunc(p.fences, i, func(f span, i int) int { return f.to - 1 - i })
	return at < len(p.fences) && p.fences[at].holds(i)
}

// findCode notes the blocks of the fences, or else those outside of them. It reports whether the paste is more than code.
func (p *paste) findCode() (isMixed bool) {
	for _, fence := range p.fences {
		columns := unmark(p.lines[fence.from:fence.to], "+")
		blocks, hasProse := findBlocks(p.lines, fence)
		if !hasProse && blocks != nil {
			blocks = []block{{kind: blocks[0].kind, span: fence}}
		}
		p.add(blocks, fence, columns)
	}
	if p.blocks != nil {
		return true
	}
	all := span{0, len(p.lines)}
	if p.fences != nil {
		all.to = p.fences[0].from // Only the closing fence was copied, or only the output is fenced.
	}
	blocks, hasProse := findBlocks(p.lines, all)
	p.add(blocks, all, 0)
	return hasProse || p.fences != nil
}

// add notes the blocks of a section, with what the lines before them tell.
func (p *paste) add(blocks []block, section span, columns int) {
	var headers []int
	for i := section.from; i < section.to; i++ {
		if line := p.lines[i]; (strings.Contains(line, "*** ") || strings.Contains(line, "DAG: ") && !strings.ContainsAny(line[:1], ";#") || strings.Contains(line, "# Machine")) && dumpHeader.MatchString(line) {
			headers = append(headers, i)
		}
	}
	// One dump of IR under a header that is a comment is IR.
	isLog := len(headers) > 1 || headers != nil && !isComment(IR, strings.TrimSpace(p.lines[headers[0]]))
	for _, b := range blocks {
		for b.from < b.to-1 && strings.TrimSpace(p.lines[b.from]) == "" {
			b.from++
		}
		for b.from < b.to-1 && strings.TrimSpace(p.lines[b.to-1]) == "" {
			b.to--
		}
		b.columns, b.inDump = columns, isLog && headers[0] < b.to
		for i := b.from - 1; i >= max(b.from-4, 0); i-- {
			if line := p.lines[i]; strings.TrimSpace(line) != "" {
				if command, _, _ := commandIn(line, false); command != "" {
					b.isOutput = i == b.from-1 && !heredoc.MatchString(line)
				} else if names := fileName.FindAllString(line, -1); len(names) == 1 {
					b.name = names[0]
				}
				break
			}
		}
		if !b.inDump {
			p.blocks = append(p.blocks, b)
		}
	}
}

// definitions returns the names that a block defines, and whether a function is among them.
func (p *paste) definitions(b block) (names []string, hasFunction bool) {
	if b.kind == C {
		return []string{"source code"}, slices.ContainsFunc(p.lines[b.from:b.to], func(line string) bool { return strings.Contains(line, "{") })
	}
	for _, line := range p.lines[b.from:b.to] {
		if match := definedName.FindStringSubmatch(line); match != nil {
			names = append(names, match[1]+match[2])
		}
		line = strings.TrimSpace(line)
		hasFunction = hasFunction || strings.HasPrefix(line, "define ") || b.kind == MIR && (mirDocument.MatchString(line) || mirLabel.MatchString(line))
	}
	if b.kind == MIR {
		names = append(names, "MIR")
	}
	return names, hasFunction
}

// choose returns the blocks to compile, and the others that have a function. The first is the one that the commands
// read, if that can be told. Blocks of IR join it, unless they define something again.
func (p *paste) choose(commands []Command) (chosen, others []block) {
	isRead, isKindRead := map[string]bool{}, map[Kind]bool{}
	for _, command := range commands {
		// What llc reads counts, or else what clang does.
		if strings.Contains(command.Text, "llc") == slices.ContainsFunc(commands, func(c Command) bool { return strings.Contains(c.Text, "llc") }) {
			for _, name := range fileName.FindAllString(outputFile.ReplaceAllLiteralString(command.Text, ""), -1) {
				isRead[name], isKindRead[KindOfFile(name)] = true, true
			}
		}
	}
	type candidate struct {
		block
		names       []string
		hasFunction bool
		rank        int
	}
	var candidates []candidate
	for _, b := range p.blocks {
		c := candidate{block: b}
		c.names, c.hasFunction = p.definitions(b)
		for _, isBetter := range []bool{c.hasFunction, isRead[b.name], !b.isOutput, isKindRead[b.kind], b.kind != C} {
			c.rank *= 2
			if isBetter {
				c.rank++
			}
		}
		candidates = append(candidates, c)
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	isDefined := map[string]bool{}
	for _, c := range append([]candidate{best}, candidates...) {
		isOtherFile := c.name != best.name && c.name != "" && best.name != "" || c.isOutput && !best.isOutput
		switch {
		case c.span == best.span && chosen != nil:
		case c.kind == best.kind && !isOtherFile && !slices.ContainsFunc(c.names, func(name string) bool { return isDefined[name] }):
			chosen = append(chosen, c.block)
			for _, name := range c.names {
				isDefined[name] = true
			}
		case c.hasFunction || c.kind == best.kind && c.kind != MIR:
			others = append(others, c.block)
		}
	}
	return chosen, others
}

var outputFile = regexp.MustCompile(`(-o[ =]|> *)\S+`)

// KindOfFile tells IR, MIR and source code apart by the name of their file.
func KindOfFile(name string) Kind {
	switch path.Ext(name) {
	case ".mir":
		return MIR
	case ".c", ".cc", ".cpp", ".cxx", ".cl", ".hip", ".cu":
		return C
	}
	return IR
}

// A larger text is not searched for code. If it has fences, they hold it.
const maxReportSize = 2 << 20

// readPaste cuts the code out of a text that may hold more. Its Report is nil if the text is all code, or has none.
func readPaste(text string) (in Input) {
	hasFence := strings.Contains(text, "```") || strings.Contains(text, "~~~")
	isSplit := strings.Contains(text, "RUN:") && strings.Contains(text, "split-file") // Such a test has parts in any language.
	if !hasFence && (len(text) > maxReportSize || isSplit) {
		return Input{Kind: kindOf(text), Text: text}
	}
	lines := strings.Split(text, "\n")
	p := &paste{lines: lines, glued: map[int]string{}}
	if p.findFences(); len(text) > maxReportSize {
		return p.whole(text)
	}
	for i, line := range p.lines {
		if strings.HasPrefix(line, "}") && gluedPrompt.MatchString(line) {
			p.lines[i], p.glued[i] = "}", line[1:]
		}
	}
	if isMixed := p.findCode(); !isMixed && len(p.glued) == 0 || p.blocks == nil {
		return p.whole(text)
	}
	rest := slices.Clone(p.lines)
	for _, b := range p.blocks {
		clear(rest[b.from:b.to])
	}
	for i, prompt := range p.glued {
		rest[i] = prompt
	}
	commands, strayFlags := findCommands(rest, func(i int) bool { return rest[i] != "" }, p.isFenced)
	chosen, others := p.choose(commands)
	in = Input{Kind: chosen[0].kind, Columns: chosen[0].columns, Commands: commands, Report: &Report{
		Rest: strings.Join(rest, "\n"), FailureLine: 1 + slices.IndexFunc(rest, failureLine.MatchString), Name: chosen[0].name,
	}}
	_, in.Report.hasFunction = p.definitions(chosen[0])
	var spans []span
	for _, b := range chosen {
		spans = append(spans, b.span)
	}
	for _, b := range others {
		if b.name != "" && b.name != in.Report.Name {
			in.Report.OtherNames = append(in.Report.OtherNames, b.name)
		}
	}
	in.Text = p.only(spans)
	if strings.TrimSpace(in.Report.Rest) != "" || others != nil {
		in.Notes = notesOnPaste(in, chosen, others, strayFlags)
	}
	return in
}

// whole takes all that the fences hold, or else all of the text. LLVM says what is wrong with it.
func (p *paste) whole(text string) Input {
	if p.fences != nil {
		text = p.only(p.fences)
	}
	return Input{Kind: kindOf(text), Text: text}
}

// only returns the text with blank lines outside of the spans.
func (p *paste) only(spans []span) string {
	kept := make([]string, len(p.lines))
	for _, s := range spans {
		copy(kept[s.from:], p.lines[s.from:s.to])
	}
	return strings.Join(kept, "\n")
}

func notesOnPaste(in Input, chosen, others []block, strayFlags []string) []string {
	note := fmt.Sprintf("Took the %s from %s.", map[Kind]string{IR: "IR", MIR: "MIR", C: "source code"}[in.Kind], spellLines(chosen))
	if others != nil {
		note += fmt.Sprintf(" Left out the code in %s; to compile that, remove the rest.", spellLines(others))
	}
	if dumpHeader.MatchString(in.Report.Rest) {
		note += " The stages are this compile's; to see those of the log, give it alone."
	}
	notes := []string{note}
	if strayFlags != nil {
		notes = append(notes, fmt.Sprintf("Not taken, since no llc or clang command has them: %s.", strings.Join(strayFlags, " ")))
	}
	if in.Commands == nil && !strings.Contains(in.Text, "RUN:") && strings.Contains(in.Report.Rest, "godbolt.org/") {
		notes = append(notes, "The link to Compiler Explorer is not opened, so its flags are not known: give them yourself.")
	}
	return notes
}

func spellLines(blocks []block) string {
	const most = 5
	var spans []string
	for _, b := range slices.SortedFunc(slices.Values(blocks), func(a, b block) int { return a.from - b.from })[:min(len(blocks), most)] {
		if b.to-b.from == 1 {
			spans = append(spans, fmt.Sprint(b.to))
		} else {
			spans = append(spans, fmt.Sprintf("%d-%d", b.from+1, b.to))
		}
	}
	if len(blocks) > most {
		spans = append(spans, "and more")
	}
	if len(spans) == 1 && !strings.Contains(spans[0], "-") {
		return "line " + spans[0]
	}
	return "lines " + strings.Join(spans, ", ")
}

// commandsInComments returns the calls of llc and opt in the comments of IR or MIR. Those of a lit test, such as a disabled RUN line, do not count.
func commandsInComments(kind Kind, text string) []Command {
	if !strings.Contains(text, "llc") || strings.Contains(text, "RUN:") {
		return nil
	}
	lines := strings.Split(text, "\n")
	commands, _ := findCommands(lines, func(i int) bool { return isComment(kind, strings.TrimSpace(lines[i])) }, func(int) bool { return false })
	return slices.DeleteFunc(commands, func(c Command) bool { return !strings.Contains(c.Text, "llc") && !strings.HasPrefix(c.Text, "opt") })
}
