package compare_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

var llvm *compiler.Compiler

func TestMain(m *testing.M) {
	var err error
	if llvm, err = compiler.New(compiler.Options{LLVM: []string{"22", "19"}}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer llvm.Close()
	m.Run()
}

// source reads an example or a report.
func source(t testing.TB, name string) string {
	t.Helper()
	for _, folder := range []string{"../../web/internal/examples", "../testdata/reports"} {
		if text, err := os.ReadFile(filepath.Join(folder, name+".ll")); err == nil {
			return string(text)
		}
	}
	t.Fatalf("there is no %s.ll", name)
	return ""
}

// compile takes an LLVM version followed by flags, which go on top of the first RUN line.
func compile(t testing.TB, text, settings string) *capture.Capture {
	t.Helper()
	words := strings.Fields(settings)
	var base []string
	if lines := lit.RunLines([]byte(text)); len(lines) > 0 {
		base = lines[0].Flags
	}
	c, err := llvm.Capture(t.Context(), compiler.Request{Source: []byte(text), LLVM: words[0], Flags: llcflags.Layer(base, words[1:])})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func stage(t testing.TB, f *compare.Function, name string) compare.Stage {
	t.Helper()
	for _, s := range f.Stages {
		if s.B == name || s.B == "" && s.A == name {
			return s
		}
	}
	t.Fatalf("%s has no stage %s", f.B, name)
	return compare.Stage{}
}

func markedNodes(d *compare.DAGDiff) (marked []string) {
	for _, n := range d.Nodes {
		switch n.State {
		case compare.Added:
			marked = append(marked, "+"+n.B.Opcode)
		case compare.Removed:
			marked = append(marked, "-"+n.A.Opcode)
		case compare.Changed:
			marked = append(marked, n.B.Opcode+"("+strings.Join(n.Aspects, ",")+")")
		}
	}
	slices.Sort(marked)
	return marked
}

func opcodeMix(f *compare.Function) string {
	var mix string
	for _, c := range f.Opcodes {
		mix += fmt.Sprintf("%s%+d ", c.Opcode, c.B-c.A)
	}
	return mix
}

func TestScenarios(t *testing.T) {
	for _, c := range []struct {
		file, function, a, b string
		edit                 [2]string // of side B's source
		first, opcodes       string    // opcodes is a part of the change in the mix
	}{
		{file: "fdiv-denormals", a: "22", b: "22 -mcpu=gfx1100", first: "legalized", opcodes: "s_denorm_mode+2"},
		{file: "fdiv-denormals", a: "22", b: "22", edit: [2]string{"preserve-sign,preserve-sign", "ieee,ieee"}, first: "legalized", opcodes: "s_setreg_imm32_b32-2"},
		{file: "fma-f16", a: "22 -mcpu=fiji", b: "22 -mcpu=gfx900", first: "selected"},
		{file: "fma-f16", a: "22", b: "22 -mattr=-real-true16", first: "selected"},
		{file: "fma-f16", a: "22", b: "22", edit: [2]string{"%r", "%result"}},
		{file: "lds-atomic", a: "22", b: "22 -global-isel", first: "initial"},
		{file: "lds-atomic", a: "22", b: "22 -mcpu=fiji", first: "selected", opcodes: "s_mov_b32+1"},
		{file: "sendmsg-rtn", a: "22", b: "22 -mcpu=fiji", first: "selected"},
		{file: "sendmsg-rtn", a: "22", b: "22 -mattr=-gfx11-insts", first: "selected"},
		{file: "sendmsg-rtn", a: "22 -mcpu=fiji", b: "22 -mcpu=fiji"},
		{file: "sendmsg-rtn", a: "22 -mcpu=fiji", b: "22 -mcpu=fiji -mattr=+gfx11-insts", first: "amdgpu-remove-incompatible-functions"},
		{file: "sendmsg-rtn", a: "22", b: "22", edit: [2]string{"ret void", "ret %x"}, first: "input"},
		{file: "gisel-combines", function: "clamp_low", a: "22", b: "22 -mcpu=tahiti", first: "amdgpu-postlegalizer-combiner", opcodes: "v_max_legacy_f32"},
		{file: "cache-intrinsic-wrong-gpu", a: "19", b: "22", first: "initial"},
		{file: "cache-intrinsic-wrong-gpu", a: "22", b: "22 -mcpu=gfx906", first: "selected"},
		{file: "wmma-gfx11-shape-on-gfx12", a: "22", b: "22 -mcpu=gfx1100", first: "selected"},
		{file: "gisel-reduce-not-legalized", a: "19", b: "22", first: "irtranslator"},
		{file: "gisel-wide-mul-mad-chain", a: "22", b: "22 -global-isel=0", first: "initial", opcodes: "v_mad_u64_u32-2"},
		{file: "freeze-blocks-fma", function: "shade_frozen", a: "19", b: "22", first: "initial", opcodes: "v_fma_f32+1"},
		{file: "atomic-fadd-becomes-cas-loop", function: "bin_agent_scope", a: "19", b: "22", first: "atomic-expand", opcodes: "global_atomic_cmpswap+1"},
		{file: "aarch64-sve-bf16-round", a: "19", b: "22", first: "vector-legalized"},
		{file: "riscv-zbb-extra-shift", a: "19", b: "22", first: "type-combined", opcodes: "slli-1"},
		{file: "riscv-zbb-extra-shift", a: "19 -mattr=-zbb", b: "19", first: "legalized", opcodes: "slli+1"},
	} {
		t.Run(c.file+"/"+c.a+" against "+c.b, func(t *testing.T) {
			text := source(t, c.file)
			a, b := compile(t, text, c.a), compile(t, strings.ReplaceAll(text, c.edit[0], c.edit[1]), c.b)
			options := compare.Options{FuncA: c.function}
			r := compare.Captures(a, b, options)
			if r.First != c.first || r.Differs != (c.first != "") {
				t.Errorf("first difference %q, want %q", r.First, c.first)
			}
			if mix := opcodeMix(r.Functions[0]); !strings.Contains(mix, c.opcodes) {
				t.Errorf("the opcodes changed by %s, want %s", mix, c.opcodes)
			}
			checkMirror(t, a, b, options)
		})
	}
}

func TestASideThatFailsOrCrashesAgainstOneThatCompiles(t *testing.T) {
	wmma, cache := source(t, "wmma-gfx11-shape-on-gfx12"), source(t, "cache-intrinsic-wrong-gpu")
	for want, sides := range map[capture.Status][2]*capture.Capture{
		capture.Failed:  {compile(t, wmma, "22"), compile(t, strings.NewReplacer("16 x half", "8 x half", "v16f16", "v8f16").Replace(wmma), "22")},
		capture.Crashed: {compile(t, cache, "22 -mcpu=gfx1100"), compile(t, cache, "22 -mcpu=gfx906")},
	} {
		f := compare.Captures(sides[0], sides[1], compare.Options{}).Functions[0]
		if asm := stage(t, f, capture.Asm); sides[0].Status != want || sides[1].Status != capture.OK || asm.A != "" || !asm.Differs {
			t.Errorf("%s against %s gives the assembly as %+v", sides[0].Status, sides[1].Status, asm)
		}
	}
}

func TestOneNodeAndItsEncoding(t *testing.T) {
	text := source(t, "fma-f16")
	for flag, asmDiffers := range map[string]bool{"": false, "-show-mc-encoding": true} {
		f := compare.Captures(compile(t, text, "22 -mcpu=fiji "+flag), compile(t, text, "22 -mcpu=gfx900 "+flag), compare.Options{}).Functions[0]
		got := markedNodes(f.DAGs(stage(t, f, "selected"), [2]int{0, 0}))
		if want := []string{"V_FMA_F16_gfx9_e64(opcode,operand)"}; !slices.Equal(got, want) {
			t.Errorf("marked %v, want %v", got, want)
		}
		if !stage(t, f, "trace").Differs || stage(t, f, "asm").Differs != asmDiffers {
			t.Errorf("with %q the stages are %v", flag, f.Stages)
		}
	}
}

func TestTwins(t *testing.T) {
	for version, asmDiffers := range map[string]bool{"19": true, "22": false} {
		c := compile(t, source(t, "freeze-blocks-fma"), version)
		f := compare.Captures(c, c, compare.Options{FuncA: "shade_plain", FuncB: "shade_frozen"}).Functions[0]
		got := markedNodes(f.DAGs(stage(t, f, "initial"), [2]int{0, 0}))
		if want := []string{"+freeze", "fadd(operand)"}; f.First != "input" || !slices.Equal(got, want) || stage(t, f, "asm").Differs != asmDiffers {
			t.Errorf("LLVM %s: first %s, marked %v, asm %v", version, f.First, got, stage(t, f, "asm"))
		}
	}
}

func TestUnrelatedStore(t *testing.T) {
	lines := []string{
		"define void @f(ptr %p, ptr %q, i64 %a, i64 %b) {",
		"%x = load i64, ptr %p", "%y = mul i64 %x, %a", "%z = sub i64 %y, %b", "store i64 %z, ptr %p", "ret void", "}",
	}
	for _, settings := range []string{"22 -mtriple=riscv64 -mattr=+m", "19 -mtriple=aarch64", "22 -mtriple=amdgcn -mcpu=gfx900"} {
		// Both sides use every argument, so that only the store is new.
		const first = "store volatile i8 0, ptr %q"
		base := compile(t, strings.Join(slices.Insert(slices.Clone(lines), 1, first), "\n"), settings)
		for at := 1; at < 6; at++ {
			edited := slices.Insert(slices.Insert(slices.Clone(lines), at, "store i32 77, ptr %q"), 1, first)
			f := compare.Captures(base, compile(t, strings.Join(edited, "\n"), settings), compare.Options{}).Functions[0]
			marked := markedNodes(f.DAGs(stage(t, f, "selected"), [2]int{0, 0}))
			mir := f.Text(stage(t, f, "finalize-isel"))
			added := 0
			for _, row := range mir.Rows {
				if row.State == compare.Added {
					added++
				} else if row.State != compare.Same {
					added = -100
				}
			}
			if len(marked) < 2 || len(marked) > 3 || slices.ContainsFunc(marked, func(m string) bool { return m[0] != '+' }) || added < 2 || added > 4 {
				t.Errorf("%s, store at %d: marked %v\n%s", settings, at, marked, mir.Unified(9))
			}
		}
	}
}

func TestAnotherValueIsADifference(t *testing.T) {
	const branch = "%x = add i32 %a, 1\n%y = add i32 %b, 2\nstore volatile i32 %x, ptr null\nstore volatile i32 %y, ptr null\nbr i1 %c, label %t, label %e\ne:\nret i32 0\nt:\n"
	for _, bodies := range [][2]string{
		{"ret i32 %a", "ret i32 %b"},
		{"%r = sub i32 %a, %b\nret i32 %r", "%r = sub i32 %b, %a\nret i32 %r"},
		{branch + "%r = sub i32 %x, %y\nret i32 %r", branch + "%r = sub i32 %y, %x\nret i32 %r"},
	} {
		var captures [2]*capture.Capture
		for i, body := range bodies {
			captures[i] = compile(t, "define i32 @f(i32 %a, i32 %b, i1 %c) {\n"+body+"\n}", "22 -mtriple=riscv64")
		}
		f := compare.Captures(captures[0], captures[1], compare.Options{}).Functions[0]
		for _, name := range []string{"input", "initial", "selected", "finalize-isel", "asm"} {
			if !stage(t, f, name).Differs {
				t.Errorf("%s is equal for\n%s", name, bodies[1])
			}
		}
	}
}

func TestABlockThatIsSpelledAlikeDiffersIfItsRegistersHoldOtherValues(t *testing.T) {
	const text = "define i64 @f(i64 %%a, i1 %%c) {\n  %%x = %s\n  %%y = %s\n  br i1 %%c, label %%use, label %%out\n" +
		"use:\n  %%r = sub i64 %%x, %%y\n  ret i64 %%r\nout:\n  ret i64 0\n}\n"
	const settings, product, sum = "22 -mtriple=riscv64 -mattr=+m -disable-cgp", "mul i64 %a, %a", "add i64 %a, 5"
	a, b := compile(t, fmt.Sprintf(text, product, sum), settings), compile(t, fmt.Sprintf(text, sum, product), settings)
	f := compare.Captures(a, b, compare.Options{}).Functions[0]
	var differing []string
	for _, blocks := range f.Blocks() {
		if f.DAGs(stage(t, f, capture.Initial), blocks).Differs() {
			differing = append(differing, b.Functions[0].Blocks[blocks[1]].Name)
		}
	}
	if !slices.Contains(differing, "use") || slices.Contains(differing, "out") {
		t.Errorf("these blocks differ: %q", differing)
	}
}

func TestDataAndLostFunctions(t *testing.T) {
	const settings, f = "22 -mtriple=x86_64", "define float @f() {\nret float 1.5\n}\n"
	base := compile(t, "@g = global i32 1\n"+f, settings)
	if r := compare.Captures(base, compile(t, "@g = global i32 2\n"+f, settings), compare.Options{}); r.First != "asm" || r.Data == nil {
		t.Errorf("another initializer gave %+v", r)
	}
	r := compare.Captures(base, compile(t, "@g = global i32 1\ndefine void @e() {\nret void\n}\n"+f, settings), compare.Options{})
	if r.First != "input" || r.Data != nil || r.Functions[0].A != "" || r.Functions[1].First != "" {
		t.Errorf("a function in front gave %+v, %+v", r, r.Functions[1])
	}
}

func TestAFailureIsBlamedOnItsStage(t *testing.T) {
	text := source(t, "sendmsg-rtn") + "define void @later() {\nret void\n}\n"
	r := compare.Captures(compile(t, text, "22"), compile(t, text, "22 -mcpu=fiji"), compare.Options{})
	if r.First != "selected" || r.Functions[1].First != "selected" {
		t.Errorf("first %s, and %s in the function that was not reached", r.First, r.Functions[1].First)
	}
}

func TestMissingStagesAreNoDifference(t *testing.T) {
	whole := compile(t, source(t, "fdiv-denormals"), "22")
	for name, keep := range map[string]func(*capture.Stage) bool{
		"no DAGs":    func(s *capture.Stage) bool { return s.DAGs == nil },
		"few stages": func(s *capture.Stage) bool { return s.Name == "legalized" || s.Name == "amdgpu-isel" },
	} {
		part, f := *whole, *whole.Functions[0]
		f.Stages = slices.DeleteFunc(slices.Clone(f.Stages), func(s *capture.Stage) bool { return !keep(s) })
		part.Functions = []*capture.Function{&f}
		if r := compare.Captures(whole, &part, compare.Options{}); r.Differs {
			t.Errorf("%s: first difference %s", name, r.First)
		}
	}
}

func TestReleasesPrintTheSameThingDifferently(t *testing.T) {
	const text = `define <2 x float> @f(<2 x float> %a, ptr nocapture %p, i64 %x) {
  %r = fmul <2 x float> %a, <float 3.0, float 3.0>
  %s = call i64 asm "mov $0, $1", "=r,r"(i64 %x)
  %t = trunc i64 %s to i32
  %u = call i32 @llvm.aarch64.crc32w(i32 %t, i32 %t)
  store i32 %u, ptr %p
  ret <2 x float> %r
}`
	f := compare.Captures(compile(t, text, "19 -mtriple=aarch64 -mattr=+crc"), compile(t, text, "22 -mtriple=aarch64 -mattr=+crc"), compare.Options{}).Functions[0]
	for _, name := range []string{"input", "legalized", "selected", "finalize-isel", "asm"} {
		if s := stage(t, f, name); s.Differs {
			if d := f.DAGs(s, [2]int{0, 0}); d != nil {
				t.Errorf("%s:\n%s", name, d.Unified(1))
			} else {
				t.Errorf("%s:\n%s", name, f.Text(s).Unified(1))
			}
		}
	}
}

func TestPhases(t *testing.T) {
	f := compile(t, source(t, "fma-f16"), "22 -mcpu=fiji").Functions[0]
	got := markedNodes(compare.Phases(f.Stage("legal-combined").DAG(0), f.Stage("selected").DAG(0)))
	if len(got) != 2 || !strings.HasPrefix(got[0], "SI_RETURN(opcode") || !strings.HasPrefix(got[1], "V_FMA_F16_e64(opcode") {
		t.Errorf("marked %v", got)
	}
}

func TestFigures(t *testing.T) {
	figure := func(c *capture.Capture, name string) int {
		figures := compare.Measure(c, c.Functions[0])
		return figures[slices.IndexFunc(figures, func(f compare.Figure) bool { return f.Name == name })].Value
	}
	text := source(t, "gisel-wide-mul-mad-chain")
	if a, b := figure(compile(t, text, "19"), "VGPRs"), figure(compile(t, text, "22"), "VGPRs"); a != 8 || b != 10 {
		t.Errorf("%d and %d VGPRs, want 8 and 10", a, b)
	}
	c := compile(t, "define void @f() {\ncall void asm sideeffect \"\", \"~{v40},~{s40}\"()\nret void\n}", "19 -mtriple=amdgcn -mcpu=gfx900")
	// v40, s40 to a lane, and the VGPR that has the lane.
	if spills, scratch := figure(c, "spills"), figure(c, "scratch"); spills != 3 || scratch == 0 {
		t.Errorf("%d spills and %d bytes of scratch in\n%s", spills, scratch, c.Asm)
	}
}

func TestLLVMsOwnFdivTest(t *testing.T) {
	text, err := os.ReadFile("../../../shared/llvm-tests/AMDGPU/fdiv.ll")
	if err != nil {
		t.Skip("LLVM's tests are not in ../shared/llvm-tests")
	}
	r := compare.Captures(compile(t, string(text), "19"), compile(t, string(text), "22"), compare.Options{})
	instructions, mixes := 0, 0
	for _, f := range r.Functions {
		if stage(t, f, "finalize-isel").Differs {
			instructions++
		}
		mixes += min(len(f.Opcodes), 1)
	}
	if len(r.Functions) != 79 || instructions != 18 || mixes != 5 {
		t.Errorf("of %d functions, %d differ in instructions and %d in opcodes; want 79, 18 and 5", len(r.Functions), instructions, mixes)
	}
}
