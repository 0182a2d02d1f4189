package logs

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const (
	machineBegins = "# Machine code for function "
	machineEnds   = "# End machine code for function "
)

// A body is the IR or MIR of one function.
type body struct{ function, text string }

// readBodies reads what follows a pass's header: functions, a module, or the lines of a loop or region.
func (r *reader) readBodies() (bodies []body, isModule bool, loop []string) {
	attributes := ""
	for r.more() {
		raw := r.peek()
		_, line := splitMargin(raw)
		switch {
		case line == "":
			r.take()
			continue
		case endsBody(line):
			return bodies, isModule, loop
		case strings.HasPrefix(line, machineBegins):
			if len(bodies) > 0 && !isModule {
				return bodies, isModule, loop
			}
			r.take()
			bodies = append(bodies, r.readMachineFunction(line))
			continue
		case strings.HasPrefix(line, "define "):
			bodies, attributes = append(bodies, r.readFunction(attributes)), ""
			continue
		case strings.HasPrefix(line, "; Function Attrs:"):
			attributes = line + "\n"
		case strings.HasPrefix(line, "declare "):
			attributes = ""
		case hasAnyPrefix(line, "; ModuleID", "source_filename", "target "):
			isModule = true
			r.readFacts(line)
		case isModule && hasAnyPrefix(line, "@", "%", "$", "!", "^", ";", "attributes #", "module asm", "uselistorder"):
		case hasAnyPrefix(line, "; Preheader:", "; Loop:", "; Exit blocks", "Printing <null> Function", "; Materializable"):
		case !isModule && len(bodies) == 0 && (strings.HasPrefix(r.unquoted(raw), "  ") || strings.Contains(line, "; preds = ") || strings.HasSuffix(line, ":")):
			loop = append(loop, line)
		default:
			return bodies, isModule, loop
		}
		r.take()
	}
	return bodies, isModule, loop
}

func endsBody(line string) bool {
	if line == "" {
		return false
	}
	switch line[0] {
	case '*', '#', ';':
		_, isHeader := parsePassHeader(line)
		return isHeader
	case 'L':
		return strings.HasPrefix(line, "LLVM ERROR: ")
	}
	return isFence(line) || strings.HasPrefix(line, "=== ")
}

// readUntil gathers lines up to the one that isLast accepts.
func (r *reader) readUntil(first string, isLast func(line string) bool) string {
	var text strings.Builder
	text.WriteString(first)
	isMIR := kindOf(first) == capture.KindMIR
	for {
		if _, next := splitMargin(r.peek()); !r.more() || endsBody(next) {
			r.note(cutShort, r.number)
			break
		}
		line := r.unquoted(r.take())
		if isMIR {
			line = syntax.WithoutSlotIndex(line)
		}
		text.WriteString(line)
		if text.WriteByte('\n'); isLast(line) {
			break
		}
	}
	return syntax.WithoutAddresses(text.String())
}

func (r *reader) readFunction(attributes string) body {
	_, line := splitMargin(r.take())
	return body{syntax.DefinedName(line), r.readUntil(attributes+line+"\n", func(line string) bool { return line == "}" })}
}

func (r *reader) readMachineFunction(first string) body {
	name := first[len(machineBegins):]
	if end := strings.LastIndex(name+" ", ": "); end >= 0 {
		name = name[:end]
	}
	if name == "" {
		name = r.currentName()
	}
	return body{name, r.readUntil(first+"\n", func(line string) bool { return strings.HasPrefix(line, machineEnds) })}
}

func isBlockLabel(line string) bool {
	return hasAnyPrefix(line, "bb.", "BB#") && len(line) > 3 && isDigit(line[3])
}
