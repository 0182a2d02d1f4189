package logs

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const dagSize = "SelectionDAG has "

var (
	phases        = capture.Phases()
	tracePhase    = phaseNumber(capture.Trace)
	selectedPhase = phaseNumber(capture.Selected)
)

func phaseNumber(name string) int {
	return slices.IndexFunc(phases, func(s *capture.Stage) bool { return s.Name == name })
}

// A block gathers what the log says of one SelectionDAG. Leaves get their ids
// when it ends, since the trace names some that the dumps do not.
type block struct {
	capture.Block
	function  string // "" until the log tells
	line      int
	phase     int // the latest
	dumps     []*dump
	steps     []*step
	tree      *dump // of a "Cannot select"
	failure   *capture.Failure
	highestID int
	addresses map[string]int
	typeLists typeLists
}

// A dump is one printing of a DAG.
type dump struct {
	phase   int
	guessed bool // the header is missing
	line    int
	size    int // as LLVM counted, leaves included
	nodes   []*printed
	ended   bool // by a blank line
}

// id numbers addresses in the order they appear.
func (b *block) id(name string) int {
	if name[0] == 't' {
		id, _, _ := cutNumber(name[1:])
		b.highestID = max(b.highestID, id)
		return id
	}
	id, known := b.addresses[name]
	if !known {
		if b.addresses == nil {
			b.addresses = map[string]int{}
		}
		b.highestID++
		id, b.addresses[name] = b.highestID, b.highestID
	}
	return id
}

func parsePhaseHeader(line string) (phase int, place string, ok bool) {
	if place, found := strings.CutPrefix(line, "===== Instruction selection begins:"); found {
		return tracePhase, place, true
	}
	if line == "" || line[0] < 'I' || line[0] > 'V' {
		return 0, "", false
	}
	for i, s := range phases {
		if place, found := strings.CutPrefix(line, s.Title); found && i != tracePhase && strings.HasPrefix(place, ":") {
			return i, place[1:], true
		}
	}
	return 0, "", false
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'")

// beginPhase takes a header's "%bb.0 'function:block'".
func (r *reader) beginPhase(phase int, place string) {
	number, names, _ := cutNumber(strings.TrimLeft(place, " %bB.#"))
	names = strings.TrimSuffix(strings.TrimPrefix(straightQuotes.Replace(names), " '"), "'")
	function, name := "", names
	if phase != tracePhase {
		// Either name may hold a colon.
		function = r.currentName()
		if len(names) > len(function) && names[len(function)] == ':' && strings.HasPrefix(names, function) {
			name = names[len(function)+1:]
		} else {
			function, name, _ = strings.Cut(names, ":")
		}
	}
	b := r.block
	if b != nil && b.Number < 0 && phase > 0 {
		b.Number = number
		if len(b.dumps) == 1 && b.dumps[0].guessed && b.phase == 0 {
			b.phase = phaseBefore(phase)
			b.dumps[0].phase = b.phase
		}
	}
	if b == nil || phase <= b.phase || b.Number != number || function != "" && b.function != "" && function != b.function {
		b = r.beginBlock()
	}
	b.Number, b.Name, b.phase, r.dump = number, name, phase, nil
	if function != "" {
		b.function = function
		r.enter(function)
	}
	if phase != tracePhase {
		r.beginDump(false)
	}
}

// phaseBefore is the likeliest phase to have been printed before another.
func phaseBefore(phase int) int {
	switch phases[phase].Name {
	case capture.Legalized, capture.VectorLegalized:
		return phaseNumber(capture.TypeLegalized)
	case capture.Selected:
		return phaseNumber(capture.LegalCombined)
	}
	return phase - 1
}

func (r *reader) beginBlock() *block {
	r.endBlock()
	r.block = &block{Block: capture.Block{Number: -1}, line: r.number, typeLists: r.typeLists}
	return r.block
}

func (r *reader) beginDump(guessed bool) {
	r.dump = &dump{phase: r.block.phase, guessed: guessed, line: r.number}
	r.block.dumps = append(r.block.dumps, r.dump)
}

// dagLine reads a line of SelectionDAG's, and reports whether it was one.
func (r *reader) dagLine(line string) bool {
	if startsNode(line) {
		return r.nodeLine(line)
	}
	if r.traceLine(line) {
		return true
	}
	if phase, place, isHeader := parsePhaseHeader(line); isHeader {
		r.beginPhase(phase, place)
		return true
	}
	switch {
	case strings.HasPrefix(line, dagSize):
		if r.dump == nil || len(r.dump.nodes) > 0 {
			r.beginHeadless()
		}
		r.dump.size, _, _ = cutNumber(line[len(dagSize):])
	case strings.HasPrefix(line, "=== ") && !strings.HasSuffix(line, "=="):
		r.endBlock()
		r.enter(line[4:])
	case strings.HasPrefix(line, "Total amount of phi nodes"):
		r.dump = nil
	case strings.HasSuffix(line, ": <multiple use>"):
	case hasAnyPrefix(line, "===== Instruction selection ends", "FastISel is ", "Enabling fast-isel"):
	case strings.HasPrefix(line, "Node ") && strings.Contains(line, " : (0x"):
	default:
		if r.dump != nil && r.dump.ended { // What other passes print may name nodes too.
			r.dump = nil
		}
		return false
	}
	return true
}

func (r *reader) beginHeadless() {
	r.beginBlock()
	r.beginDump(true)
	r.note(headless, r.number)
}

func (r *reader) nodeLine(line string) bool {
	if r.dump == nil {
		if r.block != nil || len(r.functions) > 0 {
			return false
		}
		r.beginHeadless()
	}
	if p := r.wrappedNode(line); p != nil {
		r.dump.nodes = append(r.dump.nodes, p)
		// The root comes last, and two blank lines follow it.
		ahead := r.scanner
		_, next := splitMargin(ahead.take())
		if r.dump.ended = next == ""; r.dump.ended {
			_, next = splitMargin(ahead.take())
			r.dump.ended = !startsNode(next)
		}
	}
	return true
}

// wrappedNode reads a node that mail may have broken over a few lines.
func (r *reader) wrappedNode(line string) *printed {
	start := r.scanner
	for range 4 {
		if p := r.block.parseNode(line); p != nil {
			return p
		}
		_, next := splitMargin(r.take())
		if next == "" || startsNode(next) || opensLog(next) || isFence(next) {
			break
		}
		line += " " + next
	}
	r.scanner = start
	r.note(unreadable, r.number)
	return nil
}

// endBlock turns the block's dumps and trace into stages.
func (r *reader) endBlock() {
	b := r.block
	r.block, r.dump = nil, nil
	if b == nil {
		return
	}
	b.dumps = slices.DeleteFunc(b.dumps, func(d *dump) bool { return len(d.nodes) == 0 })
	if len(b.dumps) == 0 && len(b.steps) == 0 && b.tree == nil {
		r.note(cutShort, b.line)
		return
	}
	if b.function == "" {
		b.function = r.currentName()
	}
	current, f := r.function, r.enter(b.function)
	if current != nil {
		r.function = current
	}
	if f.phases == nil {
		f.phases, f.phasesAt = capture.Phases(), len(f.Stages)
	}
	index := len(f.Blocks)
	b.Number = max(b.Number, 0)
	f.Blocks = append(f.Blocks, b.Block)

	ids := newLeafIDs(b)
	dags := make([]*capture.DAG, len(phases))
	var found *capture.DAG // what selection started from
	for _, d := range b.dumps {
		dag, unknown := ids.resolve(d.nodes, d.nodes[len(d.nodes)-1].ID)
		if unknown {
			r.note(undefined, d.line)
		} else if missing := d.size - len(dag.Nodes); missing > 0 && missing > lookalikes(dag) {
			r.note(incomplete, d.line)
		}
		dags[d.phase] = dag
		if d.phase < tracePhase {
			found = dag
		}
	}
	markMachineNodes(dags)
	if found == nil && b.tree != nil {
		found, _ = ids.resolve(b.tree.nodes, b.tree.nodes[0].ID)
		r.note(treeOnly, b.tree.line)
	}
	if len(b.steps) > 0 {
		dags[tracePhase] = replay(b, ids, found, dags[selectedPhase])
	}
	for phase, dag := range dags {
		if dag != nil {
			dag.Block = index
			f.phases[phase].DAGs = append(f.phases[phase].DAGs, dag)
		}
	}
	switch {
	case b.failure != nil:
		b.failure.Function = f.Name
		if len(b.steps) > 0 {
			b.failure.Node = &capture.Place{Block: index, ID: b.steps[len(b.steps)-1].root.ID}
		}
	case dags[selectedPhase] == nil && !r.more():
		r.note(cutShort, r.number)
	case dags[0] == nil || dags[phaseNumber(capture.LegalCombined)] == nil || dags[selectedPhase] == nil:
		r.note(phasesMissing, b.line)
	}
}

// needsNoSelection reports whether a node of that opcode can outlive selection.
func needsNoSelection(opcode string) bool {
	switch opcode {
	case "EntryToken", "TokenFactor", "CopyToReg", "CopyFromReg", "Register", "RegisterMask", "BasicBlock",
		"MDNode", "MCSymbol", "SrcValue", "ValueType", "Constant", "ConstantFP", "undef", "poison", "eh_label", "annotation_label",
		"lifetime.start", "lifetime.end", "pseudoprobe", "inlineasm", "inlineasm_br", "handlenode", "DeactivationSymbol", unknownOpcode:
		return true
	}
	return hasAnyPrefix(opcode, "Target", "OpaqueTarget")
}

// markMachineNodes goes by what selection left, because a name does not tell.
// Lowering makes some machine nodes early, and they keep their id and opcode.
func markMachineNodes(dags []*capture.DAG) {
	if dags[selectedPhase] == nil {
		return
	}
	selected := dags[selectedPhase].Index()
	for _, dag := range dags {
		if dag == nil {
			continue
		}
		for i := range dag.Nodes {
			n := &dag.Nodes[i]
			if last := selected[n.ID]; last != nil && last.Opcode == n.Opcode {
				n.Machine = !needsNoSelection(n.Opcode) && !strings.Contains(n.Opcode, "ISD::")
			}
		}
	}
}
