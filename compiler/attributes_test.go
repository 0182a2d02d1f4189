package compiler_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Each function divides, and has its header laid out in another way.
const headers = `$shared = comdat any
define float @plain(float %a) {
  %r = fdiv float 3.0, %a
  ret float %r
}
define { float, i32 } @grouped({ float } %s, float %a) local_unnamed_addr #0 !note !0 { ; a comment
  %r = fdiv float 3.0, %a
  %t = insertvalue { float, i32 } poison, float %r, 0
  ret { float, i32 } %t
}
define linkonce_odr float @"a::b"(float %a) #1 section ".code" comdat($shared) align 8 {
  %r = fdiv float 3.0, %a
  ret float %r
}
define float @long(float %a,
                   float %b) "denormal-fp-math-f32" = "ieee"
{
  %r = fdiv float %b, %a
  ret float %r
}
define float @short(float %a) { %r = fdiv float 3.0, %a ret float %r }
attributes #0 = { "denormal-fp-math-f32"="ieee,ieee" }
attributes #1 = { nounwind "target-cpu"="gfx1030" "denormal-fp-math-f32"="ieee,ieee" }
!0 = !{}
`

func TestAttributesChangeTheCompileAsTheirCommandDoes(t *testing.T) {
	const flushing = "-attribute=denormal-fp-math-f32=preserve-sign,preserve-sign -attribute=target-cpu="
	mir := compiled(t, "22", readText(t, "testdata/spills.ll"), amdhsa+"gfx906 -stop-after=finalize-isel").Asm
	for _, test := range []struct {
		name, source, flags, text string
		before, after             int // how often the assembly has the text
	}{
		{"every layout", headers, "-mtriple=amdgcn -mcpu=gfx900 " + flushing, "s_setreg_imm32_b32", 0, 10},
		{"taken away", readText(t, "testdata/spills.ll"), amdhsa + "gfx906 -attribute=amdgpu-num-vgpr=8 -attribute=amdgpu-num-vgpr=", "Folded Spill", 12, 0},
		{"MIR", mir, amdhsa + "gfx906 -x=mir -start-after=finalize-isel -attribute=amdgpu-num-vgpr=64", "Folded Spill", 12, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := request("22", test.source, test.flags)
			got := captured(t, shared(t), r, capture.OK)
			plain := r
			plain.Flags = llcflags.Without(r.Flags, llcflags.AttributeFlag)
			if before, after := strings.Count(llcOutput(t, plain), test.text), strings.Count(got.Asm, test.text); before != test.before || after != test.after {
				t.Errorf("%s is there %d times before and %d after, want %d and %d", test.text, before, after, test.before, test.after)
			}
			for _, d := range got.Diagnostics {
				if d.Severity == capture.Warning {
					t.Error(d.Message)
				}
			}
			llvm, _ := shared(t).Toolchain("22")
			llc, _ := filepath.EvalSymlinks(llvm.Path)
			shell := exec.CommandContext(t.Context(), "sh", "-c", "PATH="+filepath.Dir(llc)+":$PATH; "+llcflags.Command(got.Flags))
			shell.Stdin = strings.NewReader(test.source)
			if out, err := shell.Output(); err != nil || string(out) != got.Asm {
				t.Errorf("%s gives other assembly (%v):\n%s", shell, err, out)
			}
		})
	}
}

func TestAttributesThatCannotBeSet(t *testing.T) {
	for _, test := range []struct{ source, flags, want string }{
		{headers, "-attribute=amdgpu-num-vgpr", "is not KEY=VALUE"},
		{headers, `-attribute=a=b"c`, "a value has only letters"},
		{"BC\xc0\xde", "-attribute=a=b", "run llvm-dis"},
	} {
		_, err := shared(t).Capture(t.Context(), request("22", test.source, test.flags))
		if refused, _ := errors.AsType[*compiler.RefusedError](err); refused == nil || !strings.Contains(refused.Reason, test.want) {
			t.Errorf("%s: got %v, want %s", test.flags, err, test.want)
		}
	}
	got := compiled(t, "22", "---\nname: f\nbody: |\n  bb.0:\n    RET 0\n...\n", "-mtriple=x86_64 -run-pass=none -attribute=a=b")
	if n := len(got.Diagnostics); n == 0 || !strings.Contains(got.Diagnostics[n-1].Message, "this MIR has no IR") {
		t.Errorf("MIR without IR gives %v", got.Diagnostics)
	}
}

func TestAttributesHoldForSourceCode(t *testing.T) {
	const kernel = "kernel void k(global float *p) { p[0] = p[1] / p[2]; }\n"
	r := request("22", kernel, amdhsa+"gfx900 -attribute=amdgpu-flat-work-group-size=1,64")
	got := captured(t, shared(t), r, capture.OK)
	if own := compiler.OwnAttributes(r.Source, got, "k")["amdgpu-flat-work-group-size"]; own != "1,256" || !strings.Contains(got.Asm, "max_flat_workgroup_size: 64") {
		t.Errorf("clang gave it %q, and then:\n%s", own, got.Asm)
	}
}
