package logs

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// NoteFallbacks warns of each function that GlobalISel left to SelectionDAG. Its dumps or LLVM's
// own warning show that, but only a remark that was asked for names the instruction.
func NoteFallbacks(c *capture.Capture) {
	warned, remarks := map[string]bool{}, map[string]string{}
	for _, d := range c.Diagnostics {
		if name, found := strings.CutPrefix(d.Message, "Instruction selection used fallback path for "); found {
			warned[name] = true
		} else if reason, name, found := strings.Cut(d.Message, " (in function: "); found && d.Severity == capture.Remark {
			remarks[strings.TrimSuffix(name, ")")] = reason
		}
	}
	failedISel := func(s *capture.Stage) bool {
		header, _, _ := strings.Cut(s.Text, "\n")
		return s.Kind == capture.KindMIR && strings.Contains(header, " FailedISel")
	}
	for _, f := range c.Functions {
		if !warned[f.Name] && !slices.ContainsFunc(f.Stages, failedISel) {
			continue
		}
		reason, isKnown := remarks[f.Name]
		if !isKnown {
			reason = "-pass-remarks-missed='gisel*' names the instruction"
		}
		c.Diagnostics = append(c.Diagnostics, capture.Diagnostic{
			Severity: capture.Warning, Kind: capture.FellBack, Function: f.Name, Message: capture.FallbackPrefix(f.Name) + reason,
		})
	}
}
