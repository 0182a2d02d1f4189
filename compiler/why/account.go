package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// An Account says what a machine instruction is for, or what became of a virtual register.
// It is read from a detailed Capture, with no further compile.
type Account struct {
	Kind     AccountKind `json:"kind"`
	Summary  string      `json:"summary,omitempty"`
	Inferred bool        `json:"inferred,omitempty"` // the summary is reasoned from the code, and not reported by LLVM
	Sections []Section   `json:"sections,omitempty"`
}

// AccountKind says what an Account is about.
type AccountKind string

// The kinds of Account.
const (
	OfWait              AccountKind = "wait"
	OfNoOp              AccountKind = "no-op"
	OfDelay             AccountKind = "delay"
	OfSpill             AccountKind = "spill"
	OfReload            AccountKind = "reload"
	OfRematerialization AccountKind = "rematerialization"
	OfSplit             AccountKind = "split"
	OfRegister          AccountKind = "register"
	OfOther             AccountKind = "other"
)

// A Section is a list in an Account.
type Section struct {
	Title    string  `json:"title"`
	Inferred bool    `json:"inferred,omitempty"`
	Entries  []Entry `json:"entries"`
}

// An Entry quotes an instruction, says something, or both.
type Entry struct {
	Note       string `json:"note,omitempty"`
	Text       string `json:"text,omitempty"`  // the instruction
	ID         int    `json:"id,omitempty"`    // its id
	Stage      string `json:"stage,omitempty"` // that has it, or where it happened
	Line       int    `json:"line,omitempty"`  // of that stage's text, from 1
	SourceLine int    `json:"source_line,omitempty"`
	PeakOf     string `json:"peak_of,omitempty"` // the kind of register of which most are live there
}

// A Reader gives the Accounts of one detailed function.
type Reader struct {
	f      *capture.Function
	graph  *lineage.Graph
	inView *capture.Stage
	lines  map[*capture.Stage][]capture.Line
}

// NewReader returns a Reader that quotes from a stage of machine code, where that has the instruction. graph is the function's.
func NewReader(f *capture.Function, graph *lineage.Graph, inView *capture.Stage) *Reader {
	return &Reader{f, graph, inView, map[*capture.Stage][]capture.Line{}}
}

// Instruction explains a wait, a no-op or an instruction of the register allocator's. For any other it returns nil.
func (r *Reader) Instruction(id int) *Account {
	if wait := r.f.Wait(id); wait != nil {
		return r.wait(wait)
	}
	return r.allocated(id)
}

// History tells where an instruction came from.
func (r *Reader) History(id int) Section {
	history := Section{Title: "History"}
	for _, e := range r.graph.History(machineValue(id)) {
		if e.What == lineage.Emitted {
			continue
		}
		entry := Entry{Note: r.graph.Tell(e), Stage: e.Stage, SourceLine: e.Line}
		if opcodes := strings.Join(e.Opcodes, ", "); opcodes != "" {
			entry.Note += ": " + opcodes
		}
		if e.Inferred {
			entry.Note += " (inferred)"
		}
		history.Entries = append(history.Entries, entry)
	}
	return history
}

func machineValue(id int) capture.Value { return capture.Value{Kind: capture.KindMIR, ID: id} }

func (r *Reader) linesOf(stage *capture.Stage) []capture.Line {
	if r.lines[stage] == nil {
		r.lines[stage] = r.f.Lines(stage)
	}
	return r.lines[stage]
}

// quote takes an instruction from the stage in view, or else from the last stage that has it.
func (r *Reader) quote(id int, note string) Entry {
	entry := r.quoteIn(r.inView, id, note)
	for _, stage := range slices.Backward(r.f.Stages) {
		if entry.Text == "" && stage.Kind != capture.KindIR && slices.Contains(stage.IDs, id) {
			entry = r.quoteIn(stage, id, note)
		}
	}
	return entry
}

func (r *Reader) quoteIn(stage *capture.Stage, id int, note string) Entry {
	entry := Entry{Note: note, ID: id}
	if id == 0 || stage == nil || stage.Kind != capture.KindMIR && stage.Kind != capture.KindAsm {
		return entry
	}
	for i, line := range r.linesOf(stage) {
		// In assembly, a comment may come before the instruction.
		if line.ID == id && (entry.Text == "" || strings.HasPrefix(entry.Text, ";")) {
			entry.Text, entry.Stage, entry.Line = strings.Join(strings.Fields(line.Text), " "), stage.Name, i+1
		}
	}
	if entry.Text != "" {
		entry.SourceLine = r.graph.SourceLine(machineValue(id))
	}
	return entry
}

// add leaves out a section with no entries.
func (a *Account) add(s Section) {
	if len(s.Entries) > 0 {
		a.Sections = append(a.Sections, s)
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
