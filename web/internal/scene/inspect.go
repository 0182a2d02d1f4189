package scene

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// NodeFacts is what the inspector knows about a node.
type NodeFacts struct {
	*capture.Node
	Index  capture.Index
	Users  []*capture.Node
	Known  *Knowledge // nil without details, and for a constant and the like
	Phases []PhaseFact
	Step   *lineage.Step // the visit of the selector that chose it, or made it
}

// A PhaseFact says what a node was from some phase on.
type PhaseFact struct {
	Stage  string
	Opcode string // "" once the node is gone
}

// Node describes the selected node, or returns nil if it is not in the DAG in view.
func (s *Scene) Node() *NodeFacts {
	dag := s.DAG()
	if dag == nil {
		return nil
	}
	i := slices.IndexFunc(dag.Nodes, func(n capture.Node) bool { return NodeName(n.ID) == s.State.View.Node })
	if i < 0 {
		return nil
	}
	facts := &NodeFacts{Node: &dag.Nodes[i], Index: dag.Index()}
	facts.Known = s.knowledgeOf(facts.Node)
	for j, user := range dag.Nodes {
		if slices.ContainsFunc(user.Operands, func(op capture.Operand) bool { return op.Node == facts.ID }) {
			facts.Users = append(facts.Users, &dag.Nodes[j])
		}
	}
	previous := ""
	for _, stage := range s.Now.Function.Stages {
		if d := stage.DAG(s.Now.Block); d != nil && stage.Kind == capture.KindDAG {
			opcode := ""
			if n := d.Index()[facts.ID]; n != nil {
				opcode = n.Opcode
			}
			if opcode != previous {
				facts.Phases, previous = append(facts.Phases, PhaseFact{stage.Name, opcode}), opcode
			}
		}
	}
	if trace := s.Now.Function.Stage(capture.Trace); trace != nil {
		for _, step := range lineage.Steps(s.Now.Function, trace, s.Now.Block) {
			if chosen := step.Selection; chosen.Outcome != capture.Kept && (chosen.Node.ID == facts.ID || facts.Step == nil && slices.Contains(chosen.Results, facts.ID)) {
				facts.Step = &step
			}
		}
	}
	return facts
}

// NodesBefore returns the nodes as a step of the block's trace found them.
func (s *Scene) NodesBefore(step lineage.Step) capture.Index {
	trace := s.Now.Function.Stage(capture.Trace).DAG(s.Now.Block)
	nodes := trace.Index()
	for i := range step.Number - 1 {
		nodes.Apply(trace.Trace[i].Edit)
	}
	return nodes
}

// Formerly returns the selected node's line in the base, if it was removed or changed since.
func (s *Scene) Formerly() string {
	if s.Diff == nil {
		return ""
	}
	for _, n := range s.Diff.Changes() {
		if n.A != nil && ChangeName(n) == s.State.View.Node {
			return s.Diff.Then.DAG.Index().Line(n.A)
		}
	}
	return ""
}

// Lines returns the text in view.
func (s *Scene) Lines() []string {
	text := s.Now.Text()
	if s.Replay != nil && s.Now.DAG != nil {
		text = s.DAG().String()
	}
	return strings.Split(strings.TrimRight(text, "\n"), "\n")
}

// A Line is a line of a listing, numbered from 1.
type Line struct {
	Number int
	Text   string
}

// SelectedText returns the selected instruction as LLVM prints it in the stage in view, or "".
func (s *Scene) SelectedText() string {
	if s.Now.IsDAG() {
		return ""
	}
	if own := s.Highlight().Own; len(own) > 0 {
		return strings.Join(strings.Fields(s.lines()[own[0]-1].Text), " ")
	}
	return ""
}

// HasInspection reports whether the inspector has anything to say.
func (s *Scene) HasInspection() bool {
	return s.Now.Stage != nil && (s.State.View.Node != "" || s.Replay != nil || s.Region() != nil)
}

// HasComparison reports whether the user has chosen a base, or made a change that gave one.
func (s *Scene) HasComparison() bool {
	c := s.State.Compare
	return s.Diff != nil || c.Against != state.Nothing && (c.Against != state.LastChange || c.Base != nil)
}
