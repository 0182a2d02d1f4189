package compiler_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const emptyFunction = "define void @f() {\n  ret void\n}\n"

func TestAnUnknownSettingComesFirstWithTheNearestName(t *testing.T) {
	for _, c := range []struct{ llvm, flags, attributes, unknown, instead, says string }{
		{"22", "-mtriple=amdgcn -mcpu=gfx90a:sramecc-:xnack+", "", "gfx90a:sramecc-:xnack+", "-mcpu=gfx90a -mattr=-sramecc,+xnack", ""},
		{"22", "-mtriple=aarch64 -mattr=+nonesuch -mcpu=cortex-a76+crc+nolse", "", "cortex-a76+crc+nolse", "-mcpu=cortex-a76 -mattr=+crc,-lse", ""},
		{"19", "-mtriple=amdgcn -mcpu=gfx950", "", "gfx950", "-mcpu=gfx940", "LLVM 19 does not know gfx950"},
		{"22", "-mtriple=x86_64 -mcpu=Skylak", "", "Skylak", "-mcpu=skylake", ""},
		{"22", "-mtriple=riscv64 -mcpu=qqqqqqqq", "", "qqqqqqqq", "", ""},
		{"22", "-mtriple=x86_64 -mattr=+avx2,-sse42", "", "-sse42", "-mattr=-sse4.2", ""},
		{"22", "-mtriple=aarch64", `"target-cpu"="cortex-a7666"`, "cortex-a7666", "", "nearest that it knows is cortex-a76"},
		{"22", "-mtriple=amdgpu9.00-amd-amdhsa", "", "amdgpu9.00-amd-amdhsa", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", "newer than LLVM 22"},
		{"19", "-mtriple=amdgpu10.3", "", "amdgpu10.3", "-mtriple=amdgcn -mcpu=gfx10-3-generic", ""},
	} {
		got, err := shared(t).Capture(t.Context(), request(c.llvm, strings.Replace(emptyFunction, "()", "() "+c.attributes, 1), c.flags))
		if err != nil || len(got.Diagnostics) == 0 {
			t.Fatalf("%s: no diagnostics: %v", c.flags, err)
		}
		d := got.Diagnostics[0]
		if d.Severity != capture.Warning || d.Unknown != c.unknown || d.Instead != c.instead || !strings.Contains(d.Message, c.instead) || !strings.Contains(d.Message, c.says) {
			t.Errorf("%s: got %+v", c.flags, d)
		}
		if strings.Contains(got.Stderr, "not a recognized") {
			t.Errorf("%s: it is repeated in %q", c.flags, got.Stderr)
		}
	}
	if got := compiled(t, "22", emptyFunction, "-mtriple=x86_64 -mcpu=skylake -mattr=+AVX2").UnknownSettings(); len(got) > 0 {
		t.Errorf("known settings gave %+v", got)
	}
}

func TestAttributesCountWhereLLVMReadsThem(t *testing.T) {
	targets, err := shared(t).Subtarget(t.Context(), request("22", "", ""))
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets.Targets {
		c, err := shared(t).Capture(t.Context(), request("22", `define void @f() "target-cpu"="zzz" { ret void }`, "-mtriple="+target.Triple))
		if err != nil || len(c.Functions) == 0 {
			t.Fatalf("%s: %v", target.Triple, err)
		}
		isRead := len(c.UnknownSettings()) > 0 || strings.Contains(c.Stderr, "zzz")
		if processor, _ := compiler.Attributes(c.Triple, c.Functions[0]); (processor != "") != isRead {
			t.Errorf("%s: the processor is %q, and LLVM reads the attribute: %v", c.Triple, processor, isRead)
		}
	}
}

func TestAFunctionsSubtargetHasItsAttributes(t *testing.T) {
	r := request("22", `define void @f() "target-cpu"="nehalem" "target-features"="+avx2,-popcnt" { ret void }`, "-mtriple=x86_64 -mattr=+bmi")
	c := captured(t, shared(t), r, capture.OK)
	s, err := shared(t).Subtarget(t.Context(), r.For(c, c.Functions[0]))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []compiler.Feature{
		{Name: "sse4.2", Enabled: true, Default: true},
		{Name: "avx", Enabled: true, Default: true, ByAttribute: true},
		{Name: "popcnt", ByAttribute: true},
		{Name: "bmi", Enabled: true, Because: "+bmi"},
	} {
		got := s.Features[slices.IndexFunc(s.Features, func(f compiler.Feature) bool { return f.Name == want.Name })]
		got.Description = ""
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

const scalableLoad = emptyFunction + `define void @wide(ptr %p) "target-features"="+sve" {
  store volatile i32 1, ptr %p
  %v = load volatile <vscale x 4 x i32>, ptr %p
  ret void
}
`

func TestRemarksThatAFlagAsksForAreLLCs(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, flags := range []string{"", "-O0 -pass-remarks-missed=gisel*", "-pass-remarks-analysis=prologepilog|asm-printer"} {
			r := request(llvm, scalableLoad, "-mtriple=aarch64 "+flags)
			toolchain, _ := shared(t).Toolchain(llvm)
			var want strings.Builder
			llc := exec.CommandContext(t.Context(), toolchain.Path, r.Flags...)
			llc.Stdin, llc.Stderr = strings.NewReader(scalableLoad), &want
			if err := llc.Run(); err != nil || (want.Len() == 0) != (flags == "") {
				t.Fatalf("llc %s: %v, %q", flags, err, want.String())
			}
			if got := captured(t, shared(t), r, capture.OK).Stderr; got != want.String() {
				t.Errorf("%s: got\n%s\nwant\n%s", flags, got, want.String())
			}
		}
	})
}

func TestCleaningLeavesStringsAlone(t *testing.T) {
	for _, data := range []string{"a\rb", "\x1b[m", "a\u00a0"} {
		global := "@g = constant [3 x i8] c\"" + data + "\""
		want := llcOutput(t, request("22", global, "-mtriple=x86_64"))
		for _, end := range []string{"\n", "\r\n", "\r"} {
			source := "; an odd \" quote" + end + global + end + "; \" another" + end
			if got := compiled(t, "22", source, "-mtriple=x86_64").Asm; got != want {
				t.Errorf("%q gives\n%s", source, got)
			}
			if got := strings.Count(compiler.CleanText([]byte(source)), "\n"); got != 3 {
				t.Errorf("%q has %d lines", source, got)
			}
		}
	}
}
