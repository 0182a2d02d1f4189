package reduce

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Instructions is the figure that counts all of a function's instructions.
const Instructions = "instructions"

// A Goal is what stays true as an input shrinks.
type Goal struct {
	Func     string    // empty for a failure outside any function
	Troubles []Trouble // of each side
	Counts   []Count
}

// A Count is that of a mnemonic, or a figure such as "VGPRs".
type Count struct {
	Name string
	More int // the side that has more. If there is only one, it has more than none
}

// HasTrouble reports whether something goes wrong on a side.
func (g Goal) HasTrouble() bool {
	return slices.ContainsFunc(g.Troubles, func(t Trouble) bool { return t != Trouble{} })
}

// Describe returns the goal as a sentence, given a name for each side.
func (g Goal) Describe(sides []string) string {
	var clauses []string
	for i, t := range g.Troubles {
		clause := t.Message
		switch {
		case t == Trouble{} && g.Counts != nil:
			continue
		case t == Trouble{}:
			clause = "it compiles"
		case t.Status == capture.Crashed && t.Site != "":
			clause += " in " + t.Site
		case t.Pass != "":
			clause += ", in " + t.Pass
		}
		if len(g.Troubles) > 1 {
			clause = "with " + sides[i] + ", " + clause
		}
		clauses = append(clauses, clause)
	}
	for i, count := range g.Counts {
		switch {
		case len(g.Troubles) == 1:
			clauses = append(clauses, fmt.Sprintf("@%s has %s", g.Func, count.Name))
		case i > 0 && g.Counts[i-1].More == count.More:
			clauses[len(clauses)-1] += ", and more " + count.Name
		default:
			clauses = append(clauses, fmt.Sprintf("with %s, @%s has more %s than with %s", sides[count.More], g.Func, count.Name, sides[1-count.More]))
		}
	}
	return strings.Join(clauses, "; ")
}

// CountsOf returns a function's figures, and how often its assembly has each mnemonic. It is nil without assembly.
func CountsOf(c *capture.Capture, function string) map[string]int {
	f := c.Function(function)
	figures := compare.Measure(c, f)
	if figures == nil {
		return nil
	}
	counts := MnemonicsOf(f)
	for _, figure := range figures {
		counts[figure.Name] = figure.Value
	}
	return counts
}

// MnemonicsOf counts the instructions of a function's assembly.
func MnemonicsOf(f *capture.Function) map[string]int {
	counts := map[string]int{}
	if maps.Copy(counts, f.Opcodes); f.Opcodes == nil {
		syntax.NewOpcodeReader(f.Assembly()).Count(f.Assembly(), counts)
	}
	return counts
}

// countsHold reports whether the sides' compiles have the goal's Counts.
func (g Goal) countsHold(captures []*capture.Capture) bool {
	counts := [2]map[string]int{}
	for i, c := range captures {
		if counts[i] = CountsOf(c, g.Func); counts[i] == nil && g.Counts != nil {
			return false
		}
	}
	return !slices.ContainsFunc(g.Counts, func(c Count) bool { return counts[c.More][c.Name] <= counts[1-c.More][c.Name] })
}

func refusal(format string, args ...any) error {
	return &compiler.RefusedError{Reason: fmt.Sprintf(format, args...)}
}

// goalOf works out what to keep from the compiles of the original. function and keep are as in Options.
func goalOf(captures []*capture.Capture, function, keep string) (Goal, error) {
	g := Goal{Func: function}
	for _, c := range captures {
		switch {
		case c.Status == capture.InvalidInput:
			return g, refusal("LLVM %s refuses the input before any pass runs, so there is nothing to reduce: %s", c.LLVM, c.Failure.Message)
		case c.PassedLimit():
			return g, refusal("a compile that passes a limit cannot be reduced: %s", c.Failure.Message)
		case function != "" && c.Function(function) == nil:
			return g, refusal("there is no function %q", function)
		}
		if t := TroubleOf(c, function); keep == "" || c.Failure != nil {
			g.Func = cmp.Or(g.Func, t.Function)
		}
	}
	troublesOf := func(function string) (troubles []Trouble) {
		for _, c := range captures {
			troubles = append(troubles, TroubleOf(c, function))
		}
		return troubles
	}
	g.Troubles = troublesOf(g.Func)
	isPair := len(captures) == 2
	hasCode := !slices.ContainsFunc(g.Troubles, func(t Trouble) bool { return t != Trouble{} && !t.IsFallback() })
	switch endAlike := isPair && g.Troubles[0].Message == g.Troubles[1].Message; {
	case keep != "" && !hasCode:
		return g, refusal("there is no assembly in which to keep %s, since the compile fails or removes the function", keep)
	case endAlike && !hasCode:
		return g, refusal("both sides end in the same way, so there is no difference to keep; reduce one side to keep that: %s", g.Troubles[0].Message)
	case keep == "" && g.HasTrouble() && !endAlike:
		return g, nil
	case keep == "" && !isPair:
		return g, refusal("the input compiles, so there is no failure to keep; name an instruction to keep, or a second side to compare with")
	}

	g.Func = cmp.Or(function, mostChanged(captures, keep))
	g.Troubles = troublesOf(g.Func)
	a, b := CountsOf(captures[0], g.Func), map[string]int{}
	if isPair {
		b = CountsOf(captures[1], g.Func)
	}
	names := []string{keep}
	if keep == "" && a != nil && b != nil {
		names = []string{Instructions, leadingChange(captures, g.Func, cmp.Compare(b[Instructions], a[Instructions]))}
	}
	for _, name := range names {
		if a[name] > b[name] {
			g.Counts = append(g.Counts, Count{name, 0})
		} else if a[name] < b[name] {
			g.Counts = append(g.Counts, Count{name, 1})
		}
	}
	switch {
	case g.Counts != nil && g.countsHold(captures):
		return g, nil
	case !isPair:
		return g, refusal("the assembly has no %s; name an instruction by its mnemonic, as the assembly spells it, or a figure such as spills", keep)
	case keep != "":
		return g, refusal("the two sides do not differ in their number of %s", keep)
	}
	return g, refusal("the two sides have the same instructions, apart from order and operands; to keep a difference in a figure such as VGPRs, name it")
}

// mostChanged returns the function that differs most in a count, or with "", in its mnemonics. One side is compared with nothing.
func mostChanged(captures []*capture.Capture, name string) (function string) {
	most := 0
	for _, f := range captures[0].Functions {
		change := 0
		switch last := captures[len(captures)-1]; {
		case len(captures) == 1:
			change = CountsOf(last, f.Name)[name]
		case last.Function(f.Name) == nil:
		case name != "":
			change = abs(CountsOf(last, f.Name)[name] - CountsOf(captures[0], f.Name)[name])
		default:
			for _, by := range mnemonicChanges(captures, f.Name) {
				change += abs(by)
			}
		}
		if change > most {
			function, most = f.Name, change
		}
	}
	return function
}

// mnemonicChanges returns side B's counts less side A's.
func mnemonicChanges(captures []*capture.Capture, function string) map[string]int {
	changes := MnemonicsOf(captures[1].Function(function))
	for name, count := range MnemonicsOf(captures[0].Function(function)) {
		changes[name] -= count
	}
	return changes
}

// leadingChange returns the mnemonic whose count changes most in a direction, or with 0, grows most.
func leadingChange(captures []*capture.Capture, function string, direction int) (mnemonic string) {
	changes, most := mnemonicChanges(captures, function), 0
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if by := changes[name] * cmp.Or(direction, 1); by > most {
			mnemonic, most = name, by
		}
	}
	return mnemonic
}

func abs(n int) int { return max(n, -n) }
