package scene

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Step is one line of the ISel trace.
type Step struct {
	*capture.Selection
	Number int    // from 1
	Became string // the opcodes that now give the node's values
}

// Steps returns the trace of the block in view, whichever DAG stage that is in.
func (s *Scene) Steps() []Step {
	if !s.Now.IsDAG() {
		return nil
	}
	stage := s.Now.Function.Stage(capture.Trace)
	if stage == nil || stage.DAG(s.Now.Block) == nil {
		return nil
	}
	dag := stage.DAG(s.Now.Block)
	index, steps := dag.Index(), make([]Step, len(dag.Trace))
	for i := range dag.Trace {
		selection := &dag.Trace[i]
		index.Apply(selection.Edit)
		var became []string
		for _, id := range selection.Results {
			if n := index[id]; n != nil && !slices.Contains(became, n.Opcode) {
				became = append(became, n.Opcode)
			}
		}
		steps[i] = Step{selection, i + 1, strings.Join(became, ", ")}
	}
	return steps
}

// Tracing reports whether the trace is in view.
func (s *Scene) Tracing() bool { return s.Now.DAG != nil && s.Now.Stage.Kind == capture.KindTrace }

// StepNumber returns the step in view, from 1, or 0 if there is none. Unless
// one was chosen it is the step that failed, or the first that did something.
func (s *Scene) StepNumber() int {
	if !s.Tracing() {
		return 0
	}
	trace := s.Now.DAG.Trace
	if chosen := s.State.View.Step; chosen > 0 {
		return min(chosen, len(trace))
	}
	if len(trace) > 0 && trace[len(trace)-1].Outcome == capture.Unselectable {
		return len(trace)
	}
	if s.ReadOnly {
		return 0
	}
	return slices.IndexFunc(trace, func(step capture.Selection) bool { return step.Outcome != capture.Kept }) + 1
}

// DAG returns the DAG in view: in the trace, as the current step left it.
func (s *Scene) DAG() *capture.DAG {
	number := s.StepNumber()
	if number == 0 {
		return s.Now.DAG
	}
	index, root := s.Now.DAG.Index(), s.Now.DAG.Root
	for _, step := range s.Now.DAG.Trace[:number] {
		index.Apply(step.Edit)
		if step.Root != nil {
			root = *step.Root
		}
	}
	dag := &capture.DAG{Block: s.Now.Block, Root: root}
	for _, id := range slices.Sorted(maps.Keys(index)) {
		dag.Nodes = append(dag.Nodes, *index[id])
	}
	return dag
}

// NodeName spells a node's id as LLVM does.
func NodeName(id int) string { return "t" + strconv.Itoa(id) }

// Focus names the node that the picture should keep in sight, if there is one.
func (s *Scene) Focus() string {
	if number := s.StepNumber(); number > 0 {
		step := s.Now.DAG.Trace[number-1]
		if len(step.Results) > 0 {
			return NodeName(step.Results[0])
		}
		return NodeName(step.Node.ID)
	}
	if s.Now.DAG != nil {
		if id, ok := s.Now.FailedNode(); ok {
			return NodeName(id)
		}
	}
	return ""
}
