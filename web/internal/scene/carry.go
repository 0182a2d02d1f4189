package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Carry returns the name in this scene of what was selected in an earlier compile,
// which numbered its nodes and instructions differently. It is empty if that is gone.
func (s *Scene) Carry(selection string, from Side) string {
	ref := state.ParseRef(selection)
	id := ref.Number
	kind, isValue := valueKinds[ref.Kind]
	if !isValue || from.Function == nil || s.Now.Function == nil || from.Capture == s.Now.Capture {
		return selection
	}
	for _, stage := range slices.Concat([]*capture.Stage{from.Stage}, from.Function.Stages) {
		if stage == nil || s.Now.Function.Stage(stage.Name) == nil {
			continue
		}
		then, now := from.at(stage), s.Now.at(s.Now.Function.Stage(stage.Name))
		if kind == capture.KindDAG && then.DAG != nil && now.DAG != nil && then.DAG.Index()[id] != nil {
			return carryNode(id, then.DAG, now.DAG)
		}
		if kind != capture.KindDAG && stage.Kind == kind && slices.Contains(stage.IDs, id) {
			return carryInstruction(capture.Value{Kind: kind, ID: id}, then, now)
		}
	}
	return ""
}

func carryNode(id int, then, now *capture.DAG) string {
	for _, n := range compare.DAGs(then, now).Nodes {
		if n.A != nil && n.A.ID == id && n.B != nil {
			return NodeName(n.B.ID)
		}
	}
	return ""
}

func carryInstruction(v capture.Value, then, now Side) string {
	number, lines := slices.Index(then.Stage.IDs, v.ID)+1, now.Function.Lines(now.Stage)
	for _, row := range compare.Text(v.Kind, then.Text(), now.Text(), compare.Options{}).Rows {
		if at := row.B.Number - 1; row.A.Number == number && at >= 0 && at < len(lines) && lines[at].ID != 0 {
			return ValueName(capture.Value{Kind: v.Kind, ID: lines[at].ID})
		}
	}
	return ""
}
