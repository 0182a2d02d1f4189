package capture

import (
	"slices"
	"strconv"
)

// A Failure says where and why a compile stopped.
type Failure struct {
	Message     string `json:"message"` // LLVM's words, without the "LLVM ERROR:" or "llc: error:" prefix
	Function    string `json:"function,omitempty"`
	Pass        string `json:"pass,omitempty"`        // the pass that was running, named as a Stage is
	Phase       string `json:"phase,omitempty"`       // the DAG stage that was being made, inside that pass
	Block       *int   `json:"block,omitempty"`       // of that phase: index into Function.Blocks
	Node        *Place `json:"node,omitempty"`        // the node that was being selected, legalized or combined
	Instruction *Value `json:"instruction,omitempty"` // or else the IR or machine instruction at fault
	Line        int    `json:"line,omitempty"`        // in the source, from 1
	Column      int    `json:"column,omitempty"`
	IRLine      int    `json:"ir_line,omitempty"` // in the IR that clang made of source code

	// Only the probe gives these, and only inside a pass.
	Site  Site        `json:"site,omitzero"`   // the innermost function of Stack that is no mere helper
	Stack []string    `json:"stack,omitempty"` // LLVM's C++ functions, innermost first
	Step  *FailedStep `json:"step,omitempty"`
}

// A FailedStep is the step of a DAG phase, of selection or of GlobalISel that was under way.
type FailedStep struct {
	Number int    `json:"number"`           // from 1. Of rewrites, it follows the last that was recorded
	Opcode string `json:"opcode,omitempty"` // of what it visited, if that is known
	Action string `json:"action,omitempty"`
}

func (s *FailedStep) String() string {
	text := "step " + strconv.Itoa(s.Number)
	if s.Opcode != "" {
		text += ", on " + s.Opcode
	}
	if s.Action != "" {
		text += " (" + s.Action + ")"
	}
	return text
}

// StageOf returns the stage of f that shows a failure best: the last that holds its node, its block
// or its instruction, and else the last of all. It is nil if f has none.
func (f *Function) StageOf(failure *Failure) *Stage {
	stages, block := f.Stages, failure.Block
	if failure.Node != nil {
		block = &failure.Node.Block
	}
	// A compile goes on after some errors.
	if at := slices.IndexFunc(stages, func(s *Stage) bool { return s.Name == failure.Phase }); at >= 0 {
		stages = stages[:at+1]
	} else if at := slices.IndexFunc(stages, func(s *Stage) bool { return s.Name == failure.Pass }); at >= 0 {
		stages = stages[:at+1]
	}
	for _, s := range slices.Backward(stages) {
		if v := failure.Instruction; v != nil {
			if (s.Kind == v.Kind || s.Kind == KindAsm && v.Kind == KindMIR) && slices.Contains(s.IDs, v.ID) {
				return s
			}
		} else if block != nil && s.DAG(*block) != nil {
			if failure.Node == nil || s.Kind == KindTrace || s.DAG(*block).Index()[failure.Node.ID] != nil {
				return s
			}
		}
	}
	if len(stages) == 0 {
		return nil
	}
	return stages[len(stages)-1]
}

// A Place names a node of a function.
type Place struct {
	Block int `json:"block"` // index into Function.Blocks
	ID    int `json:"id"`
}

// A Diagnostic is an error, warning or optimization remark of LLVM's.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Function string   `json:"function,omitempty"`
	Pass     string   `json:"pass,omitempty"` // the pass that was running, named as a Stage is
	Kind     string   `json:"kind,omitempty"` // of a remark: "passed", "missed" or "analysis"; of others, perhaps one of those below

	Line   int `json:"line,omitempty"` // in the source, from 1
	Column int `json:"column,omitempty"`
	At     Pos `json:"at,omitzero"` // of a remark, from the input's debug info

	Instruction *Value `json:"instruction,omitempty"` // at which a detailed function fell back
	Unknown     string `json:"unknown,omitempty"`     // the triple, processor or signed feature that LLVM does not know
	Instead     string `json:"instead,omitempty"`     // the flags that were probably meant, if a flag gave that name
	LLVM        string `json:"llvm,omitempty"`        // another on offer, which reproduces the failure that a pasted report tells of
}

// IsAboutInput reports whether the Diagnostic is a note on a paste or a fragment.
func (d Diagnostic) IsAboutInput() bool { return d.Kind == AboutInput || d.Kind == Reproduction }

// IsUnknownSetting reports whether the Diagnostic says that LLVM did not compile for the machine that was asked for.
func (d Diagnostic) IsUnknownSetting() bool { return d.Unknown != "" }

// UnknownSettings returns the warnings of a triple, processors and features that LLVM does not know. They come first.
func (c *Capture) UnknownSettings() []Diagnostic {
	n := 0
	for n < len(c.Diagnostics) && c.Diagnostics[n].IsUnknownSetting() {
		n++
	}
	return c.Diagnostics[:n:n]
}

// FallbackPrefix starts the message of a function's fallback. The reason follows.
func FallbackPrefix(function string) string {
	return "GlobalISel fell back to SelectionDAG in @" + function + ": "
}

// Fallback returns the warning that GlobalISel left a function to SelectionDAG, or with "", any function. It is nil if there is none.
func (c *Capture) Fallback(function string) *Diagnostic {
	for i, d := range c.Diagnostics {
		if d.Kind == FellBack && (function == "" || d.Function == function) {
			return &c.Diagnostics[i]
		}
	}
	return nil
}

// The Kinds of warnings and notes.
const (
	AboutInput        = "about-input"          // says what was taken from a paste or supplied to a fragment
	Reproduction      = "reproduction"         // says whether the failure that a pasted report tells of was reproduced
	DidNotFit         = "did-not-fit"          // names the wanted functions which have only their assembly
	FellBack          = "fell-back"            // from GlobalISel to SelectionDAG
	LostFeatures      = "lost-features"        // says what the probe cannot show with this LLVM
	SourcesDoNotMatch = "sources-do-not-match" // so no name is taken from them
	UnknownTriple     = "unknown-triple"
	UnknownProcessor  = "unknown-processor"
	UnknownFeature    = "unknown-feature"
)

// Severity ranks a Diagnostic.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
	Note    Severity = "note"
)
