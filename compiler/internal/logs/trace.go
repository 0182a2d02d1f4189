package logs

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A step is what the log says of the selection of one node.
type step struct {
	root      *printed
	made      []*printed // by "Created node" and "Morphed node"
	matcher   []string
	usedTable bool
	morphed   bool // the last of made is the result
	complete  bool
	failed    bool
}

// traceLine reads a line of the matcher's, and reports whether it was one.
func (r *reader) traceLine(line string) bool {
	switch line[0] {
	case 'I', 'S', 'M', 'C', 'O', 'T', 'D', 'E':
	default:
		return false
	}
	var s *step
	if b := r.block; b != nil && b.phase == tracePhase && len(b.steps) > 0 {
		s = b.steps[len(b.steps)-1]
	}
	if hasAnyPrefix(line, "Match failed at ", "Continuing at ", "Skipped scope entry ", "Initial Opcode index ",
		"TypeSwitch[", "OpcodeSwitch ", "Dropping mem operands", "Expected MemSDNode ") {
		if s != nil {
			s.matcher = append(s.matcher, line)
		}
		return true
	}
	label, node, _ := strings.Cut(strings.TrimPrefix(line, "ISEL: "), ": ")
	switch label {
	case "Starting selection on root node":
		r.beginStep(node)
	case "Selecting": // by the target, up to LLVM 5
		if !startsNode(node) {
			return false
		}
		if id, _, _ := cutID(node); s == nil || s.usedTable || s.root.ID != r.block.id(id) {
			r.beginStep(node)
		}
	case "Starting pattern match on root node":
		if id, _, ok := cutID(node); s == nil || !ok || s.usedTable || s.root.ID != r.block.id(id) {
			s = r.beginStep(node)
		}
		fallthrough
	case "Starting pattern match":
		if s != nil {
			s.usedTable = true
		}
	case "Created node", "Morphed node":
		if s == nil {
			break
		}
		if p := r.wrappedNode(node); p != nil {
			p.Machine = true
			s.made, s.morphed = append(s.made, p), label == "Morphed node"
		}
	case "Match complete!":
		if s != nil {
			s.complete = true
		}
	default:
		return false
	}
	return true
}

func (r *reader) beginStep(node string) *step {
	b := r.block
	if b == nil || b.phase > tracePhase {
		b = r.beginBlock()
		r.note(headless, r.number)
	}
	if len(b.dumps) == 1 && b.dumps[0].guessed {
		b.dumps[0].phase = phaseBefore(tracePhase)
	}
	b.phase, r.dump = tracePhase, nil
	root := r.wrappedNode(node)
	if root == nil {
		return nil
	}
	s := &step{root: root}
	b.steps = append(b.steps, s)
	return s
}

// replay makes the trace stage's DAG. Either of found and selected may be nil.
func replay(b *block, ids *leafIDs, found, selected *capture.DAG) *capture.DAG {
	if found == nil { // The steps show each node that they visit.
		roots := make([]*printed, len(b.steps))
		for i, s := range b.steps {
			roots[len(roots)-1-i] = new(*s.root)
		}
		found, _ = ids.resolve(roots, b.steps[0].root.ID)
	}
	dag := &capture.DAG{Root: found.Root, Nodes: slices.Clone(found.Nodes), Trace: make([]capture.Selection, len(b.steps))}
	g := newGraph(found, selected, ids, b.steps)
	for i, s := range b.steps {
		g.step = i
		t := &dag.Trace[i]
		t.Node, t.Matcher = *g.put(s.root), s.matcher
		g.decide(s, t)
		g.sweep()
		if i == len(b.steps)-1 && selected != nil {
			g.become(selected)
		}
		t.Edit = g.takeEdit()
		t.Results = slices.DeleteFunc(t.Results, func(id int) bool { return g.nodes[id] == nil })
	}
	return dag
}

// decide finds a step's outcome. Of hand-written selection, only the selected DAG tells.
func (g *graph) decide(s *step, t *capture.Selection) {
	id, last := t.Node.ID, g.selected[t.Node.ID]
	t.By = capture.HandWritten
	if s.usedTable {
		t.By = capture.Pattern
	}
	var made *capture.Node
	for _, p := range s.made {
		made = g.put(p)
	}
	switch {
	case s.failed:
		t.Outcome, t.By = capture.Unselectable, ""
	case s.morphed && made.ID == id:
		t.Outcome, t.Results = capture.Morphed, []int{id}
		g.moveChain(&t.Node, made)
	case made != nil || s.complete:
		t.Outcome, t.Results = capture.Replaced, g.replace(&t.Node, made)
	case last != nil && last.Opcode != t.Node.Opcode:
		t.Outcome, t.Results = capture.Morphed, []int{id}
		g.moveChain(&t.Node, g.adopt(last))
	case last != nil || g.selected == nil || t.Node.Machine || needsNoSelection(t.Node.Opcode) && !hasAnyPrefix(t.Node.Opcode, "Constant", "undef", "poison"):
		t.Outcome, t.By = capture.Kept, ""
	default:
		t.Outcome, t.Results = capture.Replaced, g.replace(&t.Node, nil)
	}
	if t.Outcome == capture.Morphed || t.Outcome == capture.Replaced {
		g.replaceFolded(&t.Node)
	}
}
