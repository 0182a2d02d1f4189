package compare

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Function is the comparison of one function's two ways through the backend.
type Function struct {
	A        string         `json:"a,omitempty"` // its name on each side; "" where absent
	B        string         `json:"b,omitempty"`
	First    string         `json:"first,omitempty"` // the earliest stage that differs; "" if none does
	Stages   []Stage        `json:"stages"`          // both pipelines, aligned, in order
	FiguresA Figures        `json:"figures_a,omitempty"`
	FiguresB Figures        `json:"figures_b,omitempty"`
	Opcodes  []OpcodeChange `json:"opcodes,omitempty"` // those whose counts differ

	// CodeDiffers says that its final code differs, and not just earlier stages.
	CodeDiffers bool `json:"code_differs,omitempty"`
	// SameInstructions says that what differs in that code is only directives or data.
	SameInstructions bool `json:"same_instructions,omitempty"`
	// AssemblyOnly says that a side's earlier stages were not captured. Then only the
	// assembly is compared, and the function may differ before First, or without one.
	AssemblyOnly bool `json:"assembly_only,omitempty"`

	options      Options
	hasAssembly  bool   // on both sides
	assemblySize int    // on the side where that is larger
	rank         [2]int // of First: the passes before it, and its DAG phase
	shown        map[[2]string]*contents
	blocks       func() [][2]int
	lasting      func() *Lasting
}

// SameCode reports whether both sides have the function's assembly, and it is the same.
func (f *Function) SameCode() bool { return f.hasAssembly && !f.CodeDiffers }

// InstructionsDiffer reports whether its final code differs in more than directives and data.
func (f *Function) InstructionsDiffer() bool { return f.CodeDiffers && !f.SameInstructions }

// A Stage is a stage of either pipeline, with its partner if it has one.
type Stage struct {
	A       string `json:"a,omitempty"` // its name on each side; "" where that side has no such stage
	B       string `json:"b,omitempty"`
	Differs bool   `json:"differs"`
}

// contents are what the two sides hold at a Stage.
type contents struct {
	kind  capture.Kind
	texts [2]*capture.Stage // those that last changed the text, if any
	dags  [2]phases
	diffs map[[2]int]*DAGDiff
}

func textOf(s *capture.Stage) string {
	if s == nil {
		return ""
	}
	return s.Text
}

// phases are the DAG stages so far.
type phases []*capture.Stage

// dag returns a block's latest DAG, or nil.
func (p phases) dag(block int) *capture.DAG {
	for _, stage := range slices.Backward(p) {
		if d := stage.DAG(block); d != nil {
			return d
		}
	}
	return nil
}

// Text compares the texts at one of f's Stages, or returns nil for a DAG
// phase. A side that did not run the pass has the text it had before, and one
// that never got so far has none.
func (f *Function) Text(s Stage) *TextDiff {
	c := f.shown[[2]string{s.A, s.B}]
	if c == nil || c.kind == capture.KindDAG {
		return nil
	}
	return Text(c.kind, textOf(c.texts[0]), textOf(c.texts[1]), f.options)
}

// Blocks pairs the blocks of the two sides, as indexes into capture.Function.Blocks,
// with -1 where a side has none. The result is shared, so it must not be changed.
func (f *Function) Blocks() [][2]int { return f.blocks() }

// DAGs compares a pair from Blocks at one of f's Stages, or returns nil if
// neither has a DAG there. It follows registers from block to block and from
// phase to phase. A side that skipped the phase has its previous DAG, and the
// trace is compared as selected.
func (f *Function) DAGs(s Stage, blocks [2]int) *DAGDiff {
	c := f.shown[[2]string{s.A, s.B}]
	if c == nil {
		return nil
	}
	if d := c.diffs[blocks]; d != nil {
		return d
	}
	if a, b := c.pair(blocks); a != nil || b != nil {
		return DAGs(a, b)
	}
	return nil
}

func (c *contents) pair(blocks [2]int) (a, b *capture.DAG) {
	return c.dags[0].dag(blocks[0]), c.dags[1].dag(blocks[1])
}
