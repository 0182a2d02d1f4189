package probe

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A machine is what a detailed decoder knows of one function's machine code.
type machine struct {
	lines   []capture.Line          // as the last pass left them
	origins map[int][]capture.Value // of the instructions that the running pass has translated
	reads   map[int]capture.Value   // virtual registers, to a node that reads each
	steps   *stepper                // of the running pass
	emitted []emission
}

// An emission is the part of stdout that one instruction or bundle became.
type emission struct {
	id, begin, end int
	members        []int
}

func machineValue(id int) capture.Value { return capture.Value{Kind: capture.KindMIR, ID: id} }

func machineValues(ids []int) []capture.Value {
	values := make([]capture.Value, len(ids))
	for i, id := range ids {
		values[i] = machineValue(id)
	}
	return values
}

// machineEvent reads an event about machine instructions.
func (d *decoder) machineEvent(tag byte) {
	switch tag {
	case tagMachineIDs:
		d.readMachineIDs()
	case tagOrigin:
		id, isNode, from := d.number(), d.flag(), d.number()
		origin, isKnown := capture.Value{Kind: capture.KindIR, ID: from}, true
		if isNode {
			origin, isKnown = d.scheduledNode(from)
		}
		if m := d.function.machineState(); isKnown {
			m.origins[id] = append(m.origins[id], origin)
		}
	case tagRegisterRead:
		register, node := d.number(), d.number()
		m := d.function.machineState()
		if _, isRead := m.reads[register]; !isRead {
			if value, isKnown := d.scheduledNode(node); isKnown {
				m.reads[register] = value
			}
		}
	case tagMachineStep:
		d.readMachineStep()
	case tagEmitted:
		e := emission{d.number(), d.number(), d.number(), list(&d.report, d.number)}
		m := d.function.machineState()
		m.emitted = append(m.emitted, e)
	}
}

func (f *function) machineState() *machine {
	if f.machine == nil {
		f.machine = &machine{origins: map[int][]capture.Value{}, reads: map[int]capture.Value{}}
	}
	return f.machine
}

// scheduledNode is false for a node that the scheduler made, which no stage shows.
func (d *decoder) scheduledNode(id int) (capture.Value, bool) {
	_, isShown := d.block.nodes[id]
	return capture.Value{Kind: capture.KindDAG, Block: d.block.index, ID: id}, isShown
}

// readMachineIDs completes the stage whose text has just changed.
func (d *decoder) readMachineIDs() {
	f, ids := d.functions[d.number()], list(&d.report, d.number)
	journal := list(&d.report, func() entry {
		return entry{deed(d.number()), d.number(), d.number(), place{d.number(), d.number(), d.number()}, d.flag()}
	})
	stage := f.stageOf(d.pass)
	if d.pass == nil {
		stage = f.Stages[len(f.Stages)-1]
	}
	m, lines := f.machineState(), numberLines(f.text, ids)
	stage.IDs = idsOf(lines)
	d.spend(8 * len(lines))

	known := len(f.Lineage)
	if s := m.steps; s != nil && s.pass == d.pass {
		s.mend(lines)
		stage.Rewrites, f.Lineage = s.rewrites, append(f.Lineage, s.descents...)
	} else if d.pass != nil {
		f.Lineage = append(f.Lineage, m.descents(stage.Name, lines, journal)...)
	}
	d.spend(eventSize * (len(f.Lineage) - known))
	m.lines, m.steps = lines, nil
	clear(m.origins)
	clear(m.reads)
}

// numberLines gives the instructions of a MIR text their ids, in order.
func numberLines(text string, ids []int) []capture.Line {
	lines := make([]capture.Line, 0, strings.Count(text, "\n"))
	inBlocks := false
	for text := range strings.Lines(text) {
		line := capture.Line{Text: strings.TrimSuffix(text, "\n")}
		inBlocks = inBlocks || strings.HasPrefix(text, "bb.")
		if inBlocks && len(ids) > 0 && strings.HasPrefix(text, "  ") && isInstruction(strings.TrimSpace(text)) {
			line.ID, ids = ids[0], ids[1:]
		}
		lines = append(lines, line)
	}
	return lines
}

// isInstruction tells the instructions from the other lines of a MIR body.
func isInstruction(line string) bool {
	return line != "" && !slices.ContainsFunc([]string{"successors:", "liveins:", "bb.", ";", "}"}, func(start string) bool {
		return strings.HasPrefix(line, start)
	})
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
		first, _ := slices.BinarySearch(starts, e.begin)
		end, _ := slices.BinarySearch(starts, e.end)
		var code []int
		for i := first; i < end; i++ {
			if stage.IDs[i] == 0 {
				stage.IDs[i] = e.id
				if isAssemblyCode(lines[i]) {
					code = append(code, i)
				}
			}
		}
		if len(code) == len(e.members) {
			for n, i := range code {
				stage.IDs[i] = e.members[n]
			}
		}
	}
}

// isAssemblyCode is false for labels, directives, comments and braces.
func isAssemblyCode(line string) bool {
	code := strings.TrimLeft(line, " \t")
	return code != line && code != "" && (code[0] >= 'a' && code[0] <= 'z' || code[0] >= 'A' && code[0] <= 'Z')
}
