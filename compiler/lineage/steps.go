package lineage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Step is a selection or a rewrite, as one line of a list. One of the two is set.
type Step struct {
	Selection *capture.Selection
	Rewrite   *capture.Rewrite

	Number  int    // from 1
	Visited string // "t7" for a node, else empty
	Opcode  string // of what was visited; empty for work between visits
	Became  string // the opcodes that now give its values
	How     string // "pattern", "C++", "target, custom", "widen scalar s16 to s32"
}

// Site returns the code or the pattern behind the step.
func (s Step) Site() capture.Site {
	if s.Selection != nil {
		return s.Selection.Site
	}
	return s.Rewrite.Site
}

// IsByCode reports whether a C++ function is behind the step, known or not. The other steps are selections by a pattern, or by nothing.
func (s Step) IsByCode() bool { return s.Selection == nil || s.Selection.By == capture.HandWritten }

// Subject returns the opcode of what the step visited, or else says why there is none.
func (s Step) Subject() string {
	switch {
	case s.Opcode != "":
		return s.Opcode
	case s.Rewrite != nil && s.Rewrite.Action == capture.OtherChanges:
		return "(the rest)"
	case s.Became != "":
		return "(new)"
	}
	return "(clean-up)"
}

// Steps lists what happened inside a stage of a function; for a DAG stage, to one block.
func Steps(f *capture.Function, stage *capture.Stage, block int) (steps []Step) {
	dag := stage.DAG(block)
	if dag == nil {
		for i := range stage.Rewrites {
			r := &stage.Rewrites[i]
			steps = append(steps, Step{Rewrite: r, Number: i + 1, Opcode: r.Opcode, Became: madeInstructions(r), How: howOf(r)})
		}
		return steps
	}
	index := dag.Index()
	if before := f.DAGBefore(stage, block); len(dag.Rewrites) > 0 && before != nil {
		index = before.Index()
	}
	became := func(edit capture.Edit, results []int) string {
		index.Apply(edit)
		var opcodes []string
		for _, id := range results {
			if n := index[id]; n != nil && !slices.Contains(opcodes, n.Opcode) {
				opcodes = append(opcodes, n.Opcode)
			}
		}
		return strings.Join(opcodes, ", ")
	}
	for i := range dag.Rewrites {
		r := &dag.Rewrites[i]
		step := Step{Rewrite: r, Number: i + 1, Opcode: r.Opcode, Became: became(r.Edit, r.Results), How: howOf(r)}
		if r.Visited >= 0 {
			step.Visited = "t" + strconv.Itoa(r.Visited)
		}
		steps = append(steps, step)
	}
	for i := range dag.Trace {
		s := &dag.Trace[i]
		steps = append(steps, Step{
			Selection: s, Number: i + 1, Visited: "t" + strconv.Itoa(s.Node.ID), Opcode: s.Node.Opcode,
			Became: became(s.Edit, s.Results), How: strings.Replace(string(s.By), "c++", "C++", 1),
		})
	}
	return steps
}

func howOf(r *capture.Rewrite) string {
	return strings.Trim(string(r.By)+", "+r.Action, ", ")
}

func madeInstructions(r *capture.Rewrite) string {
	if r.Action == capture.OtherChanges {
		return ""
	}
	var opcodes []string
	for _, splice := range r.Lines {
		for _, line := range splice.Insert {
			if line.ID != 0 && !slices.Contains(opcodes, syntax.Opcode(capture.KindMIR, line.Text)) {
				opcodes = append(opcodes, syntax.Opcode(capture.KindMIR, line.Text))
			}
		}
	}
	return strings.Join(opcodes, ", ")
}
