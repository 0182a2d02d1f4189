package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// A machine is what a detailed compile knows of one function's machine code.
type machine struct {
	lines   []capture.Line           // as the last pass left them
	code    *listing                 // of those lines
	origins map[int][]capture.Value  // of the instructions that the running pass has translated
	reads   map[string]capture.Value // virtual registers, to a node that reads each
	steps   *stepper                 // of the running pass
	emitted []report.Emitted
}

func machineValue(id int) capture.Value { return capture.Value{Kind: capture.KindMIR, ID: id} }

func machineValues(ids []int) []capture.Value {
	values := make([]capture.Value, len(ids))
	for i, id := range ids {
		values[i] = machineValue(id)
	}
	return values
}

// takeMachineEvent returns false for an event that is not about machine instructions.
func (a *Assembler) takeMachineEvent(event report.Event) bool {
	switch e := event.(type) {
	case report.MachineIDs:
		a.addMachineIDs(e)
	case report.Origin:
		origin, isKnown := irValue(e.From), true
		if e.IsNode {
			origin, isKnown = a.scheduledNode(e.From)
		}
		if m := a.function.machineState(); isKnown {
			m.origins[e.ID] = append(m.origins[e.ID], origin)
		}
	case report.RegisterRead:
		m, register := a.function.machineState(), "%"+strconv.Itoa(e.Register)
		if _, isRead := m.reads[register]; !isRead {
			if value, isKnown := a.scheduledNode(e.Node); isKnown {
				m.reads[register] = value
			}
		}
	case capture.Decision:
		e.Stage = a.pass.name
		a.function.Allocation = append(a.function.Allocation, e)
	case report.FinalCode:
		a.printed[len(a.printed)-1].code = e
	case report.Hazard:
		last := &a.printed[len(a.printed)-1]
		last.hazards = append(last.hazards, e)
	case report.MachineStep:
		a.addMachineStep(e)
	case report.Emitted:
		m := a.function.machineState()
		m.emitted = append(m.emitted, e)
	default:
		return false
	}
	return true
}

// hasSteps reports whether a pass has reported steps of its own.
func (m *machine) hasSteps(p *pass) bool { return m.steps != nil && m.steps.pass == p }

func (f *function) machineState() *machine {
	if f.machine == nil {
		f.machine = &machine{code: &listing{}, origins: map[int][]capture.Value{}, reads: map[string]capture.Value{}}
	}
	return f.machine
}

// scheduledNode is false for a node that the scheduler made, which no stage shows.
func (a *Assembler) scheduledNode(id int) (capture.Value, bool) {
	_, isShown := a.block.nodes[id]
	return capture.Value{Kind: capture.KindDAG, Block: a.block.index, ID: id}, isShown
}

// addMachineIDs completes the stage whose text has just changed.
func (a *Assembler) addMachineIDs(e report.MachineIDs) {
	f := a.functions[e.Function]
	stage := f.stageOf(a.pass)
	if a.pass == nil {
		stage = f.Stages[len(f.Stages)-1]
	}
	stage.IDs = idsOfLines(capture.KindMIR, f.text, e.IDs)
	m, lines := f.machineState(), f.Lines(stage)
	code := newListing(lines, m.code)
	a.events.Charge(8 * len(lines))

	known := len(f.Lineage)
	if s, actions := m.steps, a.takeActions(); m.hasSteps(a.pass) {
		s.mend(lines)
		stage.Rewrites, f.Lineage = s.rewrites, append(f.Lineage, s.descents...)
	} else if a.pass != nil {
		f.Lineage = append(f.Lineage, m.descents(stage.Name, lines, code, e.Journal)...)
		if len(m.code.byID) > 0 && !a.job.WithoutReasons {
			steps := a.stepsOfPass(f, lines, actions)
			for i := known; i < len(f.Lineage); i++ {
				if step := steps.stepOf[f.Lineage[i].Value.ID]; step > 0 {
					f.Lineage[i].Step = len(stage.Rewrites) + step
				}
			}
			stage.Rewrites = append(stage.Rewrites, steps.rewrites...)
			a.events.Charge(4 * report.EventSize * len(steps.rewrites))
		}
	}
	a.events.Charge(report.EventSize * (len(f.Lineage) - known))
	m.lines, m.code, m.steps = lines, code, nil
	clear(m.origins)
	clear(m.reads)
}

func idsOf(lines []capture.Line) []int {
	ids := make([]int, len(lines))
	for i, line := range lines {
		ids[i] = line.ID
	}
	return ids
}

// numberAssembly gives ids to the lines of the assembly, which starts at that byte of stdout.
func (m *machine) numberAssembly(stage *capture.Stage, begin int) {
	if m == nil {
		return
	}
	lines := slices.Collect(strings.Lines(stage.Text))
	starts := make([]int, len(lines))
	for i, line := range lines {
		starts[i], begin = begin, begin+len(line)
	}
	stage.IDs = make([]int, len(lines))
	// A bundle is reported after its members, where the printer shows them.
	for _, e := range m.emitted {
		first, _ := slices.BinarySearch(starts, e.Begin)
		end, _ := slices.BinarySearch(starts, e.End)
		var code []int
		for i := first; i < end; i++ {
			if stage.IDs[i] == 0 {
				stage.IDs[i] = e.ID
				if isAssemblyCode(lines[i]) {
					code = append(code, i)
				}
			}
		}
		if len(code) == len(e.Members) {
			for n, i := range code {
				stage.IDs[i] = e.Members[n]
			}
		}
	}
}

// isAssemblyCode is false for labels, directives, comments and braces.
func isAssemblyCode(line string) bool {
	code := strings.TrimLeft(line, " \t")
	return code != line && code != "" && (code[0] >= 'a' && code[0] <= 'z' || code[0] >= 'A' && code[0] <= 'Z')
}
