package waits

import (
	"math"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// mostAwaited bounds the operations that are listed for one limit. No counter holds more.
const mostAwaited = 64

type awaited struct {
	*instruction
	looped bool
}

// awaitedBy returns the operations that may still be under way at a wait, and that are done after it, the latest first.
func (in *instruction) awaitedBy(limit target.Limit) (found []awaited, isWhole bool) {
	const unlimited = math.MaxInt32
	type count struct {
		spared int // how many more operations the wait lets go on
		open   int // how many more the earlier waits have let go on
	}
	isFull := false
	isWhole = walkBack(in, count{limit.Most, unlimited}, func(earlier *instruction, c *count, looped bool) bool {
		for _, other := range earlier.limits {
			if other.Counter == limit.Counter {
				c.open = min(c.open, other.Most)
			}
		}
		if c.open <= c.spared || earlier.IsCall && !limit.OutlastsCalls {
			return false
		}
		if earlier.class&limit.Counts == 0 {
			return true
		}
		if c.open != unlimited {
			c.open--
		}
		switch i := slices.IndexFunc(found, func(a awaited) bool { return a.instruction == earlier }); {
		case c.spared > 0:
			c.spared--
		case limit.Most > 0 && earlier.class&target.OutOfOrder != 0:
		case i >= 0:
			found[i].looped = found[i].looped && looped
		case len(found) < mostAwaited:
			found = append(found, awaited{earlier, looped})
		default:
			isFull = true
		}
		return !isFull
	})
	return found, isWhole && !isFull
}

// needsOf returns how an instruction depends on the operations that a limit waits for.
func (in *instruction) needsOf(operations []awaited, limit target.Limit) (needs []capture.Need) {
	for _, op := range operations {
		need, found := in.dependsOn(op.instruction, limit.GuardsSources, nil)
		if !found && limit.GuardsSources && op.class == target.Export { // Parameter loads count as exports.
			need, found = in.dependsOn(op.instruction, false, nil)
		}
		if !found && op.class&target.LoadToLDS != 0 && in.class&target.LDS != 0 {
			need, found = capture.Need{Reason: capture.SharesLDS, ID: in.ID, On: op.ID}, true
		}
		if found {
			needs = append(needs, need)
		}
	}
	return needs
}

func (in *instruction) explainMemoryWait(o *ordering) capture.Wait {
	wait := capture.Wait{ID: in.ID, Kind: capture.MemoryWait, Inferred: true}
	next := in.firstAfter((*instruction).doesWork)
	unexplained := map[target.Limit][]awaited{}
	for _, limit := range in.limits {
		operations, isWhole := in.awaitedBy(limit)
		wait.Incomplete = wait.Incomplete || !isWhole
		for _, op := range slices.Backward(operations) {
			wait.For = append(wait.For, capture.Awaited{ID: op.ID, Counter: limit.String(), Looped: op.looped})
		}
		var needs []capture.Need
		if next != nil {
			needs = next.needsOf(operations, limit)
		}
		if needs == nil {
			unexplained[limit] = operations
		}
		wait.Needs = addNeeds(wait.Needs, needs...)
	}

	causes := o.causesOf(in, len(unexplained) > 0)
	for i, id := range causes { // They come first, since the wait would be there for them alone.
		wait.Needs = slices.Insert(wait.Needs, i, capture.Need{Reason: capture.Orders, ID: id})
	}
	switch {
	case o.isRequested(in):
		wait.Needs = append(wait.Needs, capture.Need{Reason: capture.Requested})
	case in.block.isEntry && !slices.ContainsFunc(in.block.instructions[:in.index], (*instruction).doesWork) && wait.For == nil:
		wait.Needs = []capture.Need{{Reason: capture.Entry}}
	case len(unexplained) == 0 || causes != nil || next == nil:
	case next.IsReturn && !next.IsCall:
		wait.Needs = append(wait.Needs, capture.Need{Reason: capture.Returns, ID: next.ID})
	case next.class&target.Barrier != 0:
		wait.Needs = append(wait.Needs, capture.Need{Reason: capture.AtBarrier, ID: next.ID})
	default:
		for _, limit := range in.limits {
			wait.Needs = addNeeds(wait.Needs, in.laterNeeds(unexplained[limit], limit)...)
		}
	}
	if wait.Needs == nil {
		wait.Needs = in.beforeNext()
	}
	return wait
}

// laterNeeds finds the first use of what a wait is for. LLVM moves some waits ahead, out of a loop.
func (in *instruction) laterNeeds(operations []awaited, limit target.Limit) (needs []capture.Need) {
	if operations == nil {
		return nil
	}
	in.firstAfter(func(later *instruction) bool {
		needs = later.needsOf(operations, limit)
		return needs != nil
	})
	for i := range needs {
		needs[i].Later = true
	}
	return needs
}

// addNeeds leaves out those that are there already, as a flat access's are, which two counters count.
func addNeeds(needs []capture.Need, more ...capture.Need) []capture.Need {
	for _, need := range more {
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return needs
}
