package scene

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// nest has a helper before its kernel, and in that a loop inside another, and a cycle with two entries.
const nest = `define void @_ZN2ns6helperIiEEvT_(i32 %v) {
  ret void
}
define void @_ZN2ns6helperIfEEvT_(float %v) {
  ret void
}
define void @_Z5otheri(i32 %v) {
  ret void
}
define amdgpu_kernel void @kernel(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  store volatile i32 %i, ptr addrspace(1) %p
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  store volatile i32 %j, ptr addrspace(1) %p
  %j1 = add i32 %j, 1
  %more = icmp ult i32 %j1, %n
  br i1 %more, label %inner, label %latch
latch:
  %i1 = add i32 %i, 3
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %outer, label %fork
fork:
  switch i32 %n, label %left [
    i32 7, label %right
  ]
left:
  %a = load volatile i32, ptr addrspace(1) %p
  %stays = icmp eq i32 %a, 0
  br i1 %stays, label %right, label %done
right:
  store volatile i32 1, ptr addrspace(1) %p
  br label %left
done:
  ret void
}
`

func onGPU(t *testing.T, source string, wanted capture.Wanted, flags ...string) *capture.Capture {
	t.Helper()
	llvm, err := sharedCompiler()
	if err != nil {
		t.Fatal(err)
	}
	c, err := llvm.Capture(t.Context(), compiler.Request{Source: []byte(source), Flags: append(flags, "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942"), Wanted: wanted})
	if err != nil {
		t.Fatal(err)
	} else if c.Failure != nil {
		t.Fatal(c.Failure.Message)
	}
	return c
}

func TestANewViewOpensOnTheKernelsDeepestLoopInEveryStage(t *testing.T) {
	for _, selector := range []string{"-global-isel=0", "-global-isel=1"} {
		// GlobalISel cannot select what becomes of the cycle.
		c := onGPU(t, strings.Replace(nest, "label %fork", "label %done", 1), capture.Wanted{}, selector)
		for _, stage := range c.Function("kernel").Stages {
			s := New(state.State{View: state.View{Opening: true, Stage: stage.Name}}, Inputs{Latest: c})
			blocks, chosen := s.Blocks()
			if b := blocks[chosen]; s.Now.Function.Name != "kernel" || b.IRName != "inner" || b.Depth != 2 || s.State.View.Opening {
				t.Errorf("%s, %s: opened on %s, %+v, as %+v", selector, stage.Name, s.Now.Function.Name, b, s.State.View)
			}
		}
	}
}

func TestOnlyAViewThatIsOpeningMoves(t *testing.T) {
	all := onGPU(t, nest, capture.Wanted{})
	if s := New(state.State{}, Inputs{Latest: all}); s.Now.Function != all.Functions[0] {
		t.Errorf("a stored view that names no function opened on %s", s.Now.Function.Name)
	}
	if s := New(state.State{View: state.View{Func: "kernel"}}, Inputs{Latest: all}); s.Now.Block != 0 {
		t.Errorf("a stored view that names no block opened on block %d", s.Now.Block)
	}
	s := New(state.State{View: state.View{Opening: true}}, Inputs{Latest: onGPU(t, nest, capture.Only())})
	if view := s.State.View; view.Func != "kernel" || !view.Opening {
		t.Errorf("before the kernel's stages have come, the view is %+v", view)
	}
}

func TestBlocksHaveTheirSizeAndDepth(t *testing.T) {
	c := onGPU(t, nest, capture.Wanted{})
	s := New(state.State{View: state.View{Func: "kernel", Stage: capture.Input}}, Inputs{Latest: c})
	blocks, _ := s.Blocks()
	var got []string
	for _, b := range blocks {
		got = append(got, fmt.Sprint(b.Label, " ", b.Size, " ", b.Depth))
	}
	if want := "entry 1 0, outer 3 1, inner 5 2, latch 3 1, fork 1 0, left 3 0, right 2 0, done 1 0"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}

	// The assembly has LLVM's own depths, in its comments.
	f := s.Now.Function
	mir, asm := s.outline(f, lastOfKind(f, capture.KindMIR)), s.outline(f, f.Stage(capture.Asm))
	if !slices.EqualFunc(mir, asm, func(a, b Block) bool { return a.Number == b.Number && a.Depth == b.Depth }) {
		t.Errorf("the last MIR has\n%v\nand the assembly\n%v", mir, asm)
	}
	instructions := 0
	for _, b := range asm {
		instructions += b.Size
	}
	if want := s.Functions()[3].Size; instructions != want {
		t.Errorf("the blocks have %d instructions, and the function %d", instructions, want)
	}
}

func TestFunctionsAreDemangledAndToldApart(t *testing.T) {
	var got []string
	for _, f := range New(state.State{}, Inputs{Latest: onGPU(t, nest, capture.Only())}).Functions() {
		got = append(got, f.Label)
	}
	if want := []string{"void ns::helper<int>(int)", "void ns::helper<float>(float)", "other", "@kernel"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFlippedAndCommonFeaturesComeFirst(t *testing.T) {
	llvm, err := sharedCompiler()
	if err != nil {
		t.Fatal(err)
	}
	input := state.Input{Settings: state.Settings{Triple: "x86_64", Features: []string{"+xsaves"}}}
	flags, _ := input.Flags()
	subtarget, err := llvm.Subtarget(t.Context(), compiler.Request{Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	base := state.Input{Settings: state.Settings{Features: []string{"+sha"}}}
	var got []string
	for _, row := range New(state.State{Input: input, Compare: state.Comparison{Base: &base}}, Inputs{Subtarget: subtarget}).FeatureRows()[:5] {
		got = append(got, row.Name)
	}
	if want := []string{"sha", "xsaves", "xsave", "sse4.2", "avx"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
