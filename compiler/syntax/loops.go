package syntax

import (
	"maps"
	"slices"
)

// loopDepths returns, for each block, how many natural loops hold it. Like LLVM's LoopInfo, it
// unites the loops that share a header, and takes a cycle with several entries for no loop.
func loopDepths(blocks []*Block) []int {
	depths := make([]int, len(blocks))
	if len(blocks) == 0 {
		return depths
	}
	predecessors, latches := walk(blocks)
	for header, ends := range latches {
		loop := map[int]bool{header: true}
		for _, latch := range ends {
			maps.Copy(loop, between(latch, predecessors, loop))
		}
		if len(loop) > 1 || slices.Contains(ends, header) {
			for block := range loop {
				depths[block]++
			}
		}
	}
	return depths
}

// walk goes depth first from the entry. It returns the predecessors of each block that it
// reaches, and for each block the ones that lead back to it while it is being visited.
func walk(blocks []*Block) (predecessors [][]int, latches map[int][]int) {
	index := make(map[string]int, len(blocks))
	for i, b := range blocks {
		index[b.Name] = i
	}
	predecessors, latches = make([][]int, len(blocks)), map[int][]int{}
	seen, open := make([]bool, len(blocks)), make([]bool, len(blocks))
	var visit func(from int)
	visit = func(from int) {
		seen[from], open[from] = true, true
		for _, name := range blocks[from].Successors {
			to, exists := index[name]
			if !exists {
				continue
			}
			predecessors[to] = append(predecessors[to], from)
			if open[to] {
				latches[to] = append(latches[to], from)
			} else if !seen[to] {
				visit(to)
			}
		}
		open[from] = false
	}
	visit(0)
	return predecessors, latches
}

// between returns the blocks that reach the latch without passing those known to be in the loop, of which the header is one.
// It returns nil if the entry does, since the header then does not dominate the latch.
func between(latch int, predecessors [][]int, known map[int]bool) map[int]bool {
	found := map[int]bool{}
	for todo := []int{latch}; len(todo) > 0; todo = todo[1:] {
		block := todo[0]
		switch {
		case known[block] || found[block]:
		case block == 0:
			return nil
		default:
			found[block], todo = true, append(todo, predecessors[block]...)
		}
	}
	return found
}
