package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

// runResults are what -run all prints.
type runResults struct {
	Differs bool          `json:"differs"`
	First   string        `json:"first,omitempty"` // of the first RUN line that differs
	Runs    []*diffResult `json:"runs"`

	AssemblyOnly int `json:"assembly_only,omitempty"` // of all runs together
}

// A diffResult is a comparison, narrowed to the view.
type diffResult struct {
	Differs   bool              `json:"differs"`
	First     string            `json:"first,omitempty"`
	Lasting   string            `json:"lasting,omitempty"` // the stage that most functions have
	Continued *continuation     `json:"continued,omitempty"`
	Output    compare.Output    `json:"output"`
	Run       uint              `json:"run"`
	A         sideSummary       `json:"a"`
	B         sideSummary       `json:"b"`
	Functions []functionResult  `json:"functions"`
	Data      *compare.TextDiff `json:"data,omitempty"`

	// AssemblyOnly counts the functions in view whose earlier stages were not captured.
	AssemblyOnly int `json:"assembly_only,omitempty"`

	sentence  string // on the Output
	requests  [2]compiler.Request
	captures  [2]*capture.Capture
	code      exitCode
	notInView error // the view names what neither side has
}

type sideSummary struct {
	File    string           `json:"file"`
	LLVM    string           `json:"llvm"`
	Flags   []string         `json:"flags"`
	Status  capture.Status   `json:"status"`
	Failure *capture.Failure `json:"failure,omitempty"`
}

type functionResult struct {
	compare.Function
	Changes []change `json:"changes,omitempty"`

	Lasting   *compare.Lasting  `json:"lasting,omitempty"`
	FirstStep *lineage.Parting  `json:"first_step,omitempty"`
	compared  *compare.Function // before it was narrowed
}

// A change is the difference in one stage's text, or in one block's DAG.
type change struct {
	Stage  string `json:"stage"`
	BlockA string `json:"block_a,omitempty"`
	BlockB string `json:"block_b,omitempty"`
	*compare.TextDiff
	*compare.DAGDiff

	stage compare.Stage
}

func (call *diffCall) result(captures [2]*capture.Capture) *diffResult {
	a, b := captures[0], captures[1]
	summary := func(side int) sideSummary {
		c := captures[side]
		return sideSummary{call.sides[side].name, c.LLVM, c.Flags, c.Status, c.Failure}
	}
	r := &diffResult{A: summary(0), B: summary(1), Functions: []functionResult{}}
	options := compare.Options{OpcodesOnly: call.opcodes}
	var err error
	if call.function != "" {
		options.FuncA, options.FuncB, err = call.functionPair(a, b)
	}
	report := compare.Captures(a, b, options)
	r.Output, r.sentence = report.Output, report.OutputSentence()
	var compared []*capture.Function
	for _, f := range report.Functions {
		both := [2]*capture.Function{a.Function(f.A), b.Function(f.B)}
		compared = append(compared, both[:]...)
		if narrowed, inView := call.narrowFunction(f, both); inView {
			r.Functions = append(r.Functions, narrowed)
		}
	}
	compared = slices.DeleteFunc(compared, func(f *capture.Function) bool { return f == nil })

	narrowed := call.stage != "" || call.block != ""
	if !narrowed || call.stage == capture.Asm {
		r.Data = report.Data
	}
	if call.stage != capture.Asm {
		r.AssemblyOnly = report.AssemblyOnly
	}
	r.First = report.First
	if narrowed {
		r.First = earliest(r.Functions, stageNames(compared))
		if r.Data != nil {
			r.First = capture.Asm
		}
	}
	if err == nil && narrowed && r.AssemblyOnly == 0 && len(r.Functions) == 0 && r.Data == nil {
		err = notFound("block", call.block, blockNames(compared))
		if names := stageNames(compared); call.stage != "" && !slices.Contains(names, call.stageName()) {
			err = notFound("stage", call.stage, names)
		}
	}
	// A view that a failure kept LLVM from reaching is no mistake of the caller's.
	failed := a.Status != capture.OK || b.Status != capture.OK
	switch {
	case err != nil && failed:
		r.First, r.code = report.First, exitFailed
	case err != nil:
		r.notInView = err
	case failed && !narrowed && (call.function == "" || slices.ContainsFunc(compared, lacksAssembly)):
		r.code = exitFailed
	}
	if l, _, _ := r.commonLasting(); l != nil {
		r.Lasting = l.Stage
	}
	if r.Differs = r.First != ""; r.Differs {
		r.code = exitFailed
	}
	// Equal assembly says nothing of an earlier stage that was asked for by name.
	if a.PassedLimit() || b.PassedLimit() || narrowed && !r.Differs && r.AssemblyOnly > 0 {
		r.code = exitTrouble
	}
	return r
}

// commonLasting is compare.CommonLasting of the functions in view.
func (r *diffResult) commonLasting() (common *compare.Lasting, sharing, all int) {
	var functions []*compare.Function
	for _, f := range r.Functions {
		if f.Lasting != nil {
			functions = append(functions, f.compared)
		}
	}
	return compare.CommonLasting(functions)
}

func lacksAssembly(f *capture.Function) bool { return f.Stage(capture.Asm) == nil }

// functionPair finds -func and -func-b. A function that only one side has is a difference.
func (call *diffCall) functionPair(a, b *capture.Capture) (nameA, nameB string, err error) {
	find := func(name string, among ...*capture.Capture) string {
		var names []string
		for _, c := range among {
			names = append(names, functionNames(c.Functions)...)
		}
		if slices.Contains(names, name) {
			return name
		}
		bare := bareName(name)
		if !slices.Contains(names, bare) && err == nil {
			slices.Sort(names)
			err = notFound("function", name, slices.Compact(names))
		}
		return cmp.Or(bare, name)
	}
	if call.functionB == "" {
		nameA = find(call.function, a, b)
		return nameA, nameA, err
	}
	nameA, nameB = find(call.function, a), find(call.functionB, b)
	return nameA, nameB, err
}

// narrowFunction keeps the stages in view, and spells out the first that differs, that of the lasting difference, and the assembly.
func (call *diffCall) narrowFunction(f *compare.Function, both [2]*capture.Function) (r functionResult, inView bool) {
	r.Function, r.compared = *f, f
	blocks := f.Blocks()
	if call.block != "" {
		blocks = slices.DeleteFunc(slices.Clone(blocks), func(p [2]int) bool {
			named := func(side int) bool { return p[side] >= 0 && both[side].Blocks[p[side]].IsNamed(call.block) }
			return !named(0) && !named(1)
		})
	}
	if call.stage != "" || call.block != "" {
		r.Stages, r.First = call.stagesInView(f, both, blocks), ""
		if len(r.Stages) == 0 {
			return r, false
		}
	}
	if call.block == "" && (call.stage == "" || call.stage == capture.Asm) { // It is about the final code.
		r.Lasting = f.Lasting()
	}
	for _, stage := range r.Stages {
		name := cmp.Or(stage.B, stage.A)
		if name == capture.Trace {
			if len(r.Stages) > 1 {
				continue
			}
			name = capture.Selected
		}
		if !stage.Differs {
			continue
		}
		r.First = cmp.Or(r.First, name)
		if name == r.First || name == capture.Asm || r.Lasting != nil && stage == r.Lasting.Row {
			r.Changes = append(r.Changes, changesAt(f, stage, name, both, blocks)...)
		}
	}
	return r, true
}

func (call *diffCall) stagesInView(f *compare.Function, both [2]*capture.Function, blocks [][2]int) (kept []compare.Stage) {
	name := call.stageName()
	inB := slices.ContainsFunc(f.Stages, func(s compare.Stage) bool { return s.B == name })
	for _, stage := range f.Stages {
		if name != "" && stage.B != name && (inB || stage.A != name) {
			continue
		}
		isPhase := slices.ContainsFunc(capture.Phases(), func(s *capture.Stage) bool { return s.Name == cmp.Or(stage.B, stage.A) })
		if call.block != "" && (isPhase || name == "") { // as in show, a text that -stage names stays whole
			if !isPhase || len(blocks) == 0 {
				continue
			}
			stage.Differs = stage.Differs && len(changesAt(f, stage, "", both, blocks)) > 0
		}
		kept = append(kept, stage)
	}
	return kept
}

func changesAt(f *compare.Function, stage compare.Stage, name string, both [2]*capture.Function, blocks [][2]int) (changes []change) {
	if d := f.Text(stage); d != nil && d.Differs() {
		return []change{{Stage: name, TextDiff: d, stage: stage}}
	}
	for _, p := range blocks {
		if d := f.DAGs(stage, p); d != nil && d.Differs() {
			var names [2]string
			for side, block := range p {
				if block >= 0 {
					names[side] = fmt.Sprint(both[side].Blocks[block])
				}
			}
			changes = append(changes, change{Stage: name, BlockA: names[0], BlockB: names[1], DAGDiff: d, stage: stage})
		}
	}
	return changes
}

func earliest(functions []functionResult, order []string) (first string) {
	for _, f := range functions {
		if f.First != "" && (first == "" || slices.Index(order, f.First) < slices.Index(order, first)) {
			first = f.First
		}
	}
	return first
}
