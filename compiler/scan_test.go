package compiler_test

import (
	"context"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

const onGFX1100 = "-mtriple=amdgcn -mcpu=gfx1100"

// scanned returns the trials by their processor or feature.
func scanned(t testing.TB, c *compiler.Compiler, r compiler.Request, o scan.Options) map[string]trial.Trial {
	t.Helper()
	trials, planned := map[string]trial.Trial{}, -1
	err := scan.Run(t.Context(), c, r, o, func(trial trial.Trial, done, total int) {
		trials[trial.Processor+strings.Join(trial.Features, ",")], planned = trial, total
		if done != len(trials) {
			t.Errorf("%+v is trial %d, and was counted as %d", trial, len(trials), done)
		}
	})
	if err != nil || len(trials) != planned {
		t.Fatalf("%d of %d trials: %v", len(trials), planned, err)
	}
	return trials
}

func expectOutcomes(t *testing.T, trials map[string]trial.Trial, want map[string]trial.Outcome) {
	t.Helper()
	for name, outcome := range want {
		if trials[name].Outcome != outcome {
			t.Errorf("%s: %+v, want %s", name, trials[name], outcome)
		}
	}
}

func TestScanFindsRealTrue16(t *testing.T) {
	trials := scanned(t, shared(t), request("22", example(t, "fma-f16"), onGFX1100), scan.Options{})
	if got := trials["-real-true16"]; got.Func != "fma_f16" || got.First != capture.Selected || got.Code == trials["+xnack"].Code {
		t.Errorf("-real-true16: %+v", got)
	}
	if got, want := trials["+gfx12"].Changes, (compare.Figures{{Name: "instructions", Value: 4}, {Name: "code size", Value: 16}}); !slices.Equal(got, want) {
		t.Errorf("+gfx12 changes %v, want %v", got, want)
	}
	expectOutcomes(t, trials, map[string]trial.Outcome{
		"-real-true16": trial.DifferentCode, "+real-true16": "", "+xnack": trial.NoEffect,
		"-gfx11": trial.CannotSelect, "+dot1-insts": trial.Removed,
	})
}

func TestScanOfAFailure(t *testing.T) {
	trials := scanned(t, shared(t), request("22", example(t, "sendmsg-rtn"), "-mtriple=amdgcn -mcpu=fiji"), scan.Options{Processors: true})
	expectOutcomes(t, trials, map[string]trial.Outcome{"fiji": trial.NoEffect, "gfx900": trial.NoEffect, "gfx1100": trial.Compiles})
	if a, b, c := trials["gfx1100"].Code, trials["gfx1102"].Code, trials["gfx1200"].Code; a == "" || a != b || a == c || trials["fiji"].Code != "" {
		t.Errorf("the codes of gfx1100, gfx1102 and gfx1200 are %q, %q and %q", a, b, c)
	}
}

const countAndAdd = `
declare i32 @llvm.ctpop.i32(i32)
define i32 @count(i32 %a) {
  %r = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %r
}
define i32 @add(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}`

func TestScanJudgesOneFunctionAndNoDirectives(t *testing.T) {
	for function, want := range map[string]trial.Outcome{"": trial.DifferentCode, "add": trial.NoEffect} {
		trials := scanned(t, shared(t), request("22", countAndAdd, "-mtriple=riscv32"), scan.Options{Func: function})
		// Each extension is named in an .attribute.
		expectOutcomes(t, trials, map[string]trial.Outcome{"+zbb": want, "+zicsr": trial.NoEffect})
	}
}

func TestScanOfAPipelineThatStopsEarly(t *testing.T) {
	const divide = "define i32 @f(i32 %a, i32 %b) {\n  %r = sdiv i32 %a, %b\n  ret i32 %r\n}"
	trials := scanned(t, shared(t), request("22", divide, "-mtriple=bpf -mcpu=v4 -stop-after=finalize-isel"), scan.Options{Processors: true})
	expectOutcomes(t, trials, map[string]trial.Outcome{"v4": trial.NoEffect, "v1": trial.Fails})
	trials = scanned(t, shared(t), request("22", countAndAdd, "-mtriple=bpf -mcpu=v4 -stop-after=finalize-isel"), scan.Options{Processors: true})
	expectOutcomes(t, trials, map[string]trial.Outcome{"v4": trial.NoEffect, "v1": trial.DifferentCode})
}

func TestScanWithPlainLLCFlipsBothWays(t *testing.T) {
	trials := scanned(t, compilerFor(t, compiler.Options{}, "14"), request("", countAndAdd, "-mtriple=bpf -mattr=+dummy"), scan.Options{})
	if got, want := slices.Sorted(maps.Keys(trials)), []string{"+alu32", "+dwarfris", "-alu32", "-dummy", "-dwarfris"}; !slices.Equal(got, want) {
		t.Errorf("tried %q, want %q", got, want)
	}
	expectOutcomes(t, trials, map[string]trial.Outcome{"+alu32": trial.DifferentCode, "-alu32": trial.NoEffect})
}

func TestScanRefuses(t *testing.T) {
	const log = "# *** IR Dump After Finalize ISel (finalize-isel) ***:\n# Machine code for function f: IsSSA\n\nbb.0:\n  RET 0\n\n# End machine code for function f.\n"
	for reason, source := range map[string]string{"a log cannot": log, "expected": "define oops", `no function "f"`: countAndAdd} {
		err := scan.Run(t.Context(), shared(t), request("22", source, "-mtriple=x86_64"), scan.Options{Func: "f"}, nil)
		if refused, ok := errors.AsType[*compiler.RefusedError](err); !ok || !strings.Contains(refused.Reason, reason) {
			t.Errorf("got %v, want a refusal with %q", err, reason)
		}
	}
}

func TestCancelledScanReportsNoMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reports := 0
	err := scan.Run(ctx, shared(t), request("22", countAndAdd, "-mtriple=bpf"), scan.Options{}, func(trial.Trial, int, int) {
		reports++
		cancel()
	})
	if !errors.Is(err, context.Canceled) || reports != 1 {
		t.Errorf("%v after %d reports", err, reports)
	}
}

// BenchmarkScan takes turns between a scan on one worker, and llc with each feature on and off.
func BenchmarkScan(b *testing.B) {
	c := ownCompiler(b, compiler.Options{Workers: 2})
	r := request("22", example(b, "fma-f16"), onGFX1100)
	subtarget, err := c.Subtarget(b.Context(), r)
	if err != nil {
		b.Fatal(err)
	}
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		r.Source = append(r.Source, '\n') // misses the cache
		scanned(b, c, r, scan.Options{})
		between := time.Now()
		for _, f := range subtarget.Features {
			for _, sign := range []string{"+", "-"} {
				llc := exec.CommandContext(b.Context(), c.Toolchains()[0].Path, append(slices.Clip(r.Flags), "-mattr="+sign+f.Name)...)
				llc.Stdin, llc.Env = strings.NewReader(string(r.Source)), []string{"LLVM_DISABLE_SYMBOLIZATION=1"}
				if err := llc.Run(); llc.ProcessState == nil {
					b.Fatal(err)
				}
			}
		}
		ours, theirs = ours+between.Sub(start), theirs+time.Since(between)
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(theirs), "x-llc")
}
