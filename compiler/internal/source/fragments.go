package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A larger text is not a fragment that someone has cut out by hand.
const maxFragmentSize = 1 << 20

// complete supplies what a fragment lacks, where that is plain, and says so.
func (in *Input) complete() {
	switch {
	case in.Kind == MIR:
		in.completeMIR()
	case in.Kind == IR && len(in.Text) <= maxFragmentSize && !strings.Contains(in.Text, "RUN: not llc"): // Such a test may be about what is missing.
		in.completeIR()
	}
}

func (in *Input) note(format string, args ...any) {
	in.Notes = append(in.Notes, fmt.Sprintf(format, args...))
}

func (in *Input) completeIR() {
	c := syntax.Complete(in.Text)
	// Many of LLVM's own tests name a group that they do not define.
	if c.Groups != nil && (c.Text != in.Text || !strings.Contains(in.Text, "RUN:")) {
		in.note("Took the missing attributes %s as empty. What they set, such as a processor or a work-group's size, is lost, so the code may differ.", listOf(c.Groups))
	}
	if c.Declared != nil {
		in.note("Declared %s, as external and as the text uses them.", listOf(c.Declared))
	}
	if c.Dropped != nil {
		in.note("Dropped %s where the metadata is missing.", listOf(c.Dropped))
	}
	in.Text, in.missing = c.Text, c.Missing
}

func listOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

var irBlockName = regexp.MustCompile(`(\bbb\.\d+)\.[\w.$-]+`)

func (in *Input) completeMIR() {
	if !strings.HasSuffix(in.Text, "\n") {
		if in.Text += "\n"; strings.HasSuffix(in.Text, "\n...\n") {
			in.note("Added the last newline, without which LLVM cannot read MIR.")
		}
	}
	if len(in.Text) > maxFragmentSize {
		return
	}
	lines := strings.Split(in.Text, "\n")
	isCode := func(line string) bool {
		return strings.TrimSpace(line) != "" && !isComment(MIR, strings.TrimSpace(line))
	}
	first := slices.IndexFunc(lines, isCode)
	if first < 0 {
		return
	}
	start, margin := strings.TrimSpace(lines[first]), indentOf(lines[first])
	if isBareBody(start) {
		if !wrapBody(lines, first, isCode) {
			return
		}
		in.Columns--
	} else if margin > 0 { // as a list or an indented code block leaves it
		for i, line := range lines {
			lines[i] = line[min(margin, indentOf(line)):]
		}
		in.Columns += margin
	}
	in.Text = strings.Join(lines, "\n")
	hasKey := func(key string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, key) })
	}
	if hasKey("body:") && !hasKey("name:") && !hasKey("...") && !hasKey("--- |") {
		// YAML's keys have no order, and after the body they move no line.
		if in.Text += "name: fragment\n"; strings.Contains(in.Text, "liveins:") && !hasKey("tracksRegLiveness:") {
			in.Text += "tracksRegLiveness: true\n"
		}
		in.note("Wrapped the MIR as the function @fragment. All passes run on it, unless -run-pass or -start-before says otherwise.")
	}
}

func isBareBody(firstLine string) bool {
	return mirLabel.MatchString(firstLine) || mirCode.MatchString(firstLine)
}

// wrapBody puts the key "body" before a function's blocks, and moves no instruction to another line. It reports whether there was room.
func wrapBody(lines []string, first int, isCode func(string) bool) bool {
	label, key := "", first-1
	switch hasLabel, hasRoom := mirLabel.MatchString(strings.TrimSpace(lines[first])), first > 0 && strings.TrimSpace(lines[first-1]) == ""; {
	case hasLabel && !hasRoom: // A label may share the next line.
		label, key = strings.TrimSpace(lines[first])+" ", first
	case !hasLabel && first == 0:
		return false
	case !hasLabel:
		label = "bb.0: "
	}
	for i, line := range lines {
		switch {
		case i < key && !strings.HasPrefix(line, "#"), i > key && !isCode(line):
			lines[i] = ""
		case i > key:
			lines[i] = " " + line
		}
	}
	lines[key], lines[key+1] = "body: |", " "+label+strings.TrimSpace(lines[key+1])
	for i := key + 1; i < len(lines); i++ {
		lines[i] = irBlockName.ReplaceAllString(lines[i], "$1") // There is no IR to have those blocks.
	}
	return true
}

var irInstruction = regexp.MustCompile(`(?m)^\s*(%\S+ = [a-z]+ |ret |store |(tail )?call )`)

// Lacks says what an input needs before it can be compiled, or returns "". It is for one that LLVM has refused.
func (in Input) Lacks() string {
	if len(in.Text) > maxFragmentSize {
		return ""
	}
	switch {
	case in.Kind == MIR && !strings.Contains(in.Text, "body:") && !strings.Contains(in.Text, "name:") && !strings.Contains(in.Text, "--- |"):
		return "These machine instructions are in no block: put the line `bb.0:` above them."
	case in.Kind != IR:
	case !strings.Contains(in.Text, "define") && irInstruction.MatchString(in.Text):
		return "These instructions are in no function, so the types of their inputs and what uses their results are not known: " +
			"put them in a `define`, with the inputs as its arguments, and end with a `ret`."
	case !StartsAsIR(in.Text) && strings.Contains(in.Text, "godbolt.org/"):
		return "The explorer opens no links: copy the code and the flags from Compiler Explorer."
	case !StartsAsIR(in.Text) && !strings.Contains(in.Text, "define"):
		return "No IR, MIR, C, C++, OpenCL, HIP or log of llc's was found in this text."
	case strings.Contains(in.Text, "define"):
		if missing := append(syntax.UndefinedLocals(in.Text), in.missing...); missing != nil {
			return fmt.Sprintf("The text does not define %s, and its uses do not tell enough: add what the whole module has.", listOf(missing))
		}
	}
	return ""
}
