// Package assemble turns the events of the probe's report into a Capture.
package assemble

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/symbols"
)

// An Assembler makes the Result of one job. Read follows the child's report, and Finish adds how the child ended.
type Assembler struct {
	Symbols *symbols.Table // of the probe. Without them no C++ function is known

	job    backend.Job
	llvm   string
	limits backend.Limits
	events *report.Reader
	stdout io.ReaderAt // as far as the child has come
	damage error
	stacks stacks

	unmatched features.Unmatched

	*compile              // the one under way
	ended    []*compile   // those of a batch before it
	tables   tableBuilder // in place of a compile
	verdicts []backend.Verdict
}

// A compile is what is known so far of one run of the pipeline.
type compile struct {
	capture   *capture.Capture
	functions []*function
	passes    []*pass
	instances map[string]int // how many passes have each name
	printed   []printedFunction

	// What is running now.
	pass     *pass
	function *function
	phase    string
	block    *block

	latestPass *pass
	finished   bool
	trialEnd   report.TrialEnd
	refusal    backend.Refusal
	firstError *capture.Failure
	fatal      *capture.Failure
	nodeIDs    map[int]int // by address
}

// New returns an Assembler for a job on an LLVM of that version.
func New(job backend.Job, llvm string, limits backend.Limits) *Assembler {
	a := &Assembler{job: job, llvm: llvm, limits: limits}
	a.startCompile()
	return a
}

func (a *Assembler) startCompile() {
	a.compile = &compile{
		capture:   &capture.Capture{Version: capture.Version, LLVM: a.llvm, Detailed: a.job.Detailed, Flags: append([]string{}, a.job.Flags...), Functions: []*capture.Function{}},
		instances: map[string]int{},
		nodeIDs:   map[int]int{},
	}
}

// Read reads a report to its end, or until the Capture would be too large, which it reports by returning false.
// A read that finds nothing new in the report may return no bytes.
func (a *Assembler) Read(from io.Reader, stdout io.ReaderAt) (fits bool) {
	a.stdout = stdout
	a.events = report.NewReader(&pacer{Reader: from, tick: a.tellProgress, last: time.Now()}, a.limits.Stages())
	a.damage = a.events.Each(func(event report.Event) bool {
		a.take(event)
		return true
	})
	return !a.events.IsOverBudget()
}

func (a *Assembler) take(event report.Event) {
	switch e := event.(type) {
	case report.Triple:
		a.capture.Triple = string(e)
	case report.Diagnostic:
		a.addDiagnostic(e)
	case report.Fatal:
		a.fatal = a.addStop(a.failureHere(string(e)))
	case report.Refused:
		a.refusal = backend.Refusal(e)
	case report.Finished:
		a.finished = true
	case report.Address:
		a.nodeIDs[e.Address] = e.ID
	case report.TrialEnd:
		a.trialEnd, a.ended = e, append(a.ended, a.compile)
		a.startCompile()
	case report.InstructionOrder:
		a.addInstructionOrder(e)
	case report.Schedule:
		a.addSchedule(e)
	case features.Hook:
		a.unmatched = append(a.unmatched, e)
	case backend.Verdict:
		a.verdicts = append(a.verdicts, e)
	default:
		if !a.takePassEvent(event) && !a.takeDAGEvent(event) && !a.takePressureEvent(event) && !a.takeStackEvent(event) && !a.takeLineageEvent(event) && !a.tables.take(event) {
			panic(fmt.Sprintf("the event %T has no place", event))
		}
	}
}

// Finish returns the job's result.
func (a *Assembler) Finish(exit *Exit) (*backend.Result, error) {
	switch {
	case a.job.Batch != nil:
		return &backend.Result{Batch: a.finishBatch(exit)}, nil
	case a.damage != nil && exit.Signal == 0: // The last words of a child that died may be nonsense, and the rest is still good.
		return nil, a.damage
	case a.job.Tables:
		tables, err := a.finishTables(exit)
		return &backend.Result{Tables: tables}, err
	case a.refusal != "":
		return nil, a.refusal
	}
	a.fillAssembly(exit.Stdout)
	a.conclude(exit)
	a.keepInterruptedPhase()
	a.keepInterruptedSteps()
	a.finishSchedules()
	for _, f := range a.functions {
		f.placePhases()
	}
	if a.job.Detailed {
		addMIRLines(a.capture, a.job.Source)
	}
	a.noteLostFeatures()
	return &backend.Result{Capture: a.capture, Verdicts: a.verdicts}, nil
}

// noteLostFeatures says what this LLVM's probe cannot show, and drops what would be guesswork without it.
func (a *Assembler) noteLostFeatures() {
	if a.unmatched == nil {
		return
	}
	a.capture.Diagnostics = append(a.capture.Diagnostics, capture.Diagnostic{Severity: capture.Note, Kind: capture.LostFeatures, Message: a.unmatched.Note(a.llvm)})
	if a.unmatched.Loses(features.Lineage) {
		for _, f := range a.functions {
			f.Lineage = nil
		}
	}
}

func (a *Assembler) finishBatch(exit *Exit) (results []*capture.Capture) {
	start := 0
	for _, c := range a.ended {
		end := c.trialEnd.StdoutEnd
		if end < start || end > len(exit.Stdout) {
			return append(results, nil)
		}
		c.fillAssembly(exit.Stdout)
		if c.fatal != nil {
			c.capture.Status, c.capture.Failure = capture.Failed, c.fatal
		} else {
			c.capture.Status, c.capture.Asm = capture.OK, exit.Stdout[start:end]
		}
		results, start = append(results, c.capture), end
		if c.trialEnd.IsLast || len(results) == len(a.job.Batch) {
			return results
		}
	}
	toldWhy := exit.Signal == 0 && exit.Code == 1 && (a.fatal != nil || a.firstError != nil)
	if a.damage != nil || !toldWhy && !exit.TimedOut {
		return append(results, nil)
	}
	a.fillAssembly(exit.Stdout)
	a.conclude(exit)
	a.capture.Asm, a.capture.Stderr = "", "" // They are the whole batch's.
	return append(results, a.capture)
}

// showPreview shows a function's stages so far, if the job awaits them.
func (a *Assembler) showPreview(f *function, more ...*capture.Stage) {
	c := *a.capture
	c.Diagnostics, c.Functions = slices.Clone(c.Diagnostics), nil
	for _, original := range a.functions {
		copied := *original.Function
		copied.AssemblyOnly, copied.Blocks, copied.Stages = true, nil, nil
		if original == f {
			copied.AssemblyOnly, copied.Blocks, copied.Stages = false, slices.Clone(f.Blocks), slices.Concat(f.Stages, more)
		}
		c.Functions = append(c.Functions, &copied)
	}
	a.job.Preview.Show(&c)
	a.job.Preview = nil
}

// awaitsPreview is false in a detailed compile, whose stages change until it ends.
func (a *Assembler) awaitsPreview(f *function) bool {
	p := a.job.Preview
	return p != nil && !a.job.Detailed && !f.AssemblyOnly && f.Function == cmp.Or(a.capture.Function(p.Function), a.capture.Functions[0])
}
