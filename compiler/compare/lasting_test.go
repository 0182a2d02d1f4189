package compare_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

const (
	remainder = `; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
define float @f(float %a, float %b) {
  %r = frem nnan ninf float %a, %b
  ret float %r
}`
	kernel = `; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  ret void
}`
	loads = `; RUN: llc -mtriple=aarch64 -mcpu=cortex-a55
define i64 @f(ptr %p, ptr %q, i64 %x) {
  %a = load i64, ptr %p
  %b = mul i64 %a, %x
  %c = xor i64 %b, 255
  %d = load i64, ptr %q
  %e = sdiv i64 %c, %d
  ret i64 %e
}`
)

func TestLasting(t *testing.T) {
	spills, err := os.ReadFile("../testdata/spills.ll")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, text, a, b string
		edit             [2]string // of side B's source
		want             string    // the pass and the measure
	}{
		{name: "equal sides", text: kernel, a: "22", b: "22"},
		{name: "a pass that one release lacks", text: remainder, a: "19", b: "22", want: "expand-ir-insts instructions"},
		{name: "long after the first difference", text: kernel, a: "19", b: "22", want: "si-insert-waitcnts instructions"},
		{name: "spills", text: string(spills), a: "22", b: "22", edit: [2]string{`"12"`, `"64"`}, want: "greedy instructions"},
		{name: "a lowering", text: source(t, "fdiv-denormals"), a: "22", b: "22", edit: [2]string{"preserve-sign,preserve-sign", "ieee,ieee"}, want: "legalized instructions"},
		{name: "another opcode", text: loads, a: "22", b: "22", edit: [2]string{"sdiv", "udiv"}, want: "input opcodes"},
		{name: "another order", text: loads, a: "22 -enable-post-misched=0", b: "22 -enable-post-misched=0 -enable-misched=0", want: "machine-scheduler order"},
		{name: "another constant", text: loads, a: "22", b: "22", edit: [2]string{"255", "127"}, want: "aarch64-isel operands"},
		{name: "other registers", text: loads, a: "22", b: "22 -mattr=+reserve-x9", want: "virtregrewriter registers"},
		{name: "opcodes that print alike", text: source(t, "fma-f16"), a: "22", b: "22 -mattr=-real-true16", want: "selected registers"},
		{name: "only a directive", text: loads, a: "22", b: "22", edit: [2]string{"%x) {", "%x) align 64 {"}, want: "asm directives"},
		{name: "two selectors", text: source(t, "gisel-wide-mul-mad-chain"), a: "22 -global-isel=0", b: "22", want: "instruction-select opcodes"},
		{name: "no assembly", text: remainder, a: "19 -stop-after=finalize-isel", b: "22 -stop-after=finalize-isel", want: "expand-ir-insts instructions"},
		{name: "a side fails", text: source(t, "wmma-gfx11-shape-on-gfx12"), a: "22 -mcpu=gfx1100", b: "22", want: "selected outcome"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := compile(t, c.text, c.a), compile(t, strings.Replace(c.text, c.edit[0], c.edit[1], 1), c.b)
			f := compare.Captures(a, b, compare.Options{}).Functions[0]
			got := ""
			if l := f.Lasting(); l != nil {
				pass, _, _ := strings.Cut(l.Stage, ",")
				got = pass + " " + l.Measure
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			quick, mirrored := compare.LastingOf(a, b, f.B), compare.LastingOf(b, a, f.B)
			if (quick == nil) != (f.Lasting() == nil) || quick != nil && (quick.String() != f.Lasting().String() || !reflect.DeepEqual(quick.Opcodes, f.Lasting().Opcodes)) {
				t.Errorf("LastingOf gives %v, and Captures %v", quick, f.Lasting())
			}
			if quick != nil && (mirrored.Row.A != quick.Row.B || mirrored.Measure != quick.Measure) {
				t.Errorf("with the sides swapped it is %v, not %v", mirrored, quick)
			}
		})
	}
}

func TestLastingIsUnknownWithoutStages(t *testing.T) {
	var sides [2]*capture.Capture
	for i, version := range []string{"19", "22"} {
		var err error
		r := compiler.Request{Source: []byte(remainder), LLVM: version, Flags: []string{"-mtriple=amdgcn"}, Wanted: capture.Only()}
		if sides[i], err = llvm.Capture(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(compare.LastingOf(sides[0], sides[1], "f")); got != "unknown (the earlier stages were not captured)" {
		t.Errorf("got %s", got)
	}
}

func TestLastingInLLVMsTests(t *testing.T) {
	for _, c := range []struct{ file, function, want string }{
		{"freeze-binary", "freeze_frem_vec", "expand-ir-insts"},
		{"load-local-i8", "local_zextload_v32i8_to_v32i16", "si-fix-sgpr-copies"},
	} {
		text, err := os.ReadFile("../../../shared/llvm-tests/AMDGPU/" + c.file + ".ll")
		if err != nil {
			t.Skip("LLVM's tests are not in ../shared/llvm-tests")
		}
		var sides [2]*capture.Capture
		for i, version := range []string{"19", "22"} {
			r := compiler.Request{Source: text, LLVM: version, Flags: lit.RunLines(text)[0].Flags, Wanted: capture.Only(c.function)}
			if sides[i], err = llvm.Capture(t.Context(), r); err != nil {
				t.Fatal(err)
			}
		}
		if got := compare.LastingOf(sides[0], sides[1], c.function); got == nil || got.Stage != c.want {
			t.Errorf("%s: got %v, want %s", c.function, got, c.want)
		}
	}
}
