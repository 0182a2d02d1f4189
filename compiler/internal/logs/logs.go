// Package logs fills a Capture from the text that LLVM prints about itself:
// -debug output, the dumps between passes, and its errors.
package logs

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Is reports whether the text is a log, and not source that quotes one in comments.
func Is(text string) bool {
	var (
		header, machine, isSource, repeats bool
		nodes                              int
		defined                            = map[string]bool{}
	)
	for raw := range strings.Lines(text) {
		_, line := splitMargin(withoutColours(strings.TrimRight(raw, " \t\n")))
		switch {
		case line == "":
		case line[0] == ';' || line[0] == '#':
			// LLVM itself prints some headers as comments, so what follows them decides.
			_, isHeader := parsePassHeader(line)
			header = header || isHeader
			machine = strings.HasPrefix(line, machineBegins) || machine && !strings.HasPrefix(line, machineEnds)
			isSource = isSource || strings.HasPrefix(strings.TrimLeft(line, ";# "), "RUN:")
		case strings.HasPrefix(line, "body:"):
			isSource, machine = true, false
		case strings.HasPrefix(line, "//"):
		case header && strings.HasPrefix(line, "define "):
			name := syntax.DefinedName(line)
			repeats = repeats || defined[name]
			defined[name] = true
		case machine && !isSource && isBlockLabel(syntax.WithoutSlotIndex(line)), opensLog(line):
			return true
		case startsNode(line):
			if nodes++; nodes > 1 {
				return true
			}
		}
	}
	// One dump of IR under its header is IR, which LLVM can compile.
	return repeats && !isSource
}

func opensLog(line string) bool {
	if _, isHeader := parsePassHeader(line); isHeader {
		return true
	}
	if _, _, isHeader := parsePhaseHeader(line); isHeader {
		return true
	}
	_, isFatal := fatalMessage(line)
	return isFatal || hasAnyPrefix(line, dagSize, "ISEL: Starting ", badMachineCode)
}

// Read returns what a log holds. Notes say what it skipped or inferred.
func Read(text string) *capture.Capture {
	r := read(text, capture.FromLog, nil)
	c := r.finish(r.asm.String())
	LiftUnknownSettings(c, text)
	NoteFallbacks(c)
	if c.Failure == nil && len(c.Functions) == 0 {
		c.Status, c.Failure = capture.InvalidInput, &capture.Failure{
			Message: "this log holds no DAG, no dump of a pass and no error of LLVM's; make one with llc -debug-only=isel or -print-after-all",
		}
	}
	return c
}

// ReadLLC returns what an llc printed when it ran with Flags. The caller
// knows the version, the flags and the exit code, and adds them.
// passNames, which may be nil, has the names of the new pass manager's classes.
func ReadLLC(stdout, stderr string, passNames map[string]string) *capture.Capture {
	r := read(stderr, capture.FromLLC, passNames)
	c := r.finish(stdout)
	c.Stderr = r.other.String()
	return c
}

// PassClasses returns the passes that a log names by their class alone, as the new pass manager does.
func PassClasses(log string) (classes []string) {
	for line := range strings.Lines(log) {
		if h, isHeader := parsePassHeader(line); isHeader && h.isClass && !h.ignored && !slices.Contains(classes, h.title) {
			classes = append(classes, h.title)
		}
	}
	return classes
}

// Flags returns the flags that make an llc print every stage that it can.
func Flags(major int, assertions bool) []string {
	// -print-changed would be shorter, but leaves out llc's IR passes.
	// The passes after loop and region passes show what those made of the whole function.
	flags := []string{"-print-before=" + firstPass + ",mergeicmps,amdgpu-annotate-uniform", "-print-after-all"}
	switch {
	case assertions && major >= 18:
		flags = append(flags, "-debug-only=isel,isel-dump")
	case assertions:
		flags = append(flags, "-debug-only=isel")
	}
	return flags
}
