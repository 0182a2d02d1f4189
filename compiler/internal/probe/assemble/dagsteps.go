package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// A journal gathers what has happened to a DAG since the last step.
type journal struct {
	changed      []capture.Node
	before       map[int]*capture.Node // what changed or went, as it was; nil for a new node
	replacements []report.Replacement
	leafUsers    map[int][]int
}

// A history is the part of a block that only a detailed compile has.
type history struct {
	journal
	rewrites []capture.Rewrite // of the phase under way
	descents []capture.Descent // the same, without their stage
}

// takeLineageEvent returns false for an event that is not about rewrites and lineage.
func (a *Assembler) takeLineageEvent(event report.Event) bool {
	switch e := event.(type) {
	case report.Instruction:
		a.addInstruction(e)
	case report.InstructionIDs:
		a.functions[e.Function].irIDs = e.IDs
	case report.Built:
		a.addBuilt(e)
	case report.Replacement:
		a.block.noteReplacement(e)
	case report.LeafUsers:
		a.block.noteLeafUsers(e.Leaf, e.Users)
	case report.Rewrite:
		actions := a.takeActions()
		if r := a.block.endRewrite(capture.Rewrite{Visited: e.Visited, By: e.By, Action: e.Action}, e.Root, e.Removed, a.phase == capture.VectorLegalized); r != nil {
			r.Site = a.siteOfRewrite(r, actions)
		}
	default:
		return a.takeMachineEvent(event)
	}
	return true
}

func irValue(id int) capture.Value { return capture.Value{Kind: capture.KindIR, ID: id} }

// addInstruction notes where an IR instruction came from.
func (a *Assembler) addInstruction(e report.Instruction) {
	descent := capture.Descent{Value: irValue(e.ID), Line: e.Line, Inferred: e.IsInferred, Stage: capture.Input}
	for _, id := range e.From {
		descent.From = append(descent.From, irValue(id))
	}
	if a.pass != nil {
		descent.Stage = a.pass.name
	}
	f := a.functions[e.Function]
	f.Lineage = append(f.Lineage, descent)
}

// addBuilt notes the IR instruction behind each node of the initial DAG.
func (a *Assembler) addBuilt(nodes report.Built) {
	b := a.block
	b.history = &history{}
	for _, n := range nodes {
		descent := capture.Descent{Value: b.value(n.ID), Stage: capture.Initial, Inferred: n.IsInferred}
		if n.Instruction > 0 {
			descent.From = []capture.Value{irValue(n.Instruction)}
		}
		if !isShared(b.nodes[n.ID]) {
			a.function.Lineage = append(a.function.Lineage, descent)
		}
	}
}

func (b *block) value(id int) capture.Value {
	return capture.Value{Kind: capture.KindDAG, Block: b.index, ID: id}
}

func (b *block) noteReplacement(r report.Replacement) {
	if b != nil && b.history != nil {
		b.history.replacements = append(b.history.replacements, r)
	}
}

func (b *block) noteLeafUsers(leaf int, users []int) {
	if b == nil || b.history == nil {
		return
	}
	if b.history.leafUsers == nil {
		b.history.leafUsers = map[int][]int{}
	}
	b.history.leafUsers[leaf] = append(b.history.leafUsers[leaf], users...)
}

// noteChange must see a node before the block does.
func (b *block) noteChange(n capture.Node) {
	if b.history == nil {
		return
	}
	was, existed := b.nodes[n.ID]
	switch {
	case !existed:
		b.history.remember(n.ID, nil)
	case sameNode(was, n):
		return
	default:
		b.history.remember(n.ID, &was)
	}
	b.history.changed = append(b.history.changed, n)
}

func (b *block) remove(id int) {
	if was, existed := b.nodes[id]; existed && b.history != nil {
		b.history.remember(id, &was)
	}
	delete(b.nodes, id)
}

func (b *block) removeAllBut(dag *capture.DAG) {
	living := dag.Index()
	for id := range b.nodes {
		if living[id] == nil {
			b.remove(id)
		}
	}
}

func (j *journal) remember(id int, was *capture.Node) {
	if j.before == nil {
		j.before = map[int]*capture.Node{}
	}
	if _, known := j.before[id]; !known {
		j.before[id] = was
	}
}

// endRewrite keeps and returns a step if it had an effect. Where LLVM does not say what
// replaced the visited node, mayInfer allows a guess.
func (b *block) endRewrite(r capture.Rewrite, root int, removed []int, mayInfer bool) *capture.Rewrite {
	for _, id := range removed {
		b.remove(id)
	}
	e := b.takeEffect()
	r.Changed, r.Removed = e.changed, removed
	if root != b.root {
		r.Root, b.root = &root, root
	}
	if visited, existed := e.was(r.Visited); existed {
		r.Opcode, r.Results = visited.Opcode, e.successors(r.Visited)
	}
	// A visit that came to nothing is not to blame for dead nodes that go after it.
	if r.Opcode == "" || len(r.Changed)+len(e.replacements) == 0 {
		r = capture.Rewrite{Visited: -1, Edit: r.Edit}
	}
	if len(r.Changed)+len(r.Removed)+len(r.Results) == 0 && r.Root == nil {
		return nil
	}
	inferred := mayInfer && len(r.Results) == 0
	if inferred {
		r.Results = e.unusedNewNodes()
	}
	if _, survives := b.nodes[r.Visited]; survives && len(r.Results) == 0 && e.before[r.Visited] != nil {
		r.Results = []int{r.Visited}
	}
	h := b.history
	h.rewrites = append(h.rewrites, r)
	h.descents = append(h.descents, e.descents(r.Visited, r.Results, len(h.rewrites), inferred)...)
	return &h.rewrites[len(h.rewrites)-1]
}

// endSelection notes where the nodes of a finished selection step came from.
func (a *Assembler) endSelection() {
	b := a.block
	if b.history == nil {
		return
	}
	s := &b.trace.Trace[len(b.trace.Trace)-1]
	if actions := a.takeActions(); s.By == capture.HandWritten {
		s.Site = a.siteOfSelection(s, actions)
	}
	a.addLineage(b.takeEffect().descents(s.Node.ID, s.Results, len(b.trace.Trace), false))
}

// endPhase gives a phase's DAG its steps. A target changes the DAG outside any
// step too, before and after selection.
func (a *Assembler) endPhase(dag *capture.DAG) {
	b := a.block
	h := b.history
	if h == nil {
		return
	}
	dag.Rewrites = h.rewrites
	if len(h.replacements) > 0 {
		b.removeAllBut(dag)
	}
	a.addLineage(h.descents)
	a.addLineage(b.takeEffect().descents(-1, nil, 0, false))
	h.rewrites, h.descents = nil, nil
}

func (a *Assembler) addLineage(descents []capture.Descent) {
	for _, descent := range descents {
		descent.Stage = a.phase
		a.function.Lineage = append(a.function.Lineage, descent)
	}
}

// keepInterruptedPhase shows a phase that never ended as its last step left it.
func (a *Assembler) keepInterruptedPhase() {
	b := a.block
	if b == nil || b.history == nil || len(b.history.rewrites) == 0 || a.function == nil {
		return
	}
	stage := a.function.phase(a.phase)
	if stage == nil {
		return
	}
	dag := &capture.DAG{Block: b.index, Root: b.root}
	for id, n := range b.nodes {
		if _, unfinished := b.history.before[id]; !unfinished {
			dag.Nodes = append(dag.Nodes, n)
		} else if was := b.history.before[id]; was != nil {
			dag.Nodes = append(dag.Nodes, *was)
		}
	}
	slices.SortFunc(dag.Nodes, func(a, b capture.Node) int { return a.ID - b.ID })
	b.history.journal = journal{}
	a.endPhase(dag)
	stage.DAGs = append(stage.DAGs, dag)
}
