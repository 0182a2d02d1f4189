// Package features says what the probe loses with a hook that does not match an LLVM.
// Each hook in the probe's C++ names the feature that it serves.
package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A Feature is a part of what the probe shows. It works only with all of its hooks.
type Feature string

// The features that Go code asks about. src/Features.h has them all, by the same names.
const (
	Passes  Feature = "Passes"
	DAGs    Feature = "DAGs"
	Trace   Feature = "Trace"
	Lineage Feature = "Lineage"

	Schedules Feature = "Schedules"
)

type row struct {
	feature Feature
	shows   string // completes "LLVM 23 is shown without"
	needs   []Feature
}

// A feature comes after those that it needs.
var table = []row{
	{Passes, "stages", nil},
	{"RequiredPasses", "stages of the passes that run only because others require them", nil},
	{"QuickPrinting", "the quicker printing of large functions", nil},
	{"Figures", "LLVM's own counts of instructions and values of resource expressions", nil},
	{"Culprits", "the instruction that an error is about", nil},
	{"SourceLines", "the source lines of instructions", nil},
	{DAGs, "DAGs", nil},
	{Trace, "the ISel trace", []Feature{DAGs}},
	{"DAGSteps", "the steps of DAG phases", []Feature{DAGs}},
	{"TypeSteps", "the steps of type legalization", []Feature{"DAGSteps"}},
	{"NodeLookups", "the C++ functions of steps that make no node", []Feature{"DAGSteps"}},
	{"MachineInstrs", "the history of machine instructions", nil},
	{Schedules, "the graphs and picks of schedulers", []Feature{"MachineInstrs"}},
	{"Allocation", "the decisions of register allocation", []Feature{"MachineInstrs"}},
	{"GlobalISelSteps", "the steps of GlobalISel", []Feature{"MachineInstrs"}},
	{Lineage, "lineage", []Feature{Trace, "TypeSteps", "GlobalISelSteps", "Figures"}},
}

// All returns every feature.
func All() []Feature {
	all := make([]Feature, len(table))
	for i, r := range table {
		all[i] = r.feature
	}
	return all
}

// A Hook is one of LLVM's functions that the probe watches.
type Hook struct {
	Feature Feature
	Name    string // a mangled symbol, or Class::method for a virtual method
}

// Unmatched lists the hooks that an LLVM lacks, or has with another signature.
type Unmatched []Hook

// Lost returns the features of the hooks, and those that need them.
func (u Unmatched) Lost() []Feature {
	var lost []Feature
	for _, r := range table {
		if slices.ContainsFunc(u, func(h Hook) bool { return h.Feature == r.feature }) ||
			slices.ContainsFunc(r.needs, func(need Feature) bool { return slices.Contains(lost, need) }) {
			lost = append(lost, r.feature)
		}
	}
	return lost
}

// Loses reports whether a feature is lost.
func (u Unmatched) Loses(f Feature) bool { return slices.Contains(u.Lost(), f) }

// Note tells a user what is not shown, and why.
func (u Unmatched) Note(llvm string) string {
	var shows, names []string
	for _, r := range table {
		if u.Loses(r.feature) {
			shows = append(shows, r.shows)
		}
	}
	const maxNames = 3
	for _, h := range u[:min(len(u), maxNames)] {
		names = append(names, demangle.Filter(h.Name, demangle.NoParams))
	}
	if len(u) > maxNames {
		names = append(names, fmt.Sprintf("%d more", len(u)-maxNames))
	}
	return fmt.Sprintf("LLVM %s is shown without %s. The probe cannot watch %s there: the signature has changed, or LTO has hidden the calls",
		llvm, strings.Join(shows, "; "), strings.Join(names, ", "))
}
