package lit

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

func TestRunLineFlags(t *testing.T) {
	for _, tc := range []struct{ command, flags, problem string }{
		{`llc -mtriple=amdgcn -mcpu=fiji < %s | FileCheck -check-prefix=A %s`, `-mtriple=amdgcn -mcpu=fiji`, ""},
		{`llc -verify-machineinstrs %s -o - -O0`, `-verify-machineinstrs -O0`, ""},
		{`llc -mtriple amdgcn -mattr -xnack -o %t.s "%s" 2>&1`, `-mtriple amdgcn -mattr -xnack`, ""},
		{`not --crash llc -O1 -o=/dev/null <%s 2> %t.err`, `-O1`, ""},
		{`env A=b not llc -O1 - < %s`, `-O1`, ""},
		{`llc -pass-remarks='a|b c' -mattr="+x,-y" -z=a\ b < %s`, `'-pass-remarks=a|b c' -mattr=+x,-y '-z=a b'`, ""},
		{`llc -filetype=obj -O1 < %s | llvm-objdump -d -`, `-O1`, ""},
		{`llc -filetype=null -z=5%%d < %s`, `-filetype=null -z=5%d`, ""},
		{`%if ptxas-12.8 %{ llc < %s -mattr=+ptx86| %ptxas-verify %}`, `-mattr=+ptx86`, ""},
		{`llc %s %if a && b %{ -O1 %} %else %{ %if c %{ -O2 %} -O3 %} -x ir`, `-O1 -x ir`, ""},
		{`rm -f %t && llc -O1 %s; llc -O2 %s`, `-O1`, ""},
		{`llvm-as < %s | llc -O1`, `-O1`, ""},
		{`cat %s | /usr/bin/llc-19 -O1`, `-O1`, ""},
		{`%llc_dwarf -O1 %s`, `-O1`, ""},
		{`llc -O1`, `-O1`, ""},
		{`sed '/iXLen/d' %s | llc -O1 | FileCheck %s`, `-O1`, "does more than replace"},
		{`llvm-link %s | cat | llc -O1`, `-O1`, "made by llvm-link"},
		{`llc -debug-only=isel -debug %s -pass-remarks-output %t.yaml -O1`, `-O1`, ""},
		{`llc -O1 < %t.bc`, `-O1`, "reads %t.bc"},
		{`llc -global-isel %S/Inputs/a.ll`, `-global-isel`, "reads %S/Inputs/a.ll"},
		{`llc -split-dwarf-file %t.dwo -O1 %s`, `-O1`, "uses %t"},
		{`llc -basic-block-sections %t -O1 %s`, `-O1`, "names a file"},
		{`llc %{flags} -O1 %s`, `-O1`, "uses %{flags}"},
		{`llc -mcpu=$(touch x) -O1 %s`, `-O1`, "needs a shell"},
		{`llc -mcpu='fiji %s`, ``, "closing quote"},
		{`llc ` + strings.Repeat("(", llcflags.MaxCommandLength), ``, "longer than 64 KB"},
	} {
		lines := RunLines([]byte("; RUN: " + tc.command + "\n"))
		if len(lines) != 1 {
			t.Errorf("%.80s: got %d lines", tc.command, len(lines))
			continue
		}
		got := lines[0]
		if llcflags.Join(got.Flags) != tc.flags || !strings.Contains(got.Problem, tc.problem) || (got.Reason == "") != (tc.problem == "") {
			t.Errorf("%.80s:\n got %q, problem %q\nwant %s, problem %q", tc.command, got.Flags, got.Problem, tc.flags, tc.problem)
		}
	}
}

func TestRunLinesOfAFile(t *testing.T) {
	const source = `; RUN: llc -O0 < %s
; RUN: opt -S %s | FileCheck --check-prefix llc %s
; XUN: llc -O1 < %s
;; RUN: llc -mtriple=riscv32 \
; A comment between the parts.
; RUN:   -mattr=+d < %s\
; RUN:   | FileCheck %s
@text = constant [11 x i8] c"RUN: llc %s"
# RUN: llc -run-pass=greedy %s \`
	want := []RunLine{
		{Number: 1, Line: 1, Text: "llc -O0 < %s", Flags: []string{"-O0"}},
		{Number: 2, Line: 4, Text: "llc -mtriple=riscv32 -mattr=+d < %s | FileCheck %s", Flags: []string{"-mtriple=riscv32", "-mattr=+d"}},
		{Number: 3, Line: 9, Text: "llc -run-pass=greedy %s", Flags: []string{"-run-pass=greedy"}},
	}
	for name, saved := range map[string]string{
		"clean": source,
		"CRLF":  strings.ReplaceAll(source, "\n", "\r\n"),
		"BOM":   "\uFEFF" + source,
	} {
		if diff := cmp.Diff(want, RunLines([]byte(saved)), cmp.AllowUnexported(RunLine{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzRunLines(f *testing.F) {
	f.Add("; RUN: llc -mtriple amdgcn -mattr -xnack \\\n; RUN:  -o %t.s < %s | FileCheck %s\ndefine void @f()\n")
	f.Add("# RUN: not --crash llc %s %if a %{ -O1 %} %else %{ -O3 %} -z='a b' $(x)\n# RUN: opt %s | llc -x=%t\n")
	f.Add("; RUN: (cat %s |& llc -filetype=obj) && llc 'open\n")
	f.Add("; RUN: split-file %s %t && cd %t && cat a b > c; echo x >> c\n; RUN: sed -e 's,a,b,g' c | opt -S | llc\n;--- a\na\n;--- b\nb")
	f.Fuzz(func(t *testing.T, source string) {
		runs, lines, last := RunLines([]byte(source)), strings.Split(source, "\n"), 0
		for _, run := range runs {
			if run.Line <= last || run.Line > len(lines) || !strings.Contains(lines[run.Line-1], "RUN:") {
				t.Fatalf("%+v is not at a RUN line after line %d", run, last)
			}
			last = run.Line
			if _, err := run.Input([]byte(source)); err != nil && !errors.Is(err, errTooLarge) || (run.Problem == "") != (run.Reason == "") {
				t.Fatalf("%+v: %v", run, err)
			}
			if run.Flags == nil || !strings.Contains(run.Text, "llc") {
				t.Fatalf("%+v is no call of llc", run)
			}
		}
		if saved := RunLines([]byte(strings.ReplaceAll(source, "\n", "\r\n"))); !reflect.DeepEqual(saved, runs) {
			t.Fatalf("with CRLF %+v, and without %+v", saved, runs)
		}
	})
}
