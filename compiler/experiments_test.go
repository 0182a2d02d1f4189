package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// flipsThatGive returns the entries of -mattr with which a scan has that outcome.
func flipsThatGive(t *testing.T, r compiler.Request, outcome trial.Outcome) (entries []string) {
	t.Helper()
	if err := scan.Run(t.Context(), shared(t), r, scan.Options{}, func(got trial.Trial, _, _ int) {
		if got.Outcome == outcome {
			entries = append(entries, got.Features...)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestWhyFindsWhatAScanFindsSmallestFirst(t *testing.T) {
	shuffle := callOf("i32", "nvvm.shfl.sync.down.i32", 4)
	for _, c := range []struct{ flags, source, first string }{
		{"-mtriple=nvptx64 -mcpu=sm_60", shuffle, "+ptx60"},
		{"-mtriple=riscv64", callOf("i64", "riscv.clmul.i64", 2), "+zbc"},
	} {
		r := request("22", c.source, c.flags)
		e, found := explained(t, r, why.Question{}), flipsThatGive(t, r, trial.Compiles)
		if requireFixes(t, e, found...); len(found) < 3 || changesOf(e.Fixes)[0] != c.first || changesOf(e.Predicates[0].Trials)[0] != c.first {
			t.Errorf("%s: the scan finds %s, and the fixes are %s", c.flags, found, changesOf(e.Fixes))
		}
	}
}

func TestWhyLeavesOutAnLLVMThatCompilesSomethingElse(t *testing.T) {
	source := readText(t, "testdata/reports/cache-intrinsic-wrong-gpu.ll")
	for _, c := range []struct{ flags, source, reason string }{
		{"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx950", source, "it does not know gfx950"},
		{"-mtriple=riscv64", strings.Replace(callOf("i64", "riscv.clmul.i64", 2), "%a)", "%a, ptr captures(none) %p)", 1), "it refuses the input"},
	} {
		e := explained(t, request("22", c.source, c.flags), why.Question{})
		requireFinding(t, e, "LLVM 19 was left out, because "+c.reason)
		if slices.Contains(changesOf(e.Fixes), "19") || strings.Contains(strings.Join(e.Findings, ""), "Switching to LLVM 19") {
			t.Errorf("%s: LLVM 19 was judged", c.flags)
		}
	}
}

func TestWhyDoesNotMendAProcessorThatNobodyAskedFor(t *testing.T) {
	e := explained(t, request("22", readText(t, "testdata/reports/cache-intrinsic-wrong-gpu.ll"), "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a:xnack+"), why.Question{})
	requireFinding(t, e, "With -mcpu=gfx90a -mattr=+xnack, the function compiles.")
	if len(e.Warnings) != 1 || e.Predicates != nil || slices.ContainsFunc(e.Fixes, func(fix trial.Trial) bool { return fix.Processor == "" }) {
		t.Error("it answers for the processor that LLVM took instead")
	}
}

func TestWhyReportsAFallback(t *testing.T) {
	narrow := "define void @wide(ptr %p) {\n  %a = load x86_fp80, ptr %p\n  %r = frem x86_fp80 %a, %a\n  store x86_fp80 %r, ptr %p\n  ret void\n}\n"
	for _, c := range []struct{ flags, source, problem string }{
		{"-mtriple=aarch64 -O0", scalableLoad, "cannot translate load"},
		{"-mtriple=x86_64 -global-isel -global-isel-abort=2", emptyFunction + narrow, "cannot legalize G_FREM"},
	} {
		e := explained(t, request("22", c.source, c.flags), why.Question{})
		if e.Problem != "GlobalISel fell back to SelectionDAG in @wide: it "+c.problem+"." || e.Line != 6 || slices.ContainsFunc(e.Fixes, func(fix trial.Trial) bool { return fix.Processor != "" }) {
			t.Errorf("%s: the answer is wrong", c.flags)
		}
	}
}

func TestWhyNamesTheAttributeAtFault(t *testing.T) {
	source := inSecondBlock("%v = call <16 x float> asm \"; $0\", \"=v\"()\n  store <16 x float> %v, ptr %p", "#0") + `attributes #0 = { "frame-pointer"="all" "amdgpu-num-vgpr"="8" }`
	e := explained(t, request("22", source, "-mtriple=amdgcn -mcpu=gfx1030"), why.Question{})
	requireFinding(t, e, `Without its attribute "amdgpu-num-vgpr"="8"`)
	if strings.Contains(strings.Join(e.Findings, ""), "frame-pointer") || e.Line != 8 {
		t.Error("it blames the wrong attribute or line")
	}
}

func TestAScanFlipsWhatAnAttributeSets(t *testing.T) {
	source := strings.Replace(callOf("i64", "riscv.clmul.i64", 2), "%a) {", `%a) "target-features"="+zbc" {`, 1)
	if got := flipsThatGive(t, request("22", source, "-mtriple=riscv64"), trial.CannotSelect); !slices.Contains(got, "-zbc") {
		t.Errorf("it cannot select with %s", got)
	}
}

func TestProcessorsWithTheSameCodeHaveTheSameFigures(t *testing.T) {
	const triple = "-mtriple=amdgcn -mcpu="
	source, figures := example(t, "fma-f16"), map[string]string{}
	var trials []trial.Trial
	if err := scan.Run(t.Context(), shared(t), request("22", source, triple+"gfx1100"), scan.Options{Processors: true}, func(got trial.Trial, _, _ int) {
		trials = append(trials, got)
	}); err != nil {
		t.Fatal(err)
	}
	for _, got := range trials {
		c := compiled(t, "22", source, triple+got.Processor)
		own := fmt.Sprint(compare.Measure(c, c.Functions[0]))
		if other, isKnown := figures[got.Code]; isKnown && other != own {
			t.Errorf("%s has %s, and another of its group %s", got.Processor, own, other)
		}
		figures[got.Code] = own
	}
	if len(figures) < 2 || len(figures) == len(trials) {
		t.Errorf("%d processors are in %d groups", len(trials), len(figures))
	}
}

func TestAScanOfOneFunctionIgnoresTheOthersAndTheProcessorsName(t *testing.T) {
	source := emptyFunction + strings.Replace(callOf("i32", "ctpop.i32", 1), "@f(", "@counts(", 1)
	r := request("22", source, "-mtriple=riscv64")
	for function, want := range map[string]trial.Outcome{"f": trial.NoEffect, "counts": trial.DifferentCode} {
		outcomes := map[string]trial.Outcome{}
		if err := scan.Run(t.Context(), shared(t), r, scan.Options{Func: function}, func(got trial.Trial, _, _ int) {
			outcomes[got.Features[0]] = got.Outcome
		}); err != nil {
			t.Fatal(err)
		}
		if outcomes["+zbb"] != want || outcomes["+zicbom"] != trial.NoEffect {
			t.Errorf("@%s: +zbb gives %q, and +zicbom %q", function, outcomes["+zbb"], outcomes["+zicbom"])
		}
	}
}
