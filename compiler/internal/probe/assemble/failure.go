package assemble

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// An Exit is all that a child left behind besides its report.
type Exit struct {
	Stdout, Stderr string
	Code           int
	Signal         syscall.Signal // 0 if it exited
	SignalName     string
	TimedOut       bool
	OutputTooLarge bool
}

// A child's exit codes, as in src/Confine.h.
const (
	exitOutOfMemory = 86
	exitOutOfStack  = 88
)

// failureHere blames whatever is running.
func (a *Assembler) failureHere(message string) *capture.Failure { return new(a.blame(message)) }

func (a *Assembler) blame(message string) capture.Failure {
	f := capture.Failure{Message: strings.TrimSpace(message), Phase: a.phase}
	if a.pass != nil {
		f.Pass = a.pass.name
	}
	if a.function != nil {
		f.Function = a.function.Name
		// The verifier is no stage, and what it finds is the fault of the last one.
		if stages := a.function.Stages; strings.HasPrefix(f.Pass, "machineverifier") && len(stages) > 0 {
			f.Pass = stages[len(stages)-1].Name
		}
	}
	if a.phase != "" && a.phase != capture.Initial && a.block != nil { // A block is announced only once it is built.
		f.Block = new(a.block.index)
	}
	if a.block.selecting() {
		f.Node = &capture.Place{Block: a.block.index, ID: a.block.step.Node.ID}
	}
	return f
}

func (a *Assembler) addDiagnostic(e report.Diagnostic) {
	if e.Severity == "" {
		if a.fatal != nil {
			a.place(a.fatal, e)
			a.nameFailedStep(a.fatal)
		}
		return
	}
	here := a.blame(strings.TrimPrefix(e.Message, "<unknown>:0:0: "))
	a.place(&here, e)
	d := capture.Diagnostic{
		Severity: e.Severity, Kind: e.Kind, Message: syntax.WithoutAddresses(here.Message),
		Function: cmp.Or(e.Function, here.Function), Pass: here.Pass,
	}
	if e.At.Line > 0 {
		d.At = e.At
	}
	a.capture.Diagnostics = append(a.capture.Diagnostics, d)
	if e.IsFallback {
		d.Severity, d.Kind, d.Instruction = capture.Warning, capture.FellBack, here.Instruction
		d.Message = capture.FallbackPrefix(d.Function) + strings.TrimSpace(strings.TrimSuffix(d.Message, " (in function: "+d.Function+")"))
		a.capture.Diagnostics = append(a.capture.Diagnostics, d)
	}
	if e.Severity == capture.Error && a.firstError == nil {
		a.firstError = a.addStop(new(here))
	}
}

// place adds the line, and the instruction or node, that the probe found for a failure.
func (a *Assembler) place(f *capture.Failure, e report.Diagnostic) {
	f.Line, f.Column = e.Line, e.Column
	switch culprit := e.Culprit; {
	case a.latestPass == nil:
		f.Line = cmp.Or(f.Line, mirLine(a.job.Source, culprit.Function, culprit.Ordinal))
	case a.function == nil || !a.function.Detailed || culprit.Function != "" && culprit.Function != a.function.Name:
	case culprit.Kind == capture.KindDAG && a.block != nil:
		f.Node = &capture.Place{Block: a.block.index, ID: culprit.ID}
	case culprit.Kind != capture.KindDAG && culprit.ID > 0:
		f.Instruction = &capture.Value{Kind: culprit.Kind, ID: culprit.ID}
	case culprit.IsInlineAsm && f.Pass == capture.Asm && a.function.machine != nil:
		f.Instruction = a.function.machine.nextInlineAsm()
	}
}

// nextInlineAsm returns the first inline assembly that has not been printed to its end, or nil.
func (m *machine) nextInlineAsm() *capture.Value {
	printed := map[int]bool{}
	for _, e := range m.emitted {
		printed[e.ID] = true
	}
	for _, line := range m.lines {
		if line.ID != 0 && !printed[line.ID] && strings.HasPrefix(syntax.Opcode(capture.KindMIR, line.Text), "INLINEASM") {
			return new(machineValue(line.ID))
		}
	}
	return nil
}

// keepFailedPhase gives a phase that failed in its first step the DAG that it started from.
func (a *Assembler) keepFailedPhase() {
	b := a.block
	if b == nil || b.history == nil || len(b.history.rewrites) > 0 || a.function == nil || b.last == nil {
		return
	}
	if stage := a.function.phase(a.phase); stage != nil && stage.Kind == capture.KindDAG && stage.DAG(b.index) == nil {
		stage.DAGs = append(stage.DAGs, &capture.DAG{Block: b.index, Root: b.root, Nodes: b.last})
	}
}

// conclude says how the compile ended.
func (a *Assembler) conclude(exit *Exit) {
	c, limits := a.capture, a.limits
	c.Stderr = exit.Stderr
	logs.LiftUnknownSettings(c, exit.Stderr)
	a.keepFailedPhase()
	// Of a compile that stops early, llc prints only the buffers that happened to fill.
	if a.finished || exit.Signal == 0 && exit.Code == 0 {
		c.Asm = exit.Stdout
	}
	reported := capture.InvalidInput
	if a.latestPass != nil {
		reported = capture.Failed
	}
	switch {
	case a.events.IsOverBudget():
		c.Status, c.Failure = capture.TooLarge, a.failureHere(fmt.Sprintf("the stages would take more than %d MB", limits.Stages()>>20))
	case a.fatal != nil:
		c.Status, c.Failure = reported, a.fatal
		c.Failure.Message = a.withNodeIDs(c.Failure.Message) + verifierComplaint(exit.Stderr)
	case exit.TimedOut:
		c.Status, c.Failure = capture.Timeout, a.failureHere(fmt.Sprintf("LLVM did not finish within %v", limits.Time))
	case exit.OutputTooLarge:
		c.Status, c.Failure = capture.TooLarge, a.failureHere(fmt.Sprintf("LLVM's output passed the limit of %d MB", limits.Output>>20))
	case exit.Code == exitOutOfMemory:
		c.Status, c.Failure = capture.TooLarge, a.failureHere(fmt.Sprintf("LLVM needed more than the limit of %d MB of memory", limits.Memory>>20))
	case exit.Code == exitOutOfStack:
		c.Status, c.Failure = capture.TooLarge, a.addStop(a.failureHere("LLVM ran out of stack: the source nests types, constants, metadata or expressions too deeply, or LLVM recurses without end"))
	case exit.Signal != 0:
		c.Status, c.Failure = capture.Crashed, a.addStop(a.failureHere(fmt.Sprintf("LLVM crashed with %s (%v)", exit.SignalName, exit.Signal)))
		logs.QuoteAssertion(c, exit.Stderr)
	case exit.Code == 0:
		c.Status = capture.OK
	case a.firstError != nil:
		c.Status, c.Failure = reported, a.firstError
	default: // The option parser, for one, prints its complaint and exits.
		message := strings.TrimSpace(programName.ReplaceAllString(c.Stderr, ""))
		c.Status, c.Failure = reported, a.failureHere(cmp.Or(message, fmt.Sprintf("LLVM exited with code %d", exit.Code)))
		c.Stderr = ""
	}
}

var (
	programName = regexp.MustCompile(`(?m)^llc: (error: )?| +Try: 'llc --help'`)
	nodeAddress = regexp.MustCompile(`0x[0-9a-f]+`)
)

// withNodeIDs names nodes as a build with assertions does.
func (a *Assembler) withNodeIDs(message string) string {
	return nodeAddress.ReplaceAllStringFunc(syntax.WithoutAddresses(message), func(word string) string {
		address, _ := strconv.ParseInt(word, 0, 64) // What overflows is no node.
		if id, isNode := a.nodeIDs[int(address)]; isNode {
			return "t" + strconv.Itoa(id)
		}
		return word
	})
}

// verifierComplaint returns the first thing that the machine verifier found.
// Its fatal error only counts them.
func verifierComplaint(stderr string) string {
	start := strings.Index(stderr, "*** Bad machine code")
	if start < 0 {
		return ""
	}
	complaint, _, _ := strings.Cut(stderr[start:], "\n\n")
	return "\n" + strings.TrimSpace(complaint)
}
