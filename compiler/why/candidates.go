package why

import (
	"context"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// maxForcedRefusals bounds the compiles that force one node predicate each.
const maxForcedRefusals = 16

// readCandidates takes from a detailed compile the subject's step, which has its candidates.
func (i *inquiry) readCandidates(ctx context.Context) (step *capture.Selection, nodes capture.Index, table *capture.MatcherTable, err error) {
	detailed, err := i.detailed(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	if f := detailed.Function(i.answer.Func); f != nil {
		i.answer.NamesPending = detailed.NamesPending
		if step, nodes := stepAt(f, i.subject.Ordinal); step != nil && step.Node.Opcode == i.subject.Step.Node.Opcode {
			return step, nodes, f.MatcherTable, nil
		}
	}
	return nil, nil, nil, nil
}

// examineCandidates names the Predicates where LLVM's sources are known, and fills in the Refusals.
func (i *inquiry) examineCandidates(ctx context.Context) error {
	step, nodes, table, err := i.readCandidates(ctx)
	if step == nil {
		return err
	}
	var refusals []Refusal
	for _, match := range step.Matches {
		for _, c := range match.Candidates {
			isChecked := func(p Predicate) bool {
				return c.Failed != nil && c.Failed.Kind == capture.SubtargetPredicate && c.Failed.Number == p.Number
			}
			if n := slices.IndexFunc(i.answer.Predicates, isChecked); n >= 0 {
				i.answer.Predicates[n].Source = table.Check(c.Failed)
			}
		}
		for _, row := range match.Rows() {
			if !row.Won() && row.Failed[0].Kind != capture.SubtargetPredicate && row.Candidates[0].Also == nil {
				check := row.Failed[0]
				refusals = append(refusals, Refusal{
					Instructions: row.Names(), Check: *check, Source: table.Check(check), Cause: row.Cause(table, nodes), Needs: row.Needs,
				})
			}
		}
	}
	i.answer.Refusals = refusals
	return inParallel(ctx, min(len(refusals), maxForcedRefusals), func(ctx context.Context, n int) error {
		return i.forceRefusal(ctx, &refusals[n])
	})
}

// forceRefusal sees what is selected if a node predicate holds. A complex pattern cannot be forced, since it must yield operands.
func (i *inquiry) forceRefusal(ctx context.Context, r *Refusal) error {
	if r.Check.Kind != capture.NodePredicate || i.isLate() {
		return nil
	}
	e := i.experiment
	e.Step, e.Predicates, e.Node = i.subject.Ordinal, []int{r.Check.Number}, r.Check.Node
	c, err := i.run(ctx, i.request, e)
	if err != nil {
		return err
	}
	if f := c.Function(e.Function); f != nil {
		if step, _ := stepAt(f, e.Step); step != nil && step.Node.ID == i.subject.Step.Node.ID {
			r.Forced = chosenAt(f, e.Step)
		}
	}
	return nil
}
