package compiler_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

func withSteps(t *testing.T, llvm, source, flags string) *capture.Capture {
	t.Helper()
	r := request(llvm, source, flags)
	r.Detailed, r.NamesLater = true, true
	return captured(t, shared(t), r, capture.OK)
}

const (
	fusing = `define float @f(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %c
  ret float %sum
}`
	twoLoads = `define i32 @f(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i32 8
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %r = xor i32 %a, %b
  ret i32 %r
}`
	pair = `define <2 x i32> @f(i32 %a, ptr addrspace(1) %p) {
  %v = insertelement <2 x i32> <i32 7, i32 7>, i32 %a, i32 0
  store <2 x i32> %v, ptr addrspace(1) %p
  ret <2 x i32> %v
}`
)

func TestStepsNameTheirFunction(t *testing.T) {
	const gfx900 = "-mtriple=amdgcn -mcpu=gfx900"
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, row := range []struct{ source, flags, stage, became, function, caller string }{
			{example(t, "fdiv-denormals"), gfx900, "legalized", "DIV_FIXUP", "SITargetLowering::LowerFDIV32", "SelectionDAGLegalize::LegalizeOp"},
			{fusing, "-mtriple=aarch64", "combined", "fma", "DAGCombiner::visitFADDForFMACombine", "DAGCombiner::visitFADD"},
			{fusing, gfx900, "combined", "fma", "DAGCombiner::visitFADDForFMACombine", "DAGCombiner::visitFADD"},
			{example(t, "gisel-combines"), gfx900 + " -global-isel", "amdgpu-prelegalizer-combiner", "G_ZEXTLOAD", "CombinerHelper::applyCombineExtendingLoads", "Combiner::combineMachineInstrs"},
			{pair, gfx900, "trace", "REG_SEQUENCE", "AMDGPUDAGToDAGISel::SelectBuildVector", "SelectionDAGISel::DoInstructionSelection"},
			{twoLoads, gfx900, "si-load-store-opt", "DS_READ2_B32", "SILoadStoreOptimizer::", "SILoadStoreOptimizer"},
		} {
			var got []string
			found := false
			for _, f := range withSteps(t, llvm, row.source, row.flags).Functions {
				for _, step := range lineage.Steps(f, cmp.Or(f.Stage(row.stage), &capture.Stage{}), 0) {
					if stack := f.Stack(step.Site()); strings.Contains(step.Became, row.became) && len(stack) > 0 {
						got = append(got, strings.Join(stack, " < "))
						found = found || strings.HasPrefix(step.Site().Function, row.function) && stack[0] == step.Site().Function && strings.Contains(strings.Join(stack[1:], " "), row.caller)
					}
				}
			}
			if !found {
				t.Errorf("%s makes %s in %q, want %s under %s", row.stage, row.became, got, row.function, row.caller)
			}
		}
	})
}

func TestACombineThatMakesNothingIsNotKnown(t *testing.T) {
	const source = "define i32 @f(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  %r = sub i32 %sum, %b\n  ret i32 %r\n}"
	f := withSteps(t, "22", source, "-mtriple=x86_64").Functions[0]
	steps := lineage.Steps(f, f.Stage("combined"), 0)
	at := slices.IndexFunc(steps, func(s lineage.Step) bool { return s.Opcode == "sub" })
	if at < 0 {
		t.Fatalf("no step folds the subtraction: %+v", steps)
	}
	if site := steps[at].Site(); site.Function != "" || len(f.Stack(site)) == 0 {
		t.Errorf("got %q with the stack %q, want only the combiner's own stack", site.Function, f.Stack(site))
	}
}

func TestACompileWithoutStepsHasNoStacks(t *testing.T) {
	if f := compiled(t, "22", pair, "-mtriple=amdgcn -mcpu=gfx900").Functions[0]; f.Frames != nil {
		t.Errorf("got %v", f.Frames)
	}
}

func TestAHistoryNamesWhatMergedTwoLoads(t *testing.T) {
	f := withSteps(t, "22", twoLoads, "-mtriple=amdgcn -mcpu=gfx900").Functions[0]
	events := lineage.New(f).History(lineage.OnLine(f, 3)[0])
	if !slices.ContainsFunc(events, func(e lineage.Event) bool { return e.Merges && strings.HasPrefix(e.Function, "SILoadStoreOptimizer::") }) {
		t.Errorf("got %+v", events)
	}
}

func TestTheHistoryOfASourceLineNamesTheStepThatMadeMostOfIt(t *testing.T) {
	f := withSteps(t, "22", example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti").Functions[0]
	graph := lineage.New(f)
	var told []string
	for _, e := range graph.History(lineage.OnLine(f, 6)[0]) {
		told = append(told, graph.Tell(e))
	}
	// Step 1 legalizes the store of the quotient.
	if want := "Lowered by SITargetLowering::LowerFDIV32 in legalized, step 2 and 1 more"; !slices.Contains(told, want) {
		t.Errorf("got %q, want %q among them", told, want)
	}
}

func TestFailuresNameTheirStackAndStep(t *testing.T) {
	const wide = "define i128 @f(i128 %a) {\n  %r = call i128 @llvm.amdgcn.s.quadmask.i128(i128 %a)\n  ret i128 %r\n}"
	for _, row := range []struct {
		source, flags    string
		status           capture.Status
		function, opcode string
	}{
		{readText(t, "testdata/reports/cache-intrinsic-wrong-gpu.ll"), "-mtriple=amdgcn -mcpu=gfx1100", capture.Crashed, "SIInstrInfo::getInstSizeInBytes", ""},
		{example(t, "sendmsg-rtn"), "-mtriple=amdgcn -mcpu=fiji", capture.Failed, "SelectionDAGISel::CannotYetSelect", "llvm.amdgcn.s.sendmsg.rtn"},
		{wide, "-mtriple=amdgcn -mcpu=gfx900", capture.Failed, "DAGTypeLegalizer::ExpandIntegerResult", "llvm.amdgcn.s.quadmask"},
	} {
		got := captured(t, shared(t), request("22", row.source, row.flags), row.status).Failure
		if got.Site.Function != row.function || !slices.Contains(got.Stack[:max(len(got.Stack)-1, 0)], row.function) || cmp.Or(got.Step, &capture.FailedStep{}).Opcode != row.opcode {
			t.Errorf("got %+v in %v, want %s on %q", got, got.Step, row.function, row.opcode)
		}
	}
}

func TestWhereTwoCompilesPart(t *testing.T) {
	parting := func(source, flagsA, flagsB string) *lineage.Parting {
		a, b := withSteps(t, "22", source, flagsA), withSteps(t, "22", source, flagsB)
		return lineage.FirstParting(compare.Captures(a, b, compare.Options{}).Functions[0], a.Functions[0], b.Functions[0])
	}
	const gfx900 = "-mtriple=amdgcn -mcpu=gfx900"
	if p := parting(fusing, gfx900, gfx900); p != nil {
		t.Errorf("equal compiles part at %+v", p)
	}
	if p := parting(fusing, "-mtriple=x86_64", "-mtriple=x86_64 -mattr=+fma"); p == nil || p.B == nil || p.B.Function != "DAGCombiner::visitFADDForFMACombine" {
		t.Errorf("fusing: got %+v", p)
	}
	if p := parting(twoLoads, gfx900+" -mattr=-load-store-opt", gfx900+" -mattr=+load-store-opt"); p == nil || p.A != nil || p.B.Stage != "si-load-store-opt" || !strings.HasPrefix(p.B.Function, "SILoadStoreOptimizer::") {
		t.Errorf("merging: got %+v", p)
	}
	const bitCount = "define i32 @f(i32 %a) {\n  %r = call i32 @llvm.ctpop.i32(i32 %a)\n  ret i32 %r\n}"
	if p := parting(bitCount, "-mtriple=riscv32", "-mtriple=riscv32 -mattr=+zbb"); p == nil || p.B != nil || p.A.Opcode != "ctpop" || p.A.Function != "TargetLowering::expandCTPOP" {
		t.Errorf("expanding: got %+v", p)
	}
}

// A tally counts steps, and those of them that name a function.
type tally struct{ all, named int }

func (c tally) share() float64 { return float64(c.named) / float64(max(c.all, 1)) }

// TestFunctionCoverage measures the share of steps that name their C++ function.
func TestFunctionCoverage(t *testing.T) {
	tallies, functions := map[[2]string]tally{}, map[string]int{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(2)
	c, compiles := shared(t), 0
	for _, run := range litRuns(t) {
		target, _, _ := strings.Cut(run.place, "/")
		if !slices.Contains([]string{"AMDGPU", "X86", "AArch64", "RISCV"}, target) {
			continue
		}
		group.Go(func() error {
			got, err := c.Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: run.Flags, Detailed: true, NamesLater: true})
			if err != nil {
				return nil // TestAgreementWithLLC checks that llc fails too.
			}
			mu.Lock()
			defer mu.Unlock()
			compiles++
			for _, f := range got.Functions {
				eachStep(f, func(kind string, site capture.Site) {
					c := tallies[[2]string{kind, target}]
					if c.all++; site.Function != "" {
						c.named++
					}
					tallies[[2]string{kind, target}] = c
					functions[site.Function]++
				})
			}
			return nil
		})
	}
	_ = group.Wait() // None returns an error.

	t.Logf("%d compiles", compiles)
	for _, key := range slices.SortedFunc(maps.Keys(tallies), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		c := tallies[key]
		t.Logf("%-24s %-8s %7d of %7d, %.1f%%", key[0], key[1], c.named, c.all, 100*c.share())
		if strings.HasPrefix(key[0], "making") && c.share() < coverageFloor {
			t.Errorf("at least %.0f%% of those must name a function", 100*coverageFloor)
		}
	}
	if tallies[[2]string{"making nodes", "AMDGPU"}].all == 0 && *agreementMatch == "" {
		t.Error("no step made a node")
	}
	// A helper that symbols does not know as one shows near the top.
	commonest := slices.SortedFunc(maps.Keys(functions), func(a, b string) int { return cmp.Or(functions[b]-functions[a], cmp.Compare(a, b)) })
	for _, name := range commonest[:min(len(commonest), 40)] {
		t.Logf("%7d %s", functions[name], name)
	}
}

// eachStep visits a function's rewrites and hand-written selections, each with the kind that it is counted as.
func eachStep(f *capture.Function, visit func(kind string, site capture.Site)) {
	for _, stage := range f.Stages {
		for _, dag := range stage.DAGs {
			known := cmp.Or(f.DAGBefore(stage, dag.Block), &capture.DAG{}).Index()
			for _, r := range dag.Rewrites {
				kind := "other DAG steps"
				if slices.ContainsFunc(r.Changed, func(n capture.Node) bool { return known[n.ID] == nil }) {
					kind = "making nodes"
				}
				known.Apply(r.Edit)
				visit(kind, r.Site)
			}
			for _, s := range dag.Trace {
				if s.By == capture.HandWritten {
					visit("hand-written selections", s.Site)
				}
			}
		}
		if len(stage.Rewrites) == 0 {
			continue
		}
		known := map[int]bool{0: true}
		for _, line := range f.LinesBefore(stage) {
			known[line.ID] = true
		}
		for _, r := range stage.Rewrites {
			kind := "other machine steps"
			for _, splice := range r.Lines {
				for _, line := range splice.Insert {
					if !known[line.ID] {
						kind, known[line.ID] = "making instructions", true
					}
				}
			}
			visit(kind, r.Site)
		}
	}
}
