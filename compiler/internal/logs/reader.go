package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A reader goes through a log once.
type reader struct {
	scanner
	capture   *capture.Capture
	functions []*function
	byName    map[string]*function
	typeLists typeLists

	function *function // the one last heard of
	block    *block
	dump     *dump // the DAG whose lines are coming
	passes   passes
	verdict  verdict

	asm, other strings.Builder
	inAsm      bool
	notes      [noteKinds]lineList
}

type function struct {
	*capture.Function
	history
	phases      []*capture.Stage
	phasesAt    int    // where in Stages they belong
	selectedMIR string // as instruction selection left it
}

// unnamed stands for a function whose name the log does not tell.
const unnamed = "(unnamed)"

func read(text string, origin capture.Origin, namesByClass map[string]string) *reader {
	r := &reader{
		scanner:   scanner{rest: text},
		capture:   &capture.Capture{Version: capture.Version, Origin: origin, Status: capture.OK, Flags: []string{}, Functions: []*capture.Function{}},
		byName:    map[string]*function{},
		typeLists: typeLists{},
		passes:    passes{names: map[string]string{}, namesByClass: namesByClass, beforeAll: strings.Count(text, "IR Dump Before ") >= fewestPasses},
	}
	for r.more() {
		raw := r.take()
		margin, line := splitMargin(raw)
		switch {
		case line == "":
			if r.inAsm {
				r.asm.WriteByte('\n')
			}
		case r.dagLine(line), r.passLine(margin, line), r.complaintLine(line), r.diagnosticLine(line), isFence(line):
			r.inAsm = false
		default:
			r.otherLine(raw, margin, line)
		}
	}
	return r
}

func (r *reader) otherLine(raw, margin, line string) {
	if r.dump != nil && !r.dump.ended {
		r.note(unreadable, r.number)
	}
	r.readFacts(line)
	r.bannerLine(line)
	if r.capture.Origin == capture.FromLLC {
		r.other.WriteString(raw)
		r.other.WriteByte('\n')
		return
	}
	if !r.inAsm && startsAssembly(line) {
		r.inAsm, r.dump = true, nil
		if !strings.HasPrefix(margin, r.margin) || r.margin == "" && strings.ContainsAny(margin, ">+") {
			r.margin = strings.TrimSuffix(margin, "\t")
		}
	}
	if r.inAsm {
		r.asm.WriteString(r.unquoted(raw))
		r.asm.WriteByte('\n')
	}
}

// readFacts picks up the version and the target where a line tells them.
func (r *reader) readFacts(line string) {
	c := r.capture
	if _, after, found := strings.Cut(line, "LLVM version "); found && c.LLVM == "" {
		c.LLVM = strings.TrimRight(after[:span(after, func(c byte) bool { return isDigit(c) || c == '.' })], ".")
	}
	if after, found := strings.CutPrefix(line, "target triple = "); found {
		c.Triple = strings.Trim(after, `"`)
	}
	if strings.HasPrefix(line, "Args: ") || strings.Contains(line, "Program arguments: ") {
		if _, after, found := strings.Cut(line, "-mtriple="); found && c.Triple == "" {
			c.Triple, _, _ = strings.Cut(after, " ")
		}
	}
}

func (r *reader) enter(name string) *function {
	f := r.byName[name]
	if f == nil {
		f = &function{Function: &capture.Function{Name: name, Stages: []*capture.Stage{}}}
		r.byName[name], r.functions = f, append(r.functions, f)
	}
	r.function = f
	return f
}

func (r *reader) finish(asm string) *capture.Capture {
	c := r.capture
	r.endBlock()
	c.Asm = asm
	for _, f := range r.functions {
		f.numberBlocks()
		ran := slices.DeleteFunc(f.phases, func(s *capture.Stage) bool { return len(s.DAGs) == 0 })
		f.Stages = slices.Insert(f.Stages, f.phasesAt, ran...)
	}
	r.cutAssembly(asm)
	for _, f := range r.functions {
		if len(f.Stages) > 0 {
			c.Functions = append(c.Functions, f.Function)
		}
	}
	if c.Status == capture.InvalidInput && len(c.Functions) > 0 {
		c.Status = capture.Failed
	}
	for kind, lines := range r.notes {
		if lines.count > 0 {
			c.Diagnostics = append(c.Diagnostics, capture.Diagnostic{Severity: capture.Note, Message: fmt.Sprintf(noteTexts[kind], lines)})
		}
	}
	hasDAGs := slices.ContainsFunc(r.functions, func(f *function) bool { return len(f.Blocks) > 0 })
	if c.Origin == capture.FromLog && !hasDAGs && len(c.Functions) > 0 {
		c.Diagnostics = append(c.Diagnostics, capture.Diagnostic{
			Severity: capture.Note, Message: "The log holds no DAGs. An llc built with assertions prints them with -debug-only=isel.",
		})
	}
	return c
}

type noteKind int

const (
	headless noteKind = iota
	unreadable
	incomplete
	undefined
	phasesMissing
	cutShort
	treeOnly
	loopOnly
	noteKinds
)

var noteTexts = [noteKinds]string{
	headless:      "The log starts in the middle of a stage (%v), so the stage's name is inferred.",
	unreadable:    "Skipped what could not be read: %v.",
	incomplete:    "A DAG has fewer nodes than LLVM counted (%v).",
	undefined:     "A DAG uses nodes that the log does not show (%v). They appear as \"" + unknownOpcode + "\".",
	phasesMissing: "The log lacks some of the phases that LLVM prints for every block (%v).",
	cutShort:      "The log is cut short (%v).",
	treeOnly:      "The DAG is only the failed node and its operands, as the error shows them (%v).",
	loopOnly:      "A loop or region pass prints only some blocks (%v), so its stage has the function's text from the next dump.",
}

// A lineList counts lines, and keeps the numbers of the first few.
type lineList struct {
	count int
	first []string
}

func (r *reader) note(kind noteKind, line int) {
	l := &r.notes[kind]
	if l.count++; l.count <= 8 {
		l.first = append(l.first, strconv.Itoa(line))
	}
}

func (l lineList) String() string {
	text := "line "
	if l.count > 1 {
		text = "lines "
	}
	text += strings.Join(l.first, ", ")
	if more := l.count - len(l.first); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func (r *reader) currentName() string {
	if r.function == nil {
		return unnamed
	}
	return cmp.Or(r.function.Name, unnamed)
}
