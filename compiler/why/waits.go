package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

var waitKinds = map[capture.WaitKind]AccountKind{capture.MemoryWait: OfWait, capture.NoOp: OfNoOp, capture.ALUDelay: OfDelay}

func (r *Reader) wait(w *capture.Wait) *Account {
	awaited := Section{Title: "Waits for", Inferred: w.Inferred}
	for _, op := range w.For {
		var notes []string
		if op.Counter != "" {
			notes = append(notes, op.Counter)
		}
		if op.Looped {
			notes = append(notes, "from an earlier iteration")
		}
		if len(w.For) > 1 && slices.ContainsFunc(w.Needs, func(n capture.Need) bool { return n.On == op.ID }) {
			notes = append(notes, "needed")
		}
		awaited.Entries = append(awaited.Entries, r.quote(op.ID, strings.Join(notes, ", ")))
	}
	if w.Incomplete {
		awaited.Entries = append(awaited.Entries, Entry{Note: "There may be more, further back."})
	}
	needs := Section{Title: "Needed by", Inferred: w.Inferred}
	for _, need := range w.Needs {
		if need.Reason == capture.StandsAfter {
			needs.Title, needs.Inferred = "Comes before", false
		}
		if i := slices.IndexFunc(needs.Entries, func(e Entry) bool { return e.ID == need.ID }); i >= 0 {
			if note := noteOn(need); !strings.Contains(needs.Entries[i].Note+",", note+",") {
				needs.Entries[i].Note += ", " + note
			}
		} else if need.ID != 0 {
			needs.Entries = append(needs.Entries, r.quote(need.ID, noteOn(need)))
		}
	}

	a := &Account{Kind: waitKinds[w.Kind], Summary: r.summarize(w), Inferred: w.Inferred}
	if w.Kind == capture.NoOp {
		awaited.Title = "After"
		a.add(awaited)
		needs.Title = "Before"
		a.add(needs)
	} else { // The reason comes first, since the operations may be many.
		a.add(needs)
		a.add(awaited)
	}
	return a
}

func noteOn(need capture.Need) string {
	note := map[capture.NeedReason]string{
		capture.Reads:      "reads " + shortRegister(need.Register),
		capture.Overwrites: "overwrites " + shortRegister(need.Register),
		capture.SharesLDS:  "may use the LDS that is being loaded",
		capture.Orders:     "orders memory",
	}[need.Reason]
	if need.Later {
		note += " further on"
	}
	return note
}

// mnemonic names an instruction as the stage in view does.
func (r *Reader) mnemonic(id int) string {
	entry := r.quote(id, "")
	if entry.Text == "" {
		return "an instruction"
	} else if entry.Stage == capture.Asm {
		return strings.Fields(entry.Text)[0]
	}
	return syntax.Opcode(capture.KindMIR, entry.Text)
}

func (r *Reader) summarize(w *capture.Wait) string {
	need := capture.Need{Reason: capture.StandsAfter}
	if len(w.Needs) > 0 {
		need = w.Needs[0]
	}
	var ids []int
	for _, op := range w.For {
		if !slices.Contains(ids, op.ID) {
			ids = append(ids, op.ID)
		}
	}
	what := counted(len(ids), "operation")
	if len(ids) == 1 {
		what = r.mnemonic(ids[0])
	} else if need.On != 0 {
		what = r.mnemonic(need.On) + " and " + counted(len(ids)-1, "other")
	}
	start := "It waits for " + what
	if len(ids) == 0 && w.Incomplete {
		start = "It waits for no operation nearby"
	} else if len(ids) == 0 {
		start = "It waits for no operation of this function"
	}

	switch next := r.mnemonic(need.ID); {
	case w.Kind == capture.NoOp && need.Reason == capture.Hazard && ids != nil:
		return fmt.Sprintf("It puts %s between %s and %s. LLVM's hazard recognizer does not let those two run closer together.", counted(w.WaitStates, "wait state"), r.mnemonic(ids[0]), next)
	case w.Kind == capture.NoOp:
		return "LLVM's hazard recognizer does not ask for this no-op in the final code, so what it separates is not known. Its history says what made it."
	case need.Reason == capture.Entry:
		return "This wait is the calling convention's: a function first waits for whatever its caller left under way."
	case need.Reason == capture.Requested:
		return start + ". It was there before the passes that insert waits: its history says whether the input asked for it."
	case need.Reason == capture.Returns:
		return start + ", since by the calling convention a function does not return before that."
	case need.Reason == capture.AtBarrier:
		return start + ", since on this processor nothing may be under way at " + next + "."
	case need.Reason == capture.Orders && next == target.Fence:
		return start + ", on behalf of a fence."
	case need.Reason == capture.Orders:
		return start + ", since " + next + " is atomic or volatile."
	case need.Reason == capture.StandsAfter && w.Kind == capture.ALUDelay:
		return "What it waits for was not found. Its history says what made it."
	case need.Reason == capture.StandsAfter:
		return start + ". What needs it was not found."
	case w.Kind == capture.ALUDelay:
		return r.summarizeDelay(w)
	default:
		return fmt.Sprintf("%s, on behalf of %s, which %s.", start, next, noteOn(need))
	}
}

func (r *Reader) summarizeDelay(w *capture.Wait) string {
	var pairs []string
	for _, need := range w.Needs {
		pair := fmt.Sprintf("%s until %s is done with %s", r.mnemonic(need.ID), r.mnemonic(need.On), shortRegister(need.Register))
		if need.On != 0 && !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return "It holds " + cmp.Or(strings.Join(pairs, ", and "), "the next instruction") + "."
}

// shortRegister leaves out the middle of a long tuple: "$vgpr0…vgpr15".
func shortRegister(name string) string {
	if parts := strings.Split(name, "_"); len(parts) > 3 {
		return parts[0] + "…" + parts[len(parts)-1]
	}
	return name
}
