package llc

import (
	"context"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// addMIRInput gives MIR its input stage. Which pass comes first is not known
// beforehand, so a second run dumps the functions after one that changes nothing.
func (r *Runner) addMIRInput(ctx context.Context, c *capture.Capture, source []byte) error {
	flags := llcflags.Without(c.Flags, "run-pass", "passes", "p", "start-before", "start-after", "stop-before", "stop-after")
	out, _, err := r.compile(ctx, source, []string{"-run-pass=machineinstr-printer", "-print-after-all"}, flags)
	if err != nil {
		return err
	}
	for _, parsed := range logs.ReadLLC("", out.stderr, nil).Functions {
		i := slices.IndexFunc(parsed.Stages, func(s *capture.Stage) bool { return s.Kind == capture.KindMIR })
		if i < 0 {
			continue
		}
		f := c.Function(parsed.Name)
		if f == nil {
			f = &capture.Function{Name: parsed.Name}
			c.Functions = append(c.Functions, f)
		}
		if f.Stage(capture.Input) != nil {
			continue
		}
		input := &capture.Stage{Name: capture.Input, Title: "Input", Kind: capture.KindMIR, Text: parsed.Text(parsed.Stages[i])}
		if len(f.Stages) > 0 && f.Stages[0].Text == input.Text {
			f.Stages[0].Unchanged, f.Stages[0].Text = true, ""
		}
		f.Stages = slices.Insert(f.Stages, 0, input)
	}
	return nil
}
