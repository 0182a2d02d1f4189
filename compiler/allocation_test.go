package compiler_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

func TestEachSpillLeadsToItsValueAndPeak(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		a := assemblyOf(t, llvm, readText(t, "testdata/spills.ll"), amdhsa+"gfx906", "k")
		// The loads on lines 5 to 8 come in order, and a spill stores the one before it.
		line, spills := 4, 0
		for _, in := range a.lines {
			if strings.Contains(in.Text, "global_load_dwordx4") {
				line++
			} else if strings.Contains(in.Text, "Spill") {
				spills++
				account := spellAccount(a.Instruction(in.ID))
				if !regexp.MustCompile(fmt.Sprintf(`^spill,.*\nThe value: global_load_dwordx4 .* line %d\nThe peak: .*17 VGPRs live, over the limit of 12`, line)).MatchString(account) {
					t.Errorf("%s, after the load of line %d:\n%s", in.Text, line, account)
				}
			}
		}
		if spills == 0 {
			t.Error("nothing is spilled")
		}
		for _, account := range a.accounts("Reload") {
			if !strings.HasPrefix(account, "reload,") || !strings.Contains(account, "is spilled") {
				t.Error(account)
			}
		}
		a.requireAccount(t, "Spill", "is evicted from $vgpr", "Made for it: buffer_load_dword [reload]")
	})
}

// The rewriter is the oracle: it puts each register's last assignment into the instructions.
func TestAssignmentsAreThoseOfTheRewriter(t *testing.T) {
	a := assemblyOf(t, "22", readText(t, "testdata/spills.ll"), amdhsa+"gfx906", "k")
	last, assigned := a.f.Allocation[len(a.f.Allocation)-1].Stage, map[string]string{}
	for _, d := range a.f.Allocation {
		if d.Kind == capture.Assigned {
			assigned[d.Register] = d.Physical
		}
	}
	rewritten := map[int]string{}
	for _, line := range a.f.Lines(a.f.Stage(strings.Replace(last, "greedy", "virtregrewriter", 1))) {
		rewritten[line.ID] = line.Text
	}
	checked := 0
	for _, line := range a.f.Lines(a.f.Stage(last)) {
		if line.ID == 0 {
			continue
		}
		for _, register := range syntax.ParseInstruction(line.Text).Defs {
			if text, isKept := rewritten[line.ID]; isKept {
				if checked++; !strings.Contains(text, assigned[register]+" = ") || assigned[register] == "" {
					t.Errorf("%s is said to be in %q: %s", register, assigned[register], text)
				}
				if summary := a.Register(register).Summary; !strings.HasPrefix(summary, register+" is assigned $vgpr") {
					t.Error(summary)
				}
			}
		}
	}
	if checked < 5 {
		t.Errorf("only %d registers were checked", checked)
	}
}

func TestSplitsSpillsAndRematerializationElsewhere(t *testing.T) {
	a := assemblyOf(t, "22", readText(t, "testdata/spills.ll"), amdhsa+"gfx908", "k")
	a.requireAccount(t, "v_accvgpr_write", "split,", "is split into", "is assigned $agpr", "The value: global_load_dwordx4")

	a = assemblyOf(t, "22", readText(t, "testdata/spills.ll"), amdhsa+"gfx1030", "k")
	a.requireAccount(t, "s_clause", "no account")
	if accounts := strings.Join(a.accounts("Folded"), ""); strings.Contains(accounts, "No recorded decision") {
		t.Error(accounts)
	}

	const source = `define double @f(double %x, ptr %p) {
  %y = fmul double %x, %x
  store volatile double 2.5, ptr %p
  %a = fadd double %y, 1.5
  call void @g(double %a)
  %b = fadd double %y, 1.5
  %c = fdiv double 1.5, %b
  %d = fadd double %c, %y
  ret double %d
}
declare void @g(double)`
	a = assemblyOf(t, "22", source, "-mtriple=x86_64", "f")
	a.requireAccount(t, "Spill", "spill, inferred false", "The value: mulsd", "within the limit")
	a.requireAccount(t, "movsd", "rematerialization,", "is rematerialized as")
	a = assemblyOf(t, "22", source, "-mtriple=x86_64 -O0", "f")
	a.requireAccount(t, "Spill", "No recorded decision")
}

func TestWhyOffersAttributesThatHelp(t *testing.T) {
	figure := func(figures compare.Figures, name string) int {
		return figures[slices.IndexFunc(figures, func(f compare.Figure) bool { return f.Name == name })].Value
	}
	spills := readText(t, "testdata/spills.ll")
	// With the default size of a work-group, a kernel has 64 VGPRs here.
	wide := strings.NewReplacer("<4 x i32>", "<16 x i32>", " #0 {", " {", `attributes #0 = { "amdgpu-num-vgpr"="12" }`, "").Replace(spills)
	for _, test := range []struct{ source, want string }{
		{spills, `without "amdgpu-num-vgpr"="12"`},
		{wide, `with "amdgpu-flat-work-group-size"="1,512"`},
	} {
		r := request("22", test.source, amdhsa+"gfx906")
		e := explained(t, r, why.Question{})
		if len(e.Attributes) != 1 || e.Attributes[0].Change != test.want || figure(e.Figures, "spills") == 0 {
			t.Fatalf("want only: %s", test.want)
		}
		fix := e.Attributes[0]
		r.Source = []byte(syntax.WithLines(test.source, fix.Lines))
		if asm := llcOutput(t, r); strings.Contains(asm, "Spill") || figure(fix.Figures, "spills") != 0 || !strings.Contains(asm, fmt.Sprintf("NumVgprs: %d\n", figure(fix.Figures, "VGPRs"))) {
			t.Errorf("%s gives %v, but llc:\n%s", fix.Change, fix.Figures, asm)
		}
	}
}
