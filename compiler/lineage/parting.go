package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Parting is the first step at which two compiles of a function do different things.
// A side is nil if it takes no such step.
type Parting struct {
	A *PartingStep `json:"a,omitempty"`
	B *PartingStep `json:"b,omitempty"`
}

// A PartingStep is what one side does there.
type PartingStep struct {
	Stage    string `json:"stage"`
	Block    int    `json:"block,omitempty"` // of a DAG: index into Function.Blocks
	Step     int    `json:"step"`            // from 1
	Opcode   string `json:"opcode"`          // of what it visited, or a remark in parentheses
	Became   string `json:"became,omitempty"`
	How      string `json:"how,omitempty"`      // as in Step, or "not selected"
	Function string `json:"function,omitempty"` // of C++; empty for a pattern, or if it is not known

	IsByCode bool `json:"-"`
}

// MayPart reports whether two functions first differ in a stage that has steps, so that detailed compiles of them have a Parting to find.
func MayPart(f *compare.Function, a, b *capture.Function) bool {
	stages, _ := partingStages(f, [2]*capture.Function{a, b})
	return slices.ContainsFunc(stages[:], func(s *capture.Stage) bool { return s != nil && !s.Unchanged && s.RecordsSteps() })
}

// partingStages returns each side's stage, if any, with the steps that lead to the first difference, and the pair that shows it.
func partingStages(f *compare.Function, sides [2]*capture.Function) (stages [2]*capture.Stage, pair compare.Stage) {
	if f == nil || f.First == "" || f.AssemblyOnly || sides[0] == nil || sides[1] == nil {
		return stages, pair
	}
	if at := slices.IndexFunc(f.Stages, func(s compare.Stage) bool { return cmp.Or(s.B, s.A) == f.First }); at >= 0 {
		pair = f.Stages[at]
	}
	if f.First == capture.Selected {
		return [2]*capture.Stage{sides[0].Stage(capture.Trace), sides[1].Stage(capture.Trace)}, pair
	}
	return [2]*capture.Stage{sides[0].Stage(pair.A), sides[1].Stage(pair.B)}, pair
}

// FirstParting looks in the stage where two detailed functions first differ. It returns nil if the steps there do not show where.
func FirstParting(f *compare.Function, a, b *capture.Function) *Parting {
	if !MayPart(f, a, b) || !a.Detailed || !b.Detailed {
		return nil
	}
	sides := [2]*capture.Function{a, b}
	stages, pair := partingStages(f, sides)
	if cmp.Or(stages[0], stages[1]).Kind == capture.KindMIR {
		return partingIn(sides, stages, [2]int{})
	}
	for _, blocks := range f.Blocks() {
		if d := f.DAGs(pair, blocks); blocks[0] >= 0 && blocks[1] >= 0 && (d == nil || d.Differs()) {
			if p := partingIn(sides, stages, blocks); p != nil {
				return p
			}
		}
	}
	return nil
}

func partingIn(sides [2]*capture.Function, stages [2]*capture.Stage, blocks [2]int) *Parting {
	var steps [2][]Step
	var effects [2][]string
	for i, stage := range stages {
		if stage == nil {
			continue
		}
		for _, step := range Steps(sides[i], stage, blocks[i]) {
			if effect := effectOf(step); effect != "" {
				steps[i], effects[i] = append(steps[i], step), append(effects[i], effect)
			}
		}
	}
	at := 0
	for at < min(len(steps[0]), len(steps[1])) && effects[0][at] == effects[1][at] {
		at++
	}
	var parts [2]*PartingStep
	var isOnlyLater [2]bool // the other side takes the same step, but not yet
	for i := range parts {
		if at < len(steps[i]) {
			parts[i] = partingStep(steps[i][at], stages[i].Name, blocks[i])
			isOnlyLater[i] = count(effects[1-i][at:], effects[i][at]) >= count(effects[i][at:], effects[i][at])
		}
	}
	for i := range parts {
		if isOnlyLater[i] && !isOnlyLater[1-i] && parts[1-i] != nil && parts[0].Opcode != parts[1].Opcode {
			parts[i] = nil
		}
	}
	if parts == [2]*PartingStep{} {
		return nil
	}
	return &Parting{parts[0], parts[1]}
}

func count(effects []string, wanted string) (n int) {
	for _, effect := range effects {
		if effect == wanted {
			n++
		}
	}
	return n
}

func partingStep(s Step, stage string, block int) *PartingStep {
	p := &PartingStep{Stage: stage, Block: block, Step: s.Number, Opcode: s.Subject(), Became: s.Became, How: s.How, Function: s.Site().Function, IsByCode: s.IsByCode()}
	if s.Selection != nil && s.Selection.Outcome == capture.Unselectable {
		p.How = "not selected"
	}
	return p
}

// effectOf sums up what a step did, without the numbers of nodes and virtual registers, and without who
// did it, since two builds inline differently. It is empty for a step that only tidies or keeps nodes.
func effectOf(s Step) string {
	var parts []string
	var edit capture.Edit
	if s.Selection != nil {
		edit = s.Selection.Edit
		if s.Selection.Outcome == capture.Kept {
			return ""
		}
	} else {
		if edit = s.Rewrite.Edit; s.Opcode == "" && len(edit.Changed)+len(s.Rewrite.Lines) == 0 {
			return ""
		}
		for _, splice := range s.Rewrite.Lines {
			for _, line := range splice.Insert {
				if line.ID != 0 {
					parts = append(parts, fmt.Sprint(syntax.Shape(capture.KindMIR, line.Text), syntax.ParseInstruction(line.Text).Physical))
				}
			}
		}
	}
	for _, n := range edit.Changed {
		if strings.Contains(n.Detail, "%") {
			n.Detail = ""
		}
		parts = append(parts, fmt.Sprint(n.Opcode, n.Types, n.Flags, n.Detail, len(n.Operands)))
	}
	slices.Sort(parts)
	return s.Subject() + "\n" + s.Became + "\n" + strings.Join(parts, "\n")
}
