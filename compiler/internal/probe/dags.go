package probe

import (
	"reflect"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A block is the DAG that LLVM is working on. The probe reports a node only
// when it changes, so stages share the nodes' slices and strings.
type block struct {
	index int // into Function.Blocks
	nodes map[int]capture.Node
	root  int
	trace *capture.DAG
	step  *step // the selection under way

	history *history // nil unless the compile is detailed
}

// A step gathers the events of one Selection.
type step struct {
	*capture.Selection
	usedTable bool
	before    map[int]capture.Node // the nodes that it changed or removed, as they were
	merged    map[int]int          // nodes that gave way to an equal one
}

var checkKinds = []capture.CheckKind{capture.SubtargetPredicate, capture.NodePredicate, capture.ComplexPattern}

func newBlock(index int) *block { return &block{index: index, nodes: map[int]capture.Node{}} }

func (d *decoder) readBlock() {
	number, name := d.number(), d.text()
	d.block = newBlock(len(d.function.Blocks))
	d.function.Blocks = append(d.function.Blocks, capture.Block{Name: name, Number: number})
	if d.archive != nil {
		d.endPackedBlock()
		d.packing = &packedBlock{index: d.block.index}
	}
}

func (d *decoder) dagEvent(tag byte) {
	b := d.block
	switch tag {
	case tagPhase:
		d.phase = d.text()
	case tagNode:
		b.update(d.readNode())
	case tagDAG:
		d.readDAG()
	case tagSelect:
		// It stays Unselectable unless the report says how the step ended.
		b.trace.Trace = append(b.trace.Trace, capture.Selection{Node: b.nodes[d.number()], Outcome: capture.Unselectable})
		b.step = &step{Selection: &b.trace.Trace[len(b.trace.Trace)-1], before: map[int]capture.Node{}, merged: map[int]int{}}
	case tagTable:
		if b.selecting() {
			b.step.usedTable = true
		}
	case tagCheck:
		check := capture.Check{Kind: checkKinds[d.number()], Number: d.number(), Node: new(d.number()), Holds: d.flag()}
		if check.Kind == capture.SubtargetPredicate {
			check.Node = nil
		}
		if b.selecting() {
			b.step.Checks = append(b.step.Checks, check)
		}
	case tagMerge:
		gone, equal := d.number(), d.number()
		b.noteReplacement(replacement{from: gone, to: equal})
		if b.selecting() {
			b.step.merged[gone] = equal
		}
	case tagEdit:
		b.endStep(d.number(), list(&d.report, d.number), d.fatal != nil)
		d.endSelection()
	case tagBuilt, tagReplacement, tagLeafUsers, tagRewrite:
		d.historyEvent(tag)
	default:
		panic(unknownTag(tag))
	}
}

func (b *block) selecting() bool { return b != nil && b.step != nil }

func (d *decoder) readNode() capture.Node {
	n := capture.Node{ID: d.number(), Opcode: d.word(), Machine: d.flag(), Divergent: d.flag(), Types: d.readTypes()}
	n.Flags, n.Detail = splitFlags(withoutAddresses(d.word()))
	n.Operands = list(&d.report, func() capture.Operand { return capture.Operand{Node: d.number(), Result: d.number()} })
	n.Memory = list(&d.report, func() string { return withoutAddresses(d.text()) })
	return n
}

func (d *decoder) readTypes() []string {
	spelling := d.word()
	if d.types[spelling] == nil {
		d.types[spelling] = strings.Split(spelling, ",")
	}
	return d.types[spelling]
}

// splitFlags parts what SDNode::print_details prints. The flags come first,
// and no detail starts with a space and a small letter.
func splitFlags(details string) (flags []string, rest string) {
	for strings.HasPrefix(details, " ") {
		after := strings.TrimLeft(details[1:], "abcdefghijklmnopqrstuvwxyz")
		flag := details[1 : len(details)-len(after)]
		if flag == "" {
			break
		}
		flags, details = append(flags, flag), after
	}
	return flags, details
}

func (b *block) update(n capture.Node) {
	b.noteChange(n)
	if b.selecting() {
		was, existed := b.nodes[n.ID]
		if existed && reflect.DeepEqual(was, n) {
			return
		}
		if existed {
			b.step.before[n.ID] = was
		}
		b.step.Changed = append(b.step.Changed, n)
	}
	b.nodes[n.ID] = n
}

func (d *decoder) readDAG() {
	b, f := d.block, d.function
	dag := &capture.DAG{Block: b.index, Root: d.number()}
	dag.Nodes = list(&d.report, func() capture.Node { return b.nodes[d.number()] })
	d.endPhase(dag)
	stage := f.phase(d.phase)
	stage.DAGs = append(stage.DAGs, dag)
	b.root = dag.Root
	if stage.Kind == capture.KindTrace {
		b.trace = dag
	}
}

// phase returns the stage of a DAG phase, or nil if there is none of that name.
func (f *function) phase(name string) *capture.Stage {
	i := slices.Index(phaseNames, name)
	if i < 0 {
		return nil
	}
	if f.phases == nil {
		f.phases = make([]*capture.Stage, len(phaseNames))
	}
	if f.phases[i] == nil {
		f.phases[i] = new(*emptyPhases[i])
	}
	return f.phases[i]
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
