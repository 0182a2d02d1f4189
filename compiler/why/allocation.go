package why

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// mostEntries bounds a section. A long-lived value can be split hundreds of times.
const mostEntries = 48

// Register tells what the allocators did with a virtual register, and with the others that are pieces of the same value.
// It returns nil if no decisions were recorded for the function.
func (r *Reader) Register(name string) *Account {
	if len(r.f.Allocation) == 0 {
		return nil
	}
	a := &Account{Kind: OfRegister, Summary: "No allocator decided on " + name + ": another pass replaced or removed it."}
	decisions := r.f.Allocation.Of(name)
	for _, d := range decisions {
		if d.Register == name && d.Instruction == 0 {
			a.Summary = tellDecision(d) + "."
		}
	}
	if original := r.f.Allocation.Original(name); original != name {
		a.Summary += " It is a piece of " + original + "."
	}
	if len(decisions) > 1 {
		r.addDecisions(a, decisions)
	}
	return a
}

// allocated explains an instruction that an allocator made, or one that such an instruction was lowered to.
func (r *Reader) allocated(id int) *Account {
	for ancestor, inferred := range r.graph.Ancestors(machineValue(id)) {
		if ancestor.Kind != capture.KindMIR {
			continue
		}
		d, found := r.decisionBehind(ancestor.ID)
		if !found {
			continue
		}
		original := r.f.Allocation.Original(d.Register)
		a := &Account{Inferred: inferred}
		switch d.Kind {
		case capture.Stored:
			a.Kind, a.Summary = OfSpill, "It spills "+original+", for which the allocator found no register."
		case capture.Reloaded:
			a.Kind, a.Summary = OfReload, "It reloads "+original+", which the allocator spilled."
		case capture.Folded:
			a.Kind, a.Summary = OfSpill, "It works on the spill slot of "+original+", for which the allocator found no register."
		case capture.Rematerialized:
			a.Kind, a.Summary = OfRematerialization, "It computes "+original+" again, in place of keeping it in a register."
		default:
			a.Kind, a.Summary = OfSplit, "It moves "+original+" to another register, since the allocator split its live range."
		}
		decisions := r.f.Allocation.Of(original)
		a.add(r.definitions(original, decisions))
		r.addDecisions(a, decisions)
		return a
	}
	return r.unrecordedSpill(id)
}

// decisionBehind returns the decision that made an instruction.
func (r *Reader) decisionBehind(id int) (d capture.Decision, found bool) {
	all := r.f.Allocation
	if i := slices.IndexFunc(all, func(d capture.Decision) bool { return d.Instruction == id }); i >= 0 {
		return all[i], true
	}
	// The copies of a split are new in its stage, and define its pieces.
	stage := r.firstStageWith(id)
	if stage == nil || !slices.ContainsFunc(all, func(d capture.Decision) bool { return d.Kind == capture.Split && d.Stage == stage.Name }) {
		return d, false
	}
	in := syntax.ParseInstruction(r.linesOf(stage)[slices.Index(stage.IDs, id)].Text)
	if !strings.Contains(in.Opcode, "COPY") || len(in.Defs) != 1 || all.Original(in.Defs[0]) == in.Defs[0] {
		return d, false
	}
	return capture.Decision{Kind: capture.Split, Stage: stage.Name, Register: in.Defs[0]}, true
}

func (r *Reader) firstStageWith(id int) *capture.Stage {
	for _, stage := range r.f.Stages {
		if at := slices.Index(stage.IDs, id); stage.Kind == capture.KindMIR && at >= 0 && at < len(r.linesOf(stage)) {
			return stage
		}
	}
	return nil
}

var spillComment = regexp.MustCompile(`\d-byte (?:Folded )?(Spill|Reload)`)

// unrecordedSpill explains an instruction that only LLVM's comment calls a spill or a reload, or returns nil.
func (r *Reader) unrecordedSpill(id int) *Account {
	text := r.quoteIn(r.f.Stage(capture.Asm), id, "").Text
	comment := spillComment.FindStringSubmatch(text)
	// LLVM puts a bundle's comment on the instruction that opens its clause.
	if comment == nil || target.DoesNoWork(strings.ToUpper(strings.Fields(text)[0])) {
		return nil
	}
	kind := AccountKind(strings.ToLower(comment[1]))
	return &Account{Kind: kind, Summary: fmt.Sprintf("No recorded decision of an allocator is behind this %s. A prologue saves registers for the caller, "+
		"and the fast allocator spills whatever lives across blocks; its history says which pass made it.", kind)}
}

// stageBefore returns the MIR that the pass of a decision started from, or nil.
func (r *Reader) stageBefore(d capture.Decision) *capture.Stage {
	if i := slices.IndexFunc(r.f.Stages, func(s *capture.Stage) bool { return s.Name == d.Stage }); i > 0 && r.f.Stages[i-1].Kind == capture.KindMIR {
		return r.f.Stages[i-1]
	}
	return nil
}

// definitions quotes the instructions that define a register, as the allocator found them.
func (r *Reader) definitions(register string, decisions capture.Allocation) Section {
	s := Section{Title: "The value"}
	if len(decisions) == 0 || r.stageBefore(decisions[0]) == nil {
		return s
	}
	stage := r.stageBefore(decisions[0])
	for _, line := range r.linesOf(stage) {
		if line.ID != 0 && strings.Contains(line.Text, register) && slices.Contains(syntax.ParseInstruction(line.Text).Defs, register) {
			s.Entries = append(s.Entries, Entry{ID: line.ID})
		}
	}
	const mostDefinitions = 4
	s.Entries = cutTo(mostDefinitions, s.Entries, func(e Entry) Entry { return r.quote(e.ID, "defines "+register) })
	return s
}

// peak quotes the place in a register's live range where most of its kind were live, as the allocator found the function.
func (r *Reader) peak(first capture.Decision) Section {
	s, stage := Section{Title: "The peak", Inferred: true}, r.stageBefore(first)
	var kind *pressure.Kind
	var count, id int
	if profile := pressure.Of(r.f, stage); profile != nil {
		kind, count, id = profile.PeakDuring(first.Register)
	}
	if kind == nil {
		s.Inferred, s.Entries = false, []Entry{{Note: "The pressure before allocation is not known."}}
		return s
	}
	note := counted(count, kind.Name) + " live"
	if kind.Limit > 0 && count > kind.Limit {
		note += fmt.Sprint(", over the limit of ", kind.Limit)
	} else if kind.Limit > 0 {
		note += fmt.Sprintf(", within the limit of %d: look for a call, a narrower register class, or alignment", kind.Limit)
	}
	entry := r.quoteIn(stage, id, note)
	entry.PeakOf = kind.Name
	s.Entries = []Entry{entry}
	return s
}

func (r *Reader) addDecisions(a *Account, decisions capture.Allocation) {
	if slices.ContainsFunc(decisions, func(d capture.Decision) bool { return d.Kind != capture.Assigned && d.Kind != capture.Released }) {
		a.add(r.peak(decisions[0]))
	}
	var told capture.Allocation
	var made []Entry
	for _, d := range decisions {
		if d.Instruction != 0 {
			for _, id := range r.loweredFrom(d.Instruction) {
				made = append(made, Entry{ID: id, Note: madeAs[d.Kind]})
			}
		}
		if d.Instruction == 0 || d.Kind == capture.Rematerialized {
			told = append(told, d)
		}
	}
	a.add(Section{Title: "Decisions", Entries: cutTo(mostEntries, told, func(d capture.Decision) Entry { return Entry{Note: tellDecision(d), Stage: d.Stage} })})
	a.add(Section{Title: "Made for it", Entries: cutTo(mostEntries, made, func(e Entry) Entry { return r.quote(e.ID, e.Note) })})
}

var madeAs = map[capture.DecisionKind]string{
	capture.Stored: "spill", capture.Reloaded: "reload", capture.Folded: "use of the spill slot", capture.Rematerialized: "rematerialization",
}

// loweredFrom returns the instructions in view that an instruction has become, or else that one itself.
func (r *Reader) loweredFrom(id int) (ids []int) {
	became := r.graph.Descendants(machineValue(id))
	for _, line := range r.linesOf(r.inView) {
		if became.Has(machineValue(line.ID)) && !slices.Contains(ids, line.ID) && syntax.Opcode(capture.KindMIR, line.Text) != "BUNDLE" {
			ids = append(ids, line.ID)
		}
	}
	if ids == nil {
		return []int{id}
	}
	return ids
}

// cutTo makes entries of the first items, and counts the rest.
func cutTo[T any](most int, items []T, entry func(T) Entry) (entries []Entry) {
	for _, item := range items[:min(len(items), most)] {
		entries = append(entries, entry(item))
	}
	if len(items) > most {
		entries = append(entries, Entry{Note: fmt.Sprintf("and %d more", len(items)-most)})
	}
	return entries
}

func tellDecision(d capture.Decision) string {
	others, physical := listOf(d.Others, "and"), shortRegister(d.Physical)
	switch d.Kind {
	case capture.Assigned:
		return d.Register + " is assigned " + physical
	case capture.Evicted:
		return d.Register + " is evicted from " + physical + " by " + others
	case capture.Released:
		return d.Register + " gives up " + physical
	case capture.Split:
		return d.Register + " is split into " + others
	case capture.Spilled:
		if others == "" {
			return d.Register + " is spilled"
		}
		return d.Register + " is spilled, and lives in " + others + " only around its uses"
	case capture.Dissolved:
		return d.Register + " needs no spill slot, since every use computes it again"
	default:
		return d.Register + " is rematerialized as " + others
	}
}
