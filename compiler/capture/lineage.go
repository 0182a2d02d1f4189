package capture

import "slices"

// A Rewrite is one step with an effect, inside a DAG phase or a machine pass.
// Only a detailed Capture has them.
type Rewrite struct {
	Visited int    `json:"visited"`           // the node's or the instruction's id; -1 for work between visits, such as removing dead code
	Opcode  string `json:"opcode,omitempty"`  // of what was visited, as the step found it
	By      Author `json:"by,omitempty"`      // empty where that cannot be told
	Site    Site   `json:"site,omitzero"`     // the code that did it
	Action  string `json:"action,omitempty"`  // of legalization: "promote", "custom", "widen scalar s16 to s32"; of an ordinary machine pass: "insert", "erase"
	Rule    int    `json:"rule,omitempty"`    // of GlobalISel: where in the pass's match table the rule ends that made the step
	Results []int  `json:"results,omitempty"` // the nodes or instructions that now give its values

	Edit           // in a DAG
	Lines []Splice `json:"lines,omitempty"` // in MIR, to be applied in order
}

// OtherChanges is the Action of a machine pass's last step, which has what no hook saw being done: to flags, immediates and block headers, say.
const OtherChanges = "other changes"

// Author says whose code made a Rewrite.
type Author string

// The authors.
const (
	TargetCode  Author = "target"
	GenericCode Author = "generic"
)

// A Splice replaces a run of a text's lines.
type Splice struct {
	At     int    `json:"at"` // from 0
	Remove int    `json:"remove,omitempty"`
	Insert []Line `json:"insert,omitempty"`
}

// A Line is a line of text, with the id of the instruction on it, or 0.
type Line struct {
	Text string `json:"text"`
	ID   int    `json:"id,omitempty"`
}

// Apply returns the lines after the splice. It may reuse their memory.
func (s Splice) Apply(lines []Line) []Line {
	at := min(max(s.At, 0), len(lines))
	return slices.Replace(lines, at, min(at+max(s.Remove, 0), len(lines)), s.Insert...)
}

// A Value is an instruction or a node, for as long as it lives. It keeps its id
// while passes change it in place, and no id is used twice in a function.
type Value struct {
	Kind  Kind `json:"kind"`            // KindIR, KindDAG or KindMIR. Assembly lines are their machine instructions
	Block int  `json:"block,omitempty"` // of a node: index into Function.Blocks
	ID    int  `json:"id"`              // instructions count from 1
}

// A Descent says where a value came from. A value with none has an unknown origin;
// one that took over the work of others, as when equal nodes merge, has several.
type Descent struct {
	Value    Value   `json:"value"`
	From     []Value `json:"from,omitempty"`
	Line     int     `json:"line,omitempty"`     // of the source, from 1, for an instruction of the input
	Stage    string  `json:"stage"`              // where this happened
	Step     int     `json:"step,omitempty"`     // which of that stage's Rewrites or Selections did it, from 1
	Inferred bool    `json:"inferred,omitempty"` // reasoned from what changed, not reported by LLVM

	// For an instruction of the input that has debug info: its place, and then those of the calls that it was inlined at.
	At     []Pos `json:"at,omitempty"`
	IRLine int   `json:"ir_line,omitempty"` // in the IR that clang made of source code, where Line is 0 if it gave no place
}
