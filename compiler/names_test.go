package compiler_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/internal/testsources"
)

const namedFloor = 0.99

// outermostInstruction is read from a pattern's text, which comes from TableGen alone.
var outermostInstruction = regexp.MustCompile(` => \((\w+)`)

// A patternCount counts the selections by a pattern.
type patternCount struct{ all, right, placed int }

func (c *patternCount) add(site capture.Site, isRight bool) {
	c.all++
	if isRight && site.Pattern != "" {
		c.right++
	}
	if site.Line > 0 {
		c.placed++
	}
}

// TestPatternsGiveWhatLLVMChose measures the share of selections by a pattern for which
// the sources name a pattern, and its outermost instruction is one that now gives the node's values.
func TestPatternsGiveWhatLLVMChose(t *testing.T) {
	llvm, sources, ok := testsources.Find()
	if !ok {
		t.Skip(testsources.Absent)
	}
	c := compilerFor(t, compiler.Options{Sources: []string{sources}}, llvm)
	counts, compiles := map[string]*patternCount{}, 0
	count := func(what string) *patternCount {
		if counts[what] == nil {
			counts[what] = &patternCount{}
		}
		return counts[what]
	}
	for _, run := range litRuns(t) {
		folder, _, _ := strings.Cut(run.place, "/")
		if !slices.Contains([]string{"AArch64", "AMDGPU", "RISCV", "X86"}, folder) {
			continue
		}
		got, err := c.Capture(t.Context(), compiler.Request{Source: run.source, Flags: run.Flags, Detailed: true})
		if err != nil || got.Status != capture.OK {
			continue // TestAgreementWithLLC checks that llc fails too.
		}
		compiles++
		if i := slices.IndexFunc(got.Diagnostics, func(d capture.Diagnostic) bool { return d.Kind == capture.SourcesDoNotMatch }); i >= 0 {
			t.Errorf("%s: %s", run.place, got.Diagnostics[i].Message)
		}
		for _, f := range got.Functions {
			for _, step := range selectionsByPattern(f) {
				selector := map[bool]string{true: "SelectionDAG", false: "GlobalISel"}[step.Selection != nil]
				isRight := givesItsInstruction(step)
				if count(selector+" on "+folder).add(step.Site(), isRight); !isRight {
					t.Logf("%s: @%s: %s became %s, by the pattern %q", run.place, f.Name, step.Opcode, step.Became, step.Site().Pattern)
				}
			}
		}
	}
	if len(counts) == 0 {
		t.Fatal("nothing was selected by a pattern")
	}
	t.Logf("%d compiles", compiles)
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		n := counts[what]
		t.Logf("%s: %d selections, %d with the right pattern, %d with a line", what, n.all, n.right, n.placed)
		if float64(n.right) < namedFloor*float64(n.all) {
			t.Errorf("%s: at least %.0f%% must have the right pattern", what, 100*namedFloor)
		}
	}
}

func selectionsByPattern(f *capture.Function) (steps []lineage.Step) {
	if trace := f.Stage(capture.Trace); trace != nil {
		for _, dag := range trace.DAGs {
			steps = append(steps, lineage.Steps(f, trace, dag.Block)...)
		}
	}
	if pass := f.Stage("instruction-select"); pass != nil {
		steps = append(steps, lineage.Steps(f, pass, 0)...)
	}
	return slices.DeleteFunc(steps, func(s lineage.Step) bool {
		return s.Selection != nil && s.Selection.By != capture.Pattern || s.Rewrite != nil && s.Rewrite.Rule == 0
	})
}

func givesItsInstruction(step lineage.Step) bool {
	pattern, became := step.Site().Pattern, strings.Split(step.Became, ", ")
	named := outermostInstruction.FindStringSubmatch(pattern)
	switch {
	case pattern == "":
		return false
	case named != nil && slices.Contains(became, named[1]):
		return true
	case step.Rewrite != nil: // GlobalISel writes these as copies.
		return slices.Contains(became, "COPY") && (named == nil || named[1] == "COPY_TO_REGCLASS" || named[1] == "EXTRACT_SUBREG")
	}
	// A pattern without an instruction gives an operand back.
	return named == nil && step.Selection.Outcome == capture.Replaced
}

func TestOnlyStepsByAMatchTableHaveARule(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		r := request(llvm, example(t, "gisel-combines"), "-global-isel -mtriple=amdgcn-amd-amdpal -mcpu=gfx900")
		r.Detailed = true
		got, rules := captured(t, shared(t), r, capture.OK), map[string]int{}
		for _, pass := range []string{"amdgpu-prelegalizer-combiner", "instruction-select"} {
			for _, step := range stageOf(t, got, "load_byte", pass).Rewrites {
				rules[step.Opcode] = step.Rule
			}
		}
		if byHand, isStep := rules["COPY"]; rules["G_LOAD"] == 0 || rules["G_ZEXTLOAD"] == 0 || !isStep || byHand != 0 {
			t.Errorf("the rules by opcode are %v", rules)
		}
	})
}
