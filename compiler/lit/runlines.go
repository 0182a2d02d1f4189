// Package lit reads the RUN lines of LLVM's lit tests. No shell runs: it works out what each call of llc would read.
package lit

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// A RunLine is a RUN line of a lit test that calls llc. It is honoured by compiling
// its Input, piped through its Tools, with its Flags.
type RunLine struct {
	Number int      // among the source's lines that call llc, from 1
	Line   int      // where it starts in the source, from 1
	Text   string   // the command, with its continuations joined
	Flags  []string // llc's flags, without the input, -o and -filetype=obj
	Tools  []Tool   // what the Input goes through before llc reads it
	Notes  []string // what a user should know of how it is honoured

	Pasted bool // it is no RUN line, but a command that a bug report or a comment holds

	Problem string // why it cannot be honoured, or ""
	Reason  Reason // the kind of that Problem

	pieces []piece // of the Input; nil for the source as it is
}

// A Reason is a kind of Problem, by which the lines that cannot be honoured are counted.
type Reason string

// The reasons.
const (
	NeedsShell   Reason = "needs a shell"
	LitVariable  Reason = "a flag has a lit variable"
	RefusedFlag  Reason = "a flag reads or writes a file, or runs code"
	OtherFile    Reason = "reads another file"
	OtherProgram Reason = "its input is made by another program"
	ComplexSed   Reason = "sed does more than replace plain text"
)

// A problem is why a line cannot be honoured. The zero value is none.
type problem struct {
	reason Reason
	text   string
}

// A Tool is a call of one of the toolchain's programs, which reads a module and writes one.
type Tool struct {
	Program string   // "opt" or "llvm-as"
	Flags   []string // without the input and -o
}

// Refusal says why the tool may not be run, or returns "".
func (t Tool) Refusal() string {
	if !slices.Contains(tools, t.Program) {
		return t.Program + " is not a program that a module may be piped through"
	}
	return llcflags.Refusal(t.Flags)
}

var tools = []string{"opt", "llvm-as"}

// ReadsSource reports whether llc reads the source as it is.
func (r RunLine) ReadsSource() bool { return r.pieces == nil && r.Tools == nil }

var (
	runDirective = regexp.MustCompile(`^\s*[;#].*?RUN:(.*)`)
	mentionsLLC  = regexp.MustCompile(`(^|[\s|(/%;&{])llc`)
	litBranch    = regexp.MustCompile(`%if\s[^%]*%\{|%else\s*%\{|%\{|%\}`)
)

// RunLines returns the RUN lines of a .ll or .mir file that call llc. It only
// parses them. Of a line that calls llc twice it describes the first call, and
// it takes the condition of an %if to hold. Of a text that has none, it returns the Pasted commands.
func RunLines(raw []byte) []RunLine {
	in := source.Clean(raw, nil)
	sh := newShell(in.Text)
	var lines []RunLine
	for _, command := range directives(in.Text) {
		if line, callsLLC := sh.read(command.Text); callsLLC {
			line.Number, line.Line, line.Text = len(lines)+1, command.Line, command.Text
			lines = append(lines, line)
		}
	}
	if lines == nil && in.Commands != nil {
		return pastedLines(in)
	}
	return lines
}

// directives returns the Line and Text of every RUN line.
func directives(text string) (commands []RunLine) {
	var parts []string
	number, start := 0, 0
	finish := func() {
		if parts != nil {
			// A part of the source would keep all of it in memory.
			commands = append(commands, RunLine{Line: start, Text: strings.Clone(strings.Join(parts, " "))})
		}
		parts = nil
	}
	for line := range strings.Lines(text) {
		number++
		if !strings.Contains(line, "RUN:") {
			continue
		}
		directive := runDirective.FindStringSubmatch(line)
		if directive == nil {
			continue
		}
		if parts == nil {
			start = number
		}
		part, continued := strings.CutSuffix(strings.TrimSpace(directive[1]), `\`)
		parts = append(parts, strings.TrimSpace(part))
		if !continued {
			finish()
		}
	}
	finish()
	return commands
}

// parseLitScript parses a command, keeping the first branch of each %if.
func parseLitScript(text string) (*syntax.File, error) {
	if len(text) > llcflags.MaxCommandLength {
		return nil, llcflags.ErrCommandTooLong
	}
	var kept strings.Builder
	var open []bool // for each enclosing branch, whether it is an %else
	end := 0
	for _, at := range litBranch.FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		if token == "%{" {
			continue // a substitution, such as %{name}
		}
		if !slices.Contains(open, true) {
			kept.WriteString(text[end:at[0]])
		}
		end = at[1]
		if token == "%}" {
			open = open[:max(len(open)-1, 0)]
		} else {
			open = append(open, strings.HasPrefix(token, "%else"))
		}
	}
	return syntax.NewParser().Parse(strings.NewReader(kept.String()+text[end:]), "")
}
