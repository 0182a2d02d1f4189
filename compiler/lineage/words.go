package lineage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Tell puts an event of a history into words. Its Opcodes complete them.
func (g *Graph) Tell(e Event) string {
	stage := g.f.Stage(e.Stage)
	var step *Step
	if stage != nil && e.Step >= 1 {
		if steps := Steps(g.f, stage, e.Value.Block); e.Step <= len(steps) {
			step = &steps[e.Step-1]
		}
	}
	where := whereOf(e, stage, step)
	switch {
	case e.What == Written:
		return written(e)
	case e.What == Unknown && step != nil:
		return "Origin unknown; made " + where
	case e.What == Unknown:
		return "Origin unknown; first seen in " + cmp.Or(e.Stage, "no stage")
	case e.What == Inserted:
		return "Inserted " + where
	case e.What == Emitted:
		return "Emitted as"
	case e.What == Removed:
		return "Removed " + where
	case e.What == Replaced:
		return "Replaced with a value that was there already, " + where
	case e.Stage == capture.Selected && e.Step == 0:
		return "Selected as"
	case step != nil && step.Selection != nil:
		by := map[bool]string{true: "a pattern", false: "hand-written C++"}[step.Selection.By == capture.Pattern]
		return fmt.Sprintf("Selected by %s, %s", cmp.Or(e.Function, by), stepsOf(e))
	case step != nil:
		return tellRewrite(e, step.Rewrite, where)
	case e.What == Changed:
		return "Changed " + where
	case e.Stage == capture.Initial:
		return "Built into the DAG"
	}
	return "Made " + where
}

// whereOf names an event's stage, and its step and C++ function if it has them.
func whereOf(e Event, stage *capture.Stage, step *Step) string {
	switch {
	case e.Function != "":
		return fmt.Sprintf("by %s in %s, %s", e.Function, e.Stage, stepsOf(e))
	case step != nil && step.IsByCode():
		return fmt.Sprintf("in %s, %s (function not known)", e.Stage, stepsOf(e))
	case step != nil:
		return fmt.Sprintf("in %s, %s", e.Stage, stepsOf(e))
	case stage != nil && (stage.Kind == capture.KindDAG || stage.Kind == capture.KindTrace):
		return "in " + e.Stage
	}
	return "by " + e.Stage
}

func stepsOf(e Event) string {
	if e.Others > 0 {
		return fmt.Sprintf("step %d and %d more", e.Step, e.Others)
	}
	return fmt.Sprint("step ", e.Step)
}

func tellRewrite(e Event, r *capture.Rewrite, where string) string {
	switch {
	case r.Action == "custom":
		return "Lowered " + where
	case strings.HasPrefix(e.Stage, "instruction-select"):
		return "Selected " + where
	case r.By != "" && r.Action != "":
		return fmt.Sprintf("Legalized %s (%s)", where, r.Action)
	case r.Action == "" && strings.Contains(e.Stage, "combine"):
		return "Combined " + where
	case e.Merges:
		return "Merged " + where
	case e.What == Changed || r.Action == "change":
		return "Changed " + where
	}
	return "Made " + where
}
