package bugreport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// LitTest returns the reduced input with RUN and CHECK lines, which pass on the LLVM that was reduced for.
// Of two LLVMs, that is the one which compiles it, or which has less of what was kept.
func LitTest(ctx context.Context, c *compiler.Compiler, r *reduce.Result) (string, error) {
	captures, err := capturesOf(ctx, c, r)
	if err != nil {
		return "", err
	}
	var runs, checks string
	sides, prefixes := []int{0}, []string{"CHECK"}
	if len(r.Sides) > 1 && r.Sides[0].LLVM.Name == r.Sides[1].LLVM.Name {
		sides, prefixes = []int{0, 1}, []string{"A", "B"}
	} else if len(r.Sides) > 1 {
		sides[0] = betterSide(r.Goal)
		runs = r.Comment(fmt.Sprintf("Passes with %s, and fails with %s.", r.Sides[sides[0]].Name, r.Sides[1-sides[0]].Name))
	}
	for n, i := range sides {
		flags, before, after := r.Sides[i].Flags, "", "| FileCheck %s"
		if len(sides) > 1 {
			after += " -check-prefix=" + prefixes[n]
		}
		var lines []string // each from the end of its prefix
		f := captures[i].Function(r.Goal.Func)
		switch trouble := r.Goal.Troubles[i]; {
		case captures[i].Failure != nil:
			said, crashes, err := runLLC(ctx, c, r, r.Sides[i])
			if err != nil {
				return "", err
			}
			before, after = "not", "2>&1 "+after
			if crashes {
				before = "not --crash"
			}
			lines = []string{": " + failurePattern(trouble, said)}
		case trouble.IsRemoval():
			flags, after = append(slices.Clip(flags), "-pass-remarks="+trouble.Pass), "2>&1 "+after
			lines = []string{": " + literal(cmp.Or(f.Removed.Reason, f.Name))}
		case trouble.IsFallback() && r.Goal.Counts == nil:
			flags, after = append(slices.Clip(flags), "-pass-remarks-missed=gisel"), "2>&1 "+after
			lines = []string{": " + wordsOf(strings.SplitN(trouble.Message, ": ", 2)[1])}
		default:
			lines = assemblyChecks(f)
		}
		runs += r.RunLine(before, flags, after)
		for _, line := range lines {
			checks += r.Comment(prefixes[n] + line)
		}
		checks += "\n"
	}
	return runs + "\n" + reduce.WithoutPaths(checks+r.Text), nil
}

func betterSide(g reduce.Goal) int {
	if g.Counts == nil {
		return max(0, slices.Index(g.Troubles, reduce.Trouble{}))
	}
	if compare.MoreIsBetter(g.Counts[0].Name) {
		return g.Counts[0].More
	}
	return 1 - g.Counts[0].More
}

// assemblyChecks checks each instruction and label, as update_llc_test_checks.py would.
func assemblyChecks(f *capture.Function) (lines []string) {
	if f == nil || f.Assembly() == "" {
		return []string{": {{.}}"}
	}
	// A line that llc prints between two checks fails CHECK-NEXT, so only neighbours have it.
	code, follows := strings.Split(instructionsOf(f), "\n"), false
	for line := range strings.Lines(f.Assembly()) {
		isChecked := code[0] != "" && strings.HasPrefix(line, code[0])
		if isChecked {
			directive := ": "
			if follows {
				directive = "-NEXT: "
			}
			lines, code = append(lines, directive+literal(strings.Join(strings.Fields(code[0]), " "))), code[1:]
		}
		follows = isChecked
	}
	return lines
}

// literal escapes what FileCheck would take for a pattern or a variable.
var literal = strings.NewReplacer("{{", `{{\{\{}}`, "[[", `{{\[\[}}`).Replace

// wordsOf matches the words of a Trouble's message, whatever comes between them.
func wordsOf(message string) string {
	head, rest, _ := strings.Cut(message, ": ")
	return literal(head) + ": {{.*}}" + strings.Join(strings.Fields(literal(rest)), "{{.*}}")
}

var runningPass = regexp.MustCompile(`Running pass ('[^']*') on function`)

// failurePattern matches what llc says of a failure.
func failurePattern(t reduce.Trouble, said string) string {
	switch node, isUnselected := strings.CutPrefix(t.Message, "Cannot select: "); {
	case isUnselected:
		return "Cannot select: {{.*}}" + literal(node)
	case trial.IsUnselected(t.Message):
		return wordsOf(t.Message)
	case t.Status != capture.Crashed:
		return strings.ReplaceAll(literal(t.Message), "…", "{{.*}}")
	}
	if pass := runningPass.FindStringSubmatch(said); pass != nil {
		return "Running pass " + literal(pass[1])
	}
	return "Stack dump"
}

// runLLC runs the toolchain's own llc, since only that shows whether it ends with a signal or an exit code.
func runLLC(ctx context.Context, c *compiler.Compiler, r *reduce.Result, side reduce.Side) (stderr string, crashes bool, err error) {
	limits := c.Limits()
	limited, kill := context.WithTimeout(ctx, limits.Time)
	defer kill()
	program, err := sandbox.Find(limited, side.LLVM.Path)
	if err != nil {
		return "", false, cmp.Or(ctx.Err(), fmt.Errorf("the llc of LLVM %s does not load", side.LLVM.Version))
	}
	request, err := side.Request(r.Text).WithAttributesInSource()
	if err != nil {
		return "", false, err
	}
	flags := request.Flags
	if r.IsMIR {
		flags = llcflags.Layer(flags, []string{"-x=mir"})
	}
	cmd := program.Command(limited, sandbox.Policy{Memory: limits.Memory}, flags...)
	said := &sandbox.BoundedText{Room: limits.Output, Full: kill}
	cmd.Env = append(cmd.Env, "LLVM_DISABLE_SYMBOLIZATION=1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request.Source), said
	if err := cmd.Run(); err == nil || cmd.ProcessState == nil || limited.Err() != nil {
		return "", false, cmp.Or(ctx.Err(), errors.New("there is no lit test, because llc itself did not repeat the failure"))
	}
	return said.String(), !cmd.ProcessState.Exited(), nil
}
