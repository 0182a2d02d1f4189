// Package lit reads the RUN lines of LLVM's lit tests, and never runs them.
package lit

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// A RunLine is a RUN line of a lit test that calls llc.
type RunLine struct {
	Line    int      // where it starts in the source, from 1
	Text    string   // the command, with its continuations joined
	Flags   []string // llc's flags, without the input, -o and -filetype=obj
	Problem string   // why compiling the source with Flags is not what the line does, or ""
}

var (
	runDirective = regexp.MustCompile(`^\s*[;#].*?RUN:(.*)`)
	mentionsLLC  = regexp.MustCompile(`(^|[\s|(/%;&{])llc`)
	llcProgram   = regexp.MustCompile(`^(llc(-\d+|\.exe)?|%llc\w*)$`)
	litBranch    = regexp.MustCompile(`%if\s[^%]*%\{|%else\s*%\{|%\{|%\}`)
	litVariable  = regexp.MustCompile(`%(%|\{[^}]*\}|[/:]?[A-Za-z]\w*)`)
)

// RunLines returns the RUN lines of a .ll or .mir file that call llc. It only
// parses them. Of a line that calls llc twice it describes the first call, and
// it takes the condition of an %if to hold.
func RunLines(raw []byte) []RunLine {
	var lines []RunLine
	var parts []string
	number, start := 0, 0
	finish := func() {
		if line, callsLLC := parseRunLine(strings.Join(parts, " ")); callsLLC {
			line.Line = start
			lines = append(lines, line)
		}
		parts = nil
	}
	for text := range strings.Lines(source.Read(raw, nil).Text) {
		number++
		if !strings.Contains(text, "RUN:") {
			continue
		}
		directive := runDirective.FindStringSubmatch(text)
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
	return lines
}

func parseRunLine(text string) (line RunLine, callsLLC bool) {
	if !mentionsLLC.MatchString(text) {
		return line, false
	}
	text = strings.Clone(text) // or it would keep the whole source in memory
	line = RunLine{Text: text, Flags: []string{}}
	script, err := parseLitScript(text)
	if err != nil {
		line.Problem = "it cannot be read as a shell command: " + err.Error()
		return line, true
	}
	var previous *shellCommand
	piped := map[*syntax.Stmt]bool{}
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			piped[node.Y] = node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		case *syntax.Stmt:
			command := newShellCommand(node)
			if command == nil {
				continue
			}
			if piped[node] {
				command.pipedFrom = previous
			}
			if llcProgram.MatchString(command.program) {
				line.Flags, line.Problem = command.llcFlags()
				return line, true
			}
			previous = command
		}
	}
	return line, false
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

// A shellCommand is one program's call within a RUN line.
type shellCommand struct {
	program   string
	args      []string
	stdin     string // the file that is redirected into it
	pipedFrom *shellCommand
	expands   bool // some word was left out, because only a shell knows its value
}

// newShellCommand returns the call that a statement makes, or nil if it is compound.
func newShellCommand(stmt *syntax.Stmt) *shellCommand {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	c := &shellCommand{}
	for _, word := range call.Args {
		text, plain := llcflags.Unquote(word)
		switch {
		case !plain:
			c.expands = true
		case c.program != "":
			c.args = append(c.args, text)
		case text != "not" && text != "--crash" && text != "env" && !strings.Contains(text, "="):
			c.program = path.Base(text)
		}
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Op == syntax.RdrIn {
			c.stdin, _ = llcflags.Unquote(redirect.Word)
		}
	}
	return c
}

// llcFlags reads the command as a call of llc.
func (c *shellCommand) llcFlags() (flags []string, problem string) {
	input := c.stdin
	var args []string
	for i, arg := range c.args {
		isOutput := i > 0 && (c.args[i-1] == "-o" || c.args[i-1] == "--o")
		switch {
		case isOutput:
			args = append(args, arg)
		case arg == "%s":
			input = arg
		case arg != "-":
			args = append(args, arg)
		}
	}
	var kept []llcflags.Option
	for _, o := range llcflags.Options(args) {
		switch variable := firstLitVariable(o.Words); {
		case o.Name == "o", o.Name == "filetype" && o.Value == "obj":
			// The explorer shows the assembly, wherever the line sends it.
		case input == "" && c.pipedFrom == nil && (o.Name == "" || len(o.Words) == 2 && strings.HasPrefix(o.Value, "%")):
			input = o.Words[len(o.Words)-1]
			o.Words = o.Words[:len(o.Words)-1]
			kept = append(kept, o)
		case variable != "":
			problem = cmp.Or(problem, fmt.Sprintf("%s uses %s, which only lit can fill in", strings.Join(o.Words, " "), variable))
		default:
			for i, word := range o.Words {
				o.Words[i] = strings.ReplaceAll(word, "%%", "%")
			}
			kept = append(kept, o)
		}
	}
	if c.expands {
		problem = cmp.Or(problem, "it needs a shell to expand a variable or a command")
	}
	return llcflags.Spell(kept), cmp.Or(c.inputProblem(input), problem)
}

// inputProblem says why llc's input is not the source itself. A call that names no input is taken to mean it.
func (c *shellCommand) inputProblem(input string) string {
	switch from := c.pipedFrom; {
	case input == "%s":
		return ""
	case input != "":
		return fmt.Sprintf("llc reads %s, not this file", input)
	case from == nil, from.copiesSource():
		return ""
	default:
		return fmt.Sprintf("llc's input is piped from %s; run that first, and open its output", from.program)
	}
}

func (c *shellCommand) copiesSource() bool {
	inputs := slices.DeleteFunc(append([]string{c.stdin}, c.args...), func(arg string) bool {
		return arg == "" || arg == "-o" || arg == "-"
	})
	return (c.program == "cat" || c.program == "llvm-as") && slices.Equal(inputs, []string{"%s"})
}

func firstLitVariable(words []string) string {
	for _, variable := range litVariable.FindAllString(strings.Join(words, " "), -1) {
		if variable != "%%" {
			return variable
		}
	}
	return ""
}
