package compiler_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

func sourceRequest(text, llc, clang string) compiler.Request {
	r := request("22", text, llc)
	if clang != "" {
		r.Flags = append(r.Flags, llcflags.ClangFlag(clang))
	}
	return r
}

func jsonOf(t *testing.T, c *capture.Capture) string {
	t.Helper()
	var text strings.Builder
	if err := capture.WriteJSON(&text, c); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestLanguageOfSourceCode(t *testing.T) {
	for text, want := range map[string]string{
		"int f(int x) { return x; }":                                       "c",
		"/* Adds.\n @param x\n--- */\nuint32_t f(uint32_t x) {\n}":         "c",
		"// std::sort is no kernel void\n#define N 4\nchar *s = \"a::b\";": "c",
		"```c\nstatic float\nf(void);\nint g(void);\n```":                  "c",
		"#include <regex>\n":                                               "c++",
		"template <int N> int f() { return N; }":                           "c++",
		"// clang++ -O2\nint f();":                                         "c++",
		"// clang-format off\nint f();":                                    "c",
		"__kernel void k(__global int *p) {}":                              "cl",
		"float f(global const float4 *p) { return p->x; }":                 "cl",
		"template <class T> __global__ void k(T *p) {}":                    "hip",
		"; int f() {\ndefine void @f() {\n  ret void\n}":                   "",
		"// a slip\ndefin i32 @f(i32 %x) {":                                "",
		"# if it is MIR\n---\nname: f":                                     "",
		"Could someone look at this (please)":                              "",
	} {
		if got := compiler.Language([]byte(text), nil); got != want {
			t.Errorf("%q is taken for %q, want %q", text, got, want)
		}
	}
	if got := compiler.Language([]byte("define void @f() {"), []string{"-clang=-x c"}); got != "" {
		t.Errorf("IR is taken for %q under a flag that is left over", got)
	}
}

func TestLineageReachesTheSourceThroughInlining(t *testing.T) {
	const text = `static float mac(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
static float third(float x) {
  return x / 3;
}
kernel void k(global float *p) {
  float x = mac(p[1], p[2], p[3]);
  p[0] = third(x);
}
`
	r := sourceRequest(text, "", "")
	r.Detailed, r.Wanted, r.Line = true, capture.Only(), 1
	c := captured(t, shared(t), r, capture.OK)
	f := c.FunctionAt(1)
	if f == nil || f.Name != "k" || f.Line != 5 || !f.Detailed || !strings.HasPrefix(strings.Split(c.Clang.IR, "\n")[f.IRLine-1], "define ") {
		t.Fatalf("the function of line 1 is %+v", f)
	}
	graph := lineage.New(f)
	for opcode, want := range map[string]struct {
		lines   []int
		primary int
		told    string
	}{
		"v_fmac_f32":  {[]int{1, 6}, 6, "Written on line 1 in mac, inlined at line 6"},
		"v_ldexp_f32": {[]int{3, 7}, 3, "Written on line 3 in third, inlined at line 7"},
	} {
		asm := f.Lines(f.Stage(capture.Asm))
		at := slices.IndexFunc(asm, func(line capture.Line) bool { return strings.Contains(line.Text, opcode) })
		if at < 0 {
			t.Fatalf("no %s in\n%s", opcode, f.Assembly())
		}
		v := lineage.ValueOn(capture.KindAsm, asm[at].ID)
		if told := graph.Tell(graph.History(v)[0]); told != want.told || graph.SourceLine(v) != want.primary {
			t.Errorf("%s: %q and line %d, want %+v", opcode, told, graph.SourceLine(v), want)
		}
		for line := 1; line <= 8; line++ {
			if is := graph.Kin(lineage.OnLine(f, line)...).Has(v); is != slices.Contains(want.lines, line) {
				t.Errorf("line %d leads to %s: %v", line, opcode, is)
			}
		}
	}

	// The same IR, now as the input, brings its own debug info.
	forked := r.AsIR(c)
	forked.Line, forked.Wanted = 0, capture.Only("k")
	f = captured(t, shared(t), forked, capture.OK).Function("k")
	line := 1 + slices.IndexFunc(strings.Split(c.Clang.IR, "\n"), func(text string) bool { return strings.Contains(text, "@llvm.fma.f32(float %") })
	graph = lineage.New(f)
	want := fmt.Sprintf("Written on line %d, from <stdin>:1 in mac, inlined at <stdin>:6", line)
	if told := graph.Tell(graph.History(lineage.OnLine(f, line)[0])[0]); told != want {
		t.Errorf("got %q, want %q", told, want)
	}
}

func TestErrorsOfSourceCodeHaveItsLines(t *testing.T) {
	c := captured(t, shared(t), sourceRequest("#warning old\nint f(int x) {\n  return y;\n}\nint g() { return z; }\n", "", ""), capture.InvalidInput)
	if f := c.Failure; f.Line != 3 || f.Column != 10 || f.Message != "use of undeclared identifier 'y'" {
		t.Errorf("the failure is %+v", f)
	}
	if d := c.Diagnostics; len(d) != 2 || d[0].Severity != capture.Warning || d[0].Line != 1 || d[1].Severity != capture.Error || d[1].Line != 5 {
		t.Errorf("the diagnostics are %+v", d)
	}
	c = captured(t, shared(t), sourceRequest("#include <utility>\n\nvoid f(const int &a) {\n  std::pair<void, int> p;\n}\n", "", ""), capture.InvalidInput)
	if f := c.Failure; f.Line != 4 || !strings.HasPrefix(f.Message, "bits/stl_pair.h:") {
		t.Errorf("an error in a template is %+v", f)
	}
	c = captured(t, shared(t), sourceRequest("int x;", "-mcpu=nothing", ""), capture.InvalidInput)
	if !strings.Contains(c.Failure.Message, "nothing") {
		t.Errorf("an unknown processor gives %+v", c.Failure)
	}
	// This one is the backend's.
	c = captured(t, shared(t), sourceRequest("void g(void) __attribute__((error(\"no\")));\nint f(int x) {\n  g();\n  return x;\n}\n", "", ""), capture.Failed)
	if f := c.Failure; f.Function != "f" || f.Line != 3 || !strings.Contains(strings.Split(c.Clang.IR, "\n")[f.IRLine-1], "call void @g") {
		t.Errorf("the backend's failure is %+v", f)
	}
}

func TestBuiltinsResolveOrAreSaid(t *testing.T) {
	for _, test := range []struct{ text, llc, unresolved string }{
		{text: "kernel void k(global float *p) { *p = tanh(*p); }"},
		{text: "__global__ void k(float *p) { p[threadIdx.x] = tanhf(*p); }"},
		{text: "#define __global__ __attribute__((global))\nstruct float4 { int own; };\n__global__ void k(float4 *p) { p->own = 1; }"},
		{text: "float helper(float);\nkernel void k(global float *p) { p[get_global_id(0)] = helper(1); }", unresolved: "Unresolved: helper. "},
		{text: "kernel void k(global int *p) { p[get_global_id(0)] = 1; }", llc: "-mtriple=x86_64", unresolved: "Unresolved: get_global_id. "},
	} {
		c := captured(t, shared(t), sourceRequest(test.text, test.llc, ""), capture.OK)
		said := ""
		if i := slices.IndexFunc(c.Diagnostics, func(d capture.Diagnostic) bool { return d.Kind == capture.Unresolved }); i >= 0 {
			said = c.Diagnostics[i].Message
		}
		if hasCall := strings.Contains(c.Asm, "s_swappc") || strings.Contains(c.Asm, "callq"); !strings.HasPrefix(said, test.unresolved) || hasCall != (said != "") || hasCall != (test.unresolved != "") {
			t.Errorf("%q: it has a call: %v, and says %q", test.text, hasCall, said)
		}
	}
}

func TestTogglesDriveClangAndStayToggles(t *testing.T) {
	r := sourceRequest("#ifndef __AVX2__\n#error no AVX2\n#endif\nint f(void) { return 1; }", "-mtriple=x86_64 -mattr=+avx2", "")
	c := captured(t, shared(t), r, capture.OK)
	s, err := shared(t).Subtarget(t.Context(), r.For(c, c.Functions[0]))
	if err != nil {
		t.Fatal(err)
	}
	if f := s.Features[slices.IndexFunc(s.Features, func(f compiler.Feature) bool { return f.Name == "avx2" })]; !f.Enabled || f.Default {
		t.Errorf("got %+v, want a feature that the user switched on", f)
	}
}

func TestAClientsSourceRevealsNoFile(t *testing.T) {
	const secret = "swordfish"
	dir := writeFiles(t, map[string]string{"present.h": secret})
	for _, pattern := range []string{
		`#include "%s"`, `#include </usr/include/../..%s>`, `#include ".%s"`, `#include "/proc/self/root%s"`, "char s[] = {\n#embed \"%s\"\n};",
		"#if __has_include(\"%s\")\n#error there\n#endif", "#if __has_embed(\"%s\")\n#error there\n#endif", `#pragma GCC dependency "%s"`,
		`asm(".incbin \"%s\"");`, `void f(void) { asm(".include \"%s\""); }`, "#line 1 \"%s\"\nint x = y;",
	} {
		var answers []string
		for _, name := range []string{"present.h", "missing.h"} {
			c, err := shared(t).Capture(t.Context(), sourceRequest("int first;\n"+fmt.Sprintf(pattern, filepath.Join(dir, name)), "", ""))
			if err != nil {
				t.Fatal(err)
			}
			c = new(*c)
			c.Clang, c.Functions = nil, nil // These have a checksum of the source.
			answers = append(answers, strings.ReplaceAll(jsonOf(t, c), name, "NAME"))
		}
		if answers[0] != answers[1] || strings.Contains(answers[0], secret) {
			t.Errorf("%q tells a file that is there from one that is not:\n%s\n%s", pattern, answers[0], answers[1])
		}
	}
}

func TestFlagsThatReachOutsideAreRefused(t *testing.T) {
	for _, flags := range []string{
		"@flags.txt", "-I /tmp", "-isystem/tmp", "-include x.h", "-imacros x.h", "--sysroot=/tmp", "-B/tmp", "--config=x.cfg", "-resource-dir=x", "-ivfsoverlay x",
		"-fplugin=x.so", "-fpass-plugin=x.so", "-Xclang -load -Xclang x.so", "-Wp,-include,x.h", "-Wa,@x", "-mllvm -load=x.so", "-mllvm @x",
		"-fprofile-use=x", "-fsanitize-ignorelist=x", "-fmodules", "-module-dependency-dir x", "-multi-lib-config=x", "--embed-dir=/tmp", "-save-temps",
		"-Xclang -mlink-builtin-bitcode -Xclang x.bc", "--target=../x", "-x assembler-with-cpp", "-fms-extensions", "-grecord-command-line",
	} {
		for _, r := range []compiler.Request{sourceRequest("int x;", "", flags), sourceRequest("// clang -O2 "+flags+"\nint x;", "", "")} {
			_, err := shared(t).Capture(t.Context(), r)
			isIgnored := r.Source[0] == '/' && (strings.HasPrefix(flags, "-I") || strings.HasPrefix(flags, "-isystem"))
			if _, isRefused := errors.AsType[*compiler.RefusedError](err); isRefused == isIgnored {
				t.Errorf("%q with %q: got %v", r.Source, r.Flags, err)
			}
		}
	}
}

func TestANamedFileReadsItsFoldersAndNamesNone(t *testing.T) {
	const text = "#include \"near.h\"\n#include <far.h>\nint f(int x) { return near(x) + far(); }\n"
	dir := writeFiles(t, map[string]string{
		"src/f.c": text, "src/near.h": "static int near(int x) { return x * 77; }", "src/notes.h": "int swordfish;", "outside.h": "int swordfish;",
		"my lib/far.h": "#warning far\nextern void use(const char *);\nstatic int far(void) { use(__FILE__); return 1; }",
	})
	named := func(text string) compiler.Request {
		r, err := sourceRequest(text, "", llcflags.Join([]string{"-O1", "-I", filepath.Join(dir, "my lib")})).ForFile(filepath.Join(dir, "src/f.c"))
		if err != nil {
			t.Fatal(err)
		}
		r.Detailed = true
		return r
	}
	c := ownCompiler(t, compiler.Options{})
	r := named(text)
	if all := jsonOf(t, captured(t, c, r, capture.OK)) + fmt.Sprint(r.Flags); strings.Contains(all, filepath.Base(filepath.Dir(dir))) || !strings.Contains(all, `"file":"near.h"`) || !strings.Contains(all, "far.h:1: far") {
		t.Errorf("it names a folder, or not the headers:\n%s", all)
	}
	captured(t, c, named(`#include "../outside.h"`), capture.InvalidInput)

	// A server's clients get the headers that the file includes, as they are now, and not what lies beside them.
	client := sourceRequest(text, "", "")
	captured(t, c, client, capture.InvalidInput)
	if err := c.ShareHeaders(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	captured(t, c, client, capture.OK)
	captured(t, c, sourceRequest(`#include "notes.h"`, "", ""), capture.InvalidInput)
	if err := os.WriteFile(filepath.Join(dir, "src/near.h"), []byte("static int near(int x) { return x * 12345; }"), 0o600); err != nil {
		t.Fatal(err)
	}
	if asm := captured(t, c, client, capture.OK).Asm; !strings.Contains(asm, "12345") {
		t.Errorf("the saved header was not read:\n%s", asm)
	}
}

func TestClangHasTheLimitsOfACompile(t *testing.T) {
	const endless = "constexpr int f() { int x = 0; for (;;) x ^= 1; return x; }\nconstexpr int y = f();"
	captured(t, ownCompiler(t, compiler.Options{Timeout: 300 * time.Millisecond}), sourceRequest(endless, "", "-x c++ -fconstexpr-steps=2000000000"), capture.Timeout)
	c := captured(t, ownCompiler(t, compiler.Options{SourceSize: 1 << 20}), sourceRequest("char large[1 << 20] = {[0 ... 1000000] = 1, [1048570] = 2};", "", ""), capture.TooLarge)
	if !strings.Contains(c.Failure.Message, "limit of 1 MB") {
		t.Errorf("got %+v", c.Failure)
	}
}

func TestAnLLVMWithoutClangSaysWhatToInstall(t *testing.T) {
	dir := writeFiles(t, map[string]string{"include/llvm/Config/llvm-config.h": `#define LLVM_VERSION_STRING "22.1.0"`, "bin/llc": "", "CMakeCache.txt": ""})
	c, err := compiler.New(compiler.Options{LLVM: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	_, err = c.Capture(t.Context(), compiler.Request{Source: []byte("kernel void k() {}")})
	if err == nil || !strings.Contains(err.Error(), "this is OpenCL source, and LLVM 22.1.0 has no clang: configure its tree with -DLLVM_ENABLE_PROJECTS=clang") {
		t.Errorf("got %v", err)
	}
}
