package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Selected is the value that the user follows.
type Selected struct {
	Values []capture.Value // several for a line of the source with several instructions
	Kin    lineage.Kin
	graph  *lineage.Graph
}

var valueKinds = map[state.RefKind]capture.Kind{state.DAGNode: capture.KindDAG, state.IRInstruction: capture.KindIR, state.MachineInstr: capture.KindMIR}

// ValueName spells a value as View.Node does.
func ValueName(v capture.Value) string {
	kinds := map[capture.Kind]state.RefKind{capture.KindDAG: state.DAGNode, capture.KindIR: state.IRInstruction, capture.KindMIR: state.MachineInstr}
	return state.Ref{Kind: kinds[v.Kind], Number: v.ID}.String()
}

// withFunctionOfLine moves the view to the function that holds the selected line of the source.
func withFunctionOfLine(c *capture.Capture, view state.View) state.View {
	ref := view.Ref()
	if ref.Kind != state.SourceLine || c.Origin != capture.FromProbe {
		return view
	}
	f := c.FunctionAt(ref.Number)
	if i := slices.IndexFunc(c.Functions, func(f *capture.Function) bool { return lineage.OnLine(f, ref.Number) != nil }); i >= 0 {
		f = c.Functions[i]
	} else if f == nil || f.Detailed { // no instruction is on that line
		view.Node = ""
		return view
	}
	if f.Name != view.Func {
		view.Func, view.Block, view.Step = f.Name, 0, 0
	}
	return view
}

// follow resolves the selection. A line of the text in view becomes the instruction on it, which holds across stages.
func (s *Scene) follow() *Selected {
	view, f := &s.State.View, s.Now.Function
	if s.Now.Stage == nil || !f.Detailed {
		return nil
	}
	var values []capture.Value
	ref := view.Ref()
	switch number := ref.Number; ref.Kind {
	case state.SourceLine:
		values = lineage.OnLine(f, number)
	case state.ListingLine:
		view.Node = ""
		if lines := s.lines(); number >= 1 && number <= len(lines) && lines[number-1].ID != 0 {
			values = []capture.Value{lineage.ValueOn(s.Now.Stage.Kind, lines[number-1].ID)}
			view.Node = ValueName(values[0])
		}
	case state.DAGNode:
		values = []capture.Value{{Kind: capture.KindDAG, Block: view.Block, ID: number}}
	case state.IRInstruction, state.MachineInstr:
		values = []capture.Value{{Kind: valueKinds[ref.Kind], ID: number}}
	}
	if values == nil {
		return nil
	}
	memo := cmp.Or(s.Memo, &Memo{})
	if memo.function != f {
		memo.function, memo.lineage = f, lineage.New(f)
	}
	selected := &Selected{Values: values, Kin: memo.lineage.Kin(values...), graph: memo.lineage}
	s.showBlockOf(selected)
	return selected
}

// showBlockOf moves to a block that has some of the selection's kin, if the one in view has none.
func (s *Scene) showBlockOf(selected *Selected) {
	block := -1
	for v := range selected.Kin.Inferred {
		if v.Kind == capture.KindDAG && (block < 0 || v.Block == s.State.View.Block || v.Block < block && block != s.State.View.Block) {
			block = v.Block
		}
	}
	if block >= 0 && block != s.State.View.Block {
		s.State.View.Block = block
		s.Now = locate(s.Now.Capture, s.State.View)
		s.Replay = s.replay()
	}
}

func (s *Scene) lines() []capture.Line {
	if s.Replay != nil && s.Replay.Lines != nil {
		return s.Replay.Lines
	}
	return s.Now.Function.Lines(s.Now.Stage)
}

// Highlight lists what the browser should highlight, each with whether the link to it is inferred.
type Highlight struct {
	Nodes  map[string]bool `json:"nodes"`
	Lines  map[int]bool    `json:"lines"`  // of the text in view
	Own    []int           `json:"own"`    // those of them that are the selection itself
	Source []int           `json:"source"` // lines of the editor

	// These are set for a physical register: it and those that overlap it, and the lines that define them.
	Registers   []string `json:"registers,omitempty"`
	Definitions []int    `json:"definitions,omitempty"`
}

// Highlight returns the selection's kin in the stage in view.
func (s *Scene) Highlight() Highlight {
	lights := Highlight{Nodes: map[string]bool{}, Lines: map[int]bool{}, Own: []int{}, Source: []int{}}
	if register := s.Register(); register != nil && register.Spellings != nil {
		lights.Registers = register.Spellings
		for _, line := range register.Definitions {
			lights.Definitions = append(lights.Definitions, line.Number)
		}
	}
	if s.Selected == nil {
		return lights
	}
	kin := s.Selected.Kin
	if !s.Stale {
		lights.Source = append(lights.Source, kin.Lines...)
	}
	if dag := s.DAG(); dag != nil {
		for _, n := range dag.Nodes {
			if v := (capture.Value{Kind: capture.KindDAG, Block: s.Now.Block, ID: n.ID}); kin.Has(v) && !n.IsLeaf() {
				lights.Nodes[NodeName(n.ID)] = kin.Inferred[v]
			}
		}
	} else if !s.Now.IsDAG() {
		for i, line := range s.lines() {
			if v := lineage.ValueOn(s.Now.Stage.Kind, line.ID); kin.Has(v) {
				if lights.Lines[i+1] = kin.Inferred[v]; v == s.Selected.Values[0] {
					lights.Own = append(lights.Own, i+1)
				}
			}
		}
	}
	return lights
}

// An Entry is an event of the selection's history, in words.
type Entry struct {
	lineage.Event
	Text string
}

// History tells the story of the selection.
func (s *Scene) History() (entries []Entry) {
	if s.Selected == nil {
		return nil
	}
	for _, e := range s.Selected.graph.History(s.Selected.Values[0]) {
		entries = append(entries, Entry{e, s.tell(e)})
	}
	return entries
}

func (s *Scene) tell(e lineage.Event) string {
	stage := s.Now.Function.Stage(e.Stage)
	var step *lineage.Step
	if stage != nil && e.Step >= 1 {
		if steps := lineage.Steps(s.Now.Function, stage, e.Value.Block); e.Step <= len(steps) {
			step = &steps[e.Step-1]
		}
	}
	where := whereOf(e, stage, step)
	switch {
	case e.What == lineage.Written:
		return fmt.Sprintf("Written on line %d", e.Line)
	case e.What == lineage.Unknown && step != nil:
		return "Origin unknown; made " + where
	case e.What == lineage.Unknown:
		return "Origin unknown; first seen in " + cmp.Or(e.Stage, "no stage")
	case e.What == lineage.Emitted:
		return "Emitted as"
	case e.What == lineage.Removed:
		return "Removed " + where
	case e.What == lineage.Replaced:
		return "Replaced with a value that was there already, " + where
	case e.Stage == capture.Selected && e.Several:
		return "Selected as"
	case e.Several && e.Function != "":
		return fmt.Sprintf("Rewritten by %s in %s, from step %d on", e.Function, e.Stage, e.Step)
	case e.Several:
		return fmt.Sprintf("Rewritten in %s, from step %d on", e.Stage, max(e.Step, 1))
	case step != nil && step.Selection != nil:
		by := map[bool]string{true: "a pattern", false: "hand-written C++"}[step.Selection.By == capture.Pattern]
		return fmt.Sprintf("Selected by %s, step %d", cmp.Or(e.Function, by), e.Step)
	case step != nil:
		return tellRewrite(e, step.Rewrite, where)
	case e.What == lineage.Changed:
		return "Changed " + where
	case e.Stage == capture.Initial:
		return "Built into the DAG"
	}
	return "Made " + where
}

// whereOf names an event's stage, and its step and C++ function if it has them.
func whereOf(e lineage.Event, stage *capture.Stage, step *lineage.Step) string {
	switch {
	case e.Function != "":
		return fmt.Sprintf("by %s in %s, step %d", e.Function, e.Stage, e.Step)
	case step != nil && step.IsByCode():
		return fmt.Sprintf("in %s, step %d (function not known)", e.Stage, e.Step)
	case step != nil:
		return fmt.Sprintf("in %s, step %d", e.Stage, e.Step)
	case stage != nil && (stage.Kind == capture.KindDAG || stage.Kind == capture.KindTrace):
		return "in " + e.Stage
	}
	return "by " + e.Stage
}

func tellRewrite(e lineage.Event, r *capture.Rewrite, where string) string {
	switch {
	case r.Action == "custom":
		return "Lowered " + where
	case strings.HasPrefix(e.Stage, "instruction-select"):
		return "Selected " + where
	case r.By != "" && r.Action != "":
		return fmt.Sprintf("Legalized %s (%s)", where, r.Action)
	case r.Action == "" && strings.Contains(e.Stage, "combine"):
		return "Combined " + where
	case e.Merges:
		return "Merged " + where
	case e.What == lineage.Changed || r.Action == "change":
		return "Changed " + where
	}
	return "Made " + where
}
