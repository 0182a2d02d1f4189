package lit

import (
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

const (
	function = "define void @f() {\n  ret void\n}\n"
	fenced   = "```llvm\n" + function + "```\n"
	program  = "```c\nint f(int a) {\n  return a + 1;\n}\n```\n"
)

func TestCommandsAsReportsSpellThem(t *testing.T) {
	const gfx90a = "-mtriple=amdgcn -mcpu=gfx90a"
	for _, tc := range []struct{ paste, want string }{ // want has each command's flags, the default first
		{"llc -mtriple=amdgcn -mcpu=gfx90a a.ll\n" + function, gfx90a},
		{function + "\n$ ./build/bin/llc -mtriple=amdgcn \\\n    -mcpu=gfx90a \\\n    < a.ll\n", gfx90a},
		{"(base) me@box:~/llvm (main) $ ${BUILD}/bin/llc-19 -mtriple=amdgcn -mcpu=gfx90a a.ll -o a.s 2>&1 | head\n" + function, gfx90a},
		{`PS C:\src> .\bin\llc.exe -mtriple=amdgcn -mcpu=gfx90a .\a.ll` + "\r\n" + function, gfx90a},
		{"Run `llc -mtriple=amdgcn -mcpu=gfx90a a.ll` on this:\n" + fenced, gfx90a},
		{"Run <code>llc -mtriple=amdgcn -mcpu=gfx90a</code> -v on this:\n" + fenced, gfx90a},
		{"1. Run **llc -mtriple=amdgcn -mcpu=gfx90a** on it\n" + fenced, gfx90a},
		{"llc -mtriple=amdgcn\n  -mcpu=gfx90a a.ll\n\n" + function, gfx90a},
		{function + "using llc -mtriple=amdgcn -mcpu=gfx90a here\n", gfx90a},
		{"Compile with llc -mtriple=amdgcn -mcpu=gfx90a to see it.\n" + function, gfx90a},
		{"This breaks under llc -mtriple amdgcn -mcpu gfx90a. Is -O0 any better?\n" + function, "-mtriple amdgcn -mcpu gfx90a"},
		{"llc –mtriple=amdgcn\u00a0—mcpu=“gfx90a” a.ll\n" + function, "-mtriple=amdgcn --mcpu=gfx90a"},
		{"; Compile with: llc -mtriple=amdgcn \\\n;   -mcpu=gfx90a a.ll\n" + function, gfx90a},
		{"# llc -mtriple=amdgcn -mcpu=gfx90a -run-pass greedy a.mir\n---\nname: f\n...\n", gfx90a + " -run-pass greedy"},
		{"$ llc -mtriple=amdgcn -mcpu=gfx90a <<'EOF'\n" + function + "EOF\n", gfx90a},
		{"$ cat a.ll\ndefine void @f() {\n  ret void\n}$ llc -mtriple=amdgcn -mcpu=gfx90a a.ll\n", gfx90a},
		{"```\n; RUN: llc -mtriple=amdgcn -mcpu=gfx90a < %s\n```\nwith\n" + fenced, gfx90a},
		{fenced + "```\nStack dump:\n0.\tProgram arguments: /opt/ce/bin/llc -o /app/output.s -global-isel <source>\n```\n", "-global-isel"},
		{"<details>\n<summary>a.ll</summary>\n\n" + fenced + "</details>\n\n```llc -O1 -filetype=obj a.ll```\n", "-O1"},

		// The command that fails comes first.
		{fenced + "```\n$ llc -O0 a.ll\n$ llc -O1 a.ll\nLLVM ERROR: oops\n$ llc -O3 a.ll\n```\n", "-O1 | -O0 | -O3"},
		{"Neither `llc -O0` nor `llc -O1` is right.\n" + fenced + "Stack dump:\n0. Program arguments: llc -O0 a.ll\n", "-O0 | -O1"},
		{fenced + "```\n$ llc -run-pass=greedy a.mir\n$ llc -O1 a.ll\n```\n", "-O1 | -run-pass=greedy"},

		// clang on IR tells the machine.
		{fenced + "`clang --target=riscv64 -march=rv64im_zba -O1 -mllvm -misched=shuffle -c a.ll`", "-mtriple=riscv64 -march=riscv64 -mattr=+m,+zba -O1 -misched=shuffle"},
		{fenced + "0. Program arguments: clang -cc1 -triple x86_64 -emit-obj -target-cpu znver3 -target-feature -avx2 -O3 -x ir a.ll", "-mtriple=x86_64 -mcpu=znver3 -mattr=-avx2 -O3"},
		{"```\nclang -O0 -S -emit-llvm a.c -o a.ll\nllc -O3 a.ll\n```\n" + program + fenced, "-O3 | -O0"},
		// On source code it is the compile.
		{program + "> clang++ -O3 -march=znver3 -ffast-math -I/home/me -flto a.cpp -o a.out\n", "-mcpu=znver3 -O3 '-clang=-ffast-math -x c++'"},
		{program + "$ bin/clang -march=rv64gc a.c\n", "-mtriple=riscv64 -O0 -clang=-march=rv64gc"},
		{program + "$ clang -O1 -emit-llvm -S a.c -o - | llc -global-isel\n", "-O1 -global-isel"},

		// These are no commands.
		{fenced + "$ llc --version\n$ clang --version\n", ""},
		{"llc crashes on this, and so does llc 19:\n" + function, ""},
		{"; Made with clang -O0 -S -emit-llvm a.c\n" + function, ""},
		{"; RUN: opt %s\n; XUN: llc -O1 %s\n" + function, ""},
		{"@s = constant [7 x i8] c\"llc -O1\"\n", ""},
		{"$ llc -O1 a.ll\nLLVM ERROR: oops\n", ""},
		// A RUN line wins.
		{"Use `llc -O3 a.ll`:\n```\n; RUN: llc -O1 < %s\n" + function + "```\n", "-O1"},
	} {
		var got []string
		for _, line := range RunLines([]byte(tc.paste)) {
			got = append(got, llcflags.Join(line.Flags))
			if line.Problem != "" || !line.ReadsSource() {
				t.Errorf("%q: %+v", tc.paste, line)
			}
		}
		if strings.Join(got, " | ") != tc.want {
			t.Errorf("%q:\n got %q\nwant %s", tc.paste, got, tc.want)
		}
	}
}

func TestAPastedCommandIsOnlyTheLowestLayer(t *testing.T) {
	paste := []byte("$ opt -O2 a.ll -o b.bc\n$ llc -mcpu=fiji -O1 b.bc\n\n" + function)
	if run, _ := Choose(paste, Default, []string{"-mcpu=gfx90a:xnack+", "-o", "-"}); llcflags.Join(run.Flags) != "-O1 -mcpu=gfx90a -mattr=+xnack" || len(run.Tools) != 1 {
		t.Errorf("got %+v", run)
	}
	if run, _ := Choose(paste, 0); len(run.Flags) > 0 || !run.ReadsSource() {
		t.Errorf("with no command, got %+v", run)
	}
}
