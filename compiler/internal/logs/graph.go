package logs

import (
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A graph is a DAG in the course of selection. The log shows the nodes that
// patterns make; who uses them is inferred from the selected DAG. Every operand
// is a node of the graph at all times.
type graph struct {
	nodes    capture.Index
	root     int
	selected capture.Index // nil if the log ends before it
	lastRoot int
	ids      *leafIDs

	steps   []*step
	step    int
	visitAt map[int]int // the step that selects a node
	madeAt  map[int]int // the step that creates a node
	uses    map[int]int
	users   map[int][]use // some may be out of date

	unused  []int                 // candidates for removal
	before  map[int]*capture.Node // what this step touched, as it was
	touched []int
	oldRoot int
	depth   int // of require
	effort  int // left for moving uses, which keeps the work linear
}

// maxDepth bounds the stack. What lies deeper arrives with the last step.
const maxDepth = 1000

type use struct{ user, position int }

func newGraph(found, selected *capture.DAG, ids *leafIDs, steps []*step) *graph {
	g := &graph{
		nodes: found.Index(), root: found.Root, oldRoot: found.Root, ids: ids, steps: steps,
		visitAt: make(map[int]int, len(steps)), madeAt: map[int]int{}, before: map[int]*capture.Node{},
		uses: make(map[int]int, len(found.Nodes)), users: make(map[int][]use, len(found.Nodes)),
		effort: 1<<16 + 32*(len(found.Nodes)+len(steps)),
	}
	if selected != nil {
		g.selected, g.lastRoot = selected.Index(), selected.Root
	}
	for i := range found.Nodes {
		g.link(&found.Nodes[i])
	}
	for i, s := range steps {
		g.visitAt[s.root.ID] = i
		for _, p := range s.made {
			if p.ID != s.root.ID {
				g.madeAt[p.ID] = i
			}
		}
	}
	return g
}

func (g *graph) link(n *capture.Node) {
	for i, op := range n.Operands {
		g.uses[op.Node]++
		g.users[op.Node] = append(g.users[op.Node], use{n.ID, i})
	}
}

func (g *graph) touch(id int) {
	if _, touched := g.before[id]; !touched {
		g.before[id], g.touched = g.nodes[id], append(g.touched, id)
	}
}

// set stores a node, or removes it if n is nil.
func (g *graph) set(id int, n *capture.Node) {
	old := g.nodes[id]
	if sameNode(old, n) {
		return
	}
	g.touch(id)
	if old != nil {
		for _, op := range old.Operands {
			g.uses[op.Node]--
			g.unused = append(g.unused, op.Node)
		}
	}
	if n == nil {
		delete(g.nodes, id)
		return
	}
	g.nodes[id] = n
	g.link(n)
}

func sameNode(a, b *capture.Node) bool {
	return a == b || a != nil && b != nil && a.Opcode == b.Opcode && a.Detail == b.Detail && a.Divergent == b.Divergent && a.Machine == b.Machine &&
		slices.Equal(a.Types, b.Types) && slices.Equal(a.Flags, b.Flags) && slices.Equal(a.Operands, b.Operands)
}

// put stores a node of the trace.
func (g *graph) put(p *printed) *capture.Node {
	n := p.Node
	n.Operands = nil
	if old := g.nodes[n.ID]; old != nil && old.Opcode == n.Opcode {
		n.Machine = n.Machine || old.Machine
	}
	for i, op := range p.operands {
		if op.leaf == nil {
			g.require(op.Operand, &n, i)
		} else if op.Node = g.ids.of(op.leaf, g.nodes); g.nodes[op.Node] == nil {
			leaf := *op.leaf
			leaf.ID = op.Node
			if last := g.selected[leaf.ID]; last != nil && last.Opcode == leaf.Opcode {
				leaf.Machine = last.Machine
			}
			g.set(leaf.ID, &leaf)
		}
		n.Operands = append(n.Operands, op.Operand)
	}
	g.set(n.ID, &n)
	return &n
}

// require brings in a node that hand-written code made, from wherever the log shows it.
func (g *graph) require(op capture.Operand, user *capture.Node, position int) {
	if g.nodes[op.Node] != nil {
		return
	}
	g.set(op.Node, standIn(op, user, position)) // which also ends a cycle
	if g.depth == maxDepth {
		return
	}
	g.depth++
	defer func() { g.depth-- }()
	if at, visited := g.visitAt[op.Node]; visited && at > g.step {
		g.put(g.steps[at].root)
	} else if last := g.selected[op.Node]; last != nil && g.spend(len(last.Operands)) {
		g.adopt(last)
	}
}

func (g *graph) spend(effort int) bool {
	g.effort -= effort
	return g.effort > 0
}

// adopt stores a node of the selected DAG.
func (g *graph) adopt(last *capture.Node) *capture.Node {
	n := *last
	n.Operands = slices.Clone(n.Operands)
	for i, op := range n.Operands {
		n.Operands[i] = g.asOfNow(op)
		g.require(n.Operands[i], &n, i)
	}
	g.set(n.ID, &n)
	return &n
}

// asOfNow takes a value that a later step creates back to the node that it will replace.
func (g *graph) asOfNow(op capture.Operand) capture.Operand {
	if at, made := g.madeAt[op.Node]; made && at > g.step && g.nodes[op.Node] == nil {
		if root := g.nodes[g.steps[at].root.ID]; root != nil {
			return capture.Operand{Node: root.ID, Result: max(0, resultLike(root, g.selected.Type(op), op.Result))}
		}
	}
	return op
}

// resultLike finds the result of n that takes the place of another node's, or -1.
func resultLike(n *capture.Node, valueType string, result int) int {
	if valueType == "ch" || valueType == "glue" {
		return slices.Index(n.Types[:min(len(n.Types), 256)], valueType)
	}
	if result < len(n.Types) && n.Types[result] != "ch" && n.Types[result] != "glue" {
		return result
	}
	return -1
}

// redirect gives each use of a node the value that choose returns, and lists those values' nodes.
func (g *graph) redirect(id int, choose func(use, capture.Operand) (capture.Operand, bool)) (results []int) {
	users := g.users[id]
	if !g.spend(len(users)) {
		return nil
	}
	byResult := map[int]int{}
	for _, u := range users {
		user := g.nodes[u.user]
		if user == nil || u.position >= len(user.Operands) || user.Operands[u.position].Node != id {
			continue
		}
		old := user.Operands[u.position]
		now, known := choose(u, old)
		if !known || now == old || now.Node == u.user || !g.spend(len(user.Operands)/2) {
			continue
		}
		g.require(now, user, u.position)
		changed := *user
		changed.Operands = slices.Clone(user.Operands)
		changed.Operands[u.position] = now
		g.touch(u.user)
		g.nodes[u.user] = &changed
		g.uses[id]--
		g.uses[now.Node]++
		g.users[now.Node] = append(g.users[now.Node], u)
		byResult[old.Result] = now.Node
	}
	g.unused = append(g.unused, id)
	listed := map[int]bool{}
	for _, result := range slices.Sorted(maps.Keys(byResult)) {
		if node := byResult[result]; !listed[node] {
			results, listed[node] = append(results, node), true
		}
	}
	return results
}

// inTheEnd returns the value that a use has in the selected DAG.
func (g *graph) inTheEnd(u use) (capture.Operand, bool) {
	now, last := g.nodes[u.user], g.selected[u.user]
	if last == nil || last.Opcode != now.Opcode || len(last.Operands) != len(now.Operands) {
		return capture.Operand{}, false
	}
	return g.asOfNow(last.Operands[u.position]), true
}

func typeOf(n *capture.Node, result int) string {
	if result < len(n.Types) {
		return n.Types[result]
	}
	return ""
}

// moveChain follows the chain and glue of a morphed node, whose results may have moved.
func (g *graph) moveChain(was, now *capture.Node) {
	if slices.Equal(was.Types, now.Types) {
		return
	}
	g.redirect(was.ID, func(_ use, old capture.Operand) (capture.Operand, bool) {
		result := resultLike(now, typeOf(was, old.Result), old.Result)
		return capture.Operand{Node: now.ID, Result: result}, result >= 0
	})
}

// replace hands a node's uses to made, the last node that its pattern created, if there is one.
func (g *graph) replace(n, made *capture.Node) []int {
	results := g.redirect(n.ID, func(u use, old capture.Operand) (capture.Operand, bool) {
		last, known := g.inTheEnd(u)
		if at, isMade := g.madeAt[last.Node]; known && isMade && at == g.step {
			return last, true
		}
		valueType := typeOf(n, old.Result)
		if made != nil {
			if result := resultLike(made, valueType, old.Result); result >= 0 {
				return capture.Operand{Node: made.ID, Result: result}, true
			}
		}
		isChain := valueType == "ch" && len(n.Operands) > 0 && g.nodes.Type(n.Operands[0]) == "ch"
		passesOn := g.steps[g.step].complete || hasAnyPrefix(n.Opcode, "Assert")
		if passesOn && (isChain || made == nil && len(n.Operands) > 0 && len(n.Types) == 1) {
			return n.Operands[0], true
		}
		return last, known
	})
	if g.root == n.ID {
		if made != nil {
			g.root = made.ID
		} else if g.selected != nil {
			g.root = g.lastRoot
			g.require(capture.Operand{Node: g.root}, n, -1)
		}
		results = append(results, g.root)
	}
	if len(results) == 0 && made != nil {
		results = []int{made.ID}
	}
	return slices.Compact(results)
}

// replaceFolded moves the chain of a load that a pattern took in with its root.
func (g *graph) replaceFolded(n *capture.Node) {
	for _, op := range n.Operands {
		from := g.nodes[op.Node]
		if _, visited := g.visitAt[op.Node]; visited || g.selected[op.Node] != nil || from == nil || len(from.Types) < 2 {
			continue
		}
		g.redirect(op.Node, func(u use, old capture.Operand) (capture.Operand, bool) {
			last, known := g.inTheEnd(u)
			return last, known && typeOf(from, old.Result) == "ch"
		})
	}
}

// sweep removes the nodes that lost their last user, but for those that a later step selects.
func (g *graph) sweep() {
	for len(g.unused) > 0 {
		id := g.unused[len(g.unused)-1]
		g.unused = g.unused[:len(g.unused)-1]
		if n := g.nodes[id]; n != nil && g.uses[id] == 0 && id != g.root && g.visitAt[id] <= g.step && n.Opcode != "EntryToken" {
			g.set(id, nil)
		}
	}
}

// become makes up for all that the trace did not tell, such as the target's work after selection.
func (g *graph) become(selected *capture.DAG) {
	for _, id := range slices.Sorted(maps.Keys(g.nodes)) {
		if g.selected[id] == nil {
			g.set(id, nil)
		}
	}
	for i := range selected.Nodes {
		g.set(selected.Nodes[i].ID, &selected.Nodes[i])
	}
	g.root = selected.Root
}

func (g *graph) takeEdit() (e capture.Edit) {
	for _, id := range g.touched {
		switch was, now := g.before[id], g.nodes[id]; {
		case sameNode(was, now):
		case now == nil:
			e.Removed = append(e.Removed, id)
		default:
			e.Changed = append(e.Changed, *now)
		}
		delete(g.before, id)
	}
	g.touched = g.touched[:0]
	if g.root != g.oldRoot {
		e.Root, g.oldRoot = new(g.root), g.root
	}
	return e
}
