// Package backend is what the Compiler asks of a way to run LLVM. The probe is
// one such way, and a plain llc another.
package backend

import (
	"context"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Backend runs jobs on one LLVM. It is safe for concurrent use.
type Backend interface {
	// Run passes over the parts of a job that are beyond the backend's Abilities.
	Run(ctx context.Context, job Job) (*Result, error)
	Abilities() Abilities
}

// Abilities say what a Backend can do besides a compile and the subtarget's tables.
type Abilities struct {
	Experiments bool // it honours Job.Experiment
	Batches     bool // it honours Job.Batch
}

// Limits bound one run of LLVM.
type Limits struct {
	Time   time.Duration
	Memory int64
	Output int64 // for each of stdout, stderr and the probe's report
}

// Stages returns how much memory a Capture may take.
func (l Limits) Stages() int64 { return l.Memory / 4 }

// A Job does what `llc FLAGS < SOURCE` does.
type Job struct {
	Source   []byte
	Flags    []string
	Wanted   capture.Wanted
	Detailed bool
	Preview  *Preview
	Progress func(message string) // may be nil

	// SchedulesOnly and PressureAfter are as in compiler.Request.
	SchedulesOnly bool
	PressureAfter string
	// Tables asks about the subtarget that the flags choose, and compiles nothing.
	// The Source is then bitcode, or else only the triple that a text names.
	Tables bool
	// Background gives the job the lowest CPU priority.
	Background bool
	// Batch compiles once with each of these processors or signed features, all in one
	// process and with no function wanted. It needs Background.
	Batch      []string
	Experiment *Experiment
	// NoBuild runs llc where the probe would have to be built first.
	NoBuild bool
	// PrintAfterEveryPass distrusts the probe's fingerprints, so that a test can see what they hide.
	PrintAfterEveryPass bool
	// WithoutReasons leaves out C++ functions, candidates, facts and the steps of ordinary machine passes, which saves time.
	WithoutReasons bool
}

// A Preview asks for one stage ahead of the rest. A DAG phase is ready once
// the function is selected, and any other stage once it is printed.
type Preview struct {
	Function string // the first stands in for one that the source lacks
	Stage    string
	// Show is given a Capture with no Status, in which only that function has stages.
	// It is called from another goroutine, and must not wait.
	Show func(*capture.Capture)
}

// An Experiment alters the compile of one function, which must be wanted.
type Experiment struct {
	Index    int // of the function, among the source's definitions
	Function string
	Alone    bool // the other functions become declarations
	Unpinned bool // functions that name a processor lose that, and their features

	// With a Step, the compile ends with that selection of the function's, from 1.
	// There the Predicates are asked about each of the Candidates, or without any, forced to hold.
	Step       int
	Predicates []int
	Node       *int // the Predicates are node predicates, and are forced on this node
	Candidates []Candidate
}

// A Candidate is a subtarget: the function's own, with another processor or more features.
type Candidate struct {
	Processor string
	Features  []string
}

// A Verdict is what a candidate's subtarget says.
type Verdict struct {
	Holds    string // a digit for each predicate
	Features string // a digit for each row of the feature table
}

// A Result has the fields that its Job asked for.
type Result struct {
	Capture *capture.Capture
	Tables  *Tables
	// Verdicts are of the first few candidates. The next, if there is one, ended the process.
	Verdicts []Verdict
	// Batch has the compiles of the first few changes, and at least one: the process ends at most
	// failures, or after a short turn. The last is nil if it needs a compile of its own, as after a crash.
	Batch []*capture.Capture
}

// Tables are what LLVM knows of its targets, and of the chosen one's
// processors and features. A triple with no target has neither.
type Tables struct {
	Triple     string
	Targets    []Target
	Processors []string
	Features   []Feature
	Stateless  bool // the features have no States, because llc listed them
}

// A Target is one of LLVM's backends, with a triple that chooses it.
type Target struct{ Name, Description, Triple string }

// A Feature is one row of a target's feature table.
type Feature struct {
	Name, Description string
	States            []bool // before -mattr, and after each of its entries
}

// A Refusal is the reason why a backend will not take a command line.
type Refusal string

func (r Refusal) Error() string { return string(r) }
