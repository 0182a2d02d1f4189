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
	cause := "No subtarget predicate is the cause: the matcher met none that was false."
	if len(falsePredicates(s.Step)) > 0 {
		cause = "No subtarget predicate is the cause: even with the false ones forced true, one at a time, nothing is selected."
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
			findings = append(findings, fmt.Sprintf("The node was made after legalization, so look at the code that made it: it first appears in the %s stage.", since))
		default:
			findings = append(findings, fmt.Sprintf("Legalization left the node as it is (it has been there since the %s stage). Either the target marks the operation Legal for this type, or its custom lowering passed it over.", since))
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

// reasonOf returns a removal's remark without the function's name in front.
func reasonOf(r *capture.Removal) string {
	if _, reason, named := strings.Cut(r.Reason, "': "); named {
		return firstLine(reason)
	}
	return firstLine(r.Reason)
}

var intrinsicCall = regexp.MustCompile(`@(llvm\.[\w.]+)\(`)

// calledIntrinsic returns an intrinsic of the function's that another compile's
// assembly names, or "". An LLVM takes one that it does not know for a function.
func calledIntrinsic(f *capture.Function, other *capture.Capture) string {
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

// listOf joins names as a sentence does: "a, b or c".
func listOf(names []string, conjunction string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return strings.Join(names, "")
}

// someOf lists the first few of some alternatives, and counts the rest.
func someOf(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(slices.Clip(names[:shown]), fmt.Sprintf("%d others", len(names)-shown))
	}
	return listOf(names, "or")
}
