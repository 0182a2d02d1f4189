package compiler_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Without the two-address pass, allocation gives tied operands two registers.
const untiedMIR = `---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi, $esi
    %0:gr32 = COPY $edi
    %1:gr32 = COPY $esi
    %2:gr32 = ADD32rr %0, %1, implicit-def $eflags
    $eax = COPY %2
    $edx = COPY %0
    RET 0, $eax, $edx
...
`

func TestFailuresSayWhereAndKeepWhatCameBefore(t *testing.T) {
	const (
		x86   = "-mtriple=x86_64 "
		empty = "define void @f() {\n  ret void\n}\n"
	)
	type failure = capture.Failure
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, row := range []struct {
			name, source, flags string
			status              capture.Status
			want                failure // Message is a part of it
			kept                string  // a stage of @f
		}{
			{"parse error", "define void @f() {\n  ret i32 %nope nope\n}", x86, capture.InvalidInput, failure{Message: "doesn't match", Line: 2, Column: 7}, ""},
			{"MIR parse error", strings.Replace(untiedMIR, "ADD32rr", "NOPE", 1), x86 + "-x mir", capture.InvalidInput, failure{Message: "unknown machine instruction name 'NOPE'", Line: 9, Column: 15}, ""},
			{"broken bitcode", "BC\xc0\xde\x01\x02\x03\x04", x86, capture.InvalidInput, failure{}, ""},
			{"IR verifier", "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %a\n}", x86, capture.InvalidInput, failure{Message: "does not dominate all uses", Line: 2}, "input"},
			{"unknown flag", empty, "-globl-isel", capture.InvalidInput, failure{Message: "Unknown command line argument '-globl-isel'."}, ""},
			{"bad value", empty, "-relocation-model=far", capture.InvalidInput, failure{Message: "Cannot find option named 'far'"}, ""},
			{"bad level", empty, "-O7", capture.InvalidInput, failure{Message: "invalid optimization level"}, ""},
			{"unknown target", empty, "-mtriple=nonesuch", capture.InvalidInput, failure{Message: "unable to get target for 'nonesuch'"}, ""},
			{"unknown pass", empty, x86 + "-stop-after=nonesuch", capture.InvalidInput, failure{Message: `"nonesuch" pass is not registered`}, "input"},
			{
				"machine verifier", untiedMIR, x86 + "-x mir -run-pass=regallocfast -verify-machineinstrs", capture.Failed,
				failure{Message: "*** Bad machine code: ", Function: "f", Pass: "regallocfast", Line: 9}, "regallocfast",
			},
			{
				"inline assembly", "define void @f() {\n  call void asm \"nonesuch\", \"\"()\n  ret void\n}", x86, capture.Failed,
				failure{Message: "invalid instruction mnemonic 'nonesuch'", Function: "f", Pass: "asm", Line: 2}, "asm",
			},
			{
				"GlobalISel", "define x86_fp80 @f(x86_fp80 %a) {\n  %r = frem x86_fp80 %a, %a\n  ret x86_fp80 %r\n}", x86 + "-global-isel", capture.Failed,
				failure{Message: "unable to legalize instruction", Function: "f", Pass: "legalizer", Line: 2}, "irtranslator",
			},
			{
				"type legalization", "define <vscale x 4 x i32> @f(ptr %p) {\n  %v = load <vscale x 4 x i32>, ptr %p\n  ret <vscale x 4 x i32> %v\n}", "-mtriple=riscv64", capture.Failed,
				failure{Message: "scalable vector", Function: "f", Pass: "riscv-isel", Phase: "type-legalized", Line: 2}, "combined",
			},
		} {
			t.Run(row.name, func(t *testing.T) {
				c := captured(t, shared(t), request(llvm, row.source, row.flags), row.status)
				got := *c.Failure
				got.Block, got.Node, got.Instruction = nil, nil, nil // They lead to the line.
				if got.Message != "" && strings.Contains(got.Message, row.want.Message) && !strings.HasPrefix(got.Message, "llc") {
					got.Message = row.want.Message
				}
				got.Site, got.Stack, got.Step = capture.Site{}, nil, nil // TestFailuresNameTheirStackAndStep has these.
				if !reflect.DeepEqual(got, row.want) {
					t.Errorf("got %+v, want %+v", got, row.want)
				}
				if row.kept != "" {
					stageOf(t, c, "f", row.kept)
				}
			})
		}
	})
}

func TestCannotSelectNamesItsNode(t *testing.T) {
	const source = `
define void @fine() { ret void }
define <4 x float> @f(<4 x float> %a, i1 %c) {
entry:
  br i1 %c, label %odd, label %done
odd:
  %r = call <4 x float> @llvm.x86.sse3.hadd.ps(<4 x float> %a, <4 x float> %a)
  ret <4 x float> %r
done:
  ret <4 x float> %a
}`
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := captured(t, shared(t), request(llvm, source, "-mtriple=x86_64"), capture.Failed)
		failure, f := c.Failure, c.Function("f")
		if failure.Function != "f" || failure.Pass != "x86-isel" || failure.Phase != capture.Trace || failure.Node == nil {
			t.Fatalf("%+v", failure)
		}
		trace := f.Stage(capture.Trace).DAG(failure.Node.Block).Trace
		last := trace[len(trace)-1]
		if last.Outcome != capture.Unselectable || last.Node.ID != failure.Node.ID || f.Blocks[failure.Node.Block].Name != "odd" {
			t.Errorf("the last step is %+v, and the failure is at %+v", last, failure.Node)
		}
		want := fmt.Sprintf("Cannot select: t%d: v4f32 = X86ISD::FHADD t%d, t%[2]d\n", last.Node.ID, last.Node.Operands[0].Node)
		if !strings.HasPrefix(failure.Message, want) || strings.Contains(failure.Message, "0x") {
			t.Errorf("the message is %q, want it to start %q", failure.Message, want)
		}
		if f.Stage(capture.Selected).DAG(failure.Node.Block) != nil || !strings.Contains(textOf(t, c, "fine", "asm"), "retq") {
			t.Error("the failed block must have no selected DAG, and the function before it its assembly")
		}
	})
}

func TestCrashNamesItsSignal(t *testing.T) {
	source := readText(t, "testdata/reports/cache-intrinsic-wrong-gpu.ll")
	c := captured(t, shared(t), request("22", source, "-mtriple=amdgcn -mcpu=gfx1100"), capture.Crashed)
	if !strings.Contains(c.Failure.Message, "SIGSEGV") || c.Failure.Pass == "" {
		t.Errorf("%+v", c.Failure)
	}
	stageOf(t, c, c.Failure.Function, capture.Selected)
}

func TestTimeoutIsAResultAndIsNotCached(t *testing.T) {
	c := ownCompiler(t, compiler.Options{Timeout: 500 * time.Millisecond})
	r := request("22", slowSource(), "-mtriple=amdgcn")
	first := captured(t, c, r, capture.Timeout)
	if !strings.Contains(first.Failure.Message, "500ms") {
		t.Errorf("%+v", first.Failure)
	}
	stageOf(t, first, "slow", capture.Input)
	if captured(t, c, r, capture.Timeout) == first {
		t.Error("the time-out was cached")
	}
}

func TestMemoryLimit(t *testing.T) {
	c := ownCompiler(t, compiler.Options{Memory: 64 << 20})
	const hungry = "define void @f() {\n  call void asm \".rept 90000000; nop; .endr\", \"\"()\n  ret void\n}"
	got := captured(t, c, request("22", hungry, "-mtriple=x86_64"), capture.TooLarge)
	if !strings.Contains(got.Failure.Message, "64 MB") || got.Failure.Pass != capture.Asm {
		t.Errorf("%+v", got.Failure)
	}
	captured(t, c, request("22", mixedSource, "-mtriple=x86_64"), capture.OK)
}
