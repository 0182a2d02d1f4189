package suite

import (
	"cmp"
	"context"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// An openCause is a changed function whose stages have not been seen yet.
type openCause struct {
	*Function
	size int // of its assembly
}

// stagesBudget is how much assembly one compile captures the stages of, in bytes.
const stagesBudget = 512 << 10

// findCauses compiles again for the functions' stages, as many at a time as should fit.
func (p *pair) findCauses(ctx context.Context, open []openCause) error {
	for len(open) > 0 {
		wanted, budget := capture.Only(), stagesBudget
		for _, f := range open {
			if budget -= f.size; budget < 0 && wanted.Any() {
				break
			}
			wanted.Names = append(wanted.Names, f.Name)
		}
		captures, err := p.capture(ctx, compiler.Request{Wanted: wanted})
		if err != nil {
			return err
		}
		for _, f := range open[:len(wanted.Names)] {
			f.setCause(compare.LastingOf(captures[0], captures[1], f.Name))
		}
		open = open[len(wanted.Names):]
	}
	return nil
}

// causeInStages is for a function whose stages have been compared already, because the flags stop llc early.
// Its difference may be one that no count shows, such as a register class, and then lasts from where the stages last agreed.
func causeInStages(compared *compare.Function) *compare.Lasting {
	l := compared.Lasting()
	if l != nil && l.Stage != "" {
		return l
	}
	for _, stage := range slices.Backward(compared.Stages) {
		if stage.Differs {
			l = &compare.Lasting{Stage: cmp.Or(stage.B, stage.A), Measure: compare.ByOperands}
		} else if stage.A != "" && stage.B != "" {
			break
		}
	}
	return l
}

func (f *Function) setCause(l *compare.Lasting) {
	if l == nil {
		l = &compare.Lasting{Unknown: "a second compile did not show the difference"}
	}
	f.Cause, f.Parts = l.Stage, l.Measure
	if f.Cause == "" {
		f.Reason = cmp.Or(f.Reason, l.Unknown)
	}
	most, least := 0, 0
	for _, change := range l.Opcodes {
		if gain := change.B - change.A; gain > most {
			f.More, most = change.Opcode, gain
		} else if gain < least {
			f.Fewer, least = change.Opcode, gain
		}
	}
}
