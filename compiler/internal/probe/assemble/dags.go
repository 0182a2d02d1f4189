package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// A block is the DAG that LLVM is working on. The probe reports a node only
// when it changes, so stages share the nodes' slices and strings.
type block struct {
	index int // into Function.Blocks
	nodes map[int]capture.Node
	root  int
	last  []capture.Node // the latest DAG's, until a node changes
	trace *capture.DAG
	step  *step // the selection under way

	facts     map[int]capture.NodeFacts
	lastFacts []capture.NodeFacts // the latest DAG's, until a node or a fact changes

	history *history // nil unless the compile is detailed
}

// A step gathers the events of one Selection.
type step struct {
	*capture.Selection
	usedTable  bool
	matchStart int                  // the first of the Checks that the latest match made
	before     map[int]capture.Node // the nodes that it changed or removed, as they were
	merged     map[int]int          // nodes that gave way to an equal one
}

// takeDAGEvent returns false for an event that is not about SelectionDAGs.
func (a *Assembler) takeDAGEvent(event report.Event) bool {
	b := a.block
	switch e := event.(type) {
	case capture.Check:
		if b.selecting() {
			b.step.Checks = append(b.step.Checks, e)
		}
	case capture.MatcherTable:
		a.function.MatcherTable = &e
	case capture.Match:
		if b.selecting() {
			b.step.addMatch(e)
		}
	case capture.NodeFacts:
		b.addFacts(e)
	case capture.Node:
		b.update(e)
	case capture.Block:
		a.block = &block{index: len(a.function.Blocks), nodes: map[int]capture.Node{}}
		a.function.Blocks = append(a.function.Blocks, e)
	case report.Phase:
		a.phase = string(e)
	case report.DAG:
		a.addDAG(e)
	case report.Select:
		// It stays Unselectable unless the report says how the step ended.
		b.trace.Trace = append(b.trace.Trace, capture.Selection{Node: b.nodes[int(e)], Outcome: capture.Unselectable})
		b.step = &step{Selection: &b.trace.Trace[len(b.trace.Trace)-1], before: map[int]capture.Node{}, merged: map[int]int{}}
	case report.Table:
		if b.selecting() {
			b.step.usedTable, b.step.matchStart = true, len(b.step.Checks)
		}
	case report.Merge:
		b.noteReplacement(report.Replacement{From: e.Gone, To: e.Equal})
		if b.selecting() {
			b.step.merged[e.Gone] = e.Equal
		}
	case report.Edit:
		b.endStep(e.Root, e.Removed, a.fatal != nil)
		a.endSelection()
	default:
		return false
	}
	return true
}

func (b *block) selecting() bool { return b != nil && b.step != nil }

func (s *step) addMatch(m capture.Match) {
	s.Matches = append(s.Matches, m)
	if m.Unknown { // The offsets came from the same replay.
		for i := s.matchStart; i < len(s.Checks); i++ {
			s.Checks[i].Offset = 0
		}
	}
}

func (b *block) addFacts(facts capture.NodeFacts) {
	if b.facts == nil {
		b.facts = map[int]capture.NodeFacts{}
	}
	b.facts[facts.Node], b.lastFacts = facts, nil
}

func (b *block) factsOf(nodes []capture.Node) []capture.NodeFacts {
	if b.lastFacts == nil && b.facts != nil {
		b.lastFacts = make([]capture.NodeFacts, 0, min(len(nodes), len(b.facts)))
		for i := range nodes {
			if facts, known := b.facts[nodes[i].ID]; known && facts != (capture.NodeFacts{Node: facts.Node}) {
				b.lastFacts = append(b.lastFacts, facts)
			}
		}
	}
	return b.lastFacts
}

func (b *block) update(n capture.Node) {
	b.last = nil
	b.noteChange(n)
	if b.selecting() {
		was, existed := b.nodes[n.ID]
		if existed && sameNode(was, n) {
			return
		}
		if existed {
			b.step.before[n.ID] = was
		}
		b.step.Changed = append(b.step.Changed, n)
	}
	b.nodes[n.ID] = n
}

func (a *Assembler) addDAG(e report.DAG) {
	b, f := a.block, a.function
	// Many phases change nothing, and those share their nodes.
	if !slices.EqualFunc(b.last, e.Nodes, func(n capture.Node, id int) bool { return n.ID == id }) {
		b.last, b.lastFacts = make([]capture.Node, len(e.Nodes)), nil
		for i, id := range e.Nodes {
			b.last[i] = b.nodes[id]
		}
	}
	dag := &capture.DAG{Block: b.index, Root: e.Root, Nodes: b.last}
	if a.phase != capture.Selected {
		dag.Facts = b.factsOf(dag.Nodes)
	}
	a.endPhase(dag)
	stage := f.phase(a.phase)
	stage.DAGs = append(stage.DAGs, dag)
	b.root = dag.Root
	if stage.Kind == capture.KindTrace {
		b.trace = dag
	}
}

var phases = capture.Phases()

// phaseIndex returns -1 for a name that is no DAG phase's.
func phaseIndex(name string) int {
	return slices.IndexFunc(phases, func(phase *capture.Stage) bool { return phase.Name == name })
}

// phase returns the stage of a DAG phase, or nil if there is none of that name.
func (f *function) phase(name string) *capture.Stage {
	i := phaseIndex(name)
	if i < 0 {
		return nil
	}
	if f.phases == nil {
		f.phases = capture.Phases()
	}
	return f.phases[i]
}

func sameNode(a, b capture.Node) bool {
	return a.Opcode == b.Opcode && a.Detail == b.Detail && a.Divergent == b.Divergent && a.Machine == b.Machine &&
		slices.Equal(a.Types, b.Types) && slices.Equal(a.Operands, b.Operands) && slices.Equal(a.Flags, b.Flags) && slices.Equal(a.Memory, b.Memory)
}

func (b *block) endStep(root int, removed []int, interrupted bool) {
	s, id := b.step, b.step.Node.ID
	s.Removed = removed
	for _, gone := range removed {
		s.before[gone] = b.nodes[gone]
		b.remove(gone)
	}
	successors := b.successors(root)
	if root != b.root {
		s.Root, b.root = &root, root
	}
	if interrupted {
		return
	}
	b.step = nil

	now, survives := b.nodes[id]
	switch {
	case survives && now.Opcode != s.Node.Opcode:
		s.Outcome, s.Results = capture.Morphed, append([]int{id}, successors...)
	case !survives || len(successors) > 0:
		s.Outcome, s.Results = capture.Replaced, successors
	default:
		s.Outcome = capture.Kept
		return
	}
	s.By = capture.HandWritten
	if s.usedTable {
		s.By = capture.Pattern
	}
}

// successors returns the nodes that the selected node's users now have in its
// place, in the order of the values that they give.
func (b *block) successors(root int) []int {
	s, id := b.step, b.step.Node.ID
	var found []capture.Operand // each new node, with the old node's result number
	for user, was := range s.before {
		now := b.nodes[s.survivor(user)].Operands
		for i, op := range was.Operands {
			if op.Node == id && len(now) == len(was.Operands) {
				found = append(found, capture.Operand{Node: now[i].Node, Result: op.Result})
			}
		}
	}
	slices.SortFunc(found, compareOperands)
	found = append(found, capture.Operand{Node: s.survivor(id)})
	if b.root == id {
		found = append(found, capture.Operand{Node: root})
	}
	var ids []int
	for _, op := range found {
		if _, alive := b.nodes[op.Node]; alive && op.Node != id && !slices.Contains(ids, op.Node) {
			ids = append(ids, op.Node)
		}
	}
	return ids
}

func compareOperands(a, b capture.Operand) int {
	if a.Result != b.Result {
		return a.Result - b.Result
	}
	return a.Node - b.Node
}

// survivor follows a node through its merges.
func (s *step) survivor(id int) int {
	for range len(s.merged) {
		equal, merged := s.merged[id]
		if !merged {
			break
		}
		id = equal
	}
	return id
}
