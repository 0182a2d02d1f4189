package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Selected is the value that the user follows.
type Selected struct {
	Values []capture.Value // several for a line of the source with several instructions, the most typical first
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
	if c.Clang != nil && c.Origin == capture.FromProbe && (ref.Kind == state.SourceLine || ref.Kind == state.IRLine) {
		return withFunctionOfCode(c, view)
	}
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
	if ref.Kind == state.Peak {
		ref = state.Ref{Kind: state.ListingLine, Number: s.peakLine()}
	}
	switch number := ref.Number; ref.Kind {
	case state.SourceLine:
		values = lineage.OnLine(f, number)
	case state.IRLine:
		values = lineage.OnIRLine(f, number)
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
	graph := s.lineage()
	typical := graph.Typical(values)
	values[0], values[typical] = values[typical], values[0]
	selected := &Selected{Values: values, Kin: graph.Kin(values...), graph: graph}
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
	Lines  map[int]bool    `json:"lines"`        // of the text in view
	Own    []int           `json:"own"`          // those of them that are the selection itself
	Source []int           `json:"source"`       // lines of the editor
	IR     []int           `json:"ir,omitempty"` // and of the IR that clang made

	// Causes has the lines that the selection waits for or was made for, with whether that is inferred.
	Causes map[int]bool `json:"causes,omitempty"`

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
		lights.IR = s.Selected.graph.IRLines(kin)
	}
	if dag := s.DAG(); dag != nil {
		for _, n := range dag.Nodes {
			if v := (capture.Value{Kind: capture.KindDAG, Block: s.Now.Block, ID: n.ID}); kin.Has(v) && !n.IsLeaf() {
				lights.Nodes[NodeName(n.ID)] = kin.Inferred[v]
			}
		}
	} else if !s.Now.IsDAG() {
		s.lightAccount(&lights)
		for i, line := range s.lines() {
			if v := lineage.ValueOn(s.Now.Stage.Kind, line.ID); kin.Has(v) {
				lights.Lines[i+1] = kin.Inferred[v]
				if v == s.Selected.Values[0] {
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
		entries = append(entries, Entry{e, s.Selected.graph.Tell(e)})
	}
	return entries
}
