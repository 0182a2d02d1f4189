package logs_test

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
)

var (
	gfx900  = []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}
	sources = map[string][]string{
		"two-funcs-gfx900":        gfx900,
		"i128-gfx900":             gfx900,
		"loop-phi-gfx1100":        {"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"},
		"lds-atomic-noopt-gfx900": append(gfx900[:2:2], "-amdgpu-atomic-optimizer-strategy=None"),
		"switch-call-x86-64":      {"-mtriple=x86_64-unknown-linux-gnu"},
	}
)

func llc(t *testing.T, major int, source string, flags ...[]string) *capture.Capture {
	t.Helper()
	path := fmt.Sprintf("/usr/lib/llvm-%d/bin/llc", major)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("there is no %s", path)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path, slices.Concat(flags...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(source), &stdout, &stderr
	err := cmd.Run()
	c := logs.ReadLLC(stdout.String(), stderr.String(), nil)
	if checkSound(t, c); (err == nil) != (c.Status == capture.OK) {
		t.Fatalf("llc %d: %v, but the status is %s", major, err, c.Status)
	}
	return c
}

func prober(t *testing.T) func(source string, flags []string) *capture.Capture {
	llvm, err := compiler.New(compiler.Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { llvm.Close() })
	return func(source string, flags []string) *capture.Capture {
		c, err := llvm.Capture(t.Context(), compiler.Request{Source: []byte(source), LLVM: "22", Flags: flags})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
}

func TestPassesComeOutAsTheProbes(t *testing.T) {
	probe := prober(t)
	for name, flags := range sources {
		source := file(t, "testdata/"+name+".ll")
		want := probe(source, flags)
		for _, printing := range [][]string{logs.Flags(22, false), {"-print-changed"}, {"-print-before-all", "-print-after-all"}} {
			got := llc(t, 22, source, flags, printing)
			got.LLVM = want.LLVM
			if report := compare.Captures(want, got, compare.Options{}); report.Differs || got.Stderr != "" {
				t.Errorf("%s with %v differs at %q; stderr: %.200s", name, printing, report.First, got.Stderr)
			}
			for _, f := range got.Functions {
				for _, s := range f.Stages {
					other := want.Function(f.Name).Stage(s.Name)
					// The probe numbers the passes that others require after those that the target asks for.
					if slices.Contains(printing, "-print-before-all") || strings.HasPrefix(s.Name, "lcssa") || strings.HasPrefix(s.Name, "loop-simplify") {
						continue
					}
					if !s.Unchanged && (other == nil || want.Function(f.Name).Text(other) != s.Text) {
						t.Errorf("%s with %v: %s of %s is not the probe's", name, printing, s.Name, f.Name)
					}
				}
			}
		}
	}
}

// The logs are LLVM 21's, which builds the same DAGs as 22 for this source, under other ids.
func TestDAGsComeOutAsTheProbes(t *testing.T) {
	const name = "switch-call-x86-64"
	want, got := prober(t)(file(t, "testdata/"+name+".ll"), sources[name]), logs.Read(file(t, "testdata/"+name+".log"))
	if report := compare.Captures(want, got, compare.Options{}); report.Differs {
		t.Errorf("differs at %q", report.First)
	}
	a, b := want.Functions[0], got.Functions[0]
	if !reflect.DeepEqual(a.Blocks, b.Blocks) {
		t.Fatalf("blocks %v, want %v", b.Blocks, a.Blocks)
	}
	ids := regexp.MustCompile(`\bt\d+`)
	describe := func(d *capture.DAG) (lines []string) {
		index := d.Index()
		for _, line := range regexp.MustCompile(`(?m)^ +t(\d+):`).FindAllStringSubmatch(d.String(), -1) {
			id, _ := strconv.Atoi(line[1])
			n := index[id]
			lines = append(lines, fmt.Sprint(ids.ReplaceAllString(index.Line(n), "t"), n.Flags, n.Memory, n.Machine))
		}
		for _, s := range d.Trace {
			lines = append(lines, fmt.Sprint("step ", s.Node.Opcode, s.Outcome, s.By, len(s.Results)))
		}
		slices.Sort(lines)
		return lines
	}
	for _, s := range b.Stages {
		for _, d := range s.DAGs {
			x, y := describe(a.Stage(s.Name).DAG(d.Block)), describe(d)
			if !slices.Equal(x, y) {
				t.Errorf("%s of block %d:\n%q\nwant\n%q", s.Name, d.Block, slices.DeleteFunc(slices.Clone(y), func(l string) bool { return slices.Contains(x, l) }), slices.DeleteFunc(x, func(l string) bool { return slices.Contains(y, l) }))
			}
		}
	}
}

func TestEveryLLC(t *testing.T) {
	const unselectable = `define float @f(float %a) {
  %x = fadd float %a, 1.0
  %r = call float @llvm.amdgcn.fdot2(<2 x half> undef, <2 x half> undef, float %x, i1 false)
  ret float %r
}
declare float @llvm.amdgcn.fdot2(<2 x half>, <2 x half>, float, i1)
`
	for _, major := range []int{14, 19, 22} {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			printing := logs.Flags(major, false)
			c := llc(t, major, file(t, "testdata/two-funcs-gfx900.ll"), gfx900, printing)
			f := c.Function("name with space")
			if len(c.Functions) != 2 || f.Stages[0].Name != capture.Input || f.Stage("greedy,1") == nil || c.Stderr != "" {
				t.Errorf("%d functions, first stage %s, stderr %q", len(c.Functions), f.Stages[0].Name, c.Stderr)
			}
			if asm := f.Stage(capture.Asm).Text; !strings.Contains(asm, "v_cmp_lt_f32") || strings.Contains(asm, "plain") || !strings.Contains(asm, "NumVgprs") {
				t.Errorf("assembly:\n%s", asm)
			}
			c = llc(t, major, "\ndefine void @f() { foo }", printing)
			if want := (capture.Failure{Message: "expected instruction opcode", Line: 2, Column: 20}); c.Status != capture.InvalidInput || !reflect.DeepEqual(*c.Failure, want) || c.Stderr != "" {
				t.Errorf("%s: %+v, stderr %q", c.Status, c.Failure, c.Stderr)
			}
			if c = llc(t, major, "", []string{"-no-such"}); c.Failure.Message != "Unknown command line argument '-no-such'." {
				t.Errorf("%+v", c.Failure)
			}
			c = llc(t, major, unselectable, gfx900, printing)
			if c.Status != capture.Failed || c.Failure.Node == nil || c.Failure.Function != "f" || strings.Contains(c.Failure.Message, "0x") {
				t.Fatalf("%s: %+v", c.Status, c.Failure)
			}
			if n := c.Function("f").Stage(capture.Trace).DAGs[0].Index()[c.Failure.Node.ID]; !strings.HasSuffix(n.Opcode, "FDOT2") {
				t.Errorf("blames %s", n.Opcode)
			}
		})
	}
}

func TestDumpsBeforePassesGiveThePassBefore(t *testing.T) {
	source := file(t, "testdata/two-funcs-gfx900.ll")
	before, after := llc(t, 22, source, gfx900, []string{"-print-before-all"}).Functions[0], llc(t, 22, source, gfx900, logs.Flags(22, false)).Functions[0]
	for _, name := range []string{capture.Input, "amdgpu-isel", "si-fold-operands", "virtregrewriter,2", "si-insert-waitcnts"} {
		if s := before.Stage(name); s == nil || before.Text(s) != after.Text(after.Stage(name)) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestNewPassManager(t *testing.T) {
	c := llc(t, 22, file(t, "testdata/two-funcs-gfx900.ll"), gfx900, []string{"-enable-new-pm", "-print-after-all"})
	f := c.Function("name with space")
	if len(c.Functions) != 2 || f.Stage("earlycsepass,1") == nil || !slices.ContainsFunc(f.Stages, func(s *capture.Stage) bool { return strings.Contains(s.Text, "V_CNDMASK") }) {
		t.Errorf("%d functions, and %d stages in the last", len(c.Functions), len(f.Stages))
	}
}
