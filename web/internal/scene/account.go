package scene

import (
	"cmp"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Account explains the selected wait, no-op, spill or virtual register. For any other selection it is nil.
func (s *Scene) Account() *why.Account {
	f, stage, view := s.Now.Function, s.Now.Stage, s.State.View
	if stage == nil || !f.Detailed || stage.Kind != capture.KindMIR && stage.Kind != capture.KindAsm {
		return nil
	}
	switch ref := view.Ref(); {
	case ref.Kind == state.MachineInstr:
		return why.NewReader(f, s.lineage(), stage).Instruction(ref.Number)
	case stage.Kind == capture.KindMIR && view.IsVirtualRegister():
		return why.NewReader(f, s.lineage(), stage).Register(view.Node)
	}
	return nil
}

// lineage returns that of the function in view.
func (s *Scene) lineage() *lineage.Graph {
	memo := cmp.Or(s.Memo, &Memo{})
	if f := s.Now.Function; memo.function != f {
		memo.function, memo.lineage = f, lineage.New(f)
	}
	return memo.lineage
}

// lightAccount lights the instructions in view that the selection's account quotes.
func (s *Scene) lightAccount(lights *Highlight) {
	account := s.Account()
	if account == nil {
		return
	}
	inferred := map[int]bool{}
	for _, section := range account.Sections {
		for _, entry := range section.Entries {
			if entry.ID != 0 && entry.ID != s.State.View.Ref().Number {
				inferred[entry.ID] = section.Inferred
			}
		}
	}
	lights.Causes = map[int]bool{}
	for i, line := range s.lines() {
		if isInferred, isQuoted := inferred[line.ID]; isQuoted {
			lights.Causes[i+1] = isInferred
		}
	}
}

// Spills reports whether the allocator spilled in the function in view.
func (s *Scene) Spills() bool {
	return s.Now.Function != nil && !s.Stale && !s.IsLog() && why.Spills(s.Now.Capture, s.Now.Function) > 0
}
