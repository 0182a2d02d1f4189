// Package lineage follows values through a function of a detailed Capture:
// what each came from, what it became, and by which steps.
package lineage

import (
	"iter"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Graph is a function's descents, indexed both ways.
type Graph struct {
	f        *capture.Function
	parents  map[capture.Value][]*capture.Descent
	children map[capture.Value][]*capture.Descent
	order    map[string]int // of the stages
}

// New indexes a function.
func New(f *capture.Function) *Graph {
	g := &Graph{f: f, parents: map[capture.Value][]*capture.Descent{}, children: map[capture.Value][]*capture.Descent{}, order: map[string]int{}}
	for i := range f.Lineage {
		d := &f.Lineage[i]
		g.parents[d.Value] = append(g.parents[d.Value], d)
		for _, from := range d.From {
			g.children[from] = append(g.children[from], d)
		}
	}
	for i, stage := range f.Stages {
		g.order[stage.Name] = i
	}
	return g
}

// OnLine returns the function's instructions on a line of the source, with those of the calls that were inlined there.
func OnLine(f *capture.Function, line int) (values []capture.Value) {
	for _, d := range f.Lineage {
		if slices.Contains(d.Lines(), line) && !d.BorrowsPlace() {
			values = append(values, d.Value)
		}
	}
	return values
}

// Kin is a set of values that are related by descent.
type Kin struct {
	Inferred map[capture.Value]bool // has every member; true if only an inferred link leads to it
	Lines    []int                  // of the source, in order
}

// Has reports whether a value is a member.
func (k Kin) Has(v capture.Value) bool {
	_, ok := k.Inferred[v]
	return ok
}

// Kin returns the values themselves, all that they came from and all that they became.
func (g *Graph) Kin(values ...capture.Value) Kin {
	kin := Kin{Inferred: g.reach(values, g.forward)}
	for v, inferred := range g.reach(values, g.backward) {
		kin.Inferred[v] = inferred && (kin.Inferred[v] || !kin.Has(v))
		for _, d := range g.parents[v] {
			kin.Lines = append(kin.Lines, d.Lines()...)
		}
	}
	slices.Sort(kin.Lines)
	kin.Lines = slices.Compact(kin.Lines)
	return kin
}

// Ancestors yields a value and then all that it came from, the nearest first, each with whether the way to it is inferred.
func (g *Graph) Ancestors(v capture.Value) iter.Seq2[capture.Value, bool] {
	return func(yield func(capture.Value, bool) bool) {
		inferred := map[capture.Value]bool{v: false}
		for queue := []capture.Value{v}; len(queue) > 0 && yield(queue[0], inferred[queue[0]]); queue = queue[1:] {
			g.backward(queue[0], func(parent capture.Value, guess bool) {
				if _, seen := inferred[parent]; !seen {
					inferred[parent], queue = guess || inferred[queue[0]], append(queue, parent)
				}
			})
		}
	}
}

// Descendants returns a value and all that it became, without Lines.
func (g *Graph) Descendants(v capture.Value) Kin {
	return Kin{Inferred: g.reach([]capture.Value{v}, g.forward)}
}

type link func(from capture.Value, visit func(to capture.Value, inferred bool))

func (g *Graph) forward(from capture.Value, visit func(capture.Value, bool)) {
	for _, d := range g.children[from] {
		visit(d.Value, d.Inferred)
	}
}

func (g *Graph) backward(from capture.Value, visit func(capture.Value, bool)) {
	for _, d := range g.parents[from] {
		for _, parent := range d.From {
			visit(parent, d.Inferred)
		}
	}
}

// reach visits a value at most twice: by an inferred way, and again if a certain one turns up.
func (g *Graph) reach(start []capture.Value, follow link) map[capture.Value]bool {
	inferred := map[capture.Value]bool{}
	for _, v := range start {
		inferred[v] = false
	}
	for pending := slices.Clone(start); len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		follow(from, func(to capture.Value, guess bool) {
			guess = guess || inferred[from]
			if was, seen := inferred[to]; !seen || was && !guess {
				inferred[to], pending = guess, append(pending, to)
			}
		})
	}
	return inferred
}

// ValueOn returns the value that an id on a line of that kind of stage stands for.
func ValueOn(kind capture.Kind, id int) capture.Value {
	if kind == capture.KindIR {
		return capture.Value{Kind: capture.KindIR, ID: id}
	}
	return capture.Value{Kind: capture.KindMIR, ID: id}
}
