package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func detailedFunction(t *testing.T, llvm, source, flags string) *capture.Function {
	t.Helper()
	r := request(llvm, source, flags)
	r.Detailed = true
	c := captured(t, shared(t), r, capture.OK)
	if c.Asm != llcOutput(t, r) {
		t.Error("the assembly is not llc's")
	}
	return c.Functions[0]
}

// candidatesFor returns those of every node of an opcode.
func candidatesFor(f *capture.Function, opcode string) (candidates []capture.Candidate) {
	for _, dag := range f.Stage(capture.Trace).DAGs {
		for _, step := range dag.Trace {
			if step.Node.Opcode == opcode && step.HasCandidates() {
				candidates = append(candidates, step.Matches[0].Candidates...)
			}
		}
	}
	return candidates
}

// Each case names an instruction that loses, and then changes the IR as the candidate says: it must win.
func TestALoserWinsOnceItHasWhatItNeeds(t *testing.T) {
	const gfx942 = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942"
	cases := []struct {
		name, flags, source string
		opcode, loser       string
		kind                capture.CheckKind
		needs, old, new     string
	}{
		{
			"alignment", gfx942, readText(t, "testdata/lds-align.ll"),
			"load", "DS_READ_B64_gfx9", capture.NodePredicate, "align 8", "align 4", "align 8",
		},
		{
			"divergence", gfx942, "define i32 @f(i32 %a) {\n  %r = mul i32 %a, %a\n  ret i32 %r\n}",
			"mul", "S_MUL_I32", capture.NodePredicate, "a uniform node", "(i32 %a)", "(i32 inreg %a)",
		},
		{
			"result", gfx942, "define i32 @f(ptr addrspace(3) %p, i32 %a) {\n  %r = atomicrmw add ptr addrspace(3) %p, i32 %a monotonic\n  ret i32 %r\n}",
			"AtomicLoadAdd", "DS_ADD_U32_gfx9", capture.NodePredicate, "an unused result", "ret i32 %r", "ret i32 0",
		},
		{
			"ordering", "-mtriple=aarch64 -mattr=+lse", "define i32 @f(ptr %p, i32 %a) {\n  %r = atomicrmw add ptr %p, i32 %a seq_cst\n  ret i32 %r\n}",
			"AtomicLoadAdd", "LDADDAW", capture.NodePredicate, "acquire", "seq_cst", "acquire",
		},
		{
			"folding", "-mtriple=x86_64", "define i32 @f(ptr %p, ptr %q, i32 %a) {\n  %v = load i32, ptr %p\n  store i32 %v, ptr %q\n  %r = mul i32 %v, %a\n  ret i32 %r\n}",
			"mul", "IMUL32rm", capture.Foldable, "", "store i32 %v, ptr %q", "",
		},
	}
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				before := candidatesFor(detailedFunction(t, llvm, c.source, c.flags), c.opcode)
				i := slices.IndexFunc(before, func(x capture.Candidate) bool { return x.Name() == c.loser && x.Failed != nil && x.Also == nil })
				if i < 0 {
					t.Fatalf("%s is not among the losers %+v", c.loser, before)
				}
				if got := before[i]; got.Failed.Kind != c.kind || got.Needs != c.needs {
					t.Errorf("it lost to a %s and needs %q, want a %s and %q", got.Failed.Kind, got.Needs, c.kind, c.needs)
				}
				after := candidatesFor(detailedFunction(t, llvm, strings.Replace(c.source, c.old, c.new, 1), c.flags), c.opcode)
				if winner := (&capture.Match{Candidates: after}).Winner(); winner == nil || winner.Name() != c.loser {
					t.Errorf("with the change, the winner is %+v", winner)
				}
			})
		}
	})
}

func TestACompileWithoutDetailsHasNoCandidatesAndNoFacts(t *testing.T) {
	f := compiled(t, "22", readText(t, "testdata/lds-align.ll"), "-mtriple=amdgcn -mcpu=gfx942").Functions[0]
	if f.MatcherTable != nil || candidatesFor(f, "load") != nil || f.Stage(capture.Trace).DAGs[0].Facts != nil {
		t.Error("the probe did work that nobody asked for")
	}
}

func TestWhatLLVMKnowsAboutANode(t *testing.T) {
	const source = `define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %n, float %x, i8 %small) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 60
  %odd = or i32 %low, 1
  %signed = ashr i32 %n, 20
  %quotient = fdiv float 3.0, %x
  %narrow = mul i8 %small, %small
  store volatile i32 %signed, ptr addrspace(1) %out
  store volatile float %quotient, ptr addrspace(1) %out
  store volatile i8 %narrow, ptr addrspace(1) %out
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %later
later:
  %far = xor i32 %odd, %n
  store volatile i32 %far, ptr addrspace(1) %out
  br label %done
done:
  ret void
}`
	onEachLLVM(t, func(t *testing.T, llvm string) {
		f := detailedFunction(t, llvm, source, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O0")
		find := func(stage, opcode string) (*capture.DAG, *capture.NodeFacts) {
			for _, dag := range f.Stage(stage).DAGs {
				for _, n := range dag.Nodes {
					if n.Opcode == opcode && n.Types[0] != "i1" && dag.FactsOf(n.ID) != nil {
						return dag, dag.FactsOf(n.ID)
					}
				}
			}
			t.Fatalf("%s has no %s with facts", stage, opcode)
			return nil, nil
		}
		entry, or := find(capture.Initial, "or")
		if want := strings.Repeat("0", 26) + "????01"; or.KnownBits != want || or.SignBits != 26 || or.Action != "Legal" || or.ActionFor != "i32" {
			t.Errorf("or: %+v, want the bits %s", or, want)
		}
		if _, shift := find(capture.Initial, "sra"); shift.SignBits != 21 || strings.ContainsAny(shift.KnownBits, "01") {
			t.Errorf("sra: %+v", shift)
		}
		if _, division := find(capture.Initial, "fdiv"); division.Action != "Custom" || division.ActionFor != "f32" || division.KnownBits != "" {
			t.Errorf("fdiv: %+v", division)
		}
		if _, product := find(capture.Initial, "mul"); product.TypeAction != "i8 is promoted to i16" {
			t.Errorf("mul: %+v", product)
		}
		if sources := entry.SourcesOfDivergence(or.Node); len(sources) != 1 || entry.Index()[sources[0].Node].Opcode != "llvm.amdgcn.workitem.id.x" {
			t.Errorf("the or is divergent from %+v", sources)
		}
		later, xor := find(capture.Trace, "xor")
		if sources := later.SourcesOfDivergence(xor.Node); len(sources) != 1 || sources[0].DivergentFrom != "the call of @llvm.amdgcn.workitem.id.x" {
			t.Errorf("in the later block, the xor is divergent from %+v", sources)
		}
	})
}

// R600's predicate for constants reads the IR pointer, which a kernel's argument lacks. LLVM never asks it about one.
func TestAPredicateThatCrashesOnAChangedNodeDoesNotEndTheCompile(t *testing.T) {
	const source = `define amdgpu_kernel void @f(ptr addrspace(1) %out, i16 %a, i16 %b) {
  %product = mul i16 %a, %b
  %wide = sext i16 %product to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}`
	loads := candidatesFor(detailedFunction(t, "22", source, "-mtriple=r600 -mcpu=cayman"), "load")
	if !slices.ContainsFunc(loads, func(c capture.Candidate) bool { return c.Failed == nil }) {
		t.Errorf("no load has a winner: %+v", loads)
	}
}
