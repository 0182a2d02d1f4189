package lineage

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A life is what happened to one value itself, from its making on.
type life struct {
	firstStage string // empty if no stage has it
	firstStep  int
	opcode     string // as it was made
	leaf       bool
	changes    []Event // in place
	end        *Event  // nil if it lasts for as long as its kind does
}

func (g *Graph) life(v capture.Value) life {
	if v.Kind == capture.KindDAG {
		return g.nodeLife(v)
	}
	return g.instructionLife(v)
}

func (g *Graph) nodeLife(v capture.Value) (l life) {
	now := ""
	see := func(nodes []capture.Node, e Event) (changed bool) {
		i := slices.IndexFunc(nodes, func(n capture.Node) bool { return n.ID == v.ID })
		if i < 0 || nodes[i].Opcode == now {
			return false
		}
		changed, now = now != "", nodes[i].Opcode
		if !changed {
			l.opcode, l.leaf, l.firstStage, l.firstStep = now, nodes[i].IsLeaf(), e.Stage, e.Step
		}
		return changed
	}
	for _, stage := range g.f.Stages {
		dag := stage.DAG(v.Block)
		if dag == nil {
			continue
		}
		step := func(number int, edit capture.Edit, visited bool) {
			e := Event{Value: v, Stage: stage.Name, Step: number}
			if see(edit.Changed, e) {
				e.What, e.Opcodes = Changed, []string{now}
				l.changes = append(l.changes, e)
			} else if slices.Contains(edit.Removed, v.ID) {
				e.What = map[bool]What{true: Replaced, false: Removed}[visited]
				l.end = &e
			}
		}
		for i, r := range dag.Rewrites {
			step(i+1, r.Edit, r.Visited == v.ID && len(r.Results) > 0)
		}
		if l.end == nil {
			step(0, capture.Edit{Changed: dag.Nodes}, false)
		}
		if l.end == nil && now != "" && !slices.ContainsFunc(dag.Nodes, func(n capture.Node) bool { return n.ID == v.ID }) {
			l.end = &Event{What: Removed, Value: v, Stage: stage.Name}
		}
		for i, s := range dag.Trace {
			step(i+1, s.Edit, s.Node.ID == v.ID && len(s.Results) > 0)
		}
		if l.end != nil {
			break
		}
	}
	return l
}

func (g *Graph) instructionLife(v capture.Value) (l life) {
	shape := ""
	see := func(text string, e Event) {
		now := syntax.Shape(v.Kind, text)
		if shape == "" {
			l.opcode, l.firstStage, l.firstStep = syntax.Opcode(v.Kind, text), e.Stage, e.Step
		} else if now != shape {
			e.What, e.Opcodes = Changed, []string{syntax.Opcode(v.Kind, text)}
			l.changes = append(l.changes, e)
		}
		shape = now
	}
	for _, stage := range g.f.Stages {
		if stage.Kind != v.Kind || stage.Unchanged {
			continue
		}
		last := 0
		for i, r := range stage.Rewrites {
			for _, splice := range r.Lines {
				for _, line := range splice.Insert {
					if line.ID == v.ID {
						see(line.Text, Event{Value: v, Stage: stage.Name, Step: i + 1})
					}
				}
			}
			if r.Visited == v.ID {
				last = i + 1
			}
		}
		if at := slices.Index(stage.IDs, v.ID); at >= 0 {
			see(lineAt(stage.Text, at), Event{Value: v, Stage: stage.Name})
		} else if shape != "" {
			l.end = &Event{What: Removed, Value: v, Stage: stage.Name, Step: g.removingStep(stage, v.ID, last)}
			break
		}
	}
	return l
}

// removingStep replays a pass to find the step after which an instruction is gone for good.
func (g *Graph) removingStep(stage *capture.Stage, id, otherwise int) int {
	if len(stage.Rewrites) == 0 {
		return 0
	}
	lines := g.f.LinesBefore(stage)
	has := func(line capture.Line) bool { return line.ID == id }
	for i, r := range stage.Rewrites {
		for _, splice := range r.Lines {
			if at := min(max(splice.At, 0), len(lines)); slices.ContainsFunc(lines[at:min(at+max(splice.Remove, 0), len(lines))], has) {
				otherwise = i + 1
			}
			lines = splice.Apply(lines)
		}
	}
	return otherwise
}

func lineAt(text string, index int) string {
	for line := range strings.Lines(text) {
		if index--; index < 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
