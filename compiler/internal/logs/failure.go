package logs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const cannotSelect = "Cannot select: "

// fatalMessage returns what follows the prefix of a fatal error.
func fatalMessage(line string) (message string, ok bool) {
	if strings.HasPrefix(line, cannotSelect) {
		return line, true
	}
	for _, prefix := range []string{"LLVM ERROR: ", "error in backend: "} {
		// A tool's name may come first, but not a comment or a string of IR.
		if before, message, found := strings.Cut(line, prefix); found && !strings.ContainsAny(before, `;#"`) && (before == "" || strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "-")) {
			return message, true
		}
	}
	return "", false
}

// diagnosticLine reads an error, a warning or a remark, and reports whether the line began one.
func (r *reader) diagnosticLine(line string) bool {
	if message, isFatal := fatalMessage(line); isFatal {
		r.readFatal(message)
		return true
	}
	if r.inAsm && !hasAnyPrefix(line, "error: ", "warning: ", "remark: ", "Stack dump:") {
		return false
	}
	r.readCrash(line)
	if tool, message, found := strings.Cut(line, ": "); found && isLLC(tool) && hasAnyPrefix(message, "Unknown command line", "for the ") {
		message, _, _ = strings.Cut(message, "  Try: ")
		r.fail(capture.InvalidInput, &capture.Failure{Message: message})
		return true
	}
	for _, severity := range []capture.Severity{capture.Error, capture.Warning, capture.Remark, capture.Note} {
		at := strings.Index(line, string(severity))
		if at >= 0 && strings.HasPrefix(line[at+len(severity):], ": ") && (at == 0 || strings.HasSuffix(line[:at], ": ")) {
			r.readDiagnostic(severity, line[:at], line[at+len(severity)+2:])
			return true
		}
	}
	return false
}

func isLLC(tool string) bool {
	return strings.HasPrefix(tool[strings.LastIndexAny(tool, `/\`)+1:], "llc")
}

func (r *reader) fail(status capture.Status, f *capture.Failure) {
	if r.capture.Failure == nil {
		r.capture.Status, r.capture.Failure = status, f
	}
}

// readDiagnostic takes apart "llc: error: llc: <stdin>:1:20: error: expected type".
func (r *reader) readDiagnostic(severity capture.Severity, place, message string) {
	if inner, rest, found := strings.Cut(message, ": "+string(severity)+": "); found {
		place, message = inner+": ", rest
	}
	f := &capture.Failure{Message: strings.TrimPrefix(message, "<unknown>:0:0: ")}
	if line, column, found := position(strings.TrimSuffix(place, ": ")); found {
		f.Line, f.Column = line, column
	} else if place, rest, _ := strings.Cut(message, ": "); severity == capture.Error && !strings.HasPrefix(rest, "in function") {
		if line, column, found := position(place); found && line > 0 { // as the MIR parser spells it
			f.Line, f.Column, f.Message = line, column, rest
		}
	}
	ahead := r.scanner
	ahead.take()
	if _, caret := splitMargin(ahead.take()); caret != "" && strings.Trim(caret, "^~") == "" {
		r.scanner = ahead
	}
	if _, after, found := strings.Cut(f.Message, "in function "); found {
		f.Function, _, _ = strings.Cut(after, " ")
		f.Function = strings.TrimSuffix(f.Function, ":")
	}
	r.capture.Diagnostics = append(r.capture.Diagnostics, capture.Diagnostic{Severity: severity, Message: syntax.WithoutAddresses(f.Message), Function: f.Function})
	if severity == capture.Error {
		r.fail(capture.InvalidInput, f) // or Failed, if a pass turns out to have run
	}
}

// position reads the end of "file:line:column".
func position(place string) (line, column int, ok bool) {
	var numbers [2]int
	for i := range numbers {
		at := strings.LastIndexByte(place, ':')
		number, rest, isNumber := cutNumber(place[at+1:])
		if at < 0 || !isNumber || rest != "" {
			return 0, 0, false
		}
		numbers[i], place = number, place[:at]
	}
	return numbers[1], numbers[0], true
}

// readCrash reads the stack dump, which tells the pass and the function.
func (r *reader) readCrash(line string) {
	c := r.capture
	if line == "Stack dump:" || strings.HasPrefix(line, "UNREACHABLE executed") || strings.Contains(line, ": Assertion ") && strings.HasSuffix(line, "failed.") {
		if c.Failure == nil {
			r.failHere(capture.Crashed, cmp.Or(strings.TrimPrefix(line, "Stack dump:"), "LLVM crashed"))
		}
		return
	}
	_, running, found := strings.Cut(line, "Running pass ")
	title, name, inFunction := strings.Cut(running, " on function ")
	if !found || !inFunction || c.Failure == nil || r.verdict.complaint != "" && c.Failure.Pass != "" { // The verifier is not at fault.
		return
	}
	title, name = strings.Trim(title, `'"`), strings.Trim(name, `'"@`)
	if c.Failure.Pass = r.passes.names[title]; c.Failure.Pass == "" {
		c.Failure.Pass = nameFromTitle(title)
		if strings.HasSuffix(title, "Instruction Selection") {
			c.Failure.Pass = selector
		}
	}
	c.Failure.Function = name
	if r.block != nil && r.block.function == "" {
		r.block.function = name
	}
}

func (r *reader) failHere(status capture.Status, message string) *capture.Failure {
	f := &capture.Failure{Message: message}
	if _, name, found := strings.Cut(message, "(in function: "); found {
		f.Function = strings.TrimSuffix(name, ")")
	}
	if b := r.block; b != nil && b.phase < selectedPhase {
		b.failure, f.Pass = f, selector
		if b.phase == tracePhase {
			f.Phase = capture.Trace
		}
		if len(b.steps) > 0 {
			b.steps[len(b.steps)-1].failed = true
		}
	}
	r.dump = nil
	r.capture.Status, r.capture.Failure = status, f
	return f
}

func (r *reader) readFatal(message string) {
	if r.countLine(message) {
		return
	}
	node, found := strings.CutPrefix(message, cannotSelect)
	if !found || !startsNode(node) {
		r.failHere(capture.Failed, message)
		return
	}
	b := r.block
	if b == nil || b.phase == selectedPhase || b.failure != nil {
		b = r.beginBlock()
	}
	b.phase = tracePhase
	tree := &dump{line: r.number}
	var text strings.Builder
	text.WriteString(message)
	margin := ""
	for line := node; ; {
		if p := r.wrappedNode(line); p != nil {
			tree.nodes = append(tree.nodes, p)
		}
		var indent string
		for line = ""; line == "" && r.more(); {
			if indent, line = splitMargin(r.peek()); line == "" {
				r.take()
			}
		}
		name, isLast := strings.CutPrefix(line, "In function: ")
		if !isLast && !startsNode(line) {
			break
		}
		if r.take(); isLast {
			b.function = name
			text.WriteString("\n" + line)
			break
		}
		if text.Len() == len(message) {
			margin = strings.TrimSuffix(indent, "  ")
		}
		text.WriteString("\n" + strings.TrimPrefix(indent, margin) + line)
	}
	if len(tree.nodes) > 0 {
		b.tree = tree
		if root := tree.nodes[0]; len(b.steps) == 0 || b.steps[len(b.steps)-1].root.ID != root.ID {
			b.steps = append(b.steps, &step{root: root})
		}
	}
	r.failHere(capture.Failed, replaceAddresses(syntax.WithoutAddresses(text.String()), func(_, address, _ string) string {
		if id, isNode := b.addresses[address]; isNode {
			return "t" + strconv.Itoa(id)
		}
		return address
	}))
}
