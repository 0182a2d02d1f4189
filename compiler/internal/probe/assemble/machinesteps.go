package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// A stepper turns the steps of a GlobalISel pass into splices and descents.
type stepper struct {
	pass     *pass
	lines    []capture.Line // as the steps so far left them
	code     *listing       // of those lines
	rewrites []capture.Rewrite
	descents []capture.Descent
}

func (a *Assembler) addMachineStep(e report.MachineStep) {
	r := capture.Rewrite{Visited: e.Visited, Opcode: e.Opcode, By: e.By, Action: e.Action, Rule: e.Rule}
	if r.Visited == 0 {
		r.Visited = -1
	}
	a.events.Charge(report.EventSize * (len(e.Removed) + len(e.Touched)))
	m := a.function.machineState()
	if !m.hasSteps(a.pass) {
		m.steps = &stepper{pass: a.pass, lines: slices.Clone(m.lines), code: newListing(m.lines, m.code)}
	}
	r.Site = a.siteOfMachineStep(e, a.takeActions())
	m.steps.take(r, e.Removed, e.Touched)
}

func (s *stepper) take(r capture.Rewrite, removed []int, touches []report.Touch) {
	var gone, touched []*instruction
	for _, id := range removed {
		was := s.code.byID[id]
		if was != nil && !slices.Contains(gone, was) && !slices.ContainsFunc(touches, func(t report.Touch) bool { return t.ID == id }) {
			gone = append(gone, was)
			s.splice(&r, capture.Splice{At: s.index(id), Remove: 1})
		}
	}
	for _, t := range touches {
		was := s.code.byID[t.ID]
		isNew := was == nil || was.text != t.Text
		if isNew {
			touched = append(touched, parseInstruction(t.Line))
		}
		if was != nil && !t.IsPlaced && !isNew {
			continue
		}
		if was != nil {
			at := s.index(t.ID)
			if !t.IsPlaced || at == s.placeOf(&r, t) {
				if isNew {
					s.splice(&r, capture.Splice{At: at, Remove: 1, Insert: []capture.Line{t.Line}})
				}
				continue
			}
			s.splice(&r, capture.Splice{At: s.index(t.ID), Remove: 1})
		}
		s.splice(&r, capture.Splice{At: s.placeOf(&r, t), Insert: []capture.Line{t.Line}})
	}
	if len(r.Lines) == 0 {
		return
	}

	visited := s.code.byID[r.Visited]
	replacements := s.trace(visited, gone, touched)
	for _, was := range gone {
		s.code.remove(was)
	}
	for _, now := range touched {
		if was := s.code.byID[now.id]; was != nil {
			s.code.remove(was)
		}
		s.code.add(now)
	}
	if visited != nil {
		r.Results = s.results(visited, replacements, touched)
	}
	s.rewrites = append(s.rewrites, r)
}

func (s *stepper) index(id int) int {
	for i := range s.lines {
		if s.lines[i].ID == id {
			return i
		}
	}
	return -1
}

// splice applies an edit, and adds it to the step.
func (s *stepper) splice(r *capture.Rewrite, edit capture.Splice) {
	s.lines = edit.Apply(s.lines)
	addSplice(r, edit)
}

// addSplice adds an edit to a step: as part of the one before, if it continues that.
func addSplice(r *capture.Rewrite, edit capture.Splice) {
	if n := len(r.Lines) - 1; n >= 0 && edit.At == r.Lines[n].At+len(r.Lines[n].Insert) {
		r.Lines[n].Remove += edit.Remove
		r.Lines[n].Insert = append(r.Lines[n].Insert, edit.Insert...)
		return
	}
	r.Lines = append(r.Lines, edit)
}

// placeOf returns the line where an instruction belongs. It heads a block that is new.
func (s *stepper) placeOf(r *capture.Rewrite, t report.Touch) int {
	if t.Previous != 0 {
		if at := s.index(t.Previous); at >= 0 {
			return at + 1
		}
	}
	label := "bb." + strconv.Itoa(t.BlockPlusOne-1)
	at := slices.IndexFunc(s.lines, func(line capture.Line) bool {
		rest, found := strings.CutPrefix(line.Text, label)
		return found && strings.IndexAny(rest, ".: ") == 0
	})
	if at < 0 {
		at = max(len(s.lines)-2, 0) // before the blank line and the footer
		s.splice(r, capture.Splice{At: at, Insert: []capture.Line{{}, {Text: label + ":"}}})
		return at + 2
	}
	// A block's attributes end with its live-ins, or else with a blank line.
	for hasAttributes := false; at+1 < len(s.lines) && s.lines[at+1].ID == 0; hasAttributes = true {
		next := s.lines[at+1].Text
		if next == "" && !hasAttributes {
			break
		}
		if at++; next == "" || strings.HasPrefix(next, "  liveins:") {
			break
		}
	}
	return at + 1
}

// trace adds a step's descents, while s.code is still as the step found it. It
// returns the registers that users now read in place of the visited instruction's.
func (s *stepper) trace(visited *instruction, gone, touched []*instruction) (replacements []string) {
	if visited == nil {
		return nil
	}
	var successors []*instruction
	for _, now := range touched {
		if now.id == visited.id || s.code.byID[now.id] == nil {
			successors = append(successors, now)
		}
	}
	for _, now := range touched {
		var from []int
		was := s.code.byID[now.id]
		if was == nil {
			from = append(from, visited.id)
		} else if len(was.Uses) == len(now.Uses) {
			for i, register := range was.Uses {
				if register != now.Uses[i] && slices.Contains(visited.Defs, register) {
					replacements = append(replacements, now.Uses[i])
				}
			}
		}
		for _, other := range gone {
			// It takes over a register, or the work of an access that was merged into it.
			if overlap(other.Defs, now.Defs) || was == nil && other.AccessesMemory && now.AccessesMemory {
				from = append(from, other.id)
			}
		}
		if slices.Contains(successors, now) {
			from = append(from, s.code.absorbed(visited, now, successors...)...)
		}
		if len(from) > 0 && !now.isDebug() {
			s.descents = append(s.descents, capture.Descent{
				Value: machineValue(now.id), From: machineValues(distinct(from)), Stage: s.pass.name, Step: len(s.rewrites) + 1,
			})
		}
	}
	return replacements
}

// results returns the instructions that now give the visited one's values, or that do its work if it has none.
func (s *stepper) results(visited *instruction, replacements []string, touched []*instruction) []int {
	var ids []int
	for _, register := range slices.Concat(visited.Defs, replacements) {
		for _, def := range s.code.defs[register] {
			ids = append(ids, def.id)
		}
	}
	if len(visited.Defs) == 0 {
		for _, now := range touched {
			if now.id == visited.id || len(now.Defs) == 0 && s.isMadeNow(now.id, visited.id) {
				ids = append(ids, now.id)
			}
		}
	}
	return distinct(ids)
}

func (s *stepper) isMadeNow(id, from int) bool {
	for _, d := range slices.Backward(s.descents) {
		if d.Step <= len(s.rewrites) {
			break
		}
		if d.Value.ID == id {
			return d.From[0].ID == from
		}
	}
	return false
}

// distinct drops repeats, and keeps the order.
func distinct(ids []int) []int {
	var kept []int
	for _, id := range ids {
		if !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// mend adds a last step for whatever else the pass changed, such as the header.
func (s *stepper) mend(want []capture.Line) {
	have, r := slices.Clone(s.lines), capture.Rewrite{Visited: -1, Action: capture.OtherChanges}
	places := map[int]int{}
	for i, line := range have {
		places[line.ID] = i
	}
	// Between two instructions that kept their order, only what differs is replaced.
	nextHave, nextWant := 0, 0
	replaceUpTo := func(haveEnd, wantEnd int) {
		old, now, at := have[nextHave:haveEnd], want[nextWant:wantEnd], nextWant
		for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
			old, now = old[:len(old)-1], now[:len(now)-1]
		}
		for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
			old, now, at = old[1:], now[1:], at+1
		}
		if len(old)+len(now) > 0 {
			s.splice(&r, capture.Splice{At: at, Remove: len(old), Insert: slices.Clone(now)})
		}
		nextHave, nextWant = haveEnd, wantEnd
	}
	for j, line := range want {
		if i, found := places[line.ID]; found && line.ID != 0 && i >= nextHave {
			replaceUpTo(i, j)
			replaceUpTo(i+1, j+1)
		}
	}
	replaceUpTo(len(have), len(want))
	if len(r.Lines) > 0 {
		s.rewrites = append(s.rewrites, r)
	}
}

// keepInterruptedSteps makes a stage of the pass that the compile ended in, as far as it came.
func (a *Assembler) keepInterruptedSteps() {
	f := a.function
	if f == nil || f.machine == nil || f.stageOf(a.pass) != nil {
		return
	}
	s := f.machine.steps
	if s == nil || s.pass != a.pass || len(s.rewrites) == 0 {
		return
	}
	var text strings.Builder
	for _, line := range s.lines {
		text.WriteString(line.Text + "\n")
	}
	f.Stages = append(f.Stages, &capture.Stage{
		Name: a.pass.name, Title: a.pass.title, Kind: capture.KindMIR, Text: text.String(), IDs: idsOf(s.lines), Rewrites: s.rewrites,
	})
	f.Lineage = append(f.Lineage, s.descents...)
}
