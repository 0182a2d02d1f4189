package why

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

func TestALargeInputIsReducedFirstAndFixesAreCheckedOnTheWhole(t *testing.T) {
	c, err := compiler.New(compiler.Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	usual := longestTrials
	defer func() { longestTrials = usual }()
	longestTrials = 0

	// The first intrinsic needs atomics, and the second relaxed-simd, which the reduced input no longer shows.
	source := `define i32 @f(<16 x i8> %a, ptr %p) {
  %first = call i32 @llvm.wasm.memory.atomic.notify(ptr %p, i32 1)
  store volatile i32 %first, ptr %p
  %more = icmp eq i32 %first, 0
  br i1 %more, label %second, label %end
second:
  %s = call <16 x i8> @llvm.wasm.relaxed.swizzle(<16 x i8> %a, <16 x i8> %a)
  store <16 x i8> %s, ptr %p
  br label %end
end:
  ret i32 %first
}
` + strings.Repeat("; padding\n", smallSource/10)
	e, err := New(c).Explain(t.Context(), compiler.Request{Source: []byte(source), Flags: []string{"-mtriple=wasm32", "-mcpu=mvp", "-mattr=+simd128"}}, Question{})
	if err != nil {
		t.Fatal(err)
	}
	findings := strings.Join(e.Findings, "\n")
	for _, want := range []string{"it was first reduced to", "With +atomics the reduced input compiles, but the whole function does not"} {
		if !strings.Contains(findings, want) {
			t.Errorf("no finding says %q:\n%s", want, findings)
		}
	}
	if len(e.Fixes) != 1 || e.Fixes[0].Processor != "bleeding-edge" || e.Line != 2 {
		t.Errorf("line %d has the fixes %+v", e.Line, e.Fixes)
	}
	if len(e.Predicates) == 0 || slices.ContainsFunc(e.Predicates[0].Trials, func(t trial.Trial) bool { return t.Outcome == trial.Compiles }) {
		t.Errorf("the predicates are %+v", e.Predicates)
	}
}

func TestOtherTypes(t *testing.T) {
	got := fmt.Sprint(otherTypes([]string{"<2 x i1>", "<vscale x 4 x i1>"}))
	want := "[map[<2 x i1>:<1 x i1>] map[<vscale x 4 x i1>:<vscale x 2 x i1>] map[<2 x i1>:<1 x i1> <vscale x 4 x i1>:<vscale x 2 x i1>] " +
		"map[<2 x i1>:<4 x i1>] map[<vscale x 4 x i1>:<vscale x 8 x i1>] map[<2 x i1>:<4 x i1> <vscale x 4 x i1>:<vscale x 8 x i1>] map[<vscale x 4 x i1>:<vscale x 1 x i1>]]"
	if got != want {
		t.Errorf("got %s", got)
	}
}
