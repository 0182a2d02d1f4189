package lit

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/clang"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

var asksAboutProgram = regexp.MustCompile(` --?(version|help\S*|mcpu=help|mattr=help)\b|^\S+ -v$`)

// pastedLines returns the commands of a bug report or a comment that compile its code, the likeliest first.
func pastedLines(in source.Input) []RunLine {
	sh := newShell(in.Text)
	sh.paste = &in
	type ranked struct {
		RunLine
		rank int
	}
	var found []ranked
	failing, sawStack := -1, false
	for _, command := range in.Commands {
		line, compiles := sh.read(command.Text)
		if !compiles || asksAboutProgram.MatchString(command.Text) {
			continue
		}
		line.Pasted, line.Line, line.Text = true, command.Line, command.Text
		same := slices.IndexFunc(found, func(r ranked) bool {
			return slices.Equal(r.Flags, line.Flags) && (command.IsInStack || slices.EqualFunc(r.Tools, line.Tools, Tool.equal))
		})
		if same < 0 {
			same, found = len(found), append(found, ranked{line, sh.rank})
		}
		// A stack dump names the command that failed, and else it is the last before the failure.
		if !sawStack && (command.IsInStack || in.Report != nil && command.Line <= in.Report.FailureLine) {
			failing, sawStack = same, command.IsInStack
		}
	}
	if failing > 0 {
		found = slices.Concat(found[failing:failing+1], found[:failing], found[failing+1:])
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	var lines []RunLine
	for i, r := range found {
		note := fmt.Sprintf("Took the flags of the command on line %d: %s.", r.Line, cmp.Or(llcflags.Join(r.Flags), "it has none"))
		if len(found) > 1 {
			note += fmt.Sprintf(" It is number %d of %d, among which -run or the page's list chooses.", i+1, len(found))
		}
		r.Number, r.Notes = i+1, append([]string{note}, r.Notes...)
		lines = append(lines, r.RunLine)
	}
	return lines
}

func (t Tool) equal(other Tool) bool {
	return t.Program == other.Program && slices.Equal(t.Flags, other.Flags)
}

// The ranks of a paste's commands. The lowest is the likeliest to be meant.
const (
	forThisCode    = iota
	forAnotherStep // such as clang's, where the paste has the IR
	forOtherCode
)

// openPasted returns a file that a pasted command reads. Its author had the code under some name, so that is any but those of other code.
func (sh *shell) openPasted(name string) content {
	base, report := path.Base(name), cmp.Or(sh.paste.Report, &source.Report{})
	switch file, isKnown := sh.files[sh.path(name)]; {
	case base == report.Name:
	case slices.Contains(report.OtherNames, base):
		sh.rank = forOtherCode
		return content{problem: problem{OtherFile, fmt.Sprintf("it reads %s, which is other code", base)}}
	case isKnown && (file.problem == problem{} || file.problem.reason != OtherProgram):
		return file
	case path.Ext(base) != "" && (source.KindOfFile(base) == source.MIR) != (sh.paste.Kind == source.MIR):
		sh.rank = forOtherCode
	}
	return wholeSource
}

// callClang follows a pasted call of clang. On source code it is the compile, or its first half. On IR, it tells the machine.
func (sh *shell) callClang(c call) content {
	isFrontend := slices.Contains(c.args, "-cc1")
	line := &RunLine{}
	var left []string
	if sh.paste.Kind == source.C && !isFrontend {
		line.Flags, left = clang.Pasted(c.program, c.args, sh.source)
	} else {
		line.Flags, left = llcflags.FromClang(c.args)
		left = slices.DeleteFunc(left, func(flag string) bool {
			return isFrontend || !strings.HasPrefix(flag, "-m") && !strings.HasPrefix(flag, "-f")
		})
		sh.rank = max(sh.rank, forAnotherStep)
		line.Notes = []string{"Of that call of clang, only the flags for the backend are taken."}
	}
	if left != nil {
		line.Notes = append(line.Notes, fmt.Sprintf("Left out: %s.", strings.Join(left, " ")))
	}
	if c.expands {
		line.Problem, line.Reason = unexpanded.text, unexpanded.reason
	}
	if sh.paste.Kind == source.C && slices.Contains(c.args, "-emit-llvm") {
		sh.rank, sh.clang = max(sh.rank, forAnotherStep), line // A call of llc may follow.
	}
	sh.compile = cmp.Or(sh.compile, line)
	return wholeSource
}
