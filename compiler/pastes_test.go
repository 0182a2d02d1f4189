package compiler_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

func readPaste(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "pastes", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// pasted compiles a text as every command does, with the user's flags, and returns all that is said of it too.
func pasted(t *testing.T, text, flags string) (c *capture.Capture, said string) {
	t.Helper()
	run, err := lit.Choose([]byte(text), lit.Default, strings.Fields(flags))
	if err != nil {
		t.Fatal(err)
	}
	r, err := compiler.RequestFor([]byte(text), run)
	if err == nil {
		c, err = shared(t).Capture(t.Context(), r)
	}
	if err != nil {
		t.Fatal(err)
	}
	said = strings.Join(run.Notes, "") + notes(c)
	if c.Failure != nil {
		said += c.Failure.Message
	}
	return c, said
}

func wantAll(t *testing.T, name, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", name, want, got)
		}
	}
}

func TestPastedReports(t *testing.T) {
	const gfx1100 = "-mtriple=amdgcn -mcpu=gfx1100 -O2"
	for _, tc := range []struct {
		file, own string
		status    capture.Status
		flags     string
		line      int      // of the first function, or of the failure
		said      []string // or in the assembly
	}{
		{"waitcnt-issue.md", "", capture.OK, "-O3 -mcpu=gfx942", 6, []string{"amdhsa--gfx942", "IR from lines 4-27", "command on line 33"}},
		{"waitcnt-issue.md", "-mcpu=gfx90a", capture.OK, "-O3 -mcpu=gfx90a", 6, []string{"amdhsa--gfx90a"}},
		{"command-comment.ll", "", capture.OK, gfx1100, 3, []string{"v_fma_f32", "command on line 1"}},
		{"command-above.ll", "", capture.OK, gfx1100, 3, []string{"v_fma_f32", "IR from lines 3-7"}},
		{"transcript.console", "", capture.Failed, "-O2 -mcpu=generic", 5, []string{"Cannot select: intrinsic", "line 10 is reproduced by LLVM 22"}},
		{"transcript.console", "-mattr=+crc", capture.OK, "-O2 -mcpu=generic -mattr=+crc", 4, []string{"not reproduced: LLVM 22", "LLVM 19 compiles this"}},
		{"bare-body.ll", "-mtriple=riscv64", capture.OK, "-mtriple=riscv64", 1, []string{"tail\thelper", "Declared @helper", "Dropped !tbaa", "attributes #3, #5"}},
		{"mir-body-only.mir", "-mtriple=amdgcn -mcpu=gfx900", capture.OK, "-x=mir -mtriple=amdgcn -mcpu=gfx900", 1, []string{"v_add_u32_e32 v0, v0, v1", "Wrapped the MIR"}},
		{"mir-body-only.mir", "", capture.InvalidInput, "-x=mir", 2, []string{"names no target", "-mtriple="}},
		{"mir-no-final-newline.mir", "", capture.OK, "-x=mir -mtriple=amdgcn -mcpu=gfx1010 -run-pass=machine-cp", 3, []string{"V_ADD_U32_e32", "last newline"}},
		{"zero-width-space.ll", "", capture.OK, "", 1, []string{"\npin:", "invisible"}},
	} {
		c, said := pasted(t, readPaste(t, tc.file), tc.own)
		if c.Status != tc.status || llcflags.Join(c.Flags) != tc.flags {
			t.Errorf("%s %s: got %s with %q: %s", tc.file, tc.own, c.Status, c.Flags, said)
			continue
		}
		wantAll(t, tc.file, said+c.Asm, tc.said...)
		if c.Failure != nil && c.Failure.Line != tc.line || c.Failure == nil && c.Functions[0].Line != tc.line {
			t.Errorf("%s %s: want line %d, got %+v", tc.file, tc.own, tc.line, c.Failure)
		}
	}
}

func TestAVerifiersDump(t *testing.T) {
	dump := readPaste(t, "verifier-dump.log")
	c, said := pasted(t, dump, "")
	wantAll(t, "the dump", said, "Using an undefined physical register", "instruction: $vgpr0 = V_ADD_U32_e32", "operand 2:   $vgpr2")
	f := c.Function("add_stale")
	if c.Origin != capture.FromLog || f == nil || c.Failure.Function != f.Name || f.Stage(c.Failure.Pass) == nil || f.Stage(c.Failure.Pass).Title != "Machine Copy Propagation Pass" {
		t.Errorf("got %+v", c.Failure)
	}
	e := explained(t, compiler.Request{Source: []byte(dump)}, why.Question{})
	wantAll(t, "why", e.Problem+e.Subject, "after machine-copy-propagation-pass: Using an undefined physical register, in operand 2, $vgpr2.", "V_ADD_U32_e32")
	// Beside the MIR that it came from, the reason tells whether it is reproduced.
	mir := strings.NewReplacer("# RUN:", "#", ", $vgpr2\n", "\n").Replace(readPaste(t, "mir-no-final-newline.mir"))
	report := "```\n" + mir + "\n```\n```\n" + dump + "```\n"
	_, said = pasted(t, report, "")
	wantAll(t, "the report", said, "is reproduced by LLVM 22")
	_, said = pasted(t, strings.Replace(report, "Using an undefined physical register", "Too few operands", 1), "")
	wantAll(t, "another reason", said, "is not reproduced")
}

func TestAReportThatOnlyAnotherLLVMReproduces(t *testing.T) {
	const report = "$ cat a.ll\ndefine void @f(ptr captures(none) %p) {\n  ret void\n}\n$ llc a.ll\nllc: error: llc: a.ll:1:20: error: expected ')' at end of argument list\n"
	c, said := pasted(t, report, "")
	wantAll(t, "the report", said, "not reproduced: LLVM 22", "It is reproduced by LLVM 19.")
	if d := c.Diagnostics[len(c.Diagnostics)-1]; d.LLVM != "19" {
		t.Errorf("got %+v", d)
	}
}

// Each fragment gives the code of the whole module.
func TestFragments(t *testing.T) {
	for name, tc := range map[string]struct{ flags, fragment, rest string }{
		"calls": {"-mtriple=aarch64", `define float @f(ptr %p, <2 x i32> %v) personality ptr @person {
  %a = call fastcc noundef range(i32 0, 9) i32 @"a b"(ptr nonnull align 4 dereferenceable(8) %p, <2 x i32> <i32 1, i32 2>, { i8, i8 } zeroinitializer)
  %b = call i32 (ptr, ...) @printf(ptr @text, i32 %a)
  %c = invoke float @sqrtf(float 2.0) to label %ok unwind label %bad
ok:
  ret float %c
bad:
  %l = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %l
}
`, `@text = external global i8
declare fastcc i32 @"a b"(ptr, <2 x i32>, { i8, i8 })
declare i32 @printf(ptr, ...)
declare float @sqrtf(float)
declare i32 @person(...)
`},
		"globals": {"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", `define linkonce_odr void @f(i64 %i) comdat {
  %p = getelementptr inbounds [4 x i64], ptr addrspace(4) @table, i64 0, i64 %i
  %v = load i64, ptr addrspace(4) %p
  store volatile i64 %v, ptr addrspace(1) @out
  ret void
}
`, "$f = comdat any\n@table = external addrspace(4) global [4 x i64]\n@out = external addrspace(1) global i64\n"},
	} {
		got, said := pasted(t, tc.fragment, tc.flags)
		if want := llcOutput(t, request("22", tc.fragment+tc.rest, tc.flags)); got.Asm != want {
			t.Errorf("%s: %s\ngot\n%s\nwant\n%s", name, said, got.Asm, want)
		}
	}
	const debugInfo = `define i32 @f(ptr %p) !dbg !5 {
    #dbg_value(ptr %p, !7, !DIExpression(), !8)
  call void @llvm.dbg.value(metadata ptr %p, metadata !7, metadata !DIExpression()), !dbg !8
  %v = load i32, ptr %p, !dbg !8, !range !1, !tbaa !2
  %w = and i32 %v, 255
  ret i32 %w, !dbg !8
}
!llvm.dbg.cu = !{!0}
!1 = !{i32 0, i32 9}
!2 = !{!3, !3, i64 0}
`
	if c, said := pasted(t, debugInfo, "-mtriple=riscv32"); c.Status != capture.OK || !strings.Contains(compiler.CleanText([]byte(debugInfo)), "!range !1") {
		t.Errorf("all but the range must be dropped: %s", said)
	}
	const body = "```\nliveins: $edi\n%0:gr32 = COPY $edi\n$eax = OOPS %0\n```\n"
	for text, line := range map[string]int{body: 4, "bb.0.entry:\n  %0:gr32 = MOV32ri 1\n  OOPS": 3, "  name: f\n  body: |\n    bb.0:\n      OOPS\n": 4} {
		if c, said := pasted(t, text, "-mtriple=x86_64"); c.Failure == nil || c.Failure.Line != line || !strings.Contains(said, "name 'OOPS'") {
			t.Errorf("%q: want the slip on line %d, got %+v", text, line, c.Failure)
		}
	}
}

func TestWhatIsNotPlainIsNamed(t *testing.T) {
	const empty = "define void @f() {\n  ret void\n}\n"
	for _, tc := range []struct{ text, flags, want string }{
		{"define void @f(ptr %p) {\n  %a = getelementptr %struct.S, ptr %p, i64 1\n  ret void\n}", "", "does not define %struct.S,"},
		{"define void @f() {\n  store i32 1, ptr addrspace(3) @lds\n  ret void\n}", "-mtriple=amdgcn", "does not define @lds,"},
		{"define i64 @f() {\n  %a = call i64 @llvm.read_register.i64(metadata !0)\n  ret i64 %a\n}", "", "does not define !0,"},
		{"%a = add i32 %x, 1\n%b = mul i32 %a, %a\n", "", "put them in a `define`"},
		{"%0:gr32 = COPY $edi\n", "-mtriple=x86_64", "`bb.0:`"},
		{"#[no_mangle]\npub fn twice(x: i32) -> i32 {\n    x + x\n}\n", "", "rustc -O --crate-type=lib --emit=llvm-ir"},
		{"Slow:\n```rust\nstruct A { x: u8 }\nfn main() {}\n```\n", "", "This is Rust"},
		{"export fn twice(x: i32) i32 {\n    return x + x;\n}\n", "", "-femit-llvm-ir"},
		{"func.func @f() {\n  return\n}\n", "", "mlir-translate"},
		{"See https://godbolt.org/z/a for it.", "", "opens no links"},
		{empty, "-march=znver4", "give -mcpu=znver4"},
		{empty, "-march=armv8.2-a+sve", "-mtriple=aarch64 -mattr=+v8.2a,+sve"},
		{empty, "-mavx2", "-mattr=+avx2"},
		{empty, "-Os", "optsize"},
		{empty, "-ffast-math", "the flag fast"},
	} {
		if c, said := pasted(t, tc.text, tc.flags); c.Status != capture.InvalidInput || !strings.Contains(said, tc.want) {
			t.Errorf("%q %s: want %q, got %s: %s", tc.text, tc.flags, tc.want, c.Status, said)
		}
	}
}

func TestSourceCodeWithItsClangCommand(t *testing.T) {
	const report = "This needs no shift:\n```c\nlong f(long *p, long i) {\n  return p[i];\n}\n```\n```\n> bin/clang -O2 --target=riscv64 -march=rv64gc_zba -flto -c a.c\n```\n"
	c, said := pasted(t, report, "")
	wantAll(t, "the report", said+c.Asm, "sh3add", "source code from lines 3-5", "Left out: -flto")
	if len(c.Functions) != 1 || c.Functions[0].Line != 3 {
		t.Errorf("got %+v", c.Functions)
	}
}
