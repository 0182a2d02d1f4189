package compiler_test

import (
	"bytes"
	"math"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

const threeFunctions = `define i32 @a(i32 %x) {
  ret i32 %x
}
define i32 @b(i32 %x) {
  %r = mul i32 %x, 77
  ret i32 %r
}
define i32 @c(i32 %x) {
  %r = add i32 %x, 5
  ret i32 %r
}
`

// withStages lists the functions that have more than their assembly.
func withStages(c *capture.Capture) (names string) {
	for _, f := range c.Functions {
		if hasStages := len(f.Stages) > 1; hasStages != f.AssemblyOnly {
			names += strings.Repeat(f.Name, min(len(f.Stages)-1, 1))
		} else {
			names += "?"
		}
	}
	return names
}

func TestOnlyWantedFunctionsHaveStages(t *testing.T) {
	for llvm, c := range map[string]*compiler.Compiler{"22": shared(t), "19": shared(t), "14": compilerFor(t, compiler.Options{}, "14")} {
		r := request(llvm, threeFunctions, "-mtriple=x86_64")
		whole := captured(t, c, r, capture.OK)
		for _, test := range []struct {
			wanted capture.Wanted
			line   int
			want   string
		}{
			{capture.Only(), 0, ""},
			{capture.Only("c", "b", "gone"), 0, "bc"},
			{capture.Only(), 5, "b"},
			{capture.Wanted{Limited: true, Names: []string{"gone"}, OrFirst: true}, 0, "a"},
			{capture.Wanted{Limited: true, Names: []string{"c"}, OrFirst: true}, 0, "c"},
		} {
			r.Wanted, r.Line = test.wanted, test.line
			got := captured(t, c, r, capture.OK)
			if withStages(got) != test.want || got.Asm != whole.Asm || len(got.Functions) != 3 {
				t.Fatalf("LLVM %s, %+v: %q have stages, or the assembly is another", llvm, test, withStages(got))
			}
			for i, f := range got.Functions {
				want := whole.Functions[i]
				if f.Line != want.Line || f.Assembly() != want.Assembly() || !f.AssemblyOnly && f.Text(f.Stage("finalize-isel")) != want.Text(want.Stage("finalize-isel")) {
					t.Errorf("LLVM %s, %+v: @%s differs", llvm, test, f.Name)
				}
			}
		}
	}
}

func TestAFailureHasItsFunctionWhateverWasWanted(t *testing.T) {
	r := request("22", threeFunctions+example(t, "sendmsg-rtn"), "-mtriple=amdgcn -mcpu=fiji")
	whole := captured(t, shared(t), r, capture.Failed)
	r.Wanted = capture.Only("b")
	got := captured(t, shared(t), r, capture.Failed)
	if !reflect.DeepEqual(got.Failure, whole.Failure) || withStages(got) != "b"+whole.Failure.Function {
		t.Errorf("%q have stages, and the failure is %+v", withStages(got), got.Failure)
	}
}

func TestFiguresDoNotDependOnWhatWasWanted(t *testing.T) {
	const spillsToLanes = `define void @f() {
  call void asm sideeffect "", "~{s40},~{s41},~{s34},~{s35}"()
  ret void
}`
	r := request("22", spillsToLanes, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900")
	r.Wanted = capture.Only()
	c := captured(t, shared(t), r, capture.OK)
	want := compare.Figure{Name: "spills", Value: strings.Count(c.Asm, "v_writelane_b32") + strings.Count(c.Asm, "Folded Spill")}
	if figures := compare.Measure(c, c.Functions[0]); c.Functions[0].LaneSpills == 0 || figures[3] != want {
		t.Errorf("%v, want %v:\n%s", figures, want, c.Asm)
	}
}

func TestAPairCapturesWhatChangedAndClaimsNoMore(t *testing.T) {
	requests := [2]compiler.Request{request("22", threeFunctions, "-mtriple=x86_64"), request("22", strings.Replace(threeFunctions, "77", "78", 1), "-mtriple=x86_64")}
	requests[0].Wanted, requests[1].Wanted = capture.Only(), capture.Only()
	pair, err := compiler.CapturePair(t.Context(), [2]*compiler.Compiler{shared(t), shared(t)}, requests, compare.Options{}, math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	report := compare.Captures(pair[0], pair[1], compare.Options{})
	if withStages(pair[0])+withStages(pair[1]) != "bb" || report.First != capture.Input || report.AssemblyOnly != 2 {
		t.Errorf("%q have stages; the first difference is %q, with %d functions not compared", withStages(pair[0]), report.First, report.AssemblyOnly)
	}

	// Without assembly, the output is all that tells.
	for i := range requests {
		requests[i].Flags = append(requests[i].Flags, "-stop-after=finalize-isel")
		pair[i] = captured(t, shared(t), requests[i], capture.OK)
	}
	if !compare.Captures(pair[0], pair[1], compare.Options{}).Differs {
		t.Error("two different MIR files do not differ")
	}
}

func TestDebugInfoKeepsTheNumbersOfTheInput(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		debugify := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(resolved(t, llvm).LLC), "opt"), "-passes=debugify", "-S")
		debugify.Stdin = strings.NewReader(threeFunctions)
		source, err := debugify.Output()
		if err != nil {
			t.Fatal(err)
		}
		r := request(llvm, string(source), "-mtriple=x86_64")
		whole := captured(t, shared(t), r, capture.OK)
		r.Wanted, r.Detailed = capture.Only("c"), true
		one := captured(t, shared(t), r, capture.OK)
		f := one.Function("c")
		for i, stage := range f.Stages {
			if stage.Text != whole.Function("c").Stages[i].Text {
				t.Errorf("%s is another when @c alone is wanted", stage.Name)
			}
		}
		lines := f.Lines(f.Stage(capture.Input))
		for _, line := range lines[1:] { // The header has gained attributes.
			if !bytes.Contains(source, []byte(line.Text+"\n")) || (line.ID != 0) != strings.Contains(line.Text, ", !dbg") {
				t.Errorf("%+v is not a line of the input, or has the wrong id", line)
			}
		}
		if len(lines) != 5 || one.Asm != llcOutput(t, r) {
			t.Errorf("%d lines, or other assembly than llc's", len(lines))
		}
	})
}
