package probe

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// failureHere blames whatever is running.
func (d *decoder) failureHere(message string) *capture.Failure { return new(d.blame(message)) }

func (d *decoder) blame(message string) capture.Failure {
	f := capture.Failure{Message: strings.TrimSpace(message), Phase: d.phase}
	if d.pass != nil {
		f.Pass = d.pass.name
	}
	if d.function != nil {
		f.Function = d.function.Name
		// The verifier is no stage, and what it finds is the fault of the last one.
		if stages := d.function.Stages; strings.HasPrefix(f.Pass, "machineverifier") && len(stages) > 0 {
			f.Pass = stages[len(stages)-1].Name
		}
	}
	if d.block.selecting() {
		f.Node = &capture.Place{Block: d.block.index, ID: d.block.step.Node.ID}
	}
	return f
}

func (d *decoder) readDiagnostic() {
	severity, kind, function, message := capture.Severity(d.word()), d.word(), d.text(), d.text()
	line, column := d.number(), d.number()
	here := d.blame(strings.TrimPrefix(message, "<unknown>:0:0: "))
	here.Line, here.Column = line, column
	d.capture.Diagnostics = append(d.capture.Diagnostics, capture.Diagnostic{
		Severity: severity, Kind: kind, Message: withoutAddresses(here.Message),
		Function: cmp.Or(function, here.Function), Pass: here.Pass,
	})
	if severity == capture.Error && d.firstError == nil {
		d.firstError = new(here)
	}
}

// conclude says how the compile ended.
func (d *decoder) conclude(out *outcome, limits Limits) {
	c := d.capture
	c.Stderr = out.stderr
	// Of a compile that stops early, llc prints only the buffers that happened to fill.
	if d.finished || out.signal == 0 && out.exitCode == 0 {
		c.Asm = out.stdout
	}
	reported := capture.InvalidInput
	if d.latestPass != nil {
		reported = capture.Failed
	}
	switch {
	case d.room < 0:
		c.Status, c.Failure = capture.TooLarge, d.failureHere(fmt.Sprintf("the stages passed the limit of %d MB; try fewer or smaller functions", 2*limits.Output>>20))
	case d.fatal != nil:
		c.Status, c.Failure = reported, d.fatal
		c.Failure.Message = d.withNodeIDs(c.Failure.Message) + verifierComplaint(out.stderr)
	case out.timedOut:
		c.Status, c.Failure = capture.Timeout, d.failureHere(fmt.Sprintf("LLVM did not finish within %v", limits.Time))
	case out.outputTooLarge:
		c.Status, c.Failure = capture.TooLarge, d.failureHere(fmt.Sprintf("LLVM's output passed the limit of %d MB; try fewer or smaller functions", limits.Output>>20))
	case out.exitCode == exitOutOfMemory:
		c.Status, c.Failure = capture.TooLarge, d.failureHere(fmt.Sprintf("LLVM needed more than the limit of %d MB of memory", limits.Memory>>20))
	case out.exitCode == exitOutOfStack:
		c.Status, c.Failure = capture.TooLarge, d.failureHere("LLVM ran out of stack: the source nests types, constants, metadata or expressions too deeply, or LLVM recurses without end")
	case out.signal != 0:
		c.Status, c.Failure = capture.Crashed, d.failureHere(fmt.Sprintf("LLVM crashed with %s (%v)", out.signalName, out.signal))
	case out.exitCode == 0:
		c.Status = capture.OK
	case d.firstError != nil:
		c.Status, c.Failure = reported, d.firstError
	default: // The option parser, for one, prints its complaint and exits.
		message := strings.TrimSpace(programName.ReplaceAllString(out.stderr, ""))
		c.Status, c.Failure = reported, d.failureHere(cmp.Or(message, fmt.Sprintf("LLVM exited with code %d", out.exitCode)))
		c.Stderr = ""
	}
}

var (
	programName = regexp.MustCompile(`(?m)^llc: (error: )?| +Try: 'llc --help'`)
	nodeAddress = regexp.MustCompile(`0x[0-9a-f]+`)
)

// withNodeIDs names nodes as a build with assertions does.
func (d *decoder) withNodeIDs(message string) string {
	return nodeAddress.ReplaceAllStringFunc(withoutAddresses(message), func(word string) string {
		address, _ := strconv.ParseInt(word, 0, 64) // What overflows is no node.
		if id, isNode := d.addresses[int(address)]; isNode {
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
