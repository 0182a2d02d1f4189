package logs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// What stands for a node that the log names and never shows.
const (
	unknownOpcode = "unknown"
	unknownType   = "?"
)

// A leafKey is all that a log tells of an inline leaf. LLVM keeps one node for equal leaves.
type leafKey struct {
	opcode, detail string
	types          *string // lists are shared, so the first element's address will do
}

func keyOf(n *capture.Node) leafKey { return leafKey{n.Opcode, n.Detail, &n.Types[0]} }

// leafIDs gives a block's inline leaves ids that hold across its phases.
type leafIDs struct {
	named    map[leafKey]int // LLVM's own, where the trace tells
	invented map[leafKey]int
	next     int
}

func newLeafIDs(b *block) *leafIDs {
	// A round number keeps clear of the ids that LLVM gave to leaves.
	ids := &leafIDs{named: map[leafKey]int{}, invented: map[leafKey]int{}, next: (b.highestID/1000 + 2) * 1000}
	for _, s := range slices.Backward(b.steps) {
		if s.root.isLeaf() {
			ids.named[keyOf(&s.root.Node)] = s.root.ID
		}
	}
	return ids
}

func (p *printed) isLeaf() bool { return len(p.operands) == 0 && p.IsLeaf() }

// of returns a leaf's id among the given nodes, where its own may have been morphed.
func (ids *leafIDs) of(leaf *capture.Node, nodes capture.Index) int {
	key := keyOf(leaf)
	if id, named := ids.named[key]; named && (nodes[id] == nil || keyOf(nodes[id]) == key) {
		return id
	}
	id, invented := ids.invented[key]
	if !invented {
		id, ids.invented[key] = ids.next, ids.next
		ids.next++
	}
	return id
}

// resolve makes a DAG of printed lines, and reports whether they use nodes that they do not show.
func (ids *leafIDs) resolve(lines []*printed, root int) (dag *capture.DAG, unknown bool) {
	index := make(capture.Index, 2*len(lines))
	ownLine := map[leafKey]int{}
	for _, p := range lines {
		if index[p.ID] == nil {
			index[p.ID] = &p.Node
			if p.isLeaf() {
				ownLine[keyOf(&p.Node)] = p.ID
			}
		}
	}
	order := make([]*capture.Node, 0, 2*len(lines))
	for _, p := range lines {
		if index[p.ID] != &p.Node {
			continue
		}
		n := p.Node
		if len(p.operands) > 0 {
			n.Operands = make([]capture.Operand, len(p.operands))
		}
		for i, op := range p.operands {
			if op.leaf != nil {
				var hasLine bool
				if op.Node, hasLine = ownLine[keyOf(op.leaf)]; !hasLine {
					op.Node = ids.of(op.leaf, index)
				}
			}
			if index[op.Node] == nil {
				from := op.leaf
				if from == nil {
					from, unknown = standIn(op.Operand, &n, i), true
				}
				from.ID, index[op.Node], order = op.Node, from, append(order, from)
			}
			n.Operands[i] = op.Operand
		}
		p.Operands, order = n.Operands, append(order, &p.Node)
	}
	dag = &capture.DAG{Root: root, Nodes: make([]capture.Node, len(order))}
	for i, n := range order {
		dag.Nodes[i] = *n
	}
	return dag, unknown
}

// lookalikes counts the uses of leaves that LLVM may keep apart although they print alike.
func lookalikes(dag *capture.DAG) (count int) {
	alike := map[int]bool{}
	for _, n := range dag.Nodes {
		if n.IsLeaf() && (n.Opcode != "undef" && n.Detail == "" || n.Opcode == "MCSymbol" || strings.Contains(n.Detail, "<unnumbered>") || strings.Contains(n.Detail, "<null>")) {
			alike[n.ID] = true
		}
		for _, op := range n.Operands {
			if alike[op.Node] {
				count++
			}
		}
	}
	return count
}

func standIn(op capture.Operand, user *capture.Node, position int) *capture.Node {
	if op.Node == 0 {
		return &capture.Node{Opcode: "EntryToken", Types: []string{"ch"}}
	}
	types := slices.Repeat([]string{unknownType}, min(op.Result, 7)+1)
	if user.Opcode == "TokenFactor" || position == 0 && !user.Machine && slices.Contains(user.Types, "ch") {
		types[len(types)-1] = "ch"
	}
	return &capture.Node{ID: op.Node, Opcode: unknownOpcode, Types: types, Detail: "<t" + strconv.Itoa(op.Node) + ">"}
}

// numberBlocks turns "BasicBlock<loop 0x55d0>" into the probe's "<loop %bb.2>".
// The number is that of the branch in the selected MIR, or of the one block with that name.
func (f *function) numberBlocks() {
	if f.phases == nil {
		return
	}
	byName, byDetail := map[string]int{}, map[string]int{}
	for _, b := range f.Blocks {
		if number, seen := byName[b.Name]; seen && number != b.Number {
			b.Number = -1
		}
		byName[b.Name] = b.Number
	}
	targets := branchTargets(f.selectedMIR)
	for _, dag := range f.phases[selectedPhase].DAGs {
		var details []string
		for _, n := range dag.Nodes {
			if n.Opcode == "BasicBlock" {
				details = append(details, n.Detail)
			}
		}
		if numbers := targets[f.Blocks[dag.Block].Number]; len(numbers) == len(details) {
			for i, detail := range details {
				byDetail[detail] = numbers[i]
			}
		}
	}
	number := func(n *capture.Node) {
		if n.Opcode != "BasicBlock" {
			return
		}
		at := strings.LastIndex(n.Detail, "0x")
		if at < 1 {
			return
		}
		number, known := byDetail[n.Detail]
		if name := strings.TrimSpace(n.Detail[1:at]); !known && name != "" {
			number, known = byName[name]
		}
		if known && number >= 0 {
			n.Detail = fmt.Sprintf("%s%%bb.%d>", n.Detail[:at], number)
		}
	}
	for _, stage := range f.phases {
		for _, dag := range stage.DAGs {
			for i := range dag.Nodes {
				number(&dag.Nodes[i])
			}
			for i := range dag.Trace {
				s := &dag.Trace[i]
				number(&s.Node)
				for j := range s.Changed {
					number(&s.Changed[j])
				}
			}
		}
	}
}

// branchTargets lists the blocks that each block's instructions name, in order.
func branchTargets(mir string) map[int][]int {
	targets, current := map[int][]int{}, -1
	for line := range strings.Lines(mir) {
		line = strings.TrimSpace(line)
		if isBlockLabel(line) {
			current, _, _ = cutNumber(line[3:])
			continue
		}
		if hasAnyPrefix(line, "successors:", ";", "Successors", "Predecessors") || strings.Contains(line, "PHI ") {
			continue
		}
		for _, mark := range []string{"%bb.", "<BB#"} {
			for _, rest, found := strings.Cut(line, mark); found; _, rest, found = strings.Cut(rest, mark) {
				if number, _, ok := cutNumber(rest); ok {
					targets[current] = append(targets[current], number)
				}
			}
		}
	}
	return targets
}
