package scene

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Side is a place in one Capture. The fields are nil from the first that does not exist.
type Side struct {
	Capture  *capture.Capture
	Function *capture.Function
	Stage    *capture.Stage
	Block    int
	DAG      *capture.DAG
}

func locate(c *capture.Capture, view state.View) Side {
	side := Side{Capture: c}
	if c == nil || len(c.Functions) == 0 {
		return side
	}
	side.Function = c.Function(view.Func)
	if side.Function == nil && c.Failure != nil {
		side.Function = c.Function(c.Failure.Function)
	}
	side.Function = cmp.Or(side.Function, c.Functions[0])
	side.Stage = nearestStage(side.Function, view.WantedStage())
	if side.IsDAG() {
		side.Block = view.Block
		if side.Block < 0 || side.Block >= len(side.Function.Blocks) {
			side.Block = 0
		}
		side.DAG = side.Stage.DAG(side.Block)
	}
	return side
}

// at returns the same place in another stage of the function.
func (s Side) at(stage *capture.Stage) Side {
	s.Stage, s.DAG = stage, stage.DAG(s.Block)
	return s
}

// counterparts pairs the steps of SelectionDAG with those of GlobalISel.
var counterparts = map[string]string{
	capture.Initial: "irtranslator", "irtranslator": capture.Initial,
	capture.Combined:  "irtranslator",
	capture.Legalized: "legalizer", "legalizer": capture.Legalized,
	capture.LegalCombined: "legalizer", "regbankselect": capture.Legalized,
	capture.Selected: "instruction-select", "instruction-select": capture.Selected,
	capture.Trace: "instruction-select",
}

// nearestStage returns the named stage, or what stands in for it in a function that has none.
func nearestStage(f *capture.Function, name string) *capture.Stage {
	if len(f.Stages) == 0 {
		return nil
	}
	if s := f.Stage(name); s != nil {
		return s
	}
	last := f.Stages[len(f.Stages)-1]
	if last.Kind != capture.KindAsm {
		return last // where the compile stopped
	}
	phases := capture.Phases()
	for i := slices.IndexFunc(phases, func(p *capture.Stage) bool { return p.Name == name }); i >= 0; i-- {
		if s := f.Stage(phases[i].Name); s != nil {
			return s
		}
	}
	return cmp.Or(f.Stage(counterparts[name]), f.Stage(capture.Selected), f.Stage("instruction-select"), f.Stage("finalize-isel"), last)
}

// IsDAG reports whether the stage holds DAGs rather than text.
func (s Side) IsDAG() bool {
	return s.Stage != nil && (s.Stage.Kind == capture.KindDAG || s.Stage.Kind == capture.KindTrace)
}

// Text returns the stage as text.
func (s Side) Text() string {
	switch {
	case s.DAG != nil:
		return s.DAG.String()
	case s.Stage == nil || s.IsDAG():
		return ""
	}
	return s.Function.Text(s.Stage)
}

// Language names the notation of Text.
func (s Side) Language() string {
	if s.Stage == nil || s.IsDAG() {
		return string(capture.KindDAG)
	}
	return string(s.Stage.Kind)
}

// FailedNode returns the node of this block at which the compile stopped.
func (s Side) FailedNode() (id int, ok bool) {
	f := s.Capture.Failure
	if f == nil || f.Node == nil || f.Function != s.Function.Name || f.Node.Block != s.Block {
		return 0, false
	}
	return f.Node.ID, true
}
