package why

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSmallestDropsWhatOnlyImplies(t *testing.T) {
	got := smallestChanges([]Change{{"+all", []int{1, 2, 3}}, {"+other", []int{3, 4}}, {"+one", []int{2}}})
	if len(got) != 2 || got[0].Entry != "+one" || got[1].Entry != "+other" {
		t.Errorf("got %v", got)
	}
}

func TestCombinationFindsExactlyTheNeededEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var entries, needed []string
		for n := range 12 {
			entries = append(entries, fmt.Sprint("+f", n))
			if random.IntN(4) == 0 {
				needed = append(needed, entries[n])
			}
		}
		got, err := combination(entries, func(sets [][]string) (holds []bool, _ error) {
			for _, set := range sets {
				holds = append(holds, !slices.ContainsFunc(needed, func(entry string) bool { return !slices.Contains(set, entry) }))
			}
			return holds, nil
		})
		want := needed
		if len(needed) > maxCombination {
			want = nil
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("needing %v: got %v, %v", needed, got, err)
		}
	}
}
