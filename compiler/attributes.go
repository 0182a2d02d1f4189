package compiler

import (
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// ProcessorConflict says how a function's "target-cpu" and -mcpu disagree, or returns "".
// The flag -mcpu with the function's processor ends the conflict.
func ProcessorConflict(c *capture.Capture, f *capture.Function) string {
	own, flag := f.TargetCPU, llcflags.ParseSettings(c.Flags).CPU
	switch {
	case own == "" || own == flag || flag == "" && target.IsBaseline(own, c.Triple):
		return ""
	case !target.ObeysAttributes(c.Triple):
		return fmt.Sprintf(`this target ignores "target-cpu"=%q in the function %s; to compile for that processor, give -mcpu=%s`, own, f.Name, own)
	case flag == "":
		return fmt.Sprintf(`"target-cpu"=%q holds only inside the function %s, and the rest of the output, such as directives and register counts, is for the default processor; give -mcpu=%s`, own, f.Name, own)
	}
	return fmt.Sprintf(`"target-cpu"=%q overrides -mcpu=%s in the function %s; give -mcpu=%s, or delete the attribute`, own, flag, f.Name, own)
}
