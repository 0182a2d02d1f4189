package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// writeText prints every stage that is left, with a blank line between the parts.
func writeText(_ context.Context, w io.Writer, c *capture.Capture) error {
	return writeStages(w, c, false)
}

// writeTextWithChecks has every check of the matcher in a trace, in place of the candidates.
func writeTextWithChecks(_ context.Context, w io.Writer, c *capture.Capture) error {
	return writeStages(w, c, true)
}

func writeStages(w io.Writer, c *capture.Capture, everyCheck bool) error {
	var parts []string
	for _, f := range c.Functions {
		for _, stage := range f.Stages {
			if stage.Text != "" {
				parts = append(parts, strings.Trim(stage.Text, "\n")+"\n")
			}
			for _, d := range stage.DAGs {
				block := f.Blocks[d.Block]
				heading := fmt.Sprintf("%s: %%bb.%d '%s:%s'\n", stage.Title, block.Number, f.Name, block.Name)
				if stage.Kind == capture.KindTrace {
					parts = append(parts, heading+traceText(f, d, everyCheck))
				} else {
					parts = append(parts, heading+d.String())
				}
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

var chooserText = map[capture.Chooser]string{
	capture.Pattern:     " by a pattern",
	capture.HandWritten: " by hand-written C++",
}

// traceText lists each node in selection order, what was tried for it, and what it became.
func traceText(f *capture.Function, d *capture.DAG, everyCheck bool) string {
	var b strings.Builder
	index := d.Index()
	for i, step := range d.Trace {
		fmt.Fprintf(&b, "Selecting %s  [step %d]\n", index.Line(&step.Node), i+1)
		writeTried(&b, f.MatcherTable, &step, index, everyCheck)
		index.Apply(step.Edit)
		fmt.Fprintf(&b, "  %s%s", step.Outcome, chooserText[step.By])
		if step.Site.Function != "" {
			b.WriteString(", in " + step.Site.Function)
		}
		b.WriteByte('\n')
		for _, id := range step.Results {
			if result := index[id]; result != nil && step.Outcome != capture.Kept {
				fmt.Fprintf(&b, "    %s\n", index.Line(result))
				writeOperands(&b, f.NamedOperands(index, result))
			}
		}
	}
	return b.String()
}

// A constant among named operands is only its value.
var constantOperand = regexp.MustCompile(`^TargetConstant:\w+<(-?\d+)>$`)

func writeOperands(w io.Writer, operands []capture.NamedOperand) {
	var pairs []string
	for _, operand := range operands {
		pairs = append(pairs, operand.Name+"="+constantOperand.ReplaceAllString(operand.Value, "$1"))
	}
	if pairs != nil {
		fmt.Fprintf(w, "      operands: %s\n", strings.Join(pairs, ", "))
	}
}
