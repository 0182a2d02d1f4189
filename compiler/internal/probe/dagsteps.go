package probe

import (
	"reflect"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A journal gathers what has happened to a DAG since the last step.
type journal struct {
	changed      []capture.Node
	before       map[int]*capture.Node // what changed or went, as it was; nil for a new node
	replacements []replacement
	leafUsers    map[int][]int
}

// A replacement says that one node took over a result of another.
type replacement struct {
	from, to int
	isChain  bool
}

// A history is the part of a block that only a detailed compile has.
type history struct {
	journal
	rewrites []capture.Rewrite // of the phase under way
	descents []capture.Descent // the same, without their stage
}

// authors are in the order of the Author enums of src/Rewrites.cpp and src/GlobalISel.cpp.
var authors = []capture.Author{"", capture.TargetCode, capture.GenericCode}

func (d *decoder) historyEvent(tag byte) {
	switch tag {
	case tagBuilt:
		d.readBuilt()
	case tagReplacement:
		r := replacement{from: d.number(), to: d.number(), isChain: d.flag()}
		d.block.noteReplacement(r)
	case tagLeafUsers:
		leaf, users := d.number(), list(&d.report, d.number)
		d.block.noteLeafUsers(leaf, users)
	case tagRewrite:
		rewrite := capture.Rewrite{Visited: d.number() - 1, By: authors[d.number()], Action: d.text()}
		root, removed := d.number(), list(&d.report, d.number)
		d.block.endRewrite(rewrite, root, removed, d.phase == "vector-legalized")
	}
}

// readBuilt reads the IR instruction behind each node of the initial DAG.
func (d *decoder) readBuilt() {
	b := d.block
	b.history = &history{}
	for _, descent := range list(&d.report, func() capture.Descent {
		descent := capture.Descent{Value: b.value(d.number()), Stage: "initial"}
		if instruction := d.number(); instruction > 0 {
			descent.From = []capture.Value{irValue(instruction)}
		}
		descent.Inferred = d.flag()
		return descent
	}) {
		if !isShared(b.nodes[descent.Value.ID]) {
			d.function.Lineage = append(d.function.Lineage, descent)
		}
	}
}

func (b *block) value(id int) capture.Value {
	return capture.Value{Kind: capture.KindDAG, Block: b.index, ID: id}
}

func (b *block) noteReplacement(r replacement) {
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
	case reflect.DeepEqual(was, n):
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

// endRewrite keeps a step if it had an effect. Where LLVM does not say what
// replaced the visited node, mayInfer allows a guess.
func (b *block) endRewrite(r capture.Rewrite, root int, removed []int, mayInfer bool) {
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
		return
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
}

// endSelection notes where the nodes of a finished selection step came from.
func (d *decoder) endSelection() {
	b := d.block
	if b.history == nil {
		return
	}
	s := b.trace.Trace[len(b.trace.Trace)-1]
	d.addLineage(b.takeEffect().descents(s.Node.ID, s.Results, len(b.trace.Trace), false))
}

// endPhase gives a phase's DAG its steps. A target changes the DAG outside any
// step too, before and after selection.
func (d *decoder) endPhase(dag *capture.DAG) {
	b := d.block
	h := b.history
	if h == nil {
		return
	}
	dag.Rewrites = h.rewrites
	if len(h.replacements) > 0 {
		b.removeAllBut(dag)
	}
	d.addLineage(h.descents)
	d.addLineage(b.takeEffect().descents(-1, nil, 0, false))
	h.rewrites, h.descents = nil, nil
}

func (d *decoder) addLineage(descents []capture.Descent) {
	for _, descent := range descents {
		descent.Stage = d.phase
		d.function.Lineage = append(d.function.Lineage, descent)
	}
}

// keepInterruptedPhase shows a phase that never ended as its last step left it.
func (d *decoder) keepInterruptedPhase() {
	b := d.block
	if b == nil || b.history == nil || len(b.history.rewrites) == 0 || d.function == nil {
		return
	}
	stage := d.function.phase(d.phase)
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
	d.endPhase(dag)
	stage.DAGs = append(stage.DAGs, dag)
}
