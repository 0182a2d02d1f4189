package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func runLine(flags string) string { return "; RUN: llc " + flags + " < %s | FileCheck %s\n" }

// mulAdds has that many multiplications, each followed by an addition.
func mulAdds(name string, n int) string {
	text := fmt.Sprintf("define float @%s(float %%x0, float %%a, float %%b) {\n", name)
	for i := range n {
		text += fmt.Sprintf("  %%m%d = fmul float %%x%[1]d, %%a\n  %%x%d = fadd float %%m%[1]d, %%b\n", i, i+1)
	}
	return text + fmt.Sprintf("  ret float %%x%d\n}\n", n)
}

const identity = "define i32 @identity(i32 %a) {\n  ret i32 %a\n}\n"

func writeTests(t *testing.T, files map[string]string) []Test {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	tests, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

// newSuite has a Compiler of its own, so that only the cache on disk is shared.
func newSuite(t *testing.T, tests []Test, o Options, timeout time.Duration) *Suite {
	c, err := compiler.New(compiler.Options{LLVM: []string{o.A.LLVM, o.B.LLVM}, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	s, err := New(t.Context(), c, tests, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// report returns the JSON, the runs and the summary.
func report(t *testing.T, results Results) (text string, runs []*Run, summary *Summary) {
	t.Helper()
	var out bytes.Buffer
	summary, err := WriteJSON(t.Context(), &out, results, func(r *Run, _ *Tally) error {
		runs = append(runs, r)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), runs, summary
}

func TestVerdictsOfTwoLLVMs(t *testing.T) {
	x86, gfx11 := runLine("-mtriple=x86_64"), runLine("-mtriple=amdgcn -mcpu=gfx1100")
	half := "define half @f(half %a, half %b) {\n  %r = fadd half %a, %b\n  ret half %r\n}\n"
	tests := writeTests(t, map[string]string{
		"broken.ll":   x86 + "define oops\n",
		"flag.ll":     runLine("-mtriple=x86_64 -load=plugin.so") + identity,
		"half.ll":     gfx11 + x86 + runLine("-mtriple=amdgcn -mcpu=gfx1100 -stop-after=finalize-isel") + identity + half,
		"newer.ll":    x86 + "define void @f(ptr captures(none) %p) {\n  ret void\n}\n",
		"other.ll":    "; RUN: llc < %S/Inputs/input.ll\n",
		"piped.ll":    "; RUN: sed s/TYPE/i32/g %s | opt -passes=instcombine | llc -mtriple=x86_64\n" + strings.ReplaceAll(identity, "i32", "TYPE"),
		"plain.ll":    "target triple = \"aarch64\"\n" + identity,
		"sub/cpu.ll":  runLine("-mtriple=amdgcn -mcpu=gfx950") + half,
		"sub/call.ll": runLine("-mtriple=amdgcn -mcpu=gfx1200") + "declare i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32, i32)\ndefine i32 @f(i32 %a) {\n  %r = call i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32 %a, i32 %a)\n  ret i32 %r\n}\n",

		"Inputs/input.ll": identity, "opt.ll": "; RUN: opt < %s\n" + identity, "notes.txt": x86,
	})
	s := newSuite(t, tests, Options{A: Side{LLVM: "22"}, B: Side{LLVM: "19"}}, 0)
	_, runs, summary := report(t, s)
	var got []string
	for _, r := range runs {
		text := fmt.Sprint(s.Header().ShortName(r.File), ":", r.Run, " ", r.Verdict)
		for _, f := range r.Functions {
			if f.Name == "f" && f.Kind != Directives {
				text += " " + map[bool]string{true: string(f.Kind), false: "code"}[f.Kind.IsSetApart()]
			}
			if f.Cause == "" {
				t.Errorf("%s: @%s has no cause: %s", text, f.Name, f.Reason)
			}
		}
		if r.Run != 2 {
			got = append(got, text)
		}
	}
	want := []string{
		"broken.ll:1 both-fail", "flag.ll:1 skipped", "half.ll:1 changed code", "half.ll:3 changed code", "newer.ll:1 newly-fails",
		"other.ll:1 skipped", "piped.ll:1 same", "plain.ll:1 same", "sub/call.ll:1 changed false-alarm", "sub/cpu.ll:1 changed false-alarm",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
	alarms := []Count{{"side B does not know an intrinsic, and calls it", 1}, {"side B does not know gfx950", 1}}
	if d := cmp.Diff(alarms, summary.FalseAlarms); d != "" || len(summary.Skipped) != 2 || !strings.HasPrefix(summary.Headline(), "1 new failure") {
		t.Errorf("%s\nskipped: %v\n%s", summary.Headline(), summary.Skipped, d)
	}
}

// fusing returns tests in which side B, which does not fuse, has one more instruction for each multiplication.
func fusing(t *testing.T) ([]Test, Options) {
	arm := runLine("-mtriple=aarch64")
	return writeTests(t, map[string]string{
			"a.ll": arm + runLine("-mtriple=aarch64 -mcpu=cortex-a57") + mulAdds("three", 3) + identity + mulAdds("one", 1),
			"b.ll": arm + identity,
			"c.ll": arm + mulAdds("nine", 9) + mulAdds("two", 2),
			"d.ll": runLine("-mtriple=riscv64 -mattr=+f") + mulAdds("four", 4),
		}), Options{
			A: Side{"22", []string{"-fp-contract=fast"}}, B: Side{"22", []string{"-fp-contract=off"}}, CacheDir: t.TempDir(),
		}
}

func TestRanksAndGroupsByCause(t *testing.T) {
	tests, o := fusing(t)
	_, _, s := report(t, newSuite(t, tests, o, 0))
	var names []string
	for _, e := range s.Regressions {
		names = append(names, e.Name)
	}
	if !slices.Equal(names, []string{"nine", "four", "three", "two", "one"}) || s.Kinds[Regression] != 7 || s.Improvements != nil {
		t.Errorf("%s: %q", s.Headline(), names)
	}
	if len(s.Causes) != 1 {
		t.Fatalf("%d causes", len(s.Causes))
	}
	c := s.Causes[0]
	if c.Stage != capture.Combined || c.Change != "fma → fadd" || c.Functions != 7 || c.Instructions != 23 || c.Example.Name != "one" ||
		!strings.Contains(c.Example.Site, "visitFADD") || !strings.Contains(c.Example.Diff, "-\tfmadd") {
		t.Errorf("%+v with %+v", c, c.Example)
	}
}

func TestTheCacheSparesWhatIsKnown(t *testing.T) {
	tests, o := fusing(t)
	again := func(timeout time.Duration) (text string, summary *Summary, a, b int) {
		s := newSuite(t, tests, o, timeout)
		text, _, summary = report(t, s)
		a, b = s.Compiles()
		return text, summary, a, b
	}
	if _, s, _, _ := again(time.Nanosecond); s.Troubles != s.Runs || s.Verdicts[Same] > 0 || !strings.Contains(s.Headline(), "5 not fully compared") {
		t.Fatalf("with no time: %s; %s", s.Headline(), s.VerdictCounts())
	}

	interrupted, stop := newSuite(t, tests, o, 0), errors.New("stop")
	if err := interrupted.Each(t.Context(), func(r *Run) error { return stop }); !errors.Is(err, stop) {
		t.Fatal(err)
	}
	resumed, summary, resumedA, _ := again(0)
	if text, _, a, b := again(0); text != resumed || a+b > 0 || summary.Troubles > 0 {
		t.Errorf("%d and %d compiles from a full cache; %s\n%s", a, b, summary.Headline(), cmp.Diff(resumed, text))
	}
	o.B.Flags = append(o.B.Flags, "-verify-machineinstrs")
	if _, _, a, b := again(0); a > 0 || b == 0 {
		t.Errorf("with only side B new, %d compiles of A and %d of B", a, b)
	}
	o.B.Flags, o.CacheDir = o.B.Flags[:1], ""
	if text, _, a, _ := again(0); text != resumed || resumedA >= a {
		t.Errorf("%d compiles to resume, and %d in all\n%s", resumedA, a, cmp.Diff(text, resumed))
	}
}

func TestACancelledRunEnds(t *testing.T) {
	tests, o := fusing(t)
	ctx, cancel := context.WithCancel(t.Context())
	s := newSuite(t, tests, o, 0)
	cancel()
	if err := s.Each(ctx, func(r *Run) error { return fmt.Errorf("a run was reported as %s", r.Verdict) }); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestMergedShardsEqualOneRun(t *testing.T) {
	tests, o := fusing(t)
	save := func(text string) string {
		path := filepath.Join(t.TempDir(), "shard.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	shard := func(k, n int) string {
		o.Shard = Shard{k, n}
		text, _, _ := report(t, newSuite(t, tests, o, 0))
		return text
	}
	whole, first := shard(0, 0), shard(1, 3)
	paths := []string{save(shard(3, 3)), save(first), save(shard(2, 3))}
	for _, paths := range [][]string{paths, {save(whole)}} {
		merged, err := Merge(paths...)
		if err != nil {
			t.Fatal(err)
		}
		if text, _, _ := report(t, merged); text != whole {
			t.Error(cmp.Diff(whole, text))
		}
	}
	for want, other := range map[string]string{
		"shard 2/3 is missing":        first,
		"are the same shard":          strings.Replace(first, `"k":1`, `"k":3`, 1),
		"different numbers of shards": whole,
		"are of different tests":      strings.Replace(first, `"tests":"`, `"tests":"0`, 1),
		"compares LLVM":               strings.Replace(first, "contract=off", "contract=on", 1),
		"is not a whole report":       first[:len(first)/2],
	} {
		if _, err := Merge(paths[0], save(other)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
