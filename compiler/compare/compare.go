// Package compare says what differs between two Captures, and at which stage
// that began. A is the base, and B the new side.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Options choose what to compare.
type Options struct {
	// OpcodesOnly compares IR, MIR and assembly by their opcodes alone.
	OpcodesOnly bool
	// FuncA and FuncB compare just that pair of functions, whatever their
	// names. If only one is set, it names both.
	FuncA, FuncB string
	// PairOnlyFunctions pairs the functions of two modules that have one each, whatever their names.
	PairOnlyFunctions bool
	// AnyProcessor ignores the directives that only name the processor and its features.
	AnyProcessor bool

	finalCodeOnly bool // no earlier stage gets a verdict
}

// A Report is the comparison of two Captures.
type Report struct {
	Differs   bool        `json:"differs"`
	First     string      `json:"first,omitempty"` // the earliest stage that differs
	Output    Output      `json:"output"`
	Functions []*Function `json:"functions"` // in B's order, then those that only A has
	// AssemblyOnly counts the Functions of which only the assembly was compared.
	// Unless it is 0, the sides may differ before First, or without one.
	AssemblyOnly int `json:"assembly_only,omitempty"`
	// Data has the lines of assembly that differ and that no function's comparison shows, with a few around each.
	Data *TextDiff `json:"data,omitempty"`

	outputDiffers bool // in any byte, or in how the compiles ended
	opcodesOnly   bool
}

// State says what became of a node or a line.
type State string

// The states.
const (
	Same    State = "same"
	Changed State = "changed"
	Added   State = "added"   // only B has it
	Removed State = "removed" // only A has it
)

func stateOf(inA, inB, differs bool) State {
	switch {
	case !inA:
		return Added
	case !inB:
		return Removed
	case differs:
		return Changed
	}
	return Same
}

func (s State) mirror() State { return stateOf(s != Removed, s != Added, s == Changed) }

// Captures compares two compiles, function by function and stage by stage.
func Captures(a, b *capture.Capture, o Options) *Report {
	r := &Report{Functions: []*Function{}, opcodesOnly: o.OpcodesOnly, outputDiffers: a.Asm != b.Asm || failureOf(a) != failureOf(b)}
	var earliest *Function
	unknownOutput := false // of a function that has neither stages nor assembly
	for _, pair := range pairFunctions(a, b, o) {
		f := compareFunctions([2]*capture.Capture{a, b}, pair, o)
		r.Functions = append(r.Functions, f)
		if f.AssemblyOnly {
			r.AssemblyOnly++
			unknownOutput = unknownOutput || len(f.Stages) == 0
		}
		if f.First != "" && (earliest == nil || cmp.Or(slices.Compare(f.rank[:], earliest.rank[:]), strings.Compare(f.First, earliest.First)) < 0) {
			earliest = f
		}
	}
	whole := o.FuncA == "" && o.FuncB == ""
	r.compareOutputs(a, b, o)
	switch x, y := failureOf(a), failureOf(b); {
	case earliest != nil:
		r.First = earliest.First
	case x != y && (whole || len(r.Functions) == 0):
		r.First = cmp.Or(y.stage, x.stage, capture.Asm)
	case r.Data != nil, r.Output == CodeDiffers, unknownOutput && whole && a.Asm != b.Asm:
		r.First = capture.Asm
	}
	if r.Output == CodeDiffers && !slices.ContainsFunc(r.Functions, (*Function).InstructionsDiffer) {
		r.Output = DataDiffers // in the functions' own directives and constants
	}
	r.Differs = r.First != ""
	return r
}

// ChangedBudget is how much changed assembly a page or a link captures the earlier stages of, in bytes.
// Those take a few hundred times as much.
const ChangedBudget = 128 << 10

// Changed returns the functions whose output differs, as many as have at most budget bytes of assembly
// together. The answer does not depend on whose earlier stages were captured.
func (r *Report) Changed(budget int) (names []string) {
	for _, f := range r.Functions {
		i := slices.IndexFunc(f.Stages, func(s Stage) bool { return s.A == capture.Asm || s.B == capture.Asm })
		if differs := i >= 0 && f.Stages[i].Differs || i < 0 && r.outputDiffers; differs && f.assemblySize <= budget {
			names, budget = append(names, slices.Compact([]string{cmp.Or(f.A, f.B), cmp.Or(f.B, f.A)})...), budget-f.assemblySize
		}
	}
	return names
}

// Caveat says what was not compared, or is empty.
func (r *Report) Caveat() string {
	switch r.AssemblyOnly {
	case 0:
		return ""
	case 1:
		return "The earlier stages of 1 function were not captured, so only its assembly was compared."
	}
	return fmt.Sprintf("The earlier stages of %d functions were not captured, so only their assembly was compared.", r.AssemblyOnly)
}

func pairFunctions(a, b *capture.Capture, o Options) (pairs [][2]*capture.Function) {
	if o.FuncA != "" || o.FuncB != "" {
		x, y := a.Function(cmp.Or(o.FuncA, o.FuncB)), b.Function(cmp.Or(o.FuncB, o.FuncA))
		if x == nil && y == nil {
			return nil
		}
		return [][2]*capture.Function{{x, y}}
	}
	if o.PairOnlyFunctions && len(a.Functions) == 1 && len(b.Functions) == 1 {
		return [][2]*capture.Function{{a.Functions[0], b.Functions[0]}}
	}
	unpaired := make(map[string]*capture.Function, len(a.Functions))
	for _, f := range a.Functions {
		unpaired[f.Name] = f
	}
	for _, f := range b.Functions {
		pairs = append(pairs, [2]*capture.Function{unpaired[f.Name], f})
		delete(unpaired, f.Name)
	}
	for _, f := range a.Functions {
		if unpaired[f.Name] != nil {
			pairs = append(pairs, [2]*capture.Function{f, nil})
		}
	}
	return pairs
}
