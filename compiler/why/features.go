package why

import (
	"cmp"
	"slices"
)

// A Change is one entry of -mattr, with all that it switches by implication.
type Change struct {
	Entry    string // with its sign
	Switches []int  // rows of the feature table, in order
}

// switchedRows returns the rows in which two states of a feature table differ.
func switchedRows(before, after string) (rows []int) {
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			rows = append(rows, i)
		}
	}
	return rows
}

// bySize orders changes by how much they switch.
func bySize(a, b Change) int { return cmp.Compare(len(a.Switches), len(b.Switches)) }

// smallestChanges drops each change that only implies another of them, and sorts the rest.
func smallestChanges(changes []Change) (kept []Change) {
	for _, c := range slices.SortedStableFunc(slices.Values(changes), bySize) {
		if !slices.ContainsFunc(kept, c.includes) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (c Change) includes(other Change) bool {
	missing := func(row int) bool { return !slices.Contains(c.Switches, row) }
	return len(other.Switches) > 0 && len(other.Switches) < len(c.Switches) && !slices.ContainsFunc(other.Switches, missing)
}

// maxCombination is the most entries that are still a useful answer.
const maxCombination = 4

// combination returns a few of the entries that together make a predicate hold,
// favouring early ones, or nil. Each round tests every prefix: the last entry of
// the shortest that holds is needed, and those after it are not.
func combination(entries []string, holds func(sets [][]string) ([]bool, error)) ([]string, error) {
	var needed []string
	for len(needed) <= maxCombination {
		sets := make([][]string, len(entries)+1)
		for n := range sets {
			sets[n] = slices.Concat(entries[:n], needed)
		}
		verdicts, err := holds(sets)
		shortest := slices.Index(verdicts, true)
		switch {
		case err != nil || shortest < 0:
			return nil, err
		case shortest == 0:
			return needed, nil
		}
		needed, entries = slices.Insert(needed, 0, entries[shortest-1]), entries[:shortest-1]
	}
	return nil, nil
}
