// Package capture is the record of one run of LLVM's backend. The same types
// are the JSON of the HTTP API and the stored form of a link.
package capture

// Version is the format version of the Captures that this release writes.
const Version = 1

// A Capture holds the assembly and diagnostics of one compile, and every stage
// that the wanted functions reached.
type Capture struct {
	Version     int          `json:"version"`
	LLVM        string       `json:"llvm"` // full version, such as "22.1.8"
	Origin      Origin       `json:"origin,omitempty"`
	Detailed    bool         `json:"detailed,omitempty"` // rewrites and lineage were asked for; Function.Detailed says which have them
	Status      Status       `json:"status"`
	Flags       []string     `json:"flags"`            // the llc flags in force
	Triple      string       `json:"triple,omitempty"` // the target that LLVM settled on
	Functions   []*Function  `json:"functions"`        // definitions in module order, then those that passes made
	Asm         string       `json:"asm"`              // exactly what llc prints on stdout
	Failure     *Failure     `json:"failure,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	Stderr      string       `json:"stderr,omitempty"` // what else LLVM printed, such as -print-after's dumps

	Clang *Translation `json:"clang,omitempty"` // if the input is source code

	NamesPending bool `json:"-"` // the same request will give names from LLVM's sources, once TableGen has run
}

// Origin says what filled a Capture.
type Origin string

// The origins. What the others cannot show, a Diagnostic of severity Note explains.
const (
	FromProbe Origin = ""
	FromLLC   Origin = "llc" // a user's own llc, through its printing options
	FromLog   Origin = "log" // the source was a log, and no LLVM ran
)

// Status says how a compile ended. Every status but OK comes with a Failure.
type Status string

// The ways a compile can end.
const (
	OK           Status = "ok"
	InvalidInput Status = "invalid-input" // LLVM refused the source or the flags before any pass ran
	Failed       Status = "failed"        // LLVM reported an error
	Crashed      Status = "crashed"
	Timeout      Status = "timeout"
	TooLarge     Status = "too-large" // the compile passed the limit on memory or output
)

// A Function is one function's way through the backend.
type Function struct {
	Name           string   `json:"name"`                      // without "@" or quotes; an unnamed function has its number
	Line           int      `json:"line,omitempty"`            // of the source, from 1, where its definition starts
	TargetCPU      string   `json:"target_cpu,omitempty"`      // the source's own attribute, which beats -mcpu
	TargetFeatures string   `json:"target_features,omitempty"` // the source's own attribute, merged with -mattr
	Removed        *Removal `json:"removed,omitempty"`
	LaneSpills     int      `json:"lane_spills,omitempty"` // registers saved to a lane of another, which the assembly does not show; counted by the probe

	// Only source code gives these: Line in the Translation's IR, and in order, the source's lines that have code here.
	IRLine      int   `json:"ir_line,omitempty"`
	SourceLines []int `json:"source_lines,omitempty"`

	// Only the probe gives these. Opcodes counts the instructions that LLVM emitted. Values has the results
	// of the expressions that follow the assembly, by the names of their comments and symbols.
	Opcodes map[string]int `json:"opcodes,omitempty"`
	Values  map[string]int `json:"values,omitempty"`

	WaveLimits *WaveLimits `json:"wave_limits,omitempty"` // of an AMDGPU kernel or shader that was wanted; from the probe

	// AssemblyOnly says that its stages before the assembly were not captured, so nothing is known of them.
	AssemblyOnly bool `json:"assembly_only,omitempty"`
	Detailed     bool `json:"detailed,omitempty"` // it has rewrites and lineage

	MatcherTable *MatcherTable `json:"matcher_table,omitempty"` // that the Matches of its trace come from
	// OperandNames has the function's machine instructions, by opcode. It needs LLVM's sources, and a detailed compile.
	OperandNames map[string]OperandNames `json:"operand_names,omitempty"`

	Schedules []*Schedule `json:"schedules,omitempty"` // one for each scheduler that ran, if Detailed or asked for alone

	// Only a Detailed function has these.
	Allocation Allocation `json:"allocation,omitempty"`
	Waits      []Wait     `json:"waits,omitempty"` // in the order of the assembly

	Blocks  []Block   `json:"blocks,omitempty"`  // one per SelectionDAG, in the order LLVM built them
	Stages  []*Stage  `json:"stages"`            // in the order they ran
	Lineage []Descent `json:"lineage,omitempty"` // in the order it happened; only if Detailed
	Frames  []Frame   `json:"frames,omitempty"`  // of the stacks of its Sites
}

// A Removal explains a function that LLVM dropped, or emptied, without an error.
type Removal struct {
	Pass   string `json:"pass"`
	Reason string `json:"reason,omitempty"` // the pass's remark, where it made one
}

// A Block is the stretch of code that one SelectionDAG covers. Names can
// repeat: FastISel and switch lowering build several DAGs for one IR block.
type Block struct {
	Name   string `json:"name"`   // of the IR block; empty if it has none
	Number int    `json:"number"` // N of the machine block %bb.N
}

// A Stage is a function as one pass or DAG phase left it.
type Stage struct {
	Name      string `json:"name"`  // unique in the function: "legalized", "greedy", "greedy,1"
	Title     string `json:"title"` // LLVM's description
	Kind      Kind   `json:"kind"`
	Unchanged bool   `json:"unchanged,omitempty"` // a pass that changed nothing; see Function.Text
	Text      string `json:"text,omitempty"`      // IR, MIR or the function's part of the assembly
	DAGs      []*DAG `json:"dags,omitempty"`      // for each block that went through this phase

	LiveRanges *LiveRanges `json:"live_ranges,omitempty"` // of a machine pass that changed a Detailed function, unless that is too large

	// Only a Detailed function has these.
	IDs      []int     `json:"ids,omitempty"`      // for each line of Text, its instruction's id, or 0
	Rewrites []Rewrite `json:"rewrites,omitempty"` // of a machine pass: from the stage before, to Text
}

// Kind says what a Stage holds.
type Kind string

// The kinds of stage.
const (
	KindIR    Kind = "ir"
	KindDAG   Kind = "dag"
	KindTrace Kind = "trace"
	KindMIR   Kind = "mir"
	KindAsm   Kind = "asm"
)

// A DAG is one block's SelectionDAG. In the trace stage it is the DAG as
// selection found it, with the Trace that followed.
type DAG struct {
	Block    int         `json:"block"` // index into Function.Blocks
	Root     int         `json:"root"`
	Nodes    []Node      `json:"nodes"`           // in LLVM's order, leaves included
	Facts    []NodeFacts `json:"facts,omitempty"` // only in a Detailed function, and not once the nodes are selected
	Trace    []Selection `json:"trace,omitempty"`
	Rewrites []Rewrite   `json:"rewrites,omitempty"` // from the block's DAG in the phase before, to this one
}

// A Node is an SDNode.
type Node struct {
	ID        int       `json:"id"` // N of tN: holds across a block's phases, and is never reused
	Opcode    string    `json:"opcode"`
	Types     []string  `json:"types"` // one per result: "i32", "ch", "glue"
	Operands  []Operand `json:"operands,omitempty"`
	Flags     []string  `json:"flags,omitempty"`  // "nuw", "nnan"
	Detail    string    `json:"detail,omitempty"` // what LLVM prints after the flags: "<42>", " %4", "<(load (s32))>"
	Memory    []string  `json:"memory,omitempty"` // the memory operands within Detail
	Divergent bool      `json:"divergent,omitempty"`
	Machine   bool      `json:"machine,omitempty"` // Opcode is a machine instruction
}

// An Operand is one result of another node.
type Operand struct {
	Node   int `json:"node"`
	Result int `json:"result,omitempty"`
}

// A Selection is one step of the ISel trace: the selector's visit to one node.
type Selection struct {
	Node    Node     `json:"node"` // as the selector found it
	Outcome Outcome  `json:"outcome"`
	By      Chooser  `json:"by,omitempty"`
	Site    Site     `json:"site,omitzero"`     // the pattern, or the hand-written code
	Results []int    `json:"results,omitempty"` // the nodes that now give its values
	Checks  []Check  `json:"checks,omitempty"`  // in the order tried
	Matches []Match  `json:"matches,omitempty"` // more than one if the target selects other nodes on the way
	Matcher []string `json:"matcher,omitempty"` // from a log: the matcher table's steps, as LLVM printed them
	Edit
}

// An Edit is what one step did to a DAG.
type Edit struct {
	Changed []Node `json:"changed,omitempty"` // nodes made or altered, as the step left them
	Removed []int  `json:"removed,omitempty"`
	Root    *int   `json:"root,omitempty"` // the DAG's new root, if the step replaced it
}

// Outcome says what selection made of a node.
type Outcome string

// The outcomes of selecting a node.
const (
	Morphed      Outcome = "morphed"  // changed in place, keeping its id
	Replaced     Outcome = "replaced" // other nodes took over its users
	Kept         Outcome = "kept"     // needs no selection, as with a TokenFactor or a Register
	Unselectable Outcome = "failed"   // the compile ended in this step
)

// Chooser says which code selected a node.
type Chooser string

// The two ways a node is selected.
const (
	Pattern     Chooser = "pattern" // the table generated from TableGen patterns
	HandWritten Chooser = "c++"
)

// A Check is one question that the pattern matcher asked.
type Check struct {
	Kind   CheckKind `json:"kind"`
	Number int       `json:"number"`         // means something only within one build of LLVM
	Node   *int      `json:"node,omitempty"` // what a node predicate or complex pattern looked at
	Holds  bool      `json:"holds"`
	Offset int       `json:"offset,omitempty"` // of its opcode in the matcher table; 0 if unknown
}

// CheckKind tells the matcher's questions apart.
type CheckKind string

// The kinds of Check.
const (
	SubtargetPredicate CheckKind = "subtarget-predicate"
	NodePredicate      CheckKind = "node-predicate"
	ComplexPattern     CheckKind = "complex-pattern"
)
