package compiler_test

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const (
	coverageFloor = 0.90
	// A few large tests sway a sample.
	sampleCoverageFloor = 0.85
)

// inventingPasses add code that stands for nothing in the source. docs/lineage.md lists them too.
var inventingPasses = []string{
	"si-insert-waitcnts", "si-memory-legalizer", "post-RA-hazard-rec", "amdgpu-insert-delay-alu", "amdgpu-wait-sgpr-hazards", "si-insert-hard-clauses",
	"si-mode-register", "riscv-insert-vsetvli", "x86-issue-vzero-upper", "x86-vzeroupper-inserter",
	"greedy", "regallocbasic", "regallocfast", "si-lower-sgpr-spills",
	"prologepilog",
}

var (
	// An assembly instruction is indented, and starts with its mnemonic or, in PTX, its guard.
	assemblyInstruction = regexp.MustCompile(`^\s+(@!?%|[A-Za-z])`)
	// So do the fields of the .amd_kernel_code_t directive.
	directiveField = regexp.MustCompile(`^\s+\w+ = `)
)

// A coverage counts assembly instructions.
type coverage struct {
	traced, invented int
	lost             map[string]int // by the stage where the trail ends
}

// TestLineageCoverage measures the share of assembly instructions whose ancestry reaches a source line.
func TestLineageCoverage(t *testing.T) {
	c, total := shared(t), coverage{lost: map[string]int{}}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(2)
	compiles := 0
	for _, run := range litRuns(t) {
		group.Go(func() error {
			got, err := c.Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: run.Flags, Detailed: true})
			if err != nil || got.Status != capture.OK {
				return nil // It has no assembly. TestAgreementWithLLC checks that llc has none either.
			}
			mu.Lock()
			defer mu.Unlock()
			compiles++
			for _, f := range got.Functions {
				total.add(pedigreeOf(f))
			}
			return nil
		})
	}
	_ = group.Wait() // None returns an error.

	lost := 0
	for _, stage := range slices.SortedFunc(maps.Keys(total.lost), func(a, b string) int { return cmp.Or(total.lost[b]-total.lost[a], cmp.Compare(a, b)) }) {
		t.Logf("%7d end at %s", total.lost[stage], stage)
		lost += total.lost[stage]
	}
	all := total.traced + total.invented + lost
	share := float64(total.traced) / float64(max(total.traced+lost, 1))
	t.Logf("%d compiles, %d instructions: %d reach a source line, %d are invented, %d are unknown", compiles, all, total.traced, total.invented, lost)
	t.Logf("%.1f%% without the invented, %.1f%% of all", 100*share, 100*float64(total.traced)/float64(max(all, 1)))
	floor := sampleCoverageFloor
	if *agreementAll {
		floor = coverageFloor
	}
	if share < floor {
		t.Errorf("at least %.0f%% must reach a source line", 100*floor)
	}
}

func (c *coverage) add(p pedigree) {
	asm := p.Stage(capture.Asm)
	if asm == nil {
		return
	}
	born := map[int]string{}
	for _, s := range slices.Backward(p.Stages) {
		if s.Kind == capture.KindMIR {
			for _, id := range s.IDs {
				born[id], _, _ = strings.Cut(s.Name, ",")
			}
		}
	}
	for _, line := range p.Lines(asm) {
		switch {
		case !assemblyInstruction.MatchString(line.Text), directiveField.MatchString(line.Text):
		case line.ID == 0:
			c.lost[capture.Asm]++
		case len(p.sourceLines(line.ID)) > 0:
			c.traced++
		default:
			if end := p.trailEnd(line.ID, born); end == "" {
				c.invented++
			} else {
				c.lost[end]++
			}
		}
	}
}

// trailEnd returns where an ancestor of unknown origin appeared, or "" if an inventing pass made them all.
func (p pedigree) trailEnd(id int, born map[int]string) string {
	for _, value := range slices.Backward(p.ancestry(id)) {
		switch {
		case value.Kind != capture.KindMIR:
			return "a value of kind " + string(value.Kind)
		case len(p.descents[value]) == 0 && !slices.Contains(inventingPasses, born[value.ID]):
			return cmp.Or(born[value.ID], "a step's temporary")
		}
	}
	return ""
}
