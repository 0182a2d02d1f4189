package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// Names of figures.
const (
	instructions    = "instructions"
	spills          = "spills"
	occupancy       = "occupancy"
	vectorRegisters = "VGPRs"
)

// Measures are what functions are ranked by, the weightiest first.
var Measures = [...]string{occupancy, spills, vectorRegisters, "SGPRs", instructions, "code size"}

const (
	occupancyAt = iota
	spillsAt
	vectorAt
	scalarAt
	instructionsAt
)

// A Cost says by how much each of the Measures is worse on side B. It is 0 where a side lacks the figure.
type Cost [len(Measures)]int

// changesResources leaves out SGPRs, which are free until they cost occupancy.
func (c Cost) changesResources() bool { return cmp.Or(c[:scalarAt]...) != 0 }

func figure(figures compare.Figures, name string) (value int, isKnown bool) {
	if i := slices.IndexFunc(figures, func(f compare.Figure) bool { return f.Name == name }); i >= 0 {
		return figures[i].Value, true
	}
	return 0, false
}

// Measure returns both sides' values of a figure.
func (f *Function) Measure(name string) (a, b int, isKnown bool) {
	a, inA := figure(f.FiguresA, name)
	b, inB := figure(f.FiguresB, name)
	if !inA || !inB {
		return 0, 0, false
	}
	return a, b, true
}

// Cost compares the function's figures.
func (f *Function) Cost() (cost Cost) {
	for i, name := range Measures {
		a, b, _ := f.Measure(name)
		cost[i] = b - a
		if compare.MoreIsBetter(name) {
			cost[i] = a - b
		}
	}
	if a, b, isKnown := f.Measure("total VGPRs"); isKnown {
		cost[vectorAt] = b - a
	}
	if f.Remeasured {
		cost[occupancyAt] = 0
	}
	return cost
}

// limits has for each resource what a wave may use on any processor with no loss of occupancy,
// the least that any processor has for its waves to share, and the unit in which a wave gets it.
var limits = map[string]struct{ free, shared, unit int }{
	"total VGPRs": {24, 256, 4}, vectorRegisters: {24, 256, 4}, "SGPRs": {48, 512, 8}, "LDS": {0, 0, 1},
}

// hasUnexplainedOccupancy reports whether the occupancy moved, though the side with less has more of nothing that could limit it.
func (f *Function) hasUnexplainedOccupancy() bool {
	wavesA, wavesB, _ := f.Measure(occupancy)
	for name, limit := range limits {
		a, b, _ := f.Measure(name)
		taken := (max(a, b) + limit.unit - 1) / limit.unit * limit.unit
		if (b-a)*(wavesA-wavesB) > 0 && taken > limit.free && taken*(min(wavesA, wavesB)+1) > limit.shared {
			return false
		}
	}
	return wavesA != wavesB
}

// direction goes by the weightiest measure that moved. But a register that costs no occupancy
// and no spill is free, so one saved must not hide a hundred more instructions.
func direction(cost Cost) Kind {
	if cost[instructionsAt] != 0 {
		cost[vectorAt], cost[scalarAt] = 0, 0
	}
	switch sign := cmp.Or(cost[:]...); {
	case sign > 0:
		return Regression
	case sign < 0:
		return Improvement
	}
	return Neutral
}

// Weight ranks a regression among regressions, and an improvement among improvements: it has
// the measures that moved that way. Weights compare in order, and the larger ranks first.
func (f *Function) Weight() (weight Cost) {
	sign := map[Kind]int{Regression: 1, Improvement: -1}[f.Kind]
	for i, cost := range f.Cost() {
		weight[i] = max(0, sign*cost)
	}
	return weight
}

// shownFigures has the figures in the order that a reader wants them.
var shownFigures = []string{occupancy, spills, "scratch", vectorRegisters, "AGPRs", "SGPRs", "LDS", instructions, "code size"}

// Changes spells the figures that moved, as in "VGPRs 12 → 16, instructions 40 → 44".
func (f *Function) Changes() string {
	var parts []string
	for _, name := range shownFigures {
		if a, b, _ := f.Measure(name); a != b && (name != occupancy || !f.Remeasured) {
			parts = append(parts, fmt.Sprintf("%s %d → %d", name, a, b))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no figure moved")
}
