package capture

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Names of the stages that are not passes. Passes go by llc's names for them.
const (
	Input               = "input" // the IR as parsed, before any pass
	Initial             = "initial"
	Combined            = "combined"
	TypeLegalized       = "type-legalized"
	TypeCombined        = "type-combined"
	VectorLegalized     = "vector-legalized"
	VectorTypeLegalized = "vector-type-legalized"
	VectorCombined      = "vector-combined"
	Legalized           = "legalized"
	LegalCombined       = "legal-combined"
	Trace               = "trace"
	Selected            = "selected"
	Asm                 = "asm"
)

// Phases returns new, empty stages for every DAG phase, in the order LLVM runs them.
func Phases() []*Stage {
	return []*Stage{
		{Name: Initial, Title: "Initial selection DAG", Kind: KindDAG},
		{Name: Combined, Title: "Optimized lowered selection DAG", Kind: KindDAG},
		{Name: TypeLegalized, Title: "Type-legalized selection DAG", Kind: KindDAG},
		{Name: TypeCombined, Title: "Optimized type-legalized selection DAG", Kind: KindDAG},
		{Name: VectorLegalized, Title: "Vector-legalized selection DAG", Kind: KindDAG},
		{Name: VectorTypeLegalized, Title: "Vector/type-legalized selection DAG", Kind: KindDAG},
		{Name: VectorCombined, Title: "Optimized vector-legalized selection DAG", Kind: KindDAG},
		{Name: Legalized, Title: "Legalized selection DAG", Kind: KindDAG},
		{Name: LegalCombined, Title: "Optimized legalized selection DAG", Kind: KindDAG},
		{Name: Trace, Title: "Instruction selection", Kind: KindTrace},
		{Name: Selected, Title: "Selected selection DAG", Kind: KindDAG},
	}
}

// Function returns the function of that name, or nil.
func (c *Capture) Function(name string) *Function {
	for _, f := range c.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Stage returns the stage of that name, or nil.
func (f *Function) Stage(name string) *Stage {
	for _, s := range f.Stages {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Text returns the function's text after s, one of its stages. A pass that
// changed nothing stores none, and has that of the last one that did.
func (f *Function) Text(s *Stage) string {
	for i := slices.Index(f.Stages, s); i >= 0; i-- {
		if earlier := f.Stages[i]; earlier.Kind == s.Kind && !earlier.Unchanged {
			return earlier.Text
		}
	}
	return ""
}

// DAG returns the stage's DAG for an index into Function.Blocks, or nil if
// that block did not go through this phase.
func (s *Stage) DAG(block int) *DAG {
	if block >= 0 && block < len(s.DAGs) && s.DAGs[block].Block == block { // most phases have every block
		return s.DAGs[block]
	}
	for _, d := range s.DAGs {
		if d.Block == block {
			return d
		}
	}
	return nil
}

// String spells the block as MIR does: "bb.0.entry".
func (b Block) String() string {
	if b.Name == "" {
		return fmt.Sprintf("bb.%d", b.Number)
	}
	return fmt.Sprintf("bb.%d.%s", b.Number, b.Name)
}

// IsNamed reports whether a user's name means the block: "entry", "bb.0.entry", "bb.0" or "0", with or without a "%".
func (b Block) IsNamed(name string) bool {
	name, number := strings.TrimPrefix(name, "%"), strconv.Itoa(b.Number)
	return name != "" && slices.Contains([]string{b.Name, b.String(), "bb." + number, number}, name)
}

// Noting returns a copy of the Capture with one more Diagnostic.
func (c *Capture) Noting(severity Severity, message string) *Capture {
	noted := *c
	noted.Diagnostics = append(slices.Clip(c.Diagnostics), Diagnostic{Severity: severity, Message: message})
	return &noted
}
