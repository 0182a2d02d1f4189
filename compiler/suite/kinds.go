package suite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// judge says what the change of a function amounts to. A side that lacks the function is nil.
func judge(compared *compare.Function, sides [2]*capture.Function, captures [2]*capture.Capture) *Function {
	f := &Function{Name: cmp.Or(compared.B, compared.A), FiguresA: compared.FiguresA, FiguresB: compared.FiguresB}
	var texts [2]string
	for i, side := range sides {
		if side != nil && side.Removed == nil {
			texts[i] = side.Assembly()
		}
	}
	switch {
	case sides[1] == nil || sides[1].Removed != nil:
		f.Kind = Removed
		return f
	case sides[0] == nil || sides[0].Removed != nil:
		f.Kind = Added
		return f
	case texts[0] == "" || texts[1] == "":
		f.Kind = kindWithoutAssembly(compared)
		return f
	}
	f.addSpills(texts)
	f.Remeasured = captures[0].LLVM != captures[1].LLVM && f.hasUnexplainedOccupancy()
	if f.Reason = unknownIntrinsic(texts); f.Reason != "" {
		f.Kind = FalseAlarm
		return f
	}
	if len(compared.Opcodes) == 0 {
		f.Kind = noiseBetween(texts, captures[1].Triple)
	}
	// The same instructions are no worse for being measured in another way. Other registers can be.
	cost := f.Cost()
	if f.Kind != Directives && (f.Kind == "" || cost.changesResources()) {
		f.Kind = direction(cost)
	}
	return f
}

// kindWithoutAssembly judges by the last stage, where the flags stop llc early. There are no figures to go by.
func kindWithoutAssembly(compared *compare.Function) Kind {
	d := compared.Text(compared.Stages[len(compared.Stages)-1])
	changesInstruction := func(r compare.Row) bool {
		return r.State != compare.Same && syntax.Opcode(capture.KindMIR, r.A.Text)+syntax.Opcode(capture.KindMIR, r.B.Text) != ""
	}
	if d != nil && d.Differs() && !slices.ContainsFunc(d.Rows, changesInstruction) {
		return Directives
	}
	return Neutral
}

// addSpills counts LLVM's comments on spills, on targets that have no such figure.
func (f *Function) addSpills(texts [2]string) {
	var counts [2]int
	for i, text := range texts {
		counts[i] = strings.Count(text, "-byte Folded Spill") + strings.Count(text, "-byte Spill")
	}
	if len(f.FiguresA) == 1 && len(f.FiguresB) == 1 && counts != [2]int{} {
		f.FiguresA = append(slices.Clip(f.FiguresA), compare.Figure{Name: spills, Value: counts[0]})
		f.FiguresB = append(slices.Clip(f.FiguresB), compare.Figure{Name: spills, Value: counts[1]})
	}
}

// intrinsicOperand matches an instruction that names an intrinsic. No object file can define one.
var intrinsicOperand = regexp.MustCompile(`(?m)^\s+[a-z][^;/\n]*?[\s,(=:*]_?(llvm\.[\w.]+)`)

// unknownIntrinsic says so if only one side takes an intrinsic for an ordinary function, and calls it.
func unknownIntrinsic(texts [2]string) string {
	for side, text := range texts {
		if !strings.Contains(text, "llvm.") {
			continue
		}
		for _, found := range intrinsicOperand.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(texts[1-side], found[1]) {
				return fmt.Sprintf("side %c does not know an intrinsic, and calls it", 'A'+side)
			}
		}
	}
	return ""
}

// unknownSetting says so if only one side's LLVM ignored a processor or feature, and so compiled for another machine than was meant.
func unknownSetting(captures [2]*capture.Capture) string {
	for side, c := range captures {
		for _, d := range c.UnknownSettings() {
			if !slices.ContainsFunc(captures[1-side].UnknownSettings(), func(other capture.Diagnostic) bool { return other.Unknown == d.Unknown }) {
				return fmt.Sprintf("side %c does not know %s", 'A'+side, d.Unknown)
			}
		}
	}
	return ""
}
