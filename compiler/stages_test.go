package compiler_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// mixedSource has a loop, a call, memory, illegal types and an unnamed function.
const mixedSource = `
declare void @use(i32)
define i32 @sum(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc = phi i32 [ 0, %entry ], [ %add, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %add = add nsw i32 %acc, %x
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @use(i32 %add)
  ret i32 %add
}
define void @0(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = udiv <8 x i16> %a, splat (i16 7)
  store <8 x i16> %b, ptr %q
  ret void
}
`

var backends = []string{
	"-mtriple=x86_64", "-mtriple=x86_64 -O0", "-mtriple=x86_64 -O3 -fast-isel", "-mtriple=i686-pc-windows-msvc -O1",
	"-mtriple=aarch64", "-mtriple=arm64-apple-macos -O0", "-mtriple=aarch64 -global-isel",
	"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel",
	"-mtriple=riscv64 -mattr=v,+zbb", "-mtriple=thumbv7m-none-eabi", "-mtriple=powerpc64le", "-mtriple=mips",
	"-mtriple=nvptx64", "-mtriple=wasm32", "-march=systemz", "-mtriple=hexagon",
}

func TestBackendsMatchLLCAndGiveSoundCaptures(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, flags := range backends {
			t.Run(flags, func(t *testing.T) {
				r := request(llvm, mixedSource, flags)
				c := captured(t, shared(t), r, capture.OK)
				if want := llcOutput(t, r); c.Asm != want {
					t.Errorf("the probe gives\n%s\nand llc\n%s", c.Asm, want)
				}
				if len(c.Functions) != 2 || c.Functions[1].Name != "0" || !strings.HasPrefix(c.LLVM, llvm+".") {
					t.Fatalf("%d functions on LLVM %s", len(c.Functions), c.LLVM)
				}
				for _, f := range c.Functions {
					if problem := unsoundness(f); problem != "" {
						t.Errorf("%s: %s", f.Name, problem)
					}
					if last := f.Stages[len(f.Stages)-1]; f.Stages[0].Name != capture.Input || last.Name != capture.Asm || !strings.Contains(c.Asm, last.Text) {
						t.Errorf("%s runs from %s to %s:\n%s", f.Name, f.Stages[0].Name, last.Name, last.Text)
					}
				}
				if asm := textOf(t, c, "0", "asm"); strings.Contains(asm, "End function\n\t.globl") || !strings.Contains(textOf(t, c, "sum", "asm"), "use") {
					t.Errorf("the functions' assembly is cut in the wrong place:\n%s", asm)
				}
			})
		}
	})
}

var (
	stageOrder = []capture.Kind{capture.KindIR, capture.KindDAG, capture.KindMIR, capture.KindAsm}
	address    = regexp.MustCompile(`0x[0-9a-f]{7,}>`)
)

// unsoundness returns the first way in which a function breaks the model's rules.
func unsoundness(f *capture.Function) string {
	names, last := map[string]bool{}, map[capture.Kind]string{}
	rank := 0
	for i, s := range f.Stages {
		if names[s.Name] || i > 0 && s.Name == capture.Input {
			return "misplaced or repeated stage " + s.Name
		}
		names[s.Name] = true
		if at := slices.Index(stageOrder, s.Kind); at >= 0 {
			if at < rank && s.Kind != capture.KindDAG { // GlobalISel can fall back to DAGs.
				return s.Name + " is out of order"
			}
			rank = at
		}
		if s.DAGs == nil && (s.Unchanged != (s.Text == "") || s.Text != "" && s.Text == last[s.Kind]) {
			return s.Name + " is wrong about having changed"
		}
		if s.Text != "" {
			last[s.Kind] = s.Text
		}
		for _, dag := range s.DAGs {
			if problem := replay(dag); problem != "" {
				return fmt.Sprintf("%s of %s: %s", s.Name, f.Blocks[dag.Block], problem)
			}
		}
	}
	return ""
}

// replay checks that a DAG is whole, at first and after each step of its trace.
func replay(dag *capture.DAG) string {
	index, root, gone := dag.Index(), dag.Root, map[int]bool{}
	broken := func() string {
		for _, n := range index {
			if gone[n.ID] || n.Opcode == "" || address.MatchString(n.Detail) {
				return "a bad node: " + index.Line(n)
			}
			for _, op := range n.Operands {
				if index.Type(op) == "" {
					return "a missing operand: " + index.Line(n)
				}
			}
		}
		if index[root] == nil {
			return "no root"
		}
		return ""
	}
	if problem := broken(); problem != "" {
		return problem
	}
	for _, step := range dag.Trace {
		if !reflect.DeepEqual(index[step.Node.ID], &step.Node) {
			return fmt.Sprintf("t%d is not as the steps before left it", step.Node.ID)
		}
		index.Apply(step.Edit)
		for _, id := range step.Removed {
			gone[id] = true
		}
		if step.Root != nil {
			root = *step.Root
		}
		if problem := broken(); problem != "" {
			return fmt.Sprintf("after t%d, %s", step.Node.ID, problem)
		}
		changed := step.Outcome == capture.Morphed || step.Outcome == capture.Replaced
		if changed != (step.By != "") || changed != (len(step.Results) > 0) {
			return fmt.Sprintf("t%d (%s) was %s by %q into %v", step.Node.ID, step.Node.Opcode, step.Outcome, step.By, step.Results)
		}
	}
	return ""
}

// These targets change nothing between their last step and scheduling.
func TestReplayingTheTraceGivesTheSelectedDAG(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, flags := range []string{"-mtriple=aarch64", "-mtriple=thumbv7m-none-eabi", "-mtriple=wasm32", "-mtriple=nvptx64"} {
			for _, f := range compiled(t, llvm, mixedSource, flags).Functions {
				for _, dag := range f.Stage(capture.Trace).DAGs {
					index := dag.Index()
					for _, step := range dag.Trace {
						index.Apply(step.Edit)
					}
					if selected := f.Stage(capture.Selected).DAG(dag.Block); !reflect.DeepEqual(index, selected.Index()) {
						t.Errorf("%s, %s of %s: the replay does not give\n%s", flags, f.Blocks[dag.Block], f.Name, selected)
					}
				}
			}
		}
	})
}

func TestNodesKeepTheirIdentityAndAttributes(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := compiled(t, llvm, mixedSource, "-mtriple=amdgcn -mcpu=gfx900")
		initial := stageOf(t, c, "sum", "initial").DAG(1)
		add := initial.Nodes[slices.IndexFunc(initial.Nodes, func(n capture.Node) bool { return slices.Equal(n.Flags, []string{"nsw"}) })]
		if add.Opcode != "add" || !add.Divergent || add.Machine || add.Detail != "" || initial.Nodes[0].Opcode != "EntryToken" || initial.Nodes[0].ID != 0 {
			t.Errorf("%+v in\n%s", add, initial)
		}
		if selected := stageOf(t, c, "sum", "selected").DAG(1).Index()[add.ID]; selected == nil || selected.Opcode != "V_ADD_U32_e64" || !selected.Machine {
			t.Errorf("t%d is selected as %+v", add.ID, selected)
		}
		if block := c.Function("sum").Blocks[1]; block.String() != "bb.1.loop" {
			t.Errorf("the second block is %s", block)
		}
	})
}

func TestOnlyThePhasesThatRanAreListed(t *testing.T) {
	const vector = "define void @f(ptr %p) {\n %a = load <8 x i32>, ptr %p\n %b = call <8 x i32> @llvm.ctpop(<8 x i32> %a)\n store <8 x i32> %b, ptr %p\n ret void\n}"
	const empty = "define void @f() {\n ret void\n}"
	for _, row := range []struct{ source, flags, want string }{
		{empty, "", "initial combined type-legalized legalized legal-combined trace selected x86-isel"},
		{vector, "", "initial combined type-legalized type-combined vector-legalized vector-type-legalized vector-combined legalized legal-combined trace selected x86-isel"},
		{empty, "-O0", "x86-isel"},
		{empty, "-global-isel", "irtranslator"},
	} {
		var names []string
		for _, s := range compiled(t, "22", row.source, "-mtriple=x86_64 "+row.flags).Function("f").Stages {
			if s.Kind != capture.KindIR {
				names = append(names, s.Name)
			}
			if s.Kind == capture.KindMIR {
				break
			}
		}
		if got := strings.Join(names, " "); got != row.want {
			t.Errorf("%q: %s, want %s", row.flags, got, row.want)
		}
	}
}

func TestStagesAreNamedAsStopAfterCounts(t *testing.T) {
	const flags = "-mtriple=amdgcn -mcpu=gfx900"
	onEachLLVM(t, func(t *testing.T, llvm string) {
		whole := compiled(t, llvm, mixedSource, flags)
		for _, name := range []string{"loop-reduce", "early-cse,1", "dead-mi-elimination,1", "greedy", "greedy,1"} {
			r := request(llvm, mixedSource, flags+" -stop-after="+name)
			c := captured(t, shared(t), r, capture.OK)
			if c.Asm != llcOutput(t, r) {
				t.Errorf("-stop-after=%s prints other text than llc", name)
			}
			stages := c.Function("sum").Stages
			if last := stages[len(stages)-1]; last.Name != name {
				t.Errorf("-stop-after=%s ends with %s", name, last.Name)
			}
			if textOf(t, c, "sum", name) != textOf(t, whole, "sum", name) {
				t.Errorf("%s differs when the pipeline stops there", name)
			}
		}
		for _, s := range whole.Function("sum").Stages {
			if strings.Contains(s.Name, "domtree") {
				t.Errorf("the analysis %s is listed", s.Name)
			}
		}
	})
}

func TestMIRIsAsLLVMPrintsIt(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := compiled(t, llvm, mixedSource, "-mtriple=x86_64 -print-after=finalize-isel,prologepilog")
		for _, name := range []string{"finalize-isel", "prologepilog"} {
			if text := textOf(t, c, "sum", name); !strings.Contains(c.Stderr, text) || !strings.Contains(text, "CALL64") {
				t.Errorf("%s is\n%s\nand -print-after gives\n%s", name, text, c.Stderr)
			}
		}
	})
}

func TestOtherInputsAndPipelines(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		named := strings.Replace(mixedSource, "@0", "@divide", 1) // MIR finds functions by name.
		mir := compiled(t, llvm, named, "-mtriple=x86_64 -stop-after=finalize-isel").Asm
		for _, row := range []struct{ source, flags, stage string }{
			{mir, "-x mir -run-pass=machine-cse,livevars", "livevars"},
			{mir, "-x mir -start-after=finalize-isel", "asm"},
			{mir, "-x mir -passes=dead-mi-elimination", "dead-mi-elimination"},
			{mixedSource, "-mtriple=x86_64 -enable-new-pm -stop-after=x86-isel", "selected"},
			{mixedSource, "-mtriple x86_64 -filetype=null", "prologepilog"},
			{bitcode(t, llvm, mixedSource), "-mtriple=aarch64", "asm"},
		} {
			r := request(llvm, row.source, row.flags)
			c := captured(t, shared(t), r, capture.OK)
			if want := llcOutput(t, r); c.Asm != want {
				t.Errorf("%s: the probe gives\n%s\nand llc\n%s", row.flags, c.Asm, want)
			}
			stageOf(t, c, "sum", row.stage)
			if input := stageOf(t, c, "sum", "input"); (input.Kind == capture.KindMIR) != (row.source == mir) {
				t.Errorf("%s: the input is %s", row.flags, input.Kind)
			}
		}
	})
}

func bitcode(t *testing.T, llvm, source string) string {
	t.Helper()
	for _, toolchain := range shared(t).Toolchains() {
		if toolchain.Name == llvm {
			assembler := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(toolchain.Path), "llvm-as"))
			assembler.Stdin = strings.NewReader(source)
			out, err := assembler.Output()
			if err != nil {
				t.Fatal(err)
			}
			return string(out)
		}
	}
	return ""
}

func TestFunctionsHaveTheSourcesOwnTargetAttributes(t *testing.T) {
	const source = `
define void @own() "target-cpu"="znver3" "target-features"="+avx2" { ret void }
define void @"plain one"() { ret void }`
	c := compiled(t, "22", source, "-mtriple=x86_64 -mcpu=haswell -mattr=+bmi")
	own, plain := c.Function("own"), c.Function("plain one")
	if own.TargetCPU != "znver3" || own.TargetFeatures != "+avx2" || plain.TargetCPU != "" || plain.TargetFeatures != "" {
		t.Errorf("%+v and %+v", own, plain)
	}
}

func TestRebuiltFunctionIsStillOneFunction(t *testing.T) {
	const source = "define float @f(ptr addrspace(7) %p) {\n %v = load float, ptr addrspace(7) %p\n ret float %v\n}"
	c := compiled(t, "22", source, "-mtriple=amdgcn -mcpu=gfx900")
	if len(c.Functions) != 1 || c.Functions[0].Removed != nil || stageOf(t, c, "f", "amdgpu-lower-buffer-fat-pointers").Unchanged {
		t.Errorf("%d functions, the first removed by %+v", len(c.Functions), c.Functions[0].Removed)
	}
}

func TestRemarksAndWarnings(t *testing.T) {
	has := func(c *capture.Capture, want capture.Diagnostic) bool {
		return slices.ContainsFunc(c.Diagnostics, func(d capture.Diagnostic) bool {
			message := d.Message
			d.Message = want.Message
			return d == want && strings.Contains(message, want.Message)
		})
	}
	const source = "define void @f() \"warn-stack-size\"=\"8\" {\n %a = alloca [999 x i8]\n store volatile i8 0, ptr %a\n ret void\n}"
	warning := capture.Diagnostic{Severity: capture.Warning, Message: "stack frame size", Function: "f", Pass: "prologepilog"}
	remark := capture.Diagnostic{Severity: capture.Remark, Kind: "analysis", Message: "stack bytes", Function: "f", Pass: "prologepilog"}
	noise := capture.Diagnostic{Severity: capture.Remark, Kind: "analysis", Message: "BasicBlock", Function: "f", Pass: "asm"}
	if c := compiled(t, "22", source, "-mtriple=aarch64"); !has(c, warning) || !has(c, remark) || has(c, noise) {
		t.Errorf("%+v", c.Diagnostics)
	}
	if c := compiled(t, "22", source, "-mtriple=aarch64 -pass-remarks-analysis=asm-printer"); !has(c, noise) {
		t.Errorf("%+v", c.Diagnostics)
	}
}

func TestLitTestsGiveSoundCaptures(t *testing.T) {
	runs := litRuns(t)
	if len(runs) == agreementSample {
		runs = runs[:10] // The check takes time with the square of a DAG's size.
	}
	for _, run := range runs {
		c, err := shared(t).Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: run.Flags})
		if err != nil {
			t.Errorf("%s: %v", run.place, err)
			continue
		}
		for _, f := range c.Functions {
			if problem := unsoundness(f); problem != "" {
				t.Errorf("%s, %s: %s", run.place, f.Name, problem)
				break
			}
		}
	}
}
