package compiler_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func withDetails(t testing.TB, llvm, source, flags string, want capture.Status) *capture.Capture {
	t.Helper()
	r := request(llvm, source, flags)
	r.Detailed = true
	return captured(t, shared(t), r, want)
}

// replayFault checks that each phase's rewrites lead from the DAG before it to
// its own, and that no node lacks an operand on the way.
func replayFault(f *capture.Function) string {
	for _, s := range f.Stages {
		if s.Kind != capture.KindDAG || s.Name == "initial" || s.Name == capture.Selected {
			continue
		}
		for _, dag := range s.DAGs {
			before := f.DAGBefore(s, dag.Block)
			index, root := before.Index(), before.Root
			for i, r := range dag.Rewrites {
				if visited := index[r.Visited]; r.Visited >= 0 && (visited == nil || visited.Opcode != r.Opcode) {
					return fmt.Sprintf("step %d of %s visits t%d, which is no %s", i+1, s.Name, r.Visited, r.Opcode)
				}
				index.Apply(r.Edit)
				if r.Root != nil {
					root = *r.Root
				}
				if line := danglingNode(index); line != "" || index[root] == nil {
					return fmt.Sprintf("step %d of %s leaves no root or a missing operand: %s", i+1, s.Name, line)
				}
			}
			if root != dag.Root || !reflect.DeepEqual(index, dag.Index()) {
				return fmt.Sprintf("the steps of %s in %s do not give its DAG", s.Name, f.Blocks[dag.Block])
			}
		}
	}
	return ""
}

func danglingNode(index capture.Index) string {
	for _, n := range index {
		if slices.ContainsFunc(n.Operands, func(op capture.Operand) bool { return index[op.Node] == nil }) {
			return index.Line(n)
		}
	}
	return ""
}

// alteredStage names a stage that asking for details changed.
func alteredStage(plain, detailed *capture.Capture) string {
	if plain.Asm != detailed.Asm || plain.Status != detailed.Status {
		return "the result"
	}
	same := func(a, b capture.Selection) bool {
		if plain.Failure != nil { // A failure to select has its candidates in any compile.
			a = withoutCandidates(a)
		}
		a.Site, b.Site = capture.Site{}, capture.Site{}
		return reflect.DeepEqual(a, withoutCandidates(b))
	}
	for i, f := range plain.Functions {
		for _, s := range f.Stages {
			other := detailed.Functions[i].Stage(s.Name)
			if other == nil || other.Text != s.Text || len(other.DAGs) < len(s.DAGs) {
				return s.Name
			}
			for j, dag := range s.DAGs {
				if !reflect.DeepEqual(dag.Nodes, other.DAGs[j].Nodes) || !slices.EqualFunc(dag.Trace, other.DAGs[j].Trace, same) {
					return s.Name
				}
			}
		}
	}
	return ""
}

func withoutCandidates(s capture.Selection) capture.Selection {
	s.Matches, s.Checks = nil, slices.Clone(s.Checks)
	for i := range s.Checks {
		s.Checks[i].Offset = 0
	}
	return s
}

func TestReplayingRewritesGivesEachPhasesDAG(t *testing.T) {
	steps, nodes, orphans := 0, 0, 0
	for _, run := range litRuns(t) {
		r := compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: run.Flags}
		plain, err := shared(t).Capture(t.Context(), r)
		if err != nil {
			t.Fatalf("%s: %v", run.place, err)
		}
		r.Detailed = true
		c, err := shared(t).Capture(t.Context(), r)
		if err != nil {
			t.Fatalf("%s: %v", run.place, err)
		}
		if name := alteredStage(plain, c); name != "" {
			t.Errorf("%s: details alter %s (%s)", run.place, name, c.Status)
		}
		for _, f := range c.Functions {
			if fault := replayFault(f); fault != "" {
				t.Errorf("%s, %s: %s", run.place, f.Name, fault)
				break
			}
			tree := familyOf(f)
			for _, s := range f.Stages {
				for _, dag := range s.DAGs {
					steps += len(dag.Rewrites)
					for _, n := range dag.Nodes {
						if s.Name == capture.Selected && n.Machine {
							nodes++
							if tree[nodeValue(dag.Block, n.ID)] == nil {
								orphans++
							}
						}
					}
				}
			}
		}
	}
	t.Logf("%d steps; %d of %d selected nodes have no descent", steps, orphans, nodes)
	if steps == 0 || orphans*50 > nodes {
		t.Error("there must be steps, and a descent for 98% of selected nodes")
	}
}

// A family finds the descents of a function's values.
type family map[capture.Value][]capture.Descent

func familyOf(f *capture.Function) family {
	tree := family{}
	for _, d := range f.Lineage {
		tree[d.Value] = append(tree[d.Value], d)
	}
	return tree
}

func nodeValue(block, id int) capture.Value {
	return capture.Value{Kind: capture.KindDAG, Block: block, ID: id}
}

// trace returns the descents that lead to a value, and their source lines.
func (tree family) trace(v capture.Value) (path []capture.Descent, lines []int) {
	seen := map[capture.Value]bool{}
	for work := []capture.Value{v}; len(work) > 0; work = work[1:] {
		if seen[work[0]] {
			continue
		}
		seen[work[0]] = true
		for _, d := range tree[work[0]] {
			path, work = append(path, d), append(work, d.From...)
			if d.Line > 0 {
				lines = append(lines, d.Line)
			}
		}
	}
	slices.Sort(lines)
	return path, slices.Compact(lines)
}

func traceSelected(t *testing.T, f *capture.Function, opcode string) ([]capture.Descent, []int) {
	t.Helper()
	dag := f.Stage(capture.Selected).DAG(0)
	at := slices.IndexFunc(dag.Nodes, func(n capture.Node) bool { return strings.HasPrefix(n.Opcode, opcode) })
	if at < 0 {
		t.Fatalf("no %s in\n%s", opcode, dag)
	}
	return familyOf(f).trace(nodeValue(0, dag.Nodes[at].ID))
}

func TestModeWriteDescendsFromTheDivision(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		f := withDetails(t, llvm, example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti", capture.OK).Functions[0]
		path, lines := traceSelected(t, f, "S_SETREG_B32")
		path = slices.DeleteFunc(path, func(d capture.Descent) bool { return d.Stage != "legalized" })
		if !slices.Equal(lines, []int{6}) || len(path) != 1 || path[0].Inferred {
			t.Fatalf("from lines %v by way of %+v", lines, path)
		}
		r := f.Stage("legalized").DAG(0).Rewrites[path[0].Step-1]
		if r.Opcode != "fdiv" || r.By != capture.TargetCode || r.Action != "custom" || len(r.Results) != 1 {
			t.Errorf("the step is %+v", r)
		}
	})
}

func TestFusedNodeDescendsFromBothLines(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := withDetails(t, llvm, readText(t, "testdata/reports/freeze-blocks-fma.ll"), "-mtriple=amdgcn -mcpu=gfx1030", capture.OK)
		if _, lines := traceSelected(t, c.Function("shade_plain"), "V_FMA"); !slices.Equal(lines, []int{5, 6}) {
			t.Errorf("from lines %v", lines)
		}
	})
}

func TestSharedConstantSpreadsNoLineage(t *testing.T) {
	const source = "define void @f(i32 %a, i32 %b, ptr %p, ptr %q) {\n %x = xor i32 %a, 7\n %y = or i32 %b, 7\n store i32 %x, ptr %p\n store i32 %y, ptr %q\n ret void\n}"
	f := withDetails(t, "22", source, "-mtriple=riscv64", capture.OK).Functions[0]
	for opcode, line := range map[string]int{"XORI": 2, "ORI": 3} {
		if _, lines := traceSelected(t, f, opcode); !slices.Equal(lines, []int{line}) {
			t.Errorf("%s is from lines %v", opcode, lines)
		}
	}
}

func stepSummaries(f *capture.Function) (all []string) {
	for _, s := range f.Stages {
		for _, dag := range s.DAGs {
			for _, r := range dag.Rewrites {
				all = append(all, strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", s.Name, r.Opcode, r.By, r.Action)))
			}
		}
	}
	return all
}

func TestRewriteWhereZbbParts(t *testing.T) {
	source := readText(t, "testdata/reports/riscv-zbb-extra-shift.ll")
	with := stepSummaries(withDetails(t, "19", source, "-mtriple=riscv64 -mattr=+zbb", capture.OK).Functions[0])
	without := stepSummaries(withDetails(t, "19", source, "-mtriple=riscv64", capture.OK).Functions[0])
	same := 0
	for same < min(len(with), len(without)) && with[same] == without[same] {
		same++
	}
	if same == 0 || same == len(without) || without[same] != "legalized: sign_extend_inreg generic expand" {
		t.Errorf("with Zbb:\n%q\nwithout:\n%q", with, without)
	}
}

func TestLegalizationNamesItsActions(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, row := range []struct{ triple, typ, op, want string }{
			{"riscv64", "i8", "add", "type-legalized: add generic promote"},
			{"riscv64", "i32", "add", "type-legalized: add target custom"},
			{"riscv64", "i128", "xor", "type-legalized: xor generic expand"},
			{"riscv64", "float", "fadd", "type-legalized: fadd generic soften"},
			{"riscv64", "i64", "sdiv", "legalized: sdiv generic libcall"},
			{"amdgcn", "<64 x i32>", "add", "type-legalized: add generic split"},
			{"x86_64", "<2 x i32>", "add", "type-legalized: add generic widen"},
			{"x86_64", "<4 x i32>", "mul", "vector-legalized: mul target custom"},
			{"x86_64", "<4 x i32>", "sdiv", "vector-legalized: sdiv generic expand"},
		} {
			source := fmt.Sprintf("define %[1]s @f(%[1]s %%a, %[1]s %%b) {\n %%c = %s %[1]s %%a, %%b\n ret %[1]s %%c\n}", row.typ, row.op)
			f := withDetails(t, llvm, source, "-mtriple="+row.triple, capture.OK).Functions[0]
			if steps := stepSummaries(f); !slices.Contains(steps, row.want) || replayFault(f) != "" {
				t.Errorf("no %q in %q; %s", row.want, steps, replayFault(f))
			}
		}
	})
}

func TestFailureKeepsTheRewritesBeforeIt(t *testing.T) {
	const source = `define void @f(ptr %p, i8 %a) {
 %b = mul i8 %a, %a
 %q = getelementptr i8, ptr %p, i8 %b
 %v = load <vscale x 1 x i128>, ptr %q
 store <vscale x 1 x i128> %v, ptr %p
 ret void
}`
	c := withDetails(t, "22", source, "-mtriple=aarch64 -mattr=+sve", capture.Failed)
	f := c.Functions[0]
	if steps := stepSummaries(f); c.Failure.Phase != "type-legalized" || !slices.Contains(steps, "type-legalized: mul generic promote") || replayFault(f) != "" {
		t.Errorf("after %+v: %q; %s", c.Failure, steps, replayFault(f))
	}
}

func TestInstructionsKnowTheirSourceLines(t *testing.T) {
	const source = `define i32 @one(i32 %a) { %b = add i32 %a, 1 ret i32 %b }
define i32 @f(i32 %a, ptr %p) !dbg !3 {
  %x =
    add i32 %a, 2, !dbg !4
  #dbg_value(ptr getelementptr (i8, ptr @f, i32 1), !5, !DIExpression(), !4)
  %g = getelementptr i8, ptr %p, i32 %x
  %c = call i32 @llvm.ctlz.i32(i32 %x)
  switch i32 %c, label %ret [
    i32 0, label %ret
  ]
ret:
  ret i32 0
}
declare i32 @llvm.ctlz.i32(i32)
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 99, scope: !3)
!5 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed))`
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := withDetails(t, llvm, source, "-mtriple=x86_64", capture.OK)
		for name, want := range map[string][]int{"one": {1, 1}, "f": {3, 6, 7, 8, 8, 8, 12}} {
			f := c.Function(name)
			var got []int
			for _, id := range f.Stage(capture.Input).IDs {
				_, lines := familyOf(f).trace(capture.Value{Kind: capture.KindIR, ID: id})
				got = append(got, lines...)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s has the lines %v, want %v", name, got, want)
			}
		}
	})
}

func TestDetailsAlterNoStage(t *testing.T) {
	const fatPointer = "define float @f(ptr addrspace(7) %p) {\n %v = load float, ptr addrspace(7) %p\n ret float %v\n}"
	for _, row := range []struct{ source, flags string }{
		{mixedSource, "-mtriple=x86_64-windows-msvc"},
		{mixedSource, "-mtriple=wasm32"},
		{fatPointer, "-mtriple=amdgcn -mcpu=gfx900"},
	} {
		if name := alteredStage(compiled(t, "22", row.source, row.flags), withDetails(t, "22", row.source, row.flags, capture.OK)); name != "" {
			t.Errorf("%s: details alter %s", row.flags, name)
		}
	}
}

// longBlock has a DAG of about four nodes for each of count.
func longBlock(count int) string {
	var b strings.Builder
	b.WriteString("define i16 @f(i16 %v0, i16 %k) {\n")
	for i := range count {
		fmt.Fprintf(&b, " %%a%d = lshr i16 %%v%[1]d, 3\n %%b%[1]d = add i16 %%a%[1]d, %d\n %%v%d = xor i16 %%b%[1]d, %%k\n", i, i+1, i+1)
	}
	fmt.Fprintf(&b, " ret i16 %%v%d\n}\n", count)
	return b.String()
}

// The steps of a large DAG look only at the nodes that they touched.
func TestLargeDAGReplays(t *testing.T) {
	f := withDetails(t, "22", longBlock(100), "-mtriple=aarch64", capture.OK).Functions[0]
	trace := f.Stage(capture.Trace).DAG(0)
	index := trace.Index()
	for _, step := range trace.Trace {
		index.Apply(step.Edit)
	}
	if fault := replayFault(f) + replay(trace); fault != "" || !reflect.DeepEqual(index, f.Stage(capture.Selected).DAG(0).Index()) {
		t.Errorf("the replay of %d nodes fails. %s", len(trace.Nodes), fault)
	}
}

// BenchmarkLargeDAG shows how a detailed Capture's time grows, against llc's.
func BenchmarkLargeDAG(b *testing.B) {
	for _, count := range []int{250, 2500} {
		b.Run(fmt.Sprint(4*count, "nodes"), func(b *testing.B) {
			var ours, theirs time.Duration
			compiled(b, "22", longBlock(1), "-mtriple=aarch64")
			for b.Loop() {
				source := fmt.Sprintf("%s; %v", longBlock(count), time.Now()) // never cached
				const flags = "-mtriple=aarch64 -stop-after=aarch64-isel"
				start := time.Now()
				withDetails(b, "22", source, flags, capture.OK)
				middle := time.Now()
				llcOutput(b, request("22", source, flags))
				ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
			}
			b.ReportMetric(float64(ours)/float64(theirs), "×llc")
		})
	}
}
