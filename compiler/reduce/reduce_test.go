package reduce_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/bugreport"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// Its servers end with the test process.
var shared = sync.OnceValue(func() *compiler.Compiler {
	return must(compiler.New(compiler.Options{LLVM: []string{"22", "19"}}))
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func request(llvm, source, flags string) compiler.Request {
	return compiler.Request{LLVM: llvm, Source: []byte(source), Flags: strings.Fields(flags)}
}

// reported returns the request of one of testdata's reports, with more flags.
func reported(llvm, name string, flags ...string) compiler.Request {
	source := must(os.ReadFile("../testdata/reports/" + name + ".ll"))
	return compiler.Request{LLVM: llvm, Source: source, Flags: must(lit.Choose(source, lit.Default, flags)).Flags}
}

// reduced runs in the foreground, since the other tests would leave it no time.
func reduced(t *testing.T, o reduce.Options, sides ...compiler.Request) *reduce.Result {
	t.Helper()
	o.Foreground = true
	r, err := reduce.New(shared()).Reduce(t.Context(), sides, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s\n%s", r.Keeps, r.File())
	return r
}

func tool(llvm, name string) string {
	return filepath.Join(filepath.Dir(must(shared().Toolchain(llvm)).Path), name)
}

// run returns all that one of LLVM's programs prints, whether or not it fails.
func run(t testing.TB, llvm, name, input string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), tool(llvm, name), args...)
	cmd.Stdin, cmd.Env = strings.NewReader(input), []string{"LLVM_DISABLE_SYMBOLIZATION=1"}
	out, _ := cmd.CombinedOutput()
	return string(out)
}

// passesLit runs a test's RUN lines as lit would.
func passesLit(t *testing.T, llvm, test string) bool {
	t.Helper()
	path, script := filepath.Join(t.TempDir(), "test.ll"), "set -e -o pipefail\n"
	if err := os.WriteFile(path, []byte(test), 0o600); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(test) {
		if command, isRun := strings.CutPrefix(line, "; RUN: "); isRun {
			script += strings.ReplaceAll(command, "%s", path)
		}
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", script)
	cmd.Env = []string{"PATH=" + tool(llvm, "") + ":" + os.Getenv("PATH"), "LLVM_DISABLE_SYMBOLIZATION=1"}
	out, err := cmd.CombinedOutput()
	t.Logf("%s\n%s", test, out)
	return err == nil && strings.Contains(script, "FileCheck")
}

const unselectable = "Cannot select: intrinsic %llvm.amdgcn.wmma.f32.16x16x16.f16"

// brokenSGEMM returns sgemm.cl's IR with an intrinsic that gfx942 lacks in the kernel's loop, and then another in a later block.
func brokenSGEMM(t testing.TB) string {
	clang := exec.CommandContext(t.Context(), "clang-22", "-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib",
		"-O3", "-S", "-emit-llvm", "-o", "-", must(filepath.Abs("../../web/internal/examples/sgemm.cl")))
	ir, err := clang.Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(string(ir), "\n")
	inLoop := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "@llvm.fm") })
	atEnd := slices.Index(lines, "  ret void\n")
	lines = slices.Insert(lines, atEnd, "  call void @llvm.amdgcn.buffer.wbinvl1()\n")
	return strings.Join(slices.Insert(lines, inLoop, `  %a = load <16 x half>, ptr addrspace(1) %0
  %product = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %a, <8 x float> zeroinitializer)
  store <8 x float> %product, ptr addrspace(1) %2
`), "")
}

// leavesNothing gives a test a temporary folder with what a killed explorer left. It must be empty and unused at the end.
func leavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	abandoned, longAgo := filepath.Join(dir, "isel-explorer-reduce-1"), time.Now().AddDate(0, 0, -2)
	if err := errors.Join(os.Mkdir(abandoned, 0o700), os.Chtimes(abandoned, longAgo, longAgo)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if left := must(os.ReadDir(dir)); len(left) > 0 {
			t.Errorf("%s is left behind", left[0].Name())
		}
		for _, path := range must(filepath.Glob("/proc/*/environ")) {
			if environment, _ := os.ReadFile(path); strings.Contains(string(environment), "TMPDIR="+dir+"/") {
				t.Errorf("a process is left behind: %s", path)
			}
		}
	})
}

func TestAKernelReducesToItsOwnFailure(t *testing.T) {
	r := request("22", brokenSGEMM(t), "-mcpu=gfx942 -O3 -mattr=+xnack -enable-misched=0")
	leavesNothing(t)
	result := reduced(t, reduce.Options{}, r)
	file := result.File()
	if lines := strings.Count(file, "\n"); lines >= 20 || result.OriginalLines < 3000 || result.Unfinished != "" {
		t.Errorf("%d lines of %d are left; unfinished: %s", lines, result.OriginalLines, result.Unfinished)
	}
	printed := lit.RunLines([]byte(file))[0].Flags
	if !slices.Equal(printed, []string{"-mcpu=gfx942"}) {
		t.Errorf("the flags are %q", printed)
	}
	for _, flags := range [][]string{printed, r.Flags} {
		if said := run(t, "22", "llc", file, flags...); !strings.Contains(said, unselectable) {
			t.Errorf("llc %q says: %.300s", flags, said)
		}
	}
	for _, gone := range []string{"wbinvl1", "sgemm.cl", "__clang_ocl", "attributes", "br label"} {
		if strings.Contains(file, gone) {
			t.Errorf("%s is left", gone)
		}
	}
}

func TestStoppingKeepsTheBestSoFar(t *testing.T) {
	r, stop := request("22", brokenSGEMM(t), "-mcpu=gfx942"), make(chan struct{})
	leavesNothing(t)
	ask := sync.OnceFunc(func() { close(stop) })
	result := reduced(t, reduce.Options{Stop: stop, Progress: func(p reduce.Progress) {
		if p.Candidates > 2 {
			ask()
		}
	}}, r)
	if result.Unfinished != "it was stopped" || result.Lines < 100 || result.Lines > result.OriginalLines*6/10 {
		t.Errorf("%d lines of %d are left; unfinished: %s", result.Lines, result.OriginalLines, result.Unfinished)
	}
	if said := run(t, "22", "llc", result.File(), r.Flags...); !strings.Contains(said, unselectable) {
		t.Errorf("llc says: %.300s", said)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := reduce.New(shared()).Reduce(ctx, []compiler.Request{r}, reduce.Options{Foreground: true, Progress: func(p reduce.Progress) {
		if p.Candidates > 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("an abandoned reduction gave %v", err)
	}
}

func TestADifferenceBetweenVersionsReduces(t *testing.T) {
	old := reported("19", "riscv-zbb-extra-shift", "-mattr=+m")
	now := old
	now.LLVM = "22"
	result := reduced(t, reduce.Options{}, old, now)
	if strings.Contains(result.Text, "xor") || !slices.Equal(result.Dropped, []string{"-mattr=+m"}) {
		t.Errorf("more is left than is needed; dropped: %q", result.Dropped)
	}
	for llvm, want := range map[string]int{"19": 2, "22": 1} {
		if asm := run(t, llvm, "llc", result.Text, result.Sides[0].Flags...); strings.Count(asm, "\tslli\t") != want {
			t.Errorf("LLVM %s should give %d slli:\n%s", llvm, want, asm)
		}
	}
	if test := must(bugreport.LitTest(t.Context(), shared(), result)); !passesLit(t, "22", test) || passesLit(t, "19", test) {
		t.Error("the lit test should pass with LLVM 22 alone")
	}
	requireAll(t, must(bugreport.Markdown(t.Context(), shared(), why.New(shared()), result)), "-mattr=+zbb < reduced.ll", "`slli`: 2 |", "`slli`: 1 |", "first stage that differs")
}

func requireAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

func TestAFeatureStaysIfTheFailureWouldHaveAnotherCauseWithoutIt(t *testing.T) {
	// Without SVE, GlobalISel refuses this load in the same words.
	const load = "define void @f(ptr %p) {\n  %v = load volatile <vscale x 4 x i32>, ptr %p\n  ret void\n}\n"
	result := reduced(t, reduce.Options{}, request("22", load, "-mtriple=aarch64 -mattr=+sve -global-isel -O1"))
	if flags := strings.Join(result.Sides[0].Flags, " "); flags != "-mtriple=aarch64 -mattr=+sve -global-isel" {
		t.Errorf("the flags are %s", flags)
	}
}

func TestBitcodeAndMIRReduceToAnInstruction(t *testing.T) {
	const ir = "define i64 @f(i64 %a, i64 %b) {\n  %c = mul i64 %a, %b\n  %d = xor i64 %c, %a\n  ret i64 %d\n}\n"
	const target = "-mtriple=riscv64 -mattr=+m"
	for _, r := range []compiler.Request{
		request("22", run(t, "22", "llvm-as", ir), target),
		request("22", run(t, "22", "llc", ir, strings.Fields(target+" -stop-after=finalize-isel -simplify-mir")...), target+" -start-after=finalize-isel"),
	} {
		result := reduced(t, reduce.Options{Keep: "mul"}, r)
		flags := result.Sides[0].Flags
		if result.IsMIR {
			flags = append(flags, "-x=mir")
		}
		if asm := run(t, "22", "llc", result.File(), flags...); !strings.Contains(asm, "\tmul\t") || strings.Contains(asm, "\txor\t") {
			t.Errorf("llc gives:\n%s", asm)
		}
	}
}

func TestSourceCodeReducesThroughIRThatServesBothSides(t *testing.T) {
	const code = "long f(long a, long b) { return a & ~b; }\n"
	result := reduced(t, unreduced, request("22", code, "-mtriple=x86_64 -mcpu=haswell"), request("22", code, "-mtriple=x86_64 -mcpu=nehalem"))
	for i, side := range result.Sides {
		if asm := run(t, "22", "llc", result.File(), side.Flags...); strings.Contains(asm, "\tandnq\t") != (i == 0) || !strings.Contains(asm, "retq") {
			t.Errorf("llc %q gives:\n%s", side.Flags, asm)
		}
	}
}

func TestWhatHasNothingToKeepIsRefused(t *testing.T) {
	good, bad := reported("22", "riscv-zbb-extra-shift"), reported("22", "cache-intrinsic-wrong-gpu")
	with := func(r compiler.Request, flag string) compiler.Request {
		r.Flags = append(slices.Clip(r.Flags), flag)
		return r
	}
	for want, row := range map[string]struct {
		reduce.Options
		sides []compiler.Request
	}{
		"the input compiles":             {sides: []compiler.Request{good}},
		"refuses the input":              {sides: []compiler.Request{request("22", "define void @f(", "")}},
		"the same LLVM and the same":     {sides: []compiler.Request{good, good}},
		"the same text":                  {sides: []compiler.Request{good, bad}},
		"have the same instructions":     {sides: []compiler.Request{good, with(good, "-O3")}},
		"both sides end in the same way": {sides: []compiler.Request{bad, with(bad, "-O3")}},
		"the assembly has no mul":        {reduce.Options{Keep: "mul"}, []compiler.Request{good}},
		"no assembly in which":           {reduce.Options{Keep: "mul"}, []compiler.Request{bad}},
		`no function "g"`:                {reduce.Options{Func: "g"}, []compiler.Request{bad}},
	} {
		row.Foreground = true
		_, err := reduce.New(shared()).Reduce(t.Context(), row.sides, row.Options)
		if _, isRefused := errors.AsType[*compiler.RefusedError](err); !isRefused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that says %q", err, want)
		}
	}
}

// unreduced ends a reduction at once, for a test of what is made of its result.
var unreduced = reduce.Options{TimeLimit: time.Nanosecond}

func TestLitTestsPassWithLLVMsOwnTools(t *testing.T) {
	const framed = "define void @f() {\n  ret void\n}\n"
	zbb := reported("19", "riscv-zbb-extra-shift")
	for name, sides := range map[string][]compiler.Request{
		"node":             {reported("19", "aarch64-sve-bf16-round")},
		"generic":          {reported("19", "gisel-reduce-not-legalized")},
		"fallback":         {reported("19", "gisel-reduce-not-legalized", "-global-isel-abort=2")},
		"crash":            {reported("22", "cache-intrinsic-wrong-gpu", "-mcpu=gfx1100")},
		"error":            {request("22", "define i8 @f() {\n  %r = call i8 asm \"\", \"=w\"()\n  ret i8 %r\n}\n", "-mtriple=aarch64")},
		"removal":          {request("22", "define void @f() \"target-features\"=\"+gfx11-insts\" {\n  ret void\n}\n", "-mtriple=amdgcn -mcpu=gfx900")},
		"attribute":        {request("22", framed, "-mtriple=riscv64"), request("22", framed, "-mtriple=riscv64 -attribute=frame-pointer=all")},
		"shared attribute": {request("22", framed, "-mtriple=amdgcn -mcpu=gfx900 -attribute=target-features=+gfx11-insts")},
		"flags":            {zbb, reported("19", "riscv-zbb-extra-shift", "-mattr=-zbb")},
	} {
		t.Run(name, func(t *testing.T) {
			test := must(bugreport.LitTest(t.Context(), shared(), reduced(t, unreduced, sides...)))
			checks, _, _ := strings.Cut(test, "\nde")
			if !passesLit(t, sides[0].LLVM, test) || passesLit(t, sides[0].LLVM, checks+"\n") {
				t.Error("the test should pass, and only with its input")
			}
		})
	}
}

func TestAReportHasWhatTheTrackerNeedsAndNoLocalPath(t *testing.T) {
	const source = `source_filename = "/home/secret/a.c"
define i32 @f(ptr %p) !dbg !3 {
  %r = call i32 @llvm.wasm.memory.atomic.notify(ptr %p, i32 1), !dbg !4
  ret i32 %r
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "/home/secret/a.c", directory: "/home/secret")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, column: 3, scope: !3)
`
	result := reduced(t, unreduced, request("22", source, "-mtriple=wasm32"))
	result.Unfinished = "" // so that why is asked
	report := must(bugreport.Markdown(t.Context(), shared(), why.New(shared()), result))
	requireAll(t, report, "```llvm\n", "DIFile(filename: \"a.c\"", "$ llc -mtriple=wasm32 < reduced.ll", "Cannot select: intrinsic %llvm.wasm.memory.atomic.notify",
		"- Pass: `wasm-isel`", "- Node: `t", "SelectionDAGISel::CannotYetSelect", "MEMORY_ATOMIC_NOTIFY", "-mattr=+atomics")
	for _, llvm := range shared().Toolchains() {
		requireAll(t, report, fmt.Sprintf("| `%s` | **affected** |", llvm.Version))
	}
	if strings.Contains(report, "secret") || strings.Contains(report, tool("22", "")) {
		t.Errorf("a path is left in:\n%s", report)
	}
}

// BenchmarkReduce gives the time of a reduction, as a ratio to that of llvm-reduce with a shell script around llc.
func BenchmarkReduce(b *testing.B) {
	source, dir := brokenSGEMM(b), b.TempDir()
	script := filepath.Join(dir, "test.sh")
	test := fmt.Sprintf("#!/bin/sh\n%s -mcpu=gfx942 -o /dev/null \"$1\" 2>&1 | grep -q '%s'\n", tool("22", "llc"), unselectable)
	if err := os.WriteFile(script, []byte(test), 0o700); err != nil {
		b.Fatal(err)
	}
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		c := must(compiler.New(compiler.Options{LLVM: []string{"22"}}))
		result := must(reduce.New(c).Reduce(b.Context(), []compiler.Request{request("22", source, "-mcpu=gfx942")}, reduce.Options{Foreground: true}))
		_ = c.Close()
		ours += time.Since(start)

		start = time.Now()
		peer := exec.CommandContext(b.Context(), tool("22", "llvm-reduce"), "--test="+script, "-o", filepath.Join(dir, "reduced.ll"), "-")
		peer.Stdin = strings.NewReader(source)
		if out, err := peer.CombinedOutput(); err != nil {
			b.Fatalf("%v: %.500s", err, out)
		}
		theirs += time.Since(start)
		b.ReportMetric(float64(result.Lines), "lines")
		b.ReportMetric(float64(strings.Count(string(must(os.ReadFile(filepath.Join(dir, "reduced.ll")))), "\n")), "peer-lines")
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "s")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-llvm-reduce")
}
