package why

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// NoPattern says what the trace knows of a node that no forced predicate selects.
func (s Subject) NoPattern() []string {
	cause := "No subtarget predicate is the cause: none was false."
	if n := len(FalsePredicates(s.Step)); n > 0 {
		cause = fmt.Sprintf("No subtarget predicate is the cause: forcing the false ones true (%d) selects nothing.", n)
	}
	pattern := fmt.Sprintf("The target has no pattern for %s with these types and operands.", s.Opcode)
	refused := func(c capture.Check) bool { return c.Kind != capture.SubtargetPredicate && !c.Holds }
	if slices.ContainsFunc(s.Step.Checks, refused) {
		pattern = fmt.Sprintf("The target has patterns for %s, but a node predicate or a complex pattern refused this node or its operands.", s.Opcode)
	}
	findings := []string{cause, pattern}

	// Generic operations are spelled in small letters, but for a few, and the targets' own have a prefix.
	if opcode := s.Step.Node.Opcode; !strings.Contains(opcode, "::") && opcode == s.Opcode {
		switch since := s.firstStage(); since {
		case "":
		case capture.LegalCombined, capture.Trace:
			findings = append(findings, fmt.Sprintf("The node was made after legalization: it first appears in %s.", since))
		default:
			findings = append(findings, fmt.Sprintf("Legalization left the operation in place: the node is in the DAG from %s on, so the target calls it legal or its custom lowering declined.", since))
		}
	}
	return findings
}

func (s Subject) firstStage() string {
	for _, stage := range s.Function.Stages {
		if dag := stage.DAG(s.Value.Block); dag != nil && dag.Index()[s.Value.ID] != nil {
			return stage.Name
		}
	}
	return ""
}

// Reason returns a removal's remark without the function's name in front.
func Reason(r *capture.Removal) string {
	if _, reason, named := strings.Cut(r.Reason, "': "); named {
		return FirstLine(reason)
	}
	return FirstLine(r.Reason)
}

var intrinsicCall = regexp.MustCompile(`@(llvm\.[\w.]+)\(`)

// CalledIntrinsic returns an intrinsic of the function's that another compile's
// assembly names, or "". An LLVM takes one that it does not know for a function.
func CalledIntrinsic(f *capture.Function, other *capture.Capture) string {
	if f == nil || f.Stage(capture.Input) == nil || other.Function(f.Name) == nil {
		return ""
	}
	if asm := other.Function(f.Name).Stage(capture.Asm); asm != nil {
		for _, call := range intrinsicCall.FindAllStringSubmatch(f.Stage(capture.Input).Text, -1) {
			if strings.Contains(asm.Text, call[1]) {
				return call[1]
			}
		}
	}
	return ""
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const shown = 6
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
