package compiler_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A culpritCase is a source that fails on the line that is marked "<-".
type culpritCase struct {
	name, flags, source string
	stage               string // that shows the failure, if the test knows it
}

func (c culpritCase) check(t *testing.T, llvm string) {
	t.Run(c.name, func(t *testing.T) {
		before, _, _ := strings.Cut(c.source, "<-")
		r := request(llvm, c.source, c.flags)
		r.Wanted = capture.Only()
		got, err := shared(t).Capture(t.Context(), r)
		if err != nil || got.Failure == nil {
			t.Fatalf("no failure: %v", err)
		}
		if want := 1 + strings.Count(before, "\n"); got.Failure.Line != want {
			t.Errorf("got %+v, want line %d", *got.Failure, want)
		}
		if c.stage != "" {
			if stage := got.Function("f").StageOf(got.Failure); stage.Name != c.stage {
				t.Errorf("it is shown in %s, want %s", stage.Name, c.stage)
			}
		}
	})
}

// inSecondBlock puts instructions where neither the first block nor the first line is the answer.
func inSecondBlock(instructions string, attributes ...string) string {
	return `define void @fine() { ret void }
define void @f(ptr %p, i32 %n) ` + cmp.Or(attributes...) + ` {
entry:
  %c = icmp eq i32 %n, 0
  br i1 %c, label %odd, label %done
odd:
  store volatile i32 1, ptr %p
  ` + instructions + `
  store volatile i32 2, ptr %p
  br label %done
done:
  ret void
}
`
}

const staleRegisterMIR = `---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    $eax = COPY $edi
    $ecx = COPY $esi ; <-
    RET 0, $eax
...
`

const withDebugInfo = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"

func TestAFailureHasTheLineOfItsInstruction(t *testing.T) {
	const (
		x86, arm, amdgpu = "-mtriple=x86_64 ", "-mtriple=aarch64 ", "-mtriple=amdgcn -mcpu=gfx1030 "
		usedTooEarly     = "%a = add i32 %b, 1 ; <-\n  %b = add i32 %n, 1"
		wideAsm          = "%v = call <16 x float> asm \"; $0\", \"=v\"() ; <-\n  store <16 x float> %v, ptr %p"
	)
	tooManyOperands := `call void asm sideeffect "", "` + strings.Repeat(",r", 20)[1:] + `"(`
	for i := range 20 {
		tooManyOperands += "i32 " + strings.Repeat("1", i%9+1) + string(rune('0'+i/9)) + ","
	}
	tooManyOperands = strings.TrimSuffix(tooManyOperands, ",") + ") ; <-"
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, c := range []culpritCase{
			{"IR verifier", x86, inSecondBlock(usedTooEarly), ""},
			{"IR verifier in the parser", x86, inSecondBlock(usedTooEarly) + withDebugInfo, ""},
			{"MIR verifier in the parser", x86 + "-run-pass=machine-cp", staleRegisterMIR, ""},
			{"MIR verifier after a pass", x86 + "-run-pass=regallocfast -verify-machineinstrs", strings.Replace(untiedMIR, "$eflags", "$eflags ; <-", 1), "regallocfast"},
			{"constraint", arm, inSecondBlock(`%r = call i8 asm sideeffect "", "=w"() ; <-`), ""},
			{"mnemonic", x86, inSecondBlock("call void asm sideeffect \"nop\", \"\"()\n  call void asm sideeffect \"nonesuch\", \"\"() ; <-"), "asm"},
			{"too many operands", x86, inSecondBlock(tooManyOperands), ""},
			{"too many operands at -O0", x86 + "-O0", inSecondBlock(tooManyOperands), ""},
			{"no registers of the class", amdgpu, inSecondBlock(wideAsm, `"amdgpu-num-vgpr"="8"`), ""},
			{"cannot select", "-mtriple=riscv64", inSecondBlock("%r = call i64 @llvm.riscv.orc.b.i64(i64 5) ; <-\n  store i64 %r, ptr %p"), "trace"},
			{"type legalization", amdgpu, inSecondBlock("%v = call <3 x i7> @llvm.amdgcn.raw.buffer.load.v3i7(<4 x i32> zeroinitializer, i32 0, i32 0, i32 0) ; <-\n  store <3 x i7> %v, ptr %p"), "type-legalized"},
			{"the target's lowering", amdgpu, inSecondBlock("%v = call float @llvm.amdgcn.rsq.legacy.f32(float 2.0) ; <-\n  store float %v, ptr %p"), ""},
			{"scalable vector", "-mtriple=riscv64", inSecondBlock("%v = load volatile <vscale x 4 x i32>, ptr %p ; <-"), "type-legalized"},
			{"GlobalISel's translator", arm + "-mattr=+sve -global-isel", inSecondBlock("%v = load volatile <vscale x 4 x i32>, ptr %p ; <-"), ""},
			{"GlobalISel's legalizer", x86 + "-global-isel", inSecondBlock("%a = load x86_fp80, ptr %p\n  %r = frem x86_fp80 %a, %a ; <-\n  store x86_fp80 %r, ptr %p"), ""},
		} {
			c.check(t, llvm)
		}
	})
}
