package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
)

func subtarget(t *testing.T, source, flags string) *compiler.Subtarget {
	t.Helper()
	s, err := shared(t).Subtarget(t.Context(), request("22", source, flags))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSubtargetSettlesTheTripleAsACompileDoes(t *testing.T) {
	const named = "; target triple = \"mips\"\r\ntarget triple = \"riscv64-unknown-elf\"\r\n"
	for _, row := range [][2]string{
		{"", ""},
		{named, ""},
		{bitcode(t, "22", named), ""},
		{named, "-mtriple aarch64-linux"},
		{named, "-march=riscv32"},
	} {
		if got, want := subtarget(t, row[0], row[1]).Triple, compiled(t, "22", row[0], row[1]).Triple; got != want || got == "" {
			t.Errorf("%q with %q: %q, want %q", row[0], row[1], got, want)
		}
	}
	halfTyped := subtarget(t, named+"define i32 @", "-globa -mcpu")
	if halfTyped.Triple != "riscv64-unknown-elf" || !slices.Contains(halfTyped.Processors, "sifive-u74") {
		t.Errorf("%s has %v", halfTyped.Triple, halfTyped.Processors)
	}
	if halfTyped != subtarget(t, named+"define i32 @f", "") {
		t.Error("typing in the source missed the cache")
	}
	if unknown := subtarget(t, "", "-mtriple=nonesuch"); len(unknown.Targets) == 0 || unknown.Features != nil {
		t.Errorf("%+v", unknown)
	}
}

func TestEveryTargetsTripleCompiles(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		s, err := shared(t).Subtarget(t.Context(), request(llvm, "", ""))
		if err != nil || len(s.Targets) < 10 {
			t.Fatal(s, err)
		}
		for _, target := range s.Targets {
			t.Run(target.Name, func(t *testing.T) { compiled(t, llvm, "define void @f() { ret void }", "-mtriple="+target.Triple) })
		}
	})
}

func TestFeatureStates(t *testing.T) {
	const gfx1100, x86 = "-mtriple=amdgcn -mcpu=gfx1100 ", "-mtriple=x86_64 "
	type feature = compiler.Feature
	for _, row := range []struct {
		flags string
		want  feature
	}{
		{gfx1100, feature{Name: "real-true16", Enabled: true, Default: true}},
		{gfx1100, feature{Name: "gfx12-insts"}},
		// The code generator turns this on, and no table does.
		{gfx1100, feature{Name: "promote-alloca", Enabled: true, Default: true}},
		{gfx1100 + "-mattr=-gfx11-insts", feature{Name: "gfx11-insts", Default: true, Because: "-gfx11-insts"}},
		{gfx1100 + "-mattr=-gfx11-insts,-dpp", feature{Name: "gfx11", Default: true, Because: "-gfx11-insts"}},
		{x86 + "-mattr=avx2,,+nonesuch -mattr +avx512f", feature{Name: "avx", Enabled: true, Because: "+avx2"}},
		{x86 + "-mattr=+avx2,-avx", feature{Name: "avx2"}},
		{x86 + "-mattr=+avx2,-avx,+fma", feature{Name: "avx", Enabled: true, Because: "+fma"}},
		// The code generator aborts on this pair, so the tables answer.
		{x86 + "-mcpu=i686 -mattr=+avx", feature{Name: "avx", Enabled: true, Because: "+avx"}},
	} {
		features := subtarget(t, "", row.flags).Features
		i := slices.IndexFunc(features, func(f feature) bool { return f.Name == row.want.Name })
		if i < 0 || strings.TrimSpace(features[i].Description) == "" {
			t.Fatalf("%s: no described feature %s", row.flags, row.want.Name)
		}
		row.want.Description = features[i].Description
		if features[i] != row.want {
			t.Errorf("%s: %+v, want %+v", row.flags, features[i], row.want)
		}
	}
}
