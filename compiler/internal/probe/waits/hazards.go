package waits

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

func (in *instruction) explainNoOp(h report.Hazard) capture.Wait {
	wait := capture.Wait{ID: in.ID, Kind: capture.NoOp, WaitStates: max(h.WaitStates, in.Immediate+1)}
	if h.Causes == nil {
		wait.Needs, wait.Inferred = in.beforeNext(), true
		return wait
	}
	for _, id := range h.Causes {
		wait.For = append(wait.For, capture.Awaited{ID: id})
	}
	wait.Needs = []capture.Need{{Reason: capture.Hazard, ID: h.Protected}}
	return wait
}

func (in *instruction) explainDelays(delays []target.Delay, o *ordering) capture.Wait {
	wait := capture.Wait{ID: in.ID, Kind: capture.ALUDelay, Inferred: true}
	for _, delay := range delays {
		held := in.held(delay)
		if held == nil {
			continue
		}
		// Only s_delay_alu says which instruction it holds. Another wait may stand right after what it waits for.
		if !held.findAwaited(held, delay, &wait) && target.IsWait(in.Opcode) {
			passed := 0
			in.firstAfter(func(later *instruction) bool {
				passed++
				return passed > farthest || later.findAwaited(in, delay, &wait)
			})
		}
	}
	if o.isRequested(in) {
		wait.Needs = append(wait.Needs, capture.Need{Reason: capture.Requested})
	}
	if wait.Needs == nil {
		wait.Needs = in.beforeNext()
	}
	return wait
}

// held returns the instruction that a delay of this one holds up, or nil.
func (in *instruction) held(delay target.Delay) *instruction {
	if target.IsWait(in.Opcode) {
		return in.firstAfter((*instruction).doesWork)
	}
	if at := in.index + 1 + delay.Skip; at < len(in.block.instructions) {
		return in.block.instructions[at]
	}
	return nil
}

// farthest is how many instructions after a wait are asked whether they need it.
const farthest = 16

// findAwaited adds to a wait the instructions before from that a delay holds this one for, and reports whether there are any.
func (in *instruction) findAwaited(from *instruction, delay target.Delay, wait *capture.Wait) (found bool) {
	walkBack(from, delay.Back, func(earlier *instruction, back *int, looped bool) bool {
		if earlier.ID != wait.ID && earlier.resolves(delay) {
			return false
		}
		if earlier.class&delay.After == 0 || !earlier.doesWork() {
			return true
		}
		if *back > 1 {
			*back--
			return true
		}
		need, depends := in.dependsOn(earlier, delay.ForSources, delay.Concerns)
		if depends = depends && (need.Reason == capture.Reads || delay.ForSources); depends {
			found, need.Later = true, from != in
			wait.Needs = addNeeds(wait.Needs, need)
			if !slices.ContainsFunc(wait.For, func(a capture.Awaited) bool { return a.ID == earlier.ID && a.Counter == delay.Name }) {
				wait.For = append(wait.For, capture.Awaited{ID: earlier.ID, Counter: delay.Name, Looped: looped})
			}
		}
		return !depends && delay.Back == 0
	})
	return found
}

// resolves reports whether an instruction is a wait for all that a delay is about.
func (in *instruction) resolves(delay target.Delay) bool {
	return target.IsWait(in.Opcode) && slices.Contains(target.Delays(in.Opcode, in.Immediate), delay)
}
