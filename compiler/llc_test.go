package compiler_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

func resolved(t *testing.T, spec string) toolchain.Toolchain {
	t.Helper()
	llvm, err := toolchain.Resolve(spec)
	if err != nil {
		t.Fatalf("%v; `make test` installs what the tests need", err)
	}
	return llvm
}

func compilerFor(t *testing.T, options compiler.Options, llvms ...string) *compiler.Compiler {
	t.Helper()
	options.LLVM = llvms
	c, err := compiler.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// noDAGsNote returns the one Note that says why there are no DAGs.
func noDAGsNote(t *testing.T, c *capture.Capture) string {
	t.Helper()
	notes := slices.DeleteFunc(slices.Clone(c.Diagnostics), func(d capture.Diagnostic) bool {
		return d.Severity != capture.Note || !strings.Contains(d.Message, "no DAGs")
	})
	if len(notes) != 1 || c.Origin != capture.FromLLC {
		t.Fatalf("origin %q, with the diagnostics %+v", c.Origin, c.Diagnostics)
	}
	return notes[0].Message
}

func TestExamplesOpenWithOnlyLLC14(t *testing.T) {
	old := resolved(t, "14")
	t.Setenv(toolchain.SearchPathVariable, old.Prefix)
	c := compilerFor(t, compiler.Options{})
	for _, name := range []string{"fdiv-denormals", "fma-f16", "gisel-combines", "lds-atomic", "sendmsg-rtn"} {
		t.Run(name, func(t *testing.T) {
			source := []byte(example(t, name))
			got, err := c.Capture(t.Context(), compiler.Request{Source: source, Flags: lit.RunLines(source)[0].Flags})
			if err != nil {
				t.Fatal(err)
			}
			if note := noDAGsNote(t, got); !strings.Contains(note, "llvm-22-dev") || got.LLVM != old.Version {
				t.Errorf("LLVM %s says %q", got.LLVM, note)
			}
			want, err := runPackagedLLC(t.Context(), old.LLC, t.TempDir(), litRun{RunLine: lit.RunLine{Flags: got.Flags}, source: source})
			if err != nil || want.disagreement(got) != "" {
				t.Error(err, want.disagreement(got))
			}
			stageOf(t, got, got.Functions[0].Name, capture.Input)
			if slices.Contains(got.Flags, "-mcpu=gfx1100") {
				unknown := func(d capture.Diagnostic) bool {
					return d.Severity == capture.Warning && strings.Contains(d.Message, "'gfx1100' is not a recognized processor")
				}
				if !slices.ContainsFunc(got.Diagnostics, unknown) {
					t.Errorf("no warning of the processor in %+v", got.Diagnostics)
				}
				return
			}
			stageOf(t, got, got.Functions[0].Name, "finalize-isel")
			stageOf(t, got, got.Functions[0].Name, capture.Asm)
		})
	}
}

func TestAnOldLLCsSelectorIsNotNamedAfterAnotherTarget(t *testing.T) {
	source := []byte("define i64 @f(i64 %x) {\n  ret i64 %x\n}\n")
	got, err := compilerFor(t, compiler.Options{}, "14").Capture(t.Context(), compiler.Request{Source: source, Flags: []string{"-mtriple=riscv64"}})
	if err != nil {
		t.Fatal(err)
	}
	if title := stageOf(t, got, "f", "isel").Title; !strings.Contains(title, "RISCV") {
		t.Errorf("the selector's stage is %q", title)
	}
}

func TestLLVMsThatGiveDAGsAreOfferedFirst(t *testing.T) {
	newer := brokenNewerTree(t)
	t.Setenv(toolchain.SearchPathVariable, strings.Join([]string{resolved(t, "14").Prefix, newer, resolved(t, "19").Prefix}, ":"))
	var names []string
	for _, offered := range compilerFor(t, compiler.Options{}).Toolchains() {
		names = append(names, offered.Name)
	}
	if want := []string{"19", "23", "14"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestNoReturnAtomicArrivesAfterLLC14(t *testing.T) {
	c := compilerFor(t, compiler.Options{}, "14", "22")
	side := func(llvm string) *capture.Capture {
		return captured(t, c, request(llvm, example(t, "lds-atomic"), "-mtriple=amdgcn -mcpu=gfx900 -global-isel"), capture.OK)
	}
	a, b := side("14"), side("22")
	const function, selector = "result_unused", "instruction-select"
	report := compare.Captures(a, b, compare.Options{FuncA: function, OpcodesOnly: true})
	if !slices.ContainsFunc(report.Functions[0].Stages, func(s compare.Stage) bool {
		return s.A == selector && s.B == selector && s.Differs
	}) {
		t.Errorf("%s does not differ in %+v", selector, report.Functions[0].Stages)
	}
	before, after := textOf(t, a, function, selector), textOf(t, b, function, selector)
	if !strings.Contains(before, "DS_ADD_RTN_U32_gfx9") || !strings.Contains(after, "DS_ADD_U32_gfx9") {
		t.Errorf("14 gives\n%s\n22 gives\n%s", before, after)
	}
}

func TestLLCFlagsAndFailures(t *testing.T) {
	c := compilerFor(t, compiler.Options{}, "14")
	const source = "define void @f(ptr %p) {\n  store i32 0, ptr %p\n  ret void\n}\n"
	got := captured(t, c, request("", source, "-mtriple=amdgcn -mcpu fiji -mattr=+xnack -mattr=-xnack -mcpu=gfx900 -print-after-all"), capture.OK)
	if want := strings.Fields("-mtriple=amdgcn -mattr=+xnack -mattr=-xnack -mcpu=gfx900 -print-after-all -opaque-pointers"); !slices.Equal(got.Flags, want) {
		t.Errorf("flags %q, want %q", got.Flags, want)
	}
	for _, row := range []struct {
		source, flags string
		status        capture.Status
		says          string
	}{
		{"define void @f() {\n  oops\n}", "", capture.InvalidInput, "expected instruction opcode"},
		{source, "-no-such-flag", capture.InvalidInput, "Unknown command line argument"},
		{source, "-mtriple=nonsense", capture.InvalidInput, "unable to get target"},
		{"declare i32 @llvm.amdgcn.workitem.id.x()\ndefine i32 @f() {\n %x = call i32 @llvm.amdgcn.workitem.id.x()\n ret i32 %x\n}", "-mtriple=x86_64", capture.Failed, "Cannot select"},
	} {
		if f := captured(t, c, request("", row.source, row.flags), row.status).Failure; !strings.HasPrefix(f.Message, row.says) {
			t.Errorf("%s: got %+v, want %q", row.flags, f, row.says)
		}
	}
	for flags, want := range map[string]string{"other.ll": `"other.ll"`, "--filetype obj": "-filetype=obj", "-o out.s": "-o writes"} {
		_, err := c.Capture(t.Context(), request("", source, flags))
		if refused, ok := errors.AsType[*compiler.RefusedError](err); !ok || !strings.Contains(refused.Reason, want) {
			t.Errorf("%s: got %v", flags, err)
		}
	}
	small := compilerFor(t, compiler.Options{Memory: 24 << 20}, "14")
	captured(t, small, request("", strings.ReplaceAll(slowSource(), "256 x", "4096 x"), "-mtriple=amdgcn"), capture.TooLarge)
}

func TestSubtargetOfAPlainLLC(t *testing.T) {
	c := compilerFor(t, compiler.Options{}, "14")
	const source = `target triple = "amdgcn-amd-amdhsa"`
	for _, source := range []string{source, bitcodeOf(t, "14", source)} {
		s, err := c.Subtarget(t.Context(), request("", source, "-mcpu=gfx900 -mattr=+xnack"))
		if err != nil {
			t.Fatal(err)
		}
		on := slices.DeleteFunc(slices.Clone(s.Features), func(f compiler.Feature) bool { return !f.Enabled })
		if !s.Unknown || s.Triple != "amdgcn-amd-amdhsa" || !slices.Contains(s.Processors, "gfx900") || len(s.Features) < 100 || len(on) != 1 || on[0].Because != "+xnack" {
			t.Errorf("got %s with %v, and %+v on", s.Triple, s.Processors, on)
		}
		if !slices.ContainsFunc(s.Targets, func(target compiler.Target) bool { return target.Name == "x86-64" && target.Triple == "x86_64" }) {
			t.Errorf("targets %+v", s.Targets)
		}
	}
}

func TestOfTwoTriplesTheLastCounts(t *testing.T) {
	r := compiler.Request{Source: []byte("target triple = \"x86_64\"\ntarget triple = \"riscv64\"\n"), Flags: []string{"-stop-before=pre-isel-intrinsic-lowering"}}
	c := compilerFor(t, compiler.Options{}, "14")
	if got := captured(t, c, r, capture.OK); got.Triple != "riscv64" || !strings.Contains(got.Asm, `"riscv64"`) {
		t.Errorf("the triple is %q, of:\n%s", got.Triple, got.Asm)
	}
}

// No packaged llc has assertions, so a stand-in replays a log of one.
func TestLLCWithAssertions(t *testing.T) {
	dir := t.TempDir()
	header, program := filepath.Join(dir, "log.h"), filepath.Join(dir, "llc")
	if err := os.WriteFile(header, fmt.Appendf(nil, "#define LOG %q\n", readText(t, "internal/logs/testdata/two-funcs-gfx900.log")), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), resolved(t, "22").CXX, "-include", header, "-xc", "testdata/standin/llc.c", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	c := compilerFor(t, compiler.Options{}, program)
	for flags, status := range map[string]capture.Status{"": capture.OK, "-crash": capture.Crashed, "-flood": capture.TooLarge} {
		got := captured(t, c, request("", "", flags), status)
		if len(got.Functions) != 2 || got.LLVM != "21.1.8" || !strings.Contains(fmt.Sprint(got.Diagnostics), "no steps, lineage or names, because the probe needs") {
			t.Fatalf("%s: got %d functions of LLVM %s, and %+v", flags, len(got.Functions), got.LLVM, got.Diagnostics)
		}
		if trace := stageOf(t, got, got.Functions[0].Name, capture.Trace).DAGs[0].Trace; len(trace) == 0 {
			t.Errorf("%s: the trace is empty", flags)
		}
	}
	captured(t, compilerFor(t, compiler.Options{Timeout: 100 * time.Millisecond}, program), request("", "", "-hang"), capture.Timeout)
}

func bitcodeOf(t *testing.T, llvm, source string) string {
	t.Helper()
	assemble := exec.CommandContext(t.Context(), filepath.Join(resolved(t, llvm).Prefix, "bin", "llvm-as"))
	assemble.Stdin = strings.NewReader(source)
	bitcode, err := assemble.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(bitcode)
}

func TestStagesOfMIRAndBitcode(t *testing.T) {
	const target, source = "-mtriple=amdgcn -mcpu=gfx900 ", addSource
	c := compilerFor(t, compiler.Options{}, "22", "19", "14")
	for _, llvm := range []string{"22", "19", "14"} {
		t.Run("LLVM"+llvm, func(t *testing.T) {
			mir := captured(t, c, request(llvm, source, target+"-global-isel -stop-after=irtranslator"), capture.OK).Asm
			for _, row := range []struct {
				source, flags string
				kind          capture.Kind
				input, stage  string
				holds         string
			}{
				{mir, "-run-pass=legalizer,regbankselect", capture.KindMIR, "_(s32) = G_ADD", "regbankselect", "vgpr(s32) = G_ADD"},
				{mir, "-global-isel -start-before=legalizer", capture.KindMIR, "G_ADD", capture.Asm, "v_add_u32"},
				{mir, "-global-isel -start-after=irtranslator -stop-after=instruction-select", capture.KindMIR, "G_ADD", "instruction-select", "V_ADD_U32"},
				{bitcodeOf(t, llvm, source), "", capture.KindIR, "%sum = add", "finalize-isel", "V_ADD_U32"},
			} {
				got := captured(t, c, request(llvm, row.source, target+row.flags), capture.OK)
				if first := got.Function("f").Stages[0]; first.Name != capture.Input || first.Kind != row.kind || !strings.Contains(first.Text, row.input) {
					t.Errorf("%s: the first stage is %+v", row.flags, first)
				}
				if text := textOf(t, got, "f", row.stage); !strings.Contains(text, row.holds) {
					t.Errorf("%s: %s is\n%s", row.flags, row.stage, text)
				}
			}
		})
	}
}

func TestPlainLLCNamesTheNewPassManagersPassesAsTheProbeDoes(t *testing.T) {
	plain := ownTree(t)
	must(t, os.Remove(filepath.Join(plain, "bin/llvm-config")))
	c := compilerFor(t, compiler.Options{}, "22", plain)
	const target = "-mtriple=amdgcn -mcpu=gfx900 "
	mir := captured(t, c, request("22", addSource, target+"-stop-after=finalize-isel"), capture.OK).Asm
	for flags, source := range map[string]string{"-enable-new-pm -stop-after=si-fold-operands": addSource, "-passes=si-fold-operands,dead-mi-elimination": mir} {
		names := func(llvm string, origin capture.Origin) (names []string) {
			got := captured(t, c, request(llvm, source, target+flags), capture.OK)
			if got.Origin != origin {
				t.Fatalf("%s ran through %q", llvm, got.Origin)
			}
			for _, s := range got.Function("f").Stages {
				// llc prints nothing after a verifier.
				if s.Kind != capture.KindDAG && s.Kind != capture.KindTrace && !strings.Contains(s.Title, "Verifier") {
					names = append(names, s.Name)
				}
			}
			return names
		}
		got, want := names(plain, capture.FromLLC), names("22", capture.FromProbe)
		if !slices.Equal(got, want) || got[0] != capture.Input || !slices.Contains(got, "si-fold-operands") {
			t.Errorf("%s: llc gives\n%v\nand the probe\n%v", flags, got, want)
		}
	}
}
