package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/listing"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Lasting says from which stage two functions differ for good, in the way that their final code does.
// The first difference is often earlier, and gone a few stages later.
type Lasting struct {
	Stage   string `json:"stage,omitempty"`   // B's name for it, or A's where B has none; "" if it is unknown
	Only    string `json:"only,omitempty"`    // "a" or "b", where only that side runs the pass or phase
	Unknown string `json:"unknown,omitempty"` // why there is no Stage
	Measure string `json:"measure,omitempty"` // what differs from there: the first of the measures below in which the final code differs
	// Opcodes has those whose counts differ after the stage, and by another number than before it.
	Opcodes []OpcodeChange `json:"opcodes,omitempty"`

	Row Stage `json:"-"` // among the Function's Stages; zero if Stage is not one of them

	leadsToRegisters bool // they are still the same after the stage
}

// The measures of a Lasting.
const (
	ByOutcome      = "outcome"      // a side fails, or loses the function
	ByInstructions = "instructions" // their number
	ByOpcodes      = "opcodes"
	ByOrder        = "order"
	ByRegisters    = "registers"
	ByOperands     = "operands"
	ByDirectives   = "directives" // and the figures that LLVM works out as it prints them
)

var measureWords = map[string]string{
	ByOutcome:      "only one side goes on",
	ByInstructions: "the number of instructions starts to differ",
	ByOpcodes:      "the opcodes start to differ",
	ByOrder:        "the order of the instructions starts to differ",
	ByRegisters:    "the registers start to differ",
	ByOperands:     "the operands start to differ",
	ByDirectives:   "only directives and figures differ",
}

// Reason says in a clause what happens at the Stage, or why that is unknown. It calls the sides by the given names.
func (l *Lasting) Reason(a, b string) string {
	reason := cmp.Or(l.Unknown, measureWords[l.Measure])
	if l.leadsToRegisters {
		reason = "the code starts to differ, and later the registers"
	}
	if l.Only != "" {
		reason += fmt.Sprintf("; only %s runs it", map[string]string{"a": a, "b": b}[l.Only])
	}
	return reason
}

// String is the Stage, or "unknown", with the Reason.
func (l *Lasting) String() string {
	return cmp.Or(l.Stage, "unknown") + " (" + l.Reason("A", "B") + ")"
}

// Largest returns at most n of the Opcodes, those that differ most first.
func (l *Lasting) Largest(n int) []OpcodeChange {
	sorted := slices.SortedStableFunc(slices.Values(l.Opcodes), func(x, y OpcodeChange) int { return abs(y.B-y.A) - abs(x.B-x.A) })
	return sorted[:min(n, len(sorted))]
}

// CommonLasting returns the Lasting that most of the functions have, how many do, and of how many that have any.
// A known stage beats an unknown one, and one where instructions part beats one where only their details do.
func CommonLasting(functions []*Function) (common *Lasting, sharing, all int) {
	weight := func(l *Lasting) int {
		return map[string]int{ByOutcome: 4, ByInstructions: 3, ByOpcodes: 3, ByOrder: 2, ByRegisters: 2, ByOperands: 2, ByDirectives: 1}[l.Measure]
	}
	counts := map[[2]string]int{}
	for _, f := range functions {
		l := f.Lasting()
		if l == nil {
			continue
		}
		all++
		key := [2]string{l.Stage, l.Measure}
		if counts[key]++; common == nil || cmp.Or(weight(l)-weight(common), counts[key]-sharing) > 0 {
			common, sharing = l, counts[key]
		}
	}
	return common, sharing, all
}

// Lasting returns nil if the function ends alike on both sides. The result is shared, so it must not be changed.
func (f *Function) Lasting() *Lasting { return f.lasting() }

// LastingOf is the Lasting of the function of that name. It is far cheaper than Captures, which matches the sides at every stage.
func LastingOf(a, b *capture.Capture, name string) *Lasting {
	functions := [2]*capture.Function{a.Function(name), b.Function(name)}
	return compareFunctions([2]*capture.Capture{a, b}, functions, Options{finalCodeOnly: true}).Lasting()
}

func (w *walk) findLasting() *Lasting {
	a, b := w.sides[0], w.sides[1]
	switch {
	case a.ending != b.ending && !w.hasAssembly:
		return w.lastingOutcome()
	case !w.CodeDiffers:
		return nil
	case w.A == "" || w.B == "":
		return &Lasting{Unknown: "only one side has the function"}
	case w.AssemblyOnly:
		return &Lasting{Unknown: "the earlier stages were not captured"}
	case w.hasLog:
		return &Lasting{Unknown: "a log may show only some stages"}
	}
	points := w.points()
	if len(points) == 0 {
		return &Lasting{Unknown: "no stage holds the same kind of code on both sides"}
	}
	final := w.Opcodes
	if w.FiguresA == nil || w.FiguresB == nil { // llc stops before the assembly, or its instructions cannot be told.
		final = points[len(points)-1].changes()
	}
	measure, from := w.follow(points, final)
	if from == len(points) {
		if !w.hasAssembly {
			return &Lasting{Unknown: "the instructions are the same"}
		}
		return &Lasting{Stage: capture.Asm, Row: Stage{capture.Asm, capture.Asm, true}, Measure: measure, Opcodes: w.Opcodes}
	}
	p := points[from]
	l := &Lasting{Stage: p.name(), Row: p.Stage, Measure: measure}
	l.leadsToRegisters = measure == ByRegisters && (p.kind != capture.KindMIR || !p.differsIn(physicalRegisters))
	runs := func(s *side) bool {
		return slices.ContainsFunc(s.Stages, func(stage *capture.Stage) bool { return withoutCount(stage.Name) == withoutCount(l.Stage) })
	}
	if p.A == "" && !runs(a) {
		l.Only = "b"
	} else if p.B == "" && !runs(b) {
		l.Only = "a"
	}
	if measure != ByOrder && measure != ByOperands {
		l.Opcodes = p.changes()
		if from > 0 && points[from-1].kind == p.kind {
			before := points[from-1].counts
			l.Opcodes = slices.DeleteFunc(l.Opcodes, func(c OpcodeChange) bool { return c.B-c.A == before[1][c.Opcode]-before[0][c.Opcode] })
		}
	}
	return l
}

// lastingOutcome names the stage that ended a side, and of two the earlier.
func (w *walk) lastingOutcome() *Lasting {
	var found *Lasting
	place := len(w.Stages) + 1
	for _, s := range w.sides {
		if s.ending.stage == "" || s.ending.elsewhere {
			continue
		}
		l := &Lasting{Stage: s.ending.stage, Measure: ByOutcome}
		i := slices.IndexFunc(w.Stages, func(row Stage) bool { return row.A == l.Stage || row.B == l.Stage })
		if i >= 0 {
			l.Row = w.Stages[i]
		} else {
			i = len(w.Stages)
		}
		if i < place {
			found, place = l, i
		}
	}
	return cmp.Or(found, &Lasting{Unknown: "a side's compile ended elsewhere"})
}

// follow takes the most telling way in which the final code differs, and finds the point from which that has been so.
// That is len(points) if it arises as the assembly is printed.
func (w *walk) follow(points []point, final []OpcodeChange) (measure string, from int) {
	growth := growthOf(final)
	switch {
	case growth != 0:
		from = lastRun(points, func(p point) bool { return growthOf(p.changes())*growth > 0 })
		// One stray instruction is not the cause of a hundred that come later. A pass that swaps
		// as many machine instructions is, even if their number takes a few passes to show it.
		return ByInstructions, firstFrom(points, from, func(p point) bool {
			return 8*abs(growthOf(p.changes())) >= abs(growth) || p.kind == capture.KindMIR && sizeOf(p.changes()) >= abs(growth)
		})
	case len(final) > 0:
		from = lastRun(points, point.opcodesDiffer)
		return ByOpcodes, firstFrom(points, from, func(p point) bool { return 4*sizeOf(p.changes()) >= sizeOf(final) })
	}
	asm := [2]string{w.sides[0].Assembly(), w.sides[1].Assembly()}
	if w.SameInstructions {
		return ByDirectives, len(points)
	}
	// Another order leads to other registers, and those to another order, so the earlier is the cause.
	registers := lastRunInMIR(points, physicalRegisters)
	if !w.hasAssembly || !equalTexts(capture.KindAsm, asm[0], asm[1], Options{OpcodesOnly: true}) {
		if from = lastRunInMIR(points, sharedOpcode); from <= registers {
			return ByOrder, from
		}
	}
	if registers < len(points) {
		// The allocator gives other registers to code that reaches it in another order, or with other opcodes that print alike.
		before := points[:registers]
		return ByRegisters, min(lastRun(before, point.opcodesDiffer), lastRunInMIR(before, sharedOpcode))
	}
	return ByOperands, lastRunInMIR(points, shape)
}

// lastRun returns the index from which holds is true of every point.
func lastRun(points []point, holds func(point) bool) int {
	from := len(points)
	for from > 0 && holds(points[from-1]) {
		from--
	}
	return from
}

// lastRunInMIR returns the index from which the sides' MIR is described differently at every point.
func lastRunInMIR(points []point, describe description) int {
	var differing [2]*capture.Stage // most passes change nothing
	return lastRun(points, func(p point) bool {
		if p.kind != capture.KindMIR || p.texts != differing && !p.differsIn(describe) {
			return false
		}
		differing = p.texts
		return true
	})
}

// firstFrom returns the first index from an index on at which holds is true, or len(points).
func firstFrom(points []point, from int, holds func(point) bool) int {
	for from < len(points) && !holds(points[from]) {
		from++
	}
	return from
}

// equalInstructions compares two assemblies without their directives.
func equalInstructions(asm [2]string) bool {
	var lines [2][]syntax.Line
	for side, text := range asm {
		lines[side] = slices.DeleteFunc(syntax.Parse(capture.KindAsm, text), func(line syntax.Line) bool {
			return line.Opcode == "" && (len(line.Tokens) == 0 || !line.Tokens[0].Defines)
		})
	}
	_, equal := listing.Equal(lines[0], lines[1])
	return equal
}

// growthOf returns how many more instructions B has.
func growthOf(changes []OpcodeChange) (growth int) {
	for _, c := range changes {
		growth += c.B - c.A
	}
	return growth
}

// sizeOf returns how many instructions have no equal on the other side.
func sizeOf(changes []OpcodeChange) (size int) {
	for _, c := range changes {
		size += abs(c.B - c.A)
	}
	return size
}

func abs(n int) int { return max(n, -n) }
