package compiler_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// moduleWithData has something of everything that llc prints outside functions.
const moduleWithData = `source_filename = "one.c"
@debug_level = global i32 1, align 4
@table = internal constant [2 x i32] [i32 5, i32 6], align 4
@text = private constant [5 x i8] c"a#; \00", align 1
@0 = private constant i32 7
@1 = private constant i32 8
@pointers = global [3 x ptr] [ptr @text, ptr @0, ptr @1]
@other_name = alias i32, ptr @debug_level
define i32 @first(i32 %i) #0 {
  %p = getelementptr [2 x i32], ptr @table, i32 0, i32 %i
  %a = load volatile i32, ptr %p, align 4
  %b = load volatile i32, ptr @0
  %r = add i32 %a, %b
  ret i32 %r
}
define void @second() #0 {
  ret void
}
attributes #0 = { nounwind }
!llvm.ident = !{!0}
!0 = !{!"compiler 1"}
`

// A mutation changes the source, at one of the places that match, or adds a flag.
type mutation struct{ pattern, replacement, flag string }

var mutations = []mutation{
	{pattern: `\bi32 1\b`, replacement: "i32 2"},
	{pattern: `align \d+`, replacement: "align 256"},
	{pattern: `= global `, replacement: "= constant "},
	{pattern: `= global `, replacement: "= weak hidden global "},
	{pattern: `= internal `, replacement: "= "},
	{pattern: `(?m)(^@.* global .*), align`, replacement: `$1, section "apart", align`},
	{pattern: `(?m)^define `, replacement: "define weak "},
	{pattern: `(?m)^define `, replacement: "define protected "},
	{pattern: `(?m)^(define .*) \{$`, replacement: `$1 section "apart" {`},
	{pattern: `(?m)^(define .*) \{$`, replacement: `$1 "denormal-fp-math-f32"="preserve-sign,preserve-sign" {`},
	{pattern: `(?m)^(define .*) \{$`, replacement: `$1 "amdgpu-flat-work-group-size"="1,128" uwtable {`},
	{pattern: `(?m)^define `, replacement: "module asm \".globl from_asm\"\ndefine "},
	{pattern: `(?m)^define `, replacement: "@added = global i8 0\ndefine "},
	{pattern: `(?ms)^(define .*?^\}\n)(define .*?^\}\n)`, replacement: "$2$1"},
	{pattern: `alias i32, ptr @debug_level`, replacement: "alias i32, ptr @table"},
	{pattern: `i32, ptr @0`, replacement: "i32, ptr @1"},
	{pattern: `a#; `, replacement: "a#;,"},
	{pattern: `one\.c`, replacement: "two.c"},
	{pattern: `compiler 1`, replacement: "compiler 2"},
	{pattern: `@second`, replacement: "@renamed"},
	{flag: "-data-sections"}, {flag: "-function-sections"}, {flag: "-addrsig"}, {flag: "-stack-size-section"},
	{flag: "-relocation-model=pic"}, {flag: "-align-all-functions=7"}, {flag: "-amdhsa-code-object-version=4"},
}

// apply returns false if the source has no place for the mutation.
func (m mutation) apply(run litRun, random *rand.Rand) (litRun, bool) {
	if m.flag != "" {
		run.Flags = append(slices.Clone(run.Flags), m.flag)
		return run, true
	}
	pattern := regexp.MustCompile(m.pattern)
	places := pattern.FindAllSubmatchIndex(run.source, -1)
	if places == nil {
		return run, false
	}
	at := places[random.IntN(len(places))]
	run.source = slices.Concat(run.source[:at[0]], pattern.Expand(nil, []byte(m.replacement), run.source, at), run.source[at[1]:])
	return run, true
}

// checkVerdicts has llc's object file, or where it writes none its assembly, judge each mutation of each run.
func checkVerdicts(t *testing.T, runs []litRun, each int) (changed int64) {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		t.Fatal(err)
	}
	c, scratch := shared(t), t.TempDir()
	object := func(run litRun) string {
		if !strings.Contains(strings.Join(run.Flags, " "), "nvptx") {
			run.Flags = append(slices.Clone(run.Flags), "-filetype=obj", "-o", "-")
		}
		if result, err := runPackagedLLC(t.Context(), llvm.LLC, scratch, run); err == nil && result.outcome == "compiles" {
			return result.stdout
		}
		return ""
	}
	assembly := func(run litRun) (*capture.Capture, error) {
		return c.Capture(t.Context(), compiler.Request{LLVM: "22", Source: run.source, Flags: run.Flags, Wanted: capture.Only()})
	}
	var count atomic.Int64
	var group errgroup.Group
	group.SetLimit(2)
	for seed, run := range runs {
		group.Go(func() error {
			random, before := rand.New(rand.NewPCG(uint64(seed), 3)), object(run)
			base, err := assembly(run)
			if before == "" || err != nil {
				return nil
			}
			for _, i := range random.Perm(len(mutations))[:each] {
				mutant, applies := mutations[i].apply(run, random)
				if !applies {
					continue
				}
				if after := object(mutant); after == "" || after == before {
					continue
				}
				got, err := assembly(mutant)
				if err != nil {
					return fmt.Errorf("%s with %+v: %w", run.place, mutations[i], err)
				}
				count.Add(1)
				if r := compare.Captures(base, got, compare.Options{}); !r.Differs || !r.Output.Differs() {
					t.Errorf("%s with %+v: the object file differs, and the verdict on the output is %q (same text: %t)", run.place, mutations[i], r.Output, base.Asm == got.Asm)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d mutations changed llc's output", count.Load())
	return count.Load()
}

func TestAgreementOfVerdictsWithObjectFiles(t *testing.T) {
	t.Run("targets", func(t *testing.T) {
		var runs []litRun
		for _, triple := range strings.Fields(`x86_64-linux-gnu i686-windows-msvc arm64-apple-macos armv7-linux-gnueabihf riscv64 wasm32
			powerpc64-ibm-aix s390x-linux-gnu mips-linux-gnu hexagon bpfel amdgcn-amd-amdhsa amdgcn-amd-amdpal`) {
			run := litRun{place: triple, source: []byte(moduleWithData)}
			run.Flags = []string{"-mtriple=" + triple}
			runs = append(runs, run)
		}
		each := 10
		if *agreementAll {
			each = len(mutations)
		}
		if changed := checkVerdicts(t, runs, each); changed < int64(5*len(runs)) {
			t.Errorf("only %d mutations had an effect", changed)
		}
	})
	t.Run("LLVM's tests", func(t *testing.T) {
		if checkVerdicts(t, slices.DeleteFunc(litRuns(t), func(run litRun) bool { return run.isMIR }), 3) == 0 {
			t.Error("no mutation had an effect")
		}
	})
}

func TestVerdictOnTheOutput(t *testing.T) {
	const x86, hsa = "-mtriple=x86_64-linux-gnu", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900"
	const load = "define i32 @f(ptr addrspace(1) %p) {\n %q = getelementptr i8, ptr addrspace(1) %p, i64 4\n %v = load i32, ptr addrspace(1) %q\n ret i32 %v\n}\n"
	const kernels = "define amdgpu_kernel void @k(i32 %n) { ret void }\ndefine amdgpu_kernel void @other(i64 %n) { ret void }\n"
	const shader = "define amdgpu_cs void @k() \"denormal-fp-math-f32\"=\"ieee,ieee\" { ret void }\n"
	const withLines = `define void @f() !dbg !3 { ret void, !dbg !4 }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 11, scope: !3)
`
	for name, test := range map[string]struct {
		source, old, new, flags, moreFlags, function, baseLLVM string
		want                                                   compare.Output
		shown                                                  string
	}{
		"a value's name":            {source: moduleWithData, old: "%r", new: "%sum", flags: x86, want: compare.SameOutput},
		"an initializer":            {source: moduleWithData, old: "i32 5", new: "i32 55", flags: x86, want: compare.DataDiffers, shown: "+\t.long\t55"},
		"an operation":              {source: moduleWithData, old: "add i32", new: "xor i32", flags: x86, want: compare.CodeDiffers},
		"data that a function uses": {source: moduleWithData, old: "i32 5", new: "i32 55", flags: x86, function: "first", want: compare.DataDiffers, shown: "55"},
		"data that it does not":     {source: moduleWithData, old: "i32 5", new: "i32 55", flags: x86, function: "second", want: compare.SameOutput},
		"its HSA metadata":          {source: kernels, old: "i32 %n", new: "i32 %m", flags: hsa, function: "k", want: compare.DataDiffers, shown: ".name:"},
		"another's HSA metadata":    {source: kernels, old: "i64 %n", new: "i64 %m", flags: hsa, function: "k", want: compare.SameOutput},
		"its PAL metadata":          {source: shader, old: "ieee,ieee", new: "preserve-sign", flags: "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1030", function: "k", want: compare.DataDiffers, shown: "RSRC1"},
		"a line number":             {source: withLines, old: "line: 11", new: "line: 12", flags: x86, want: compare.DebugInfoDiffers, shown: ".loc\t1 12"},
		"much debug information": {
			source: strings.Replace(withLines, `name: "f"`, `name: "`+strings.Repeat("f", 2<<20)+`"`, 1),
			old:    "line: 11", new: "line: 12", flags: x86, want: compare.DebugInfoDiffers, shown: ".loc\t1 12",
		},
		"the processor":       {source: load, flags: hsa, moreFlags: " -mcpu=gfx906", want: compare.ProcessorDiffers, shown: "gfx906"},
		"two releases":        {source: load, flags: hsa, baseLLVM: "19", want: compare.SameOutput},
		"two releases on x86": {source: moduleWithData[:strings.Index(moduleWithData, "@table")] + load, flags: x86, baseLLVM: "19", want: compare.SameOutput},
	} {
		t.Run(name, func(t *testing.T) {
			llvm := cmp.Or(test.baseLLVM, "22")
			a, b := compiled(t, llvm, test.source, test.flags), compiled(t, "22", strings.ReplaceAll(test.source, test.old, test.new), test.flags+test.moreFlags)
			r, shown := compare.Captures(a, b, compare.Options{FuncA: test.function}), ""
			if r.Data != nil {
				shown = r.Data.Hunks()
			}
			if r.Output != test.want || !strings.Contains(shown, test.shown) || test.want.Differs() && !r.Differs {
				t.Errorf("the output is %q and Differs is %t, want %q with %q in:\n%s", r.Output, r.Differs, test.want, test.shown, shown)
			}
		})
	}
}

func TestFiguresComeFromLLVM(t *testing.T) {
	const call = "declare i32 @g(i32, i32)\ndefine i32 @f(i32 %a) {\n %r = call i32 @g(i32 %a, i32 2)\n ret i32 %r\n}\n"
	const sum = "define i32 @f(i32 %a, i32 %b) {\n %r = add i32 %a, %b\n ret i32 %r\n}\n"
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, test := range []struct {
			source, flags string
			opcodes       string // a pattern for all of them, in order
			figures       []string
		}{
			{"define amdgpu_kernel void @f() { ret void }", "-mtriple=amdgcn-mesa-mesa3d -mcpu=gfx900", "s_endpgm", []string{"instructions 1", "LDS 0"}},
			{`define amdgpu_kernel void @f() "amdgpu-flat-work-group-size"="1,256" { call void asm sideeffect "s_nop 0\0As_nop 1", "~{v3},~{a99}"() ret void }`,
				"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a", "s_endpgm s_nop", []string{"instructions 3", "VGPRs 4", "AGPRs 100", "total VGPRs 104"}},
			{"@s = addrspace(3) global [64 x i32] poison\ndefine amdgpu_kernel void @f() { store volatile i32 0, ptr addrspace(3) @s ret void }",
				"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", ".*ds_write_b32.*", []string{"LDS 256"}},
			{"define void @f(ptr %p) { atomicrmw add ptr %p, i32 5 seq_cst ret void }", "-mtriple=x86_64", "lock addl retq", []string{"instructions 2"}},
			{sum, "-mtriple=hexagon", `\w+_add\w* \w+_jumpr\w*`, []string{"instructions 2"}},
			{sum, "-mtriple=bpfel -mcpu=v1", "ADD_rr MOV_rr RET", []string{"instructions 3"}},
			{call, "-mtriple=nvptx64", `call\.uni( ld\.param\.\w+)+ ret st\.param\.b32`, nil},
			{`define void @f() { call void asm sideeffect "bar.sync 0;", ""() ret void }`, "-mtriple=nvptx64", `bar\.sync ret`, []string{"instructions 2"}},
		} {
			c := compiled(t, llvm, test.source, test.flags)
			f := c.Function("f")
			if opcodes := strings.Join(slices.Sorted(maps.Keys(f.Opcodes)), " "); !regexp.MustCompile("^" + test.opcodes + "$").MatchString(opcodes) {
				t.Errorf("%s: the opcodes are %q, want %q, in\n%s", test.flags, opcodes, test.opcodes, f.Assembly())
			}
			for _, want := range test.figures {
				if got := spelledFigures(c, f); !slices.Contains(got, want) {
					t.Errorf("%s: %q lack %q", test.flags, got, want)
				}
			}
		}
	})
}

func spelledFigures(c *capture.Capture, f *capture.Function) (spelled []string) {
	for _, figure := range compare.Measure(c, f) {
		spelled = append(spelled, figure.Name+" "+figure.String())
	}
	return spelled
}

// The HSA metadata has the values that LLVM gives its expressions at the end of the module.
func TestFiguresOfAKernelWithCalls(t *testing.T) {
	c := compiled(t, "22", `declare void @outside()
define void @"a helper"() noinline { call void asm sideeffect "", "~{v99}"() call void @outside() ret void }
define amdgpu_kernel void @k() { call void @"a helper"() ret void }`, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942")
	if !strings.Contains(c.Function("k").Assembly(), "; Occupancy: occupancy(") {
		t.Fatalf("LLVM printed no expression:\n%s", c.Asm)
	}
	metadata := func(key string) string { return regexp.MustCompile(key + `: +(\d+)`).FindStringSubmatch(c.Asm)[1] }
	got := spelledFigures(c, c.Function("k"))
	for _, want := range []string{
		"VGPRs 100", "total VGPRs " + metadata(`\.vgpr_count`), "SGPRs " + metadata(`\.sgpr_count`), "occupancy 4",
		"scratch at least " + metadata(`\.private_segment_fixed_size`),
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q lack %q", got, want)
		}
	}
}
