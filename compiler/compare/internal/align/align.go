// Package align pairs the elements of two sequences, keeping their order.
package align

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Pair holds an index into each sequence, or -1 for a side that has none.
type Pair = [2]int

// Keys holds one key per element of each sequence. An empty key pairs with nothing.
type Keys struct {
	A, B []string
	// Anchors restricts pairing to keys that each side has once.
	Anchors bool
}

// Sequences returns every element of both sequences, in order. It pairs by the
// first keys, then by the next in the gaps that are left, and so on.
func Sequences(levels ...Keys) []Pair {
	var s aligner
	s.span(levels, 0, len(levels[0].A), 0, len(levels[0].B))
	return s.pairs
}

// Mirror swaps the sides of pairs in place.
func Mirror(pairs []Pair) []Pair {
	for i, p := range pairs {
		pairs[i] = Pair{p[1], p[0]}
	}
	return pairs
}

type aligner struct{ pairs []Pair }

func (s *aligner) span(levels []Keys, a, endA, b, endB int) {
	if len(levels) == 0 || a == endA || b == endB {
		for ; a < endA; a++ {
			s.pairs = append(s.pairs, Pair{a, -1})
		}
		for ; b < endB; b++ {
			s.pairs = append(s.pairs, Pair{-1, b})
		}
		return
	}
	keysA, keysB, fromA, fromB := levels[0].A[a:endA], levels[0].B[b:endB], a, b
	var found []Pair
	if levels[0].Anchors {
		found = anchors(keysA, keysB)
	} else {
		found = common(keysA, keysB)
	}
	for _, p := range found {
		s.span(levels[1:], a, fromA+p[0], b, fromB+p[1])
		a, b = fromA+p[0]+1, fromB+p[1]+1
		s.pairs = append(s.pairs, Pair{a - 1, b - 1})
	}
	s.span(levels[1:], a, endA, b, endB)
}

// anchors is the step of a patience diff: the longest rising run of unique keys.
func anchors(a, b []string) []Pair {
	type place struct{ inA, inB, at int }
	places := make(map[string]place, len(a))
	for _, key := range a {
		places[key] = place{inA: places[key].inA + 1}
	}
	for j, key := range b {
		if p := places[key]; p.inA == 1 {
			places[key] = place{1, p.inB + 1, j}
		}
	}
	var unique []Pair
	var before, piles []int
	for i, key := range a {
		p := places[key]
		if p.inB != 1 || key == "" {
			continue
		}
		pile := sort.Search(len(piles), func(k int) bool { return unique[piles[k]][1] > p.at })
		previous := -1
		if pile > 0 {
			previous = piles[pile-1]
		}
		if pile == len(piles) {
			piles = append(piles, 0)
		}
		piles[pile] = len(unique)
		unique, before = append(unique, Pair{i, p.at}), append(before, previous)
	}
	if len(piles) == 0 {
		return nil
	}
	var run []Pair
	for k := piles[len(piles)-1]; k >= 0; k = before[k] {
		run = append(run, unique[k])
	}
	slices.Reverse(run)
	return run
}

// common returns a long common subsequence. The library's search gives up at
// about a hundred edits, so keys that cannot pair are kept from it, and what
// it leaves is searched again.
func common(a, b []string) []Pair {
	keysA, atA := shared(a, b)
	keysB, atB := shared(b, a)
	var found []Pair
	var search func(i, endA, j, endB, depth int)
	search = func(i, endA, j, endB, depth int) {
		fromA := i
		keep := func(until int) {
			for ; i < until; i, j = i+1, j+1 {
				found = append(found, Pair{atA[i], atB[j]})
			}
		}
		for _, d := range lcs.DiffLines(keysA[i:endA], keysB[j:endB]) {
			keep(fromA + d.Start)
			lengthA, lengthB := d.End-d.Start, d.ReplEnd-d.ReplStart
			if min(lengthA, lengthB) > 0 && lengthA+lengthB > 16 && lengthA < endA-fromA && depth < 200 {
				search(i, i+lengthA, j, j+lengthB, depth+1)
			}
			i, j = i+lengthA, j+lengthB
		}
		keep(endA)
	}
	if len(keysA) > 0 {
		search(0, len(keysA), 0, len(keysB), 0)
	}
	return found
}

func shared(keys, others []string) (kept []string, at []int) {
	has := make(map[string]bool, len(others))
	for _, key := range others {
		has[key] = key != ""
	}
	for i, key := range keys {
		if has[key] {
			kept, at = append(kept, key), append(at, i)
		}
	}
	return kept, at
}
