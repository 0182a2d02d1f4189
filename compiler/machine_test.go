package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A pedigree answers questions about one function's lineage.
type pedigree struct {
	*capture.Function
	descents family
}

func pedigreeOf(f *capture.Function) pedigree { return pedigree{f, familyOf(f)} }

func tracedFunction(t *testing.T, llvm, source, flags, function string, want capture.Status) pedigree {
	t.Helper()
	return pedigreeOf(withDetails(t, llvm, source, flags, want).Function(function))
}

func machineInstr(id int) capture.Value { return capture.Value{Kind: capture.KindMIR, ID: id} }

// ancestry returns an instruction and all that it descends from.
func (p pedigree) ancestry(id int) []capture.Value {
	values, seen := []capture.Value{machineInstr(id)}, map[capture.Value]bool{machineInstr(id): true}
	for i := 0; i < len(values); i++ {
		for _, d := range p.descents[values[i]] {
			for _, parent := range d.From {
				if !seen[parent] {
					seen[parent], values = true, append(values, parent)
				}
			}
		}
	}
	return values
}

func (p pedigree) sourceLines(id int) []int {
	_, lines := p.descents.trace(machineInstr(id))
	return lines
}

// find returns the id on the first line of a stage that contains a text.
func (p pedigree) find(t *testing.T, stage, text string) int {
	t.Helper()
	for _, line := range p.Lines(p.Stage(stage)) {
		if line.ID != 0 && strings.Contains(line.Text, text) {
			return line.ID
		}
	}
	t.Fatalf("no instruction with %q in %s:\n%s", text, stage, p.Text(p.Stage(stage)))
	return 0
}

// stepsThatWrite returns the numbers of the steps that insert a line with a text.
func stepsThatWrite(s *capture.Stage, text string) (steps []int) {
	for i, r := range s.Rewrites {
		if slices.ContainsFunc(r.Lines, func(splice capture.Splice) bool {
			return slices.ContainsFunc(splice.Insert, func(line capture.Line) bool { return strings.Contains(line.Text, text) })
		}) {
			steps = append(steps, i+1)
		}
	}
	return steps
}

func TestOneCombineFormsTheExtendingLoad(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		p := tracedFunction(t, llvm, example(t, "gisel-combines"), "-global-isel -mtriple=amdgcn-amd-amdpal -mcpu=gfx900", "load_byte", capture.OK)
		combiner, legalizer := p.Stage("amdgpu-prelegalizer-combiner"), p.Stage("legalizer")
		steps := stepsThatWrite(combiner, "G_ZEXTLOAD")
		if len(steps) != 1 || combiner.Rewrites[steps[0]-1].Opcode != "G_LOAD" {
			t.Fatalf("steps %v form G_ZEXTLOAD, of %+v", steps, combiner.Rewrites)
		}
		load := p.find(t, combiner.Name, "G_ZEXTLOAD")
		if !slices.ContainsFunc(p.descents[machineInstr(load)], func(d capture.Descent) bool {
			return d.Stage == combiner.Name && d.Step == steps[0] && !d.Inferred && slices.Contains(d.From, machineInstr(p.find(t, "irtranslator", "G_ZEXT ")))
		}) {
			t.Errorf("the load does not descend from G_ZEXT in that step: %+v", p.descents[machineInstr(load)])
		}
		if !slices.ContainsFunc(legalizer.Rewrites, func(r capture.Rewrite) bool {
			return r.Visited == load && r.Opcode == "G_ZEXTLOAD" && r.Action == "widen scalar s16 to s32" && r.By == capture.GenericCode
		}) {
			t.Errorf("no step widens it: %+v", legalizer.Rewrites)
		}
		if lines := p.sourceLines(p.find(t, capture.Asm, "global_load_ubyte")); !slices.Equal(lines, []int{10, 11}) {
			t.Errorf("global_load_ubyte comes from lines %v", lines)
		}
	})
}

func TestOneLegalizerStepMakesTheMultiplyChain(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		p := tracedFunction(t, llvm, readText(t, "testdata/reports/gisel-wide-mul-mad-chain.ll"), "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -global-isel", "mix_step", capture.OK)
		legalizer := p.Stage("legalizer")
		steps := stepsThatWrite(legalizer, "G_AMDGPU_MAD_U64_U32")
		if len(steps) == 0 {
			t.Fatal("no step makes G_AMDGPU_MAD_U64_U32")
		}
		if r := legalizer.Rewrites[steps[0]-1]; r.Opcode != "G_MUL" || r.Action != "custom" || r.By != capture.TargetCode || len(r.Results) != 1 {
			t.Errorf("the step is %+v", r)
		}
		if lines := p.sourceLines(p.find(t, capture.Asm, "v_mad_u64_u32")); !slices.Contains(lines, 7) {
			t.Errorf("v_mad_u64_u32 comes from lines %v", lines)
		}
	})
}

func TestAssemblyLeadsBackThroughAFoldToItsNode(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		p := tracedFunction(t, llvm, example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti", "fdiv_f32", capture.OK)
		id := p.find(t, capture.Asm, "s_setreg_imm32_b32")
		if p.find(t, "si-fold-operands", "S_SETREG_IMM32_B32") != id || p.find(t, "amdgpu-isel", "S_SETREG_B32") != id {
			t.Error("the instruction does not keep its id")
		}
		descents := p.descents[machineInstr(id)]
		if len(descents) != 1 || descents[0].Inferred { // The constant that was folded in passes nothing on.
			t.Fatalf("its descents are %+v", descents)
		}
		node := descents[0].From[0]
		if !slices.ContainsFunc(p.Stage(capture.Selected).DAG(node.Block).Nodes, func(n capture.Node) bool {
			return node.Kind == capture.KindDAG && n.ID == node.ID && n.Opcode == "S_SETREG_B32"
		}) {
			t.Errorf("%+v is no S_SETREG_B32", node)
		}
		if lines := p.sourceLines(id); !slices.Equal(lines, []int{6}) {
			t.Errorf("it comes from lines %v", lines)
		}
		if wait := p.find(t, capture.Asm, "s_waitcnt"); len(p.ancestry(wait)) != 1 {
			t.Errorf("a wait descends from %+v", p.ancestry(wait))
		}
	})
}

const loopSource = `declare void @g()
define i64 @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 7, %entry ], [ %next, %loop ]
  call void @g()
  %next = mul i64 %i, %n
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}
define void @pair(ptr %p, i64 %a, i64 %b) {
  %q = getelementptr i64, ptr %p, i64 1
  store volatile i64 %a, ptr null
  store i64 %a, ptr %p
  store i64 %b, ptr %q
  call void asm sideeffect "nop", ""()
  ret void
}
`

const mirSource = `# A comment.
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi

    ; Another.
    %0:gr32 = COPY $edi
    %sum:gr32 = ADD32ri %0, 5, implicit-def dead $eflags
    $eax = COPY %sum
    RET 0, $eax
...
`

func TestMachineInstructionsKnowTheirSourceLines(t *testing.T) {
	const x86, fast, global = "-mtriple=x86_64", "-mtriple=x86_64 -O0", "-mtriple=aarch64 -global-isel"
	for _, c := range []struct {
		source, flags, function, stage, text string
		want                                 []int
	}{
		{loopSource, x86, "f", "x86-isel", "PHI", []int{6}},
		{loopSource, x86, "f", capture.Asm, "pushq", nil},
		{loopSource, x86, "f", capture.Asm, "popq", nil},
		{loopSource, fast, "f", capture.Asm, "imulq", []int{8}},
		{loopSource, fast, "f", capture.Asm, "Spill", nil},
		{loopSource, fast, "f", capture.Asm, "8-byte Reload", nil},
		{loopSource, global, "f", "irtranslator", "G_CONSTANT i64 7", []int{6}},
		{loopSource, global, "f", capture.Asm, "mul", []int{8}},
		{loopSource, global, "pair", capture.Asm, "stp", []int{15, 17, 18}},
		{loopSource, global, "pair", capture.Asm, "nop", []int{19}},
		{mirSource, x86 + " -start-after=finalize-isel", "f", capture.Asm, "leal", []int{11}},
	} {
		t.Run(c.flags+" "+c.text, func(t *testing.T) {
			onEachLLVM(t, func(t *testing.T, llvm string) {
				p := tracedFunction(t, llvm, c.source, c.flags, c.function, capture.OK)
				if got := p.sourceLines(p.find(t, c.stage, c.text)); !slices.Equal(got, c.want) {
					t.Errorf("it comes from lines %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestBundledInstructionsHaveTheirOwnAssemblyLines(t *testing.T) {
	const source = "define float @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {\n  %a = load float, ptr addrspace(1) %p\n  %b = load float, ptr addrspace(1) %q\n  %c = fadd float %a, %b\n  ret float %c\n}\n"
	p := tracedFunction(t, "22", source, "-global-isel -mtriple=amdgcn -mcpu=gfx900", "f", capture.OK)
	p.find(t, "si-post-ra-bundler", "BUNDLE")
	first, second := p.sourceLines(p.find(t, capture.Asm, "v[0:1], off")), p.sourceLines(p.find(t, capture.Asm, "v[2:3], off"))
	if !slices.Equal(first, []int{2}) || !slices.Equal(second, []int{3}) {
		t.Errorf("the loads come from lines %v and %v", first, second)
	}
}

func TestAFailedPassKeepsItsSteps(t *testing.T) {
	for _, c := range []struct{ source, stage, message string }{
		{"define i8 @f(i8 %a, fp128 %x, ptr %p) {\n  %r = call fp128 @llvm.sqrt.f128(fp128 %x)\n  store fp128 %r, ptr %p\n  %b = mul i8 %a, %a\n  ret i8 %b\n}\n", "legalizer", "unable to legalize"},
		{"define i32 @f(i32 %a) {\n  %r = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 128)\n  %b = mul i32 %a, %r\n  ret i32 %b\n}\n", "instruction-select", "cannot select"},
	} {
		got := withDetails(t, "22", c.source, "-global-isel -mtriple=amdgcn -mcpu=fiji", capture.Failed)
		stage := stageOf(t, got, "f", c.stage)
		if !strings.Contains(got.Failure.Message, c.message) || !slices.ContainsFunc(stage.Rewrites, func(r capture.Rewrite) bool { return r.Opcode == "G_MUL" }) {
			t.Errorf("%+v leaves the steps %+v", got.Failure, stage.Rewrites)
		}
		if fault := machineFault(got.Function("f")); fault != "" {
			t.Error(fault)
		}
	}
}

func TestMachineStepsReplayOnLitTests(t *testing.T) {
	steps := 0
	for i, run := range litRuns(t) {
		flags := run.Flags
		if i%2 == 0 && !run.isMIR { // Few lines ask for GlobalISel themselves.
			flags = append(slices.Clone(flags), "-global-isel", "-global-isel-abort=0")
		}
		got, err := shared(t).Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: flags, Detailed: true})
		if err != nil {
			t.Logf("%s: %v", run.place, err)
			continue
		}
		for _, f := range got.Functions {
			if fault := machineFault(f); fault != "" {
				t.Errorf("%s: %s: %s", run.place, f.Name, fault)
			}
			for _, s := range f.Stages {
				steps += len(s.Rewrites)
			}
		}
	}
	if steps < 1000 {
		t.Errorf("only %d steps were replayed", steps)
	}
}

// machineFault returns the first way in which a function's ids, steps and machine descents do not hold together.
func machineFault(f *capture.Function) string {
	shown := map[int]bool{}
	for _, s := range f.Stages {
		if s.Unchanged || s.Kind != capture.KindMIR && s.Kind != capture.KindAsm {
			continue
		}
		want, here := f.Lines(s), map[int]bool{}
		if s.Kind == capture.KindMIR && len(s.IDs) != len(want) {
			return fmt.Sprintf("%s has %d ids for %d lines", s.Name, len(s.IDs), len(want))
		}
		for _, line := range want {
			if s.Kind == capture.KindMIR && (line.ID != 0 && here[line.ID] || line.ID == 0 && strings.HasPrefix(line.Text, "  %") && strings.Contains(line.Text, " = ")) {
				return fmt.Sprintf("%s has a wrong id on %+v", s.Name, line)
			}
			here[line.ID], shown[line.ID] = true, shown[line.ID] || s.Kind == capture.KindMIR
		}
		if len(s.Rewrites) == 0 {
			continue
		}
		lines := f.LinesBefore(s)
		for i, r := range s.Rewrites {
			if len(r.Lines) == 0 {
				return fmt.Sprintf("step %d of %s has no effect", i+1, s.Name)
			}
			for _, splice := range r.Lines {
				lines = splice.Apply(lines)
				for _, line := range splice.Insert {
					shown[line.ID] = true
				}
			}
		}
		if !slices.Equal(lines, want) {
			return "the steps of " + s.Name + " do not give its text"
		}
	}
	for _, d := range f.Lineage {
		for _, value := range append([]capture.Value{d.Value}, d.From...) {
			if value.Kind == capture.KindMIR && !shown[value.ID] {
				return fmt.Sprintf("%+v names an instruction that is shown nowhere", d)
			}
		}
	}
	return ""
}
