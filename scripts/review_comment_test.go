package scripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func fma(name string) string {
	return "define half @" + name + "(half %a, half %b, half %c) {\n  %r = call half @llvm.fma.f16(half %a, half %b, half %c)\n  ret half %r\n}\n"
}

func TestReviewComment(t *testing.T) {
	repository, explorer := t.TempDir(), filepath.Join(t.TempDir(), "explorer")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", explorer, "../cmd/explorer").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	script, _ := filepath.Abs("review-comment.sh")
	run := func(code int, args ...string) string {
		t.Helper()
		var said strings.Builder
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Stderr = repository, &said
		cmd.Env = append(cmd.Environ(), "EXPLORER="+explorer, "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%q: got %v, want exit code %d:\n%s", args, err, code, said.String())
		}
		if code != 0 {
			return string(output) + said.String()
		}
		return string(output)
	}
	commit := func(files map[string]string) {
		for name, text := range files {
			path := filepath.Join(repository, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		run(0, "git", "add", ".")
		run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "change")
	}
	expect := func(got string, patterns ...string) {
		t.Helper()
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("no %q in:\n%s", pattern, got)
			}
		}
	}

	// LLVM 22 selects true16 instructions for gfx1100, and LLVM 19 does not.
	const gfx11, x86 = "; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s | FileCheck %s\n", "; RUN: llc -mtriple=x86_64 < %s\n"
	run(0, "git", "init")
	commit(map[string]string{"untouched.ll": gfx11 + fma("f"), "deleted.ll": gfx11 + fma("f"), "test/fma.ll": x86})
	run(0, "git", "rm", "deleted.ll")
	commit(map[string]string{
		"test/fma.ll": gfx11 + "; RUN: llc -mtriple=amdgcn -mcpu=gfx1150 < %s\n" + fma("f"), "a `b` @c.ll": x86,
		"opt.ll": "; RUN: opt < %s\n", "notes.txt": gfx11,
	})
	many := strings.Repeat(gfx11, 10)
	for i := range 12 {
		many += fma(fmt.Sprint("f", i))
	}
	commit(map[string]string{"many.ll": many, "test/fma.ll": "not the text of the range above"})

	got := run(0, script, "HEAD~2..HEAD~", "19", "22")
	expect(got, "differs for 2 of 3 llc RUN lines", "- `` a `b` @c.ll ``: no difference\n", "- `test/fma.ll`: RUN line 1 from `.*, RUN line 2 from",
		"### `test/fma.ll`, RUN line 2", "Before: LLVM 19.*gfx1150", "After: LLVM 22.*gfx1150", `(?m)^\+\s*v_fma_f16 v0\.l`)
	if unwanted := regexp.MustCompile(`untouched|deleted|opt\.ll|notes|Left out|http`).FindString(got); unwanted != "" {
		t.Errorf("%q in:\n%s", unwanted, got)
	}

	got = run(0, script, "HEAD~...", "19", "22", "-mermaid")
	expect(got, "differs for 10 of 10", `the last \d+ lines on this RUN line`)
	sections := strings.Split(got, "\n### ")[1:]
	expect(got, "the details of "+strconv.Itoa(10-len(sections))+" of the 10 RUN lines")
	for _, section := range sections {
		if len(got) > 16<<10 || strings.Count(section, "\n```")%2 != 0 {
			t.Fatalf("%d bytes, or an open fence, in:\n%s", len(got), got)
		}
	}

	expect(run(0, script, "HEAD..HEAD", "19", "22"), "no test that calls llc")
	expect(run(2, script, "HEAD~..HEAD", "3", "22"), "not fully compared", "LLVM 3 is not installed")
	expect(run(2, script, "absent..HEAD", "19", "22"), "git cannot list")
	expect(run(2, script, "HEAD", "19", "22"), "is not a range")

	// LLVM 22 builds a ptradd where LLVM 19 builds an add, and both select the same load.
	commit(map[string]string{"offset.ll": "; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s\n" +
		"define i32 @f(ptr addrspace(1) %p) {\n  %q = getelementptr i8, ptr addrspace(1) %p, i64 8\n  %v = load i32, ptr addrspace(1) %q\n  ret i32 %v\n}\n"})
	expect(run(0, script, "HEAD~..HEAD", "19", "22"), `^\*\*The assembly is the same for 1 of 1 .* For 1, only earlier stages differ`, "`offset.ll`: .*same assembly")
}
