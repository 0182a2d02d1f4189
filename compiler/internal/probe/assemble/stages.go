package assemble

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/waits"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

type pass struct {
	name, title string
	scheduled   bool                            // by the target, and not just required by another pass
	unchanged   map[capture.Kind]*capture.Stage // shared by the functions in which it changed nothing
}

type function struct {
	*capture.Function
	printed string           // its latest text as LLVM printed it, which the next is a change of
	text    string           // the same, tidied
	irIDs   []int            // of the lines of the latest IR
	stageAt map[*pass]int    // index into Stages: a loop pass runs many times, and is one stage
	phases  []*capture.Stage // of the pass that is running; nil until one runs
	machine *machine         // only in a detailed compile

	frameNumbers map[capture.Frame]int   // in Frames, from 1
	regions      map[string]*passRegions // by the name of the scheduler
}

// A printedFunction has an assembly stage that waits for its bytes of stdout.
type printedFunction struct {
	function   *capture.Function
	stage      *capture.Stage
	begin, end int
	streamed   report.Streamed
	machine    *machine
	code       report.FinalCode
	hazards    []report.Hazard
}

// takePassEvent returns false for an event that is not about functions and passes.
func (a *Assembler) takePassEvent(event report.Event) bool {
	switch e := event.(type) {
	case report.Enter:
		a.pass, a.latestPass = a.passes[e.Pass], a.passes[e.Pass]
		if e.Function >= 0 {
			a.function = a.functions[e.Function]
		}
	case report.Leave:
		a.pass, a.function, a.phase, a.block = nil, nil, "", nil
	case report.Function:
		f := &capture.Function{
			Name: e.Name, TargetCPU: e.CPU, TargetFeatures: e.Features, Stages: []*capture.Stage{},
			AssemblyOnly: !e.IsWanted, Detailed: e.IsWanted && a.job.Detailed,
		}
		a.capture.Functions = append(a.capture.Functions, f)
		a.functions = append(a.functions, &function{Function: f, stageAt: map[*pass]int{}})
	case report.Pass:
		a.addPass(e)
	case report.Printer:
		a.passes[e].name = capture.Asm
	case report.Text:
		a.addText(e)
	case report.Assembly:
		a.addAssembly(e)
	case report.Streamed:
		last := &a.printed[len(a.printed)-1]
		last.streamed, last.function.Opcodes = e, map[string]int{}
	case report.Value:
		f := a.functions[e.Function]
		if f.Values == nil {
			f.Values = map[string]int{}
		}
		f.Values[e.Name] = e.Value
	case report.Removed:
		a.markRemoved(a.functions[e])
	case report.SpillPseudos:
		if e.Opcode == target.Of(a.capture.Triple, "").LaneSpill.Pseudo {
			a.function.LaneSpills = e.Count
		}
	default:
		return false
	}
	return true
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (a *Assembler) addPass(e report.Pass) {
	name := e.Argument
	if name == "" { // llc has no name for a pass that is not registered.
		name = cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(e.Title), "-"), "-"), "pass")
	}
	earlier := a.instances[name]
	a.instances[name]++
	if earlier > 0 {
		name += "," + strconv.Itoa(earlier)
	}
	a.passes = append(a.passes, &pass{name, e.Title, e.IsScheduled, map[capture.Kind]*capture.Stage{}})
}

func (a *Assembler) addText(e report.Text) {
	f, kind, changed := a.functions[e.Function], capture.KindIR, e.Size > 0
	if e.IsMIR {
		kind = capture.KindMIR
	}
	if changed {
		f.printed = followScript(e.Script, f.printed, e.Size)
		f.text = syntax.WithoutAddresses(strings.TrimLeft(f.printed, "\n"))
	}
	withText := func(name, title string) *capture.Stage {
		stage := &capture.Stage{Name: name, Title: title, Kind: kind, Text: f.text}
		if f.Detailed && kind == capture.KindIR {
			stage.IDs = idsOfLines(kind, f.text, f.irIDs)
		}
		return stage
	}
	if a.pass == nil {
		f.Stages = append(f.Stages, withText(capture.Input, "Input"))
		return
	}
	f.Removed = nil // a pass may make it again
	if f.phases != nil {
		f.placePhases()
		if a.awaitsPreview(f) && f.Stage(a.job.Preview.Stage) != nil && phaseIndex(a.job.Preview.Stage) >= 0 {
			a.showPreview(f)
		}
	}
	at, hasStage := f.stageAt[a.pass]
	if !hasStage {
		if !changed && !a.pass.scheduled {
			return
		}
		at, f.stageAt[a.pass] = len(f.Stages), len(f.Stages)
		f.Stages = append(f.Stages, a.pass.unchangedStage(kind))
	}
	// Loop passes take turns, so one that has changed anything must end up current.
	if before := f.Stages[at]; changed || !before.Unchanged {
		f.Stages[at] = withText(before.Name, before.Title)
		f.Stages[at].Rewrites = before.Rewrites
	}
}

// stageOf returns nil for a pass that has left the function no stage.
func (f *function) stageOf(p *pass) *capture.Stage {
	if at, hasStage := f.stageAt[p]; hasStage {
		return f.Stages[at]
	}
	return nil
}

func (p *pass) unchangedStage(kind capture.Kind) *capture.Stage {
	if p.unchanged[kind] == nil {
		p.unchanged[kind] = &capture.Stage{Name: p.name, Title: p.title, Kind: kind, Unchanged: true}
	}
	return p.unchanged[kind]
}

// placePhases lists the DAG phases that have run, ahead of their pass.
func (f *function) placePhases() {
	for _, phase := range f.phases {
		if len(phase.DAGs) > 0 {
			f.Stages = append(f.Stages, phase)
		}
	}
	f.phases = nil
}

func (a *Assembler) addAssembly(e report.Assembly) {
	f, stage := a.functions[e.Function], capture.Stage{Name: capture.Asm, Title: "Assembly", Kind: capture.KindAsm}
	f.Removed = nil
	if a.awaitsPreview(f) {
		if text, err := io.ReadAll(io.NewSectionReader(a.stdout, int64(e.Begin), int64(e.End-e.Begin))); err == nil {
			early := stage
			early.Text = string(text)
			a.showPreview(f, &early)
		}
	}
	a.printed = append(a.printed, printedFunction{function: f.Function, stage: &stage, begin: e.Begin, end: e.End, machine: f.machine})
	f.Stages, f.machine = append(f.Stages, &stage), nil
}

// fillAssembly gives the functions their parts of stdout.
func (c *compile) fillAssembly(stdout string) {
	for _, p := range c.printed {
		if 0 <= p.begin && p.begin <= p.end && p.end <= len(stdout) { // or else the report is damaged
			p.stage.Text = stdout[p.begin:p.end]
			p.machine.numberAssembly(p.stage, p.begin)
			if p.code.Blocks != nil {
				p.function.Waits = waits.Explain(p.function, p.code, p.hazards)
			}
			if p.function.Opcodes != nil {
				p.function.Opcodes = p.countOpcodes(target.Of(c.capture.Triple, ""))
			}
		}
	}
}

// markRemoved takes the reason from the running pass's remarks.
func (a *Assembler) markRemoved(f *function) {
	f.Removed = &capture.Removal{Pass: a.pass.name}
	for _, said := range slices.Backward(a.capture.Diagnostics) {
		if said.Pass != a.pass.name {
			break
		}
		if said.Function == f.Name {
			f.Removed.Reason = said.Message
			break
		}
	}
}
