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

// A shell follows a source's commands in order, and knows what each file and pipe would hold. It runs nothing.
type shell struct {
	source string
	parts  map[string]part // of the source, once split-file has been called
	files  map[string]content
	dir    string
	paste  *source.Input // if the commands are a paste's, and not RUN lines
	clang  *RunLine      // the latest of its calls that made IR of its source code

	// Of the command that is being read:
	compile *RunLine // its first call of llc, or in a paste of clang
	rank    int
}

func newShell(text string) *shell {
	return &shell{source: text, files: map[string]content{"%s": wholeSource}}
}

// read follows one command, and describes its first call of llc.
func (sh *shell) read(command string) (line RunLine, callsLLC bool) {
	script, err := parseLitScript(command)
	if err != nil {
		return RunLine{Flags: []string{}, Reason: NeedsShell, Problem: "it cannot be read as a shell command: " + err.Error()}, mentionsLLC.MatchString(command)
	}
	sh.compile, sh.rank = nil, forThisCode
	for _, stmt := range script.Stmts {
		sh.follow(stmt, nil)
	}
	if sh.compile == nil {
		return line, false
	}
	return *sh.compile, true
}

// follow returns what a statement prints. stdin is nil where nothing is piped into it.
func (sh *shell) follow(stmt *syntax.Stmt, stdin *content) content {
	for _, redirect := range stmt.Redirs {
		if name, plain := llcflags.Unquote(redirect.Word); redirect.Op == syntax.RdrIn && plain {
			stdin = new(sh.open(name))
		} else if redirect.Op == syntax.RdrIn {
			stdin = &content{problem: unexpanded}
		}
	}
	printed := madeBy("several commands")
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		printed = sh.call(newCall(cmd, stdin))
	case *syntax.BinaryCmd:
		if first := sh.follow(cmd.X, stdin); cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			printed = sh.follow(cmd.Y, &first)
		} else {
			sh.follow(cmd.Y, stdin)
		}
	default:
		syntax.Walk(cmd, func(node syntax.Node) bool {
			inner, isStmt := node.(*syntax.Stmt)
			if isStmt {
				sh.follow(inner, stdin)
			}
			return !isStmt
		})
	}
	for _, redirect := range stmt.Redirs {
		name, _ := llcflags.Unquote(redirect.Word)
		switch isStdout := redirect.N == nil || redirect.N.Value == "1"; {
		case redirect.Op == syntax.RdrOut && isStdout:
			sh.write(name, printed)
		case redirect.Op == syntax.AppOut && isStdout:
			sh.write(name, joined(sh.open(name), printed))
		case slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, redirect.Op):
			sh.write(name, madeBy("a program's messages"))
		}
	}
	return printed
}

func (sh *shell) path(name string) string {
	if strings.HasPrefix(name, "%") || path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(sh.dir, name)
}

func (sh *shell) open(name string) content {
	if sh.paste != nil {
		return sh.openPasted(name)
	}
	if file, isKnown := sh.files[sh.path(name)]; isKnown {
		return file
	}
	return content{problem: problem{OtherFile, fmt.Sprintf("it reads %s, not this file", name)}}
}

func (sh *shell) write(name string, c content) { sh.files[sh.path(name)] = c }

// A call is one program's call within a command.
type call struct {
	program string
	args    []string
	stdin   *content
	expands bool // some word was left out, because only a shell knows its value
}

var unexpanded = problem{NeedsShell, "it needs a shell to expand a variable or a command"}

func newCall(expr *syntax.CallExpr, stdin *content) call {
	c := call{stdin: stdin}
	for _, word := range expr.Args {
		text, plain := llcflags.Unquote(word)
		switch {
		case !plain:
			c.expands = true
		case c.program != "":
			c.args = append(c.args, text)
		case text != "not" && text != "--crash" && text != "env" && !strings.Contains(text, "="):
			c.program = versionSuffix.ReplaceAllLiteralString(path.Base(text), "")
		}
	}
	return c
}

var (
	versionSuffix = regexp.MustCompile(`(-[\d.]+)?(\.exe)?$`)
	llcProgram    = regexp.MustCompile(`^(llc|%llc\w*)$`)
	clangProgram  = regexp.MustCompile(`^((amd)?clang(\+\+)?|hipcc)$`)
	litVariable   = regexp.MustCompile(`%(%|\{[^}]*\}|[/:]?[A-Za-z]\w*)`)
)

// call returns what a program prints, and notes the files that it writes.
func (sh *shell) call(c call) content {
	switch {
	case llcProgram.MatchString(c.program):
		return sh.callLLC(c)
	case slices.Contains(tools, c.program):
		return sh.callTool(c)
	case sh.paste != nil && clangProgram.MatchString(c.program):
		return sh.callClang(c)
	case c.expands:
		return content{problem: unexpanded}
	case c.program == "sed":
		return sh.sed(c)
	case c.program == "cat":
		return sh.concatenate(c.args, c.stdin)
	case c.program == "echo":
		return echo(c.args)
	case c.program == "split-file":
		sh.splitFile(c.args)
	case c.program == "cd" && len(c.args) == 1:
		sh.dir = sh.path(c.args[0])
	case c.program == "cp" && len(c.args) == 2:
		sh.write(c.args[1], sh.open(c.args[0]))
	case c.program == "mv" || c.program == "cp" || c.program == "tee":
		sh.spoil(c.program, c.args)
	default:
		sh.spoil(c.program, []string{llcflags.Value(c.args, "o")})
	}
	return madeBy(c.program)
}

// spoil notes that a program which is not followed may have written the files.
func (sh *shell) spoil(program string, names []string) {
	for _, name := range names {
		if name != "" && name != "%s" && !strings.HasPrefix(name, "-") {
			sh.write(name, madeBy(program))
		}
	}
}

// concatenate returns the files one after another, or else the standard input.
func (sh *shell) concatenate(names []string, stdin *content) content {
	if len(names) == 0 {
		names = []string{"-"}
	}
	var all content
	for i, name := range names {
		file := sh.open(name)
		if name == "-" && stdin != nil {
			file = *stdin
		}
		if i == 0 {
			all = file
		} else {
			all = joined(all, file)
		}
	}
	return all
}

// An invocation is a call of one of LLVM's programs, taken apart.
type invocation struct {
	input   content
	output  string // the value of -o
	flags   []string
	dropped []string // flags that only ask for a report
	problem problem  // of the flags
}

// These flags ask for reports that leave the code as it is, and that a release build or the sandbox cannot give.
var reportFlags = []string{
	"debug", "debug-only", "debug-buffer-size", "misched-print-dags", "misched-dump-reserved-cycles", "misched-detail-resource-booking",
	"pass-remarks-output",
}

// invocation sorts a call's arguments. One that names no input is taken to mean the source.
func (sh *shell) invocation(c call) invocation {
	v := invocation{input: wholeSource}
	options := llcflags.Options(c.args)
	if name := takeInput(options, c.stdin != nil); name != "" {
		v.input = sh.open(name)
	} else if c.stdin != nil {
		v.input = *c.stdin
	}
	var kept []llcflags.Option
	for _, o := range options {
		switch variable := firstLitVariable(o.Words); {
		case o.Name == "o":
			v.output = o.Value
		case slices.Equal(o.Words, []string{"-"}), o.Name == "filetype" && o.Value == "obj":
			// The explorer shows the assembly, wherever the line sends it.
		case o.Is(reportFlags...):
			v.dropped = append(v.dropped, "-"+o.Name)
		case variable != "" && llcflags.Refusal(o.Words) != "":
			v.problem = cmp.Or(v.problem, problem{RefusedFlag, fmt.Sprintf("%s names a file", strings.Join(o.Words, " "))})
		case variable != "":
			v.problem = cmp.Or(v.problem, problem{LitVariable, fmt.Sprintf("%s uses %s, which only lit can fill in", strings.Join(o.Words, " "), variable)})
		default:
			for i, word := range o.Words {
				o.Words[i] = strings.ReplaceAll(word, "%%", "%")
			}
			kept = append(kept, o)
		}
	}
	v.flags = llcflags.Spell(kept)
	if refusal := llcflags.Refusal(v.flags); refusal != "" {
		v.problem = cmp.Or(v.problem, problem{RefusedFlag, strings.TrimSuffix(refusal, ": remove it")})
	}
	if c.expands {
		v.problem = cmp.Or(v.problem, unexpanded)
	}
	return v
}

// takeInput removes the name of the input from the options, and returns it, or "".
// Only LLVM knows whether a word after a flag is that flag's value, so the likeliest counts.
func takeInput(options []llcflags.Option, hasStdin bool) string {
	last := func(o llcflags.Option) string { return o.Words[len(o.Words)-1] }
	for _, isInput := range []func(llcflags.Option) bool{
		func(o llcflags.Option) bool { return last(o) == "%s" && o.Name != "o" },
		func(o llcflags.Option) bool { return o.Name == "" && last(o) != "-" && !hasStdin },
		func(o llcflags.Option) bool {
			return len(o.Words) == 2 && !hasStdin && llcflags.Refusal(o.Words) == "" && (strings.HasPrefix(o.Value, "%") || llcflags.IsInputName(o.Value))
		},
	} {
		if i := slices.IndexFunc(options, isInput); i >= 0 {
			name := last(options[i])
			options[i].Words = options[i].Words[:len(options[i].Words)-1]
			return name
		}
	}
	return ""
}

func firstLitVariable(words []string) string {
	for _, variable := range litVariable.FindAllString(strings.Join(words, " "), -1) {
		if variable != "%%" {
			return variable
		}
	}
	return ""
}

func (sh *shell) callLLC(c call) content {
	v := sh.invocation(c)
	sh.spoil("llc", []string{v.output})
	if sh.compile != nil && sh.compile != sh.clang {
		return madeBy("llc")
	}
	if sh.clang != nil { // The pasted source code comes to llc through that call.
		v.flags, sh.rank = llcflags.Layer(sh.clang.Flags, v.flags), forThisCode
	}
	p := cmp.Or(v.input.problem, v.problem)
	sh.compile = &RunLine{Flags: v.flags, Problem: p.text, Reason: p.reason}
	if v.input.problem == (problem{}) {
		sh.compile.Tools = v.input.tools
		if !v.input.isWholeSource() {
			sh.compile.pieces = append([]piece{}, v.input.pieces...)
		}
	}
	if v.dropped != nil {
		sh.compile.Notes = append(sh.compile.Notes, fmt.Sprintf("Left out what only asks for debug output or a report: %s.", strings.Join(v.dropped, ", ")))
	}
	if n := len(sh.compile.Tools); n > 0 {
		sh.compile.Notes = append(sh.compile.Notes, fmt.Sprintf("llc reads what %s makes of this text, so no instruction leads back to a line of it.", sh.compile.Tools[n-1].Program))
	}
	return madeBy("llc")
}

func (sh *shell) callTool(c call) content {
	v := sh.invocation(c)
	if sh.paste != nil && sh.paste.Kind == source.C {
		v.input = madeBy(c.program + ", from clang's IR")
	}
	made := v.input
	made.tools = append(slices.Clip(made.tools), Tool{c.program, v.flags})
	if v.problem != (problem{}) {
		made.problem = cmp.Or(made.problem, problem{v.problem.reason, fmt.Sprintf("in the call of %s, %s", c.program, v.problem.text)})
	}
	made = made.bounded()
	if v.output == "" || v.output == "-" {
		return made
	}
	sh.write(v.output, made)
	return madeBy(c.program)
}
