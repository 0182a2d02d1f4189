package lineage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// An Event is one entry of a value's history.
type Event struct {
	What     What
	Value    capture.Value // the one to look at
	Stage    string
	Step     int      // from 1; 0 for the stage as a whole
	Line     int      // of the source, for Written
	Opcodes  []string // what there was afterwards; for Emitted, the lines of assembly
	Others   int      // how many more of the stage's steps it sums up. Step is the one that made most
	Inferred bool

	Function string // of C++, behind the step; empty if that is not known
	Merges   bool   // the step made one instruction of several

	At []capture.Pos // for Written, as in a Descent
}

// What is a kind of Event.
type What string

// The kinds of Event.
const (
	Written  What = "written"  // in the source
	Unknown  What = "unknown"  // appeared, from nothing that is known
	Inserted What = "inserted" // by a pass whose instructions come from no others, such as waits
	Made     What = "made"     // from the value before it in the history
	Changed  What = "changed"  // in place
	Replaced What = "replaced"
	Removed  What = "removed"
	Emitted  What = "emitted"
)

// History tells in order where a value came from, what happened to it, and how it
// ended. Of several origins it follows one that leads to the source, and what
// became of the value is summed up by stage.
func (g *Graph) History(v capture.Value) []Event {
	events := g.events(v)
	for i, e := range events {
		events[i].Function = g.functionOf(e.Stage, e.Value.Block, e.Step)
	}
	return events
}

// functionOf returns the C++ function behind a step, or "".
func (g *Graph) functionOf(name string, block, step int) string {
	if step < 1 {
		return ""
	}
	stage := g.f.Stages[g.order[name]]
	rewrites := stage.Rewrites
	if dag := stage.DAG(block); dag != nil && step <= len(dag.Trace) {
		return dag.Trace[step-1].Site.Function
	} else if dag != nil {
		rewrites = dag.Rewrites
	}
	if step > len(rewrites) {
		return ""
	}
	return rewrites[step-1].Site.Function
}

// merges reports whether a descent is the making of a machine instruction out of several.
func merges(d *capture.Descent, l life) bool {
	return d.Value.Kind == capture.KindMIR && len(d.From) > 1 && d.Step > 0 && d.Stage == l.firstStage && d.Step == l.firstStep
}

func (g *Graph) events(v capture.Value) (events []Event) {
	path := g.ancestry(v)
	for i, d := range path {
		l := g.life(d.Value)
		made := Event{What: Made, Value: d.Value, Stage: d.Stage, Step: d.Step, Line: d.Line, At: d.At, Opcodes: []string{l.opcode}, Inferred: d.Inferred, Merges: merges(d, l)}
		if d.IsWritten() {
			made.What = Written
		} else if len(d.From) == 0 {
			made.What, made.Stage, made.Step = Unknown, l.firstStage, l.firstStep
			if pass, _, _ := strings.Cut(made.Stage, ","); target.Synthesizes(pass) {
				made.What = Inserted
			}
		}
		events = append(events, made)
		for _, change := range l.changes {
			if i == len(path)-1 || g.before(change, path[i+1]) {
				events = append(events, change)
			}
		}
	}
	became := g.reach([]capture.Value{v}, g.forward)
	later, last := g.descendants(v, became)
	events = append(events, later...)
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(g.order[a.Stage]-g.order[b.Stage], a.Step-b.Step) })
	if emitted := g.emitted(became); emitted.Opcodes != nil {
		return append(events, emitted)
	}
	if end := g.life(last).end; end != nil {
		return append(events, *end)
	}
	return events
}

func (g *Graph) before(e Event, d *capture.Descent) bool {
	return cmp.Or(g.order[e.Stage]-g.order[d.Stage], e.Step-d.Step) < 0
}

// ancestry returns a way from the source to v, or else the way through first parents as far as it goes.
func (g *Graph) ancestry(v capture.Value) []*capture.Descent {
	seen := map[capture.Value]bool{}
	var search func(v capture.Value) (path []*capture.Descent, written bool)
	search = func(v capture.Value) (path []*capture.Descent, written bool) {
		seen[v] = true
		for _, d := range g.parents[v] {
			if d.Line > 0 {
				return []*capture.Descent{d}, true
			}
			for _, from := range d.From {
				if seen[from] {
					continue
				}
				if way, written := search(from); written {
					return append(way, d), true
				} else if path == nil {
					path = append(way, d)
				}
			}
		}
		if path == nil {
			path = []*capture.Descent{{Value: v}}
		}
		return path, false
	}
	path, _ := search(v)
	return path
}

const (
	// Looking up more opcodes than this for one entry would be slow.
	lookedUp = 32
	// And naming more would be too much to read.
	namedPerStage = 6
)

var plumbing = regexp.MustCompile(`(?i)copy|trunc|extend|[sz]ext$|bitcast|extract|insert|merge|build_|reg_sequence|mov|^(srl|br|phi)$`)

// summarize counts repeated opcodes, and names those that only move values about last.
func summarize(opcodes []string) (summary []string) {
	counts := map[string]int{}
	for _, opcode := range opcodes {
		if counts[opcode]++; counts[opcode] == 1 && opcode != "…" {
			summary = append(summary, opcode)
		}
	}
	rank := func(opcode string) int { return len(plumbing.FindAllStringIndex(opcode, 1)) }
	slices.SortStableFunc(summary, func(a, b string) int { return rank(a) - rank(b) })
	cut := counts["…"] > 0
	for i, opcode := range summary {
		if counts[opcode] > 1 && !cut {
			summary[i] = fmt.Sprintf("%s ×%d", opcode, counts[opcode])
		}
	}
	if cut || len(summary) > namedPerStage {
		return append(summary[:min(len(summary), namedPerStage)], "…")
	}
	return summary
}

// A tally has what each step of one stage made of a value, by block and step.
type tally map[[2]int]*share

type share struct {
	first  capture.Value
	merges bool
	made   int
}

// add counts a descent, and points the stage's event at the step that has made most. The others
// mostly rewrite the value's neighbours, as when a store is legalized together with its operand.
func (t tally) add(e *Event, d *capture.Descent, l life) {
	step := [2]int{d.Value.Block, d.Step}
	if t[step] == nil {
		t[step] = &share{first: d.Value, merges: merges(d, l)}
	}
	s := t[step]
	s.made++
	if most := t[[2]int{e.Value.Block, e.Step}]; most == nil || most == s || s.made > most.made {
		e.Value, e.Step, e.Merges = s.first, d.Step, s.merges
	}
	e.Others = len(t) - 1
}

// descendants returns an event for each stage that made something of v, and the last thing made.
func (g *Graph) descendants(v capture.Value, became map[capture.Value]bool) (events []Event, last capture.Value) {
	last = v
	counted := map[capture.Value]bool{v: true}
	byStage := map[string]int{}
	var tallies []tally // by event
	for _, d := range g.f.Lineage {
		if counted[d.Value] || !slices.ContainsFunc(d.From, func(from capture.Value) bool { _, ok := became[from]; return ok }) {
			continue
		}
		counted[d.Value] = true
		at, ok := byStage[d.Stage]
		var l life
		if !ok || len(events[at].Opcodes) < lookedUp {
			if l = g.life(d.Value); l.leaf {
				continue
			}
		}
		last = d.Value
		if !ok {
			at, byStage[d.Stage] = len(events), len(events)
			events = append(events, Event{What: Made, Value: d.Value, Stage: d.Stage, Step: d.Step, Inferred: true})
			tallies = append(tallies, tally{})
		}
		e := &events[at]
		e.Inferred = e.Inferred && d.Inferred
		// The copies around a new instruction are often made by a step of their own, which says less.
		if l.opcode != "COPY" {
			tallies[at].add(e, &d, l)
		}
		if len(e.Opcodes) <= lookedUp {
			e.Opcodes = append(e.Opcodes, cmp.Or(l.opcode, "…"))
		}
	}
	// Selection mostly changes nodes in place, so what it made is the least of what it did.
	if selected := g.selected(v, became); len(selected.Opcodes) > 1 {
		events = append(slices.DeleteFunc(events, func(e Event) bool { return e.Stage == capture.Trace }), selected)
	}
	// With no branching, what happens in place to the one descendant is still this value's story.
	for i, e := range slices.Clone(events) {
		events[i].Opcodes = summarize(e.Opcodes)
		if len(e.Opcodes) == 1 {
			events = append(events, g.life(e.Value).changes...)
		}
	}
	return events, last
}

// selected sums up the machine nodes among what became of a value that was there before selection.
func (g *Graph) selected(v capture.Value, became map[capture.Value]bool) Event {
	e := Event{What: Made, Stage: capture.Selected}
	stage := g.f.Stage(capture.Selected)
	if stage == nil || v.Kind == capture.KindMIR {
		return e
	}
	for _, dag := range stage.DAGs {
		for _, n := range dag.Nodes {
			node := capture.Value{Kind: capture.KindDAG, Block: dag.Block, ID: n.ID}
			if _, ok := became[node]; ok && n.Machine {
				e.Value, e.Opcodes = cmp.Or(e.Value, node), append(e.Opcodes, n.Opcode)
			}
		}
	}
	return e
}

func (g *Graph) emitted(values map[capture.Value]bool) Event {
	e := Event{What: Emitted, Stage: capture.Asm, Inferred: true}
	if stage := g.f.Stage(capture.Asm); stage != nil {
		for _, line := range g.f.Lines(stage) {
			v := ValueOn(stage.Kind, line.ID)
			if inferred, ok := values[v]; ok {
				e.Value, e.Opcodes, e.Inferred = cmp.Or(e.Value, v), append(e.Opcodes, line.Text), e.Inferred && inferred
			}
		}
	}
	return e
}
