package compare

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Output says how the final outputs of two compiles differ, whatever their earlier stages did.
type Output string

// The verdicts on the output.
const (
	SameOutput       Output = "same"
	CodeDiffers      Output = "code"       // the instructions of a function, or which functions there are
	DataDiffers      Output = "data"       // only directives, variables, sections, symbols, metadata and the like
	DebugInfoDiffers Output = "debug-info" // and nothing else
	ProcessorDiffers Output = "processor"  // only the directives that name it and its features
	OutcomeDiffers   Output = "outcome"    // a side fails, and the other does not, or not in that way
	UnknownOutput    Output = "unknown"    // a side has no assembly to compare
)

// Differs reports whether the outputs are known to differ.
func (o Output) Differs() bool { return o != SameOutput && o != UnknownOutput }

// OutputSentence says in words whether the final code differs, or only earlier stages.
func (r *Report) OutputSentence() string {
	switch r.Output {
	case CodeDiffers:
		return "The final code differs."
	case DataDiffers:
		return "The instructions are the same; data, symbols or metadata differ."
	case DebugInfoDiffers:
		return "The code and data are the same; the debug information differs."
	case ProcessorDiffers:
		return "The assembly is the same, but for the processor or features that it names."
	case OutcomeDiffers:
		return "The two compiles end differently."
	case UnknownOutput:
		return "There is no final code of both sides to compare."
	}
	same := "The assembly is the same"
	if r.opcodesOnly {
		same = "The assembly has the same opcodes"
	}
	if r.Differs {
		return same + "; only earlier stages differ."
	}
	return same + "."
}

// compareOutputs sets Output and Data, once the functions are compared.
func (r *Report) compareOutputs(a, b *capture.Capture, o Options) {
	whole := o.FuncA == "" && o.FuncB == ""
	bothEnded := a.Status == capture.OK && b.Status == capture.OK && a.Asm != "" && b.Asm != ""
	codeDiffers := slices.ContainsFunc(r.Functions, func(f *Function) bool { return f.CodeDiffers })
	allHaveCode := !slices.ContainsFunc(r.Functions, func(f *Function) bool { return !f.hasAssembly })
	switch {
	case failureOf(a) != failureOf(b) && (whole || !allHaveCode):
		r.Output = OutcomeDiffers
	case codeDiffers:
		r.Output = CodeDiffers
	case bothEnded || !whole && allHaveCode:
		r.Output = SameOutput
	default:
		r.Output = UnknownOutput
	}
	if !bothEnded || a.Asm == b.Asm || o.OpcodesOnly {
		return
	}
	function := ""
	if !whole {
		if len(r.Functions) == 0 || r.Functions[0].A != r.Functions[0].B || !allHaveCode {
			return // Two functions are compared by their code alone.
		}
		function = r.Functions[0].B
	}
	if codeDiffers && !slices.ContainsFunc(r.Functions, func(f *Function) bool { return f.hasAssembly }) {
		return // The output is MIR, or no function is on both sides.
	}
	r.Data, r.Output = compareModules(a, b, function, codeDiffers, o)
	if r.Output == ProcessorDiffers && slices.ContainsFunc(r.Functions, func(f *Function) bool { return f.First != "" }) {
		r.Data = nil // It only repeats the flags, and there is more to see.
	}
}

// compareCode sets what a function's last stage says of the output: that is its assembly, unless the flags stop llc early.
func (w *walk) compareCode(bothEnded bool) {
	a, b := w.sides[0], w.sides[1]
	w.hasAssembly = a.Assembly() != "" && b.Assembly() != ""
	switch {
	case w.hasAssembly:
		w.CodeDiffers = slices.ContainsFunc(w.Stages, func(s Stage) bool { return s.B == capture.Asm && s.Differs })
		w.SameInstructions = w.CodeDiffers && equalInstructions([2]string{a.Assembly(), b.Assembly()})
	case !bothEnded:
	case a.Assembly() != b.Assembly(): // A log may just not show it.
		w.CodeDiffers = w.A == "" || w.B == "" || a.Removed != nil || b.Removed != nil
	case a.Removed == nil && b.Removed == nil && (a.texts[capture.KindMIR] != nil || b.texts[capture.KindMIR] != nil):
		w.CodeDiffers = (w.First != "" || w.options.finalCodeOnly) && !equalTexts(capture.KindMIR, textOf(a.texts[capture.KindMIR]), textOf(b.texts[capture.KindMIR]), w.options)
	}
}
