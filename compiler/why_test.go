package compiler_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

const (
	whyOnFiji      = "-mtriple=amdgcn -mcpu=fiji"
	withSendmsgRtn = "gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx12-generic gfx1200 gfx1201 gfx1250 gfx1251"
)

var sharedExplainer = sync.OnceValue(func() *why.Explainer {
	c, _ := sharedCompiler() // explainer has checked it
	return why.New(c)
})

func explainer(t *testing.T) *why.Explainer {
	shared(t)
	return sharedExplainer()
}

func explained(t *testing.T, r compiler.Request, q why.Question) *why.Explanation {
	t.Helper()
	e, err := explainer(t).Explain(t.Context(), r, q)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", *e)
	for _, fix := range e.Fixes {
		if fix.Outcome != trial.Compiles {
			t.Errorf("%+v is no fix", fix)
		}
	}
	return e
}

func explainedReport(t *testing.T, llvm, name string) *why.Explanation {
	t.Helper()
	source := []byte(readText(t, "testdata/reports/"+name+".ll"))
	return explained(t, compiler.Request{LLVM: llvm, Source: source, Flags: lit.RunLines(source)[0].Flags}, why.Question{})
}

// changesOf spells what each trial changes.
func changesOf(trials []trial.Trial) (changes []string) {
	for _, t := range trials {
		changes = append(changes, strings.Join(t.Features, ",")+t.Processor+t.Selector+t.LLVM)
	}
	return changes
}

func requireFixes(t *testing.T, e *why.Explanation, want ...string) {
	t.Helper()
	for _, change := range want {
		if !slices.Contains(changesOf(e.Fixes), change) {
			t.Errorf("%s is not among the fixes", change)
		}
	}
}

func requireFinding(t *testing.T, e *why.Explanation, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(e.Findings, "\n"), part) {
		t.Errorf("no finding says %q", part)
	}
}

func firstPredicate(t *testing.T, e *why.Explanation, instruction string) why.Predicate {
	t.Helper()
	if len(e.Predicates) == 0 || !strings.Contains(e.Predicates[0].Instruction, instruction) {
		t.Fatalf("the first predicate does not guard %s", instruction)
	}
	return e.Predicates[0]
}

func TestWhySendmsgOnFiji(t *testing.T) {
	for _, selector := range []string{"", " -global-isel"} {
		r := request("22", example(t, "sendmsg-rtn"), whyOnFiji+selector)
		e := explained(t, r, why.Question{})
		p := firstPredicate(t, e, "S_SENDMSG_RTN_B32")
		if got := strings.Join(changesOf(e.Fixes), " "); got != withSendmsgRtn || strings.Join(p.Processors, " ") != got {
			t.Errorf("the fixes are %s, and it holds on %s", got, p.Processors)
		}
		if !slices.Equal(changesOf(p.Trials), []string{"+gfx11", "+gfx12"}) || p.Trials[0].Outcome != trial.Removed {
			t.Errorf("trials: %+v", p.Trials)
		}
		if e.Func != "doorbell" || e.Line != 6 || !strings.Contains(e.Subject, "sendmsg.rtn") || (e.Node == nil) != (p.Number < 0) {
			t.Errorf("%s: the subject is wrong", selector)
		}
		if again, _ := explainer(t).Explain(t.Context(), r, why.Question{}); again != e {
			t.Error("the explanation was not cached")
		}
	}
}

func TestWhyOffersNoProcessorThatCrashes(t *testing.T) {
	e := explainedReport(t, "22", "cache-intrinsic-wrong-gpu")
	requireFixes(t, e, "gfx906", "19")
	requireFinding(t, e, "others makes the predicate true, but then LLVM crashes (on gfx10-1-generic: SIGSEGV (segmentation fault) in branch-relaxation).")
	if !slices.Contains(firstPredicate(t, e, "BUFFER_WBINVL1").Processors, "gfx1100") {
		t.Error("the predicate should hold on gfx1100")
	}
	for _, fix := range e.Fixes {
		if strings.HasPrefix(fix.Processor, "gfx1") {
			t.Errorf("%s crashes", fix.Processor)
		}
	}
}

func TestWhyLeavesOutPredicatesThatAreFalseOnTheFixesToo(t *testing.T) {
	e := explainedReport(t, "22", "wmma-gfx11-shape-on-gfx12")
	requireFixes(t, e, "gfx1100")
	firstPredicate(t, e, "V_WMMA_F32_16X16X16_F16")
	if want := []string{"<8 x half> in place of <16 x half>"}; !slices.Equal(e.Overloads, want) {
		t.Errorf("the overloads are %q, want %q", e.Overloads, want)
	}
	for _, p := range e.Predicates {
		if !slices.Contains(p.Processors, "gfx1100") {
			t.Errorf("predicate %d is false on gfx1100 too", p.Number)
		}
	}
}

func TestWhyPointsToANewerLLVM(t *testing.T) {
	e := explainedReport(t, "19", "aarch64-sve-bf16-round")
	requireFixes(t, e, "22")
	requireFinding(t, e, "No subtarget predicate is the cause")
	requireFinding(t, e, "Legalization left")
	if !slices.Contains(e.Overloads, "<vscale x 4 x half> in place of <vscale x 4 x bfloat>") {
		t.Errorf("the overloads of fptrunc are %q", e.Overloads)
	}
	if !strings.Contains(e.Subject, "nxv4bf16 = fp_round") || e.Line != 6 {
		t.Error("the subject is wrong")
	}
	e = explainedReport(t, "19", "gisel-reduce-not-legalized")
	requireFixes(t, e, "22", "dag")
	if e.Problem != "GlobalISel cannot legalize G_VECREDUCE_FMIN." || e.Line != 8 {
		t.Error("the subject is wrong")
	}
}

func callOf(kind, intrinsic string, operands int) string {
	arguments := strings.Repeat(", "+kind+" %a", operands)[2:]
	return "define " + kind + " @f(" + kind + " %a) {\n  %r = call " + kind + " @llvm." + intrinsic + "(" + arguments + ")\n  ret " + kind + " %r\n}\n"
}

func TestWhyOnOtherTargets(t *testing.T) {
	for _, c := range []struct{ triple, source, instruction, features, processor string }{
		{"x86_64", callOf("<4 x i32>", "x86.avx512.conflict.d.128", 1), "VPCONFLICTDZ128rr", "+avx512cd,+avx512vl +avx10.1", "skylake-avx512"},
		{"aarch64", callOf("i32", "aarch64.crc32b", 2), "CRC32Brr", "+crc", "cortex-a53"},
		{"riscv64", callOf("i64", "riscv.clmul.i64", 2), "CLMUL", "+zbc +zbkc", "spacemit-x60"},
	} {
		t.Run(c.triple, func(t *testing.T) {
			e := explained(t, request("22", c.source, "-mtriple="+c.triple), why.Question{})
			if got := strings.Join(changesOf(firstPredicate(t, e, c.instruction).Trials), " "); got != c.features || e.Line != 2 {
				t.Errorf("line %d, with the features %s", e.Line, got)
			}
			requireFixes(t, e, append(strings.Fields(c.features), c.processor)...)
			llcOutput(t, request("22", c.source, "-mtriple="+c.triple+" -mattr="+strings.Fields(c.features)[0]))
		})
	}
}

func TestWhyARemovedFunction(t *testing.T) {
	e := explained(t, request("22", example(t, "sendmsg-rtn"), whyOnFiji+" -mattr=+gfx11-insts"), why.Question{})
	if !strings.Contains(e.Problem, "removed @doorbell") || !strings.Contains(e.Problem, "+gfx11-insts") {
		t.Error("the problem is wrong")
	}
	requireFixes(t, e, "gfx1100")
	requireFinding(t, e, "With -gfx11-insts the function stays")
}

func TestWhyJudgesOnlyTheFunctionInQuestion(t *testing.T) {
	orc := strings.Replace(callOf("i64", "riscv.orc.b.i64", 1), "@f(", "@first(", 1)
	r := request("22", orc+callOf("i64", "riscv.clmul.i64", 2), "-mtriple=riscv64")
	requireFixes(t, explained(t, r, why.Question{}), "+zbb")
	e := explained(t, r, why.Question{Func: "f"})
	firstPredicate(t, e, "CLMUL")
	requireFixes(t, e, "+zbc")
}

func TestWhyOffersNoProcessorToAFunctionThatNamesItsOwn(t *testing.T) {
	source := strings.Replace(callOf("i64", "riscv.clmul.i64", 2), "%a) {", `%a) "target-cpu"="sifive-u74" "target-features"="+m,-zbc,-zbkc" {`, 1)
	e := explained(t, request("22", source, "-mtriple=riscv64"), why.Question{})
	if got := changesOf(e.Fixes); !slices.Equal(got, []string{"+zbc", "+zbkc", "+zks", "+zkn", "+zk"}) || e.Fixes[2].Includes != "+zbkc" {
		t.Errorf("fixes: %s", got)
	}
	requireFinding(t, e, "it compiles on spacemit-x60")
}

func TestWhyAStepThatDidSelect(t *testing.T) {
	r := request("22", example(t, "fma-f16"), whyOnFiji)
	trace := stageOf(t, captured(t, shared(t), r, capture.OK), "fma_f16", capture.Trace).DAGs[0].Trace
	step := 1 + slices.IndexFunc(trace, func(s capture.Selection) bool { return s.Node.Opcode == "fma" })
	e := explained(t, r, why.Question{Step: step})
	if !strings.Contains(e.Problem, "V_FMA_F16_e64") || e.Fixes != nil || !slices.ContainsFunc(e.Predicates, func(p why.Predicate) bool {
		return strings.Contains(p.Instruction, "V_FMAC_F16") && slices.Contains(p.Processors, "gfx1100") && len(p.Trials) > 0
	}) {
		t.Error("no predicate leads to gfx1100's instruction")
	}
}

func TestWhyWithNothingToTry(t *testing.T) {
	good := request("22", example(t, "fma-f16"), whyOnFiji)
	if e := explained(t, good, why.Question{}); !strings.HasPrefix(e.Problem, "Nothing is wrong") || e.Fixes != nil {
		t.Error("a compile that works got fixes")
	}
	e := explained(t, request("22", readText(t, "internal/logs/testdata/cannot-select-fiji.log"), ""), why.Question{})
	requireFinding(t, e, "A log cannot be compiled again")
	if !strings.Contains(e.Problem, "cannot select") || e.Node == nil {
		t.Error("the log's subject is missing")
	}
	for _, q := range []why.Question{{Func: "absent"}, {Step: 999}, {Block: -1, Step: 1}} {
		var refusal *compiler.RefusedError
		if _, err := explainer(t).Explain(t.Context(), good, q); !errors.As(err, &refusal) {
			t.Errorf("%+v: %v", q, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := explainer(t).Explain(cancelled, good, why.Question{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
