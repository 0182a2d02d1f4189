package comment

import (
	"fmt"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// verdict is the headline. A side that fails matters more than any difference.
func verdict(s *scene.Scene) string {
	failed := func(c *capture.Capture) bool { return c == nil || c.Failure != nil }
	switch d := s.Diff; {
	case compared(s) && failed(s.Base) && failed(s.Latest):
		return "**Both sides fail**" + afterFailure(s)
	case compared(s) && failed(s.Base):
		return "**Only the side before fails**" + placeOf(s.Base) + afterFailure(s)
	case compared(s) && failed(s.Latest):
		return "**Only the side after fails**" + placeOf(s.Latest) + afterFailure(s)
	case d != nil && d.Report != nil && d.Report.Differs:
		return differences(d.Report)
	case d != nil && d.Report != nil && d.Report.AssemblyOnly > 0:
		return "**The same assembly**"
	case d != nil && d.Report != nil:
		return "**No difference**"
	case compared(s) && len(s.Latest.Functions) == 0 && len(s.Base.Functions) > 0:
		return "**The side after has no " + functionName(s.Base.Functions[0].Name) + "**\n\nThe final code differs."
	case s.Now.Stage == nil && failed(s.Latest):
		return "**The input was not compiled**"
	case s.Now.Stage == nil:
		return "**The input defines no function**"
	case d != nil && d.Obstacle == "":
		return "**" + functionName(s.Now.Function.Name) + " from " + code(d.Then.Stage.Name) + " to " + code(d.Now.Stage.Name) + "**"
	}
	return "**" + functionName(s.Now.Function.Name) + " at " + code(s.Now.Stage.Name) + "**"
}

// placeOf says in which pass and function a compile failed, as far as that is known.
func placeOf(c *capture.Capture) (text string) {
	if c == nil {
		return ""
	}
	if pass := c.Failure.Pass; pass != "" {
		text += " in " + code(clip(pass, maxName))
	}
	if function := c.Failure.Function; function != "" {
		text += " on " + functionName(function)
	}
	return text
}

func afterFailure(s *scene.Scene) string {
	if s.Diff == nil || s.Diff.Report == nil || !s.Diff.Report.Differs {
		return ""
	}
	return "\n\nFirst difference: " + code(s.Diff.Report.First)
}

func differences(r *compare.Report) string {
	text, changed := "**First difference: "+code(r.First)+"**", 0
	l, sharing, all := compare.CommonLasting(r.Functions)
	if l != nil && l.Stage != "" {
		text += "\n\n**Lasting difference: " + code(l.Stage) + "**, where " + l.Reason("the side before", "the side after")
		if all > 1 {
			text += fmt.Sprintf(" (%d of %d functions whose output differs)", sharing, all)
		}
	} else if l != nil {
		text += "\n\nThe lasting difference is unknown, since " + l.Unknown + "."
	}
	text += "\n\n" + r.OutputSentence()
	for _, f := range r.Functions {
		if f.InstructionsDiffer() {
			changed++
		}
	}
	if changed > 0 && len(r.Functions) > 1 {
		text += fmt.Sprintf(" Instructions changed in %d of %d functions.", changed, len(r.Functions))
	}
	return text
}

// notes says whose MIR both sides went on from. The sentences hold names from the input.
func notes(s *scene.Scene, o Options) string {
	if o.Notes == nil {
		o.Notes = s.ContinuationNotes()
	}
	if o.Notes == nil {
		return ""
	}
	return "\n" + strings.TrimSuffix(fenced("text", clip(strings.Join(o.Notes, "\n"), maxMessage)), "\n")
}

func firstStep(s *scene.Scene, o Options) string {
	if o.FirstStep == nil {
		if o.FirstStep = s.Parting(); o.FirstStep == nil {
			return ""
		}
		o.FirstStepFunc = s.Now.Function.Name
	}
	spell := func(p *lineage.PartingStep) string {
		if p == nil {
			return "takes no such step"
		}
		text := fmt.Sprintf("%s, step %d: %s", code(clip(p.Stage, maxName)), p.Step, code(clip(p.Opcode, maxName)))
		if p.Became != "" {
			text += " → " + code(clip(p.Became, maxName))
		}
		if p.Function != "" {
			return text + ", by " + code(clip(p.Function, maxName))
		} else if p.How != "" {
			return text + " (" + code(clip(p.How, maxName)) + ")"
		}
		return text
	}
	return fmt.Sprintf("The first step that differs in %s:\n\n- Before: %s\n- After: %s\n\n", functionName(o.FirstStepFunc), spell(o.FirstStep.A), spell(o.FirstStep.B))
}
