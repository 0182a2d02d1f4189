package scene

import (
	"strings"
	"sync"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const module = `define i32 @first(i32 %a) {
  %r = add i32 %a, 1
  ret i32 %r
}
define i32 @second(i32 %a) {
  %r = mul i32 %a, 77
  ret i32 %r
}
`

var sharedCompiler = sync.OnceValues(func() (*compiler.Compiler, error) {
	return compiler.New(compiler.Options{LLVM: []string{"22"}})
})

func compiled(t *testing.T, source string, wanted capture.Wanted, detailed bool, flags ...string) *capture.Capture {
	t.Helper()
	llvm, err := sharedCompiler()
	if err != nil {
		t.Fatal(err)
	}
	c, err := llvm.Capture(t.Context(), compiler.Request{Source: []byte(source), Flags: append(flags, "-mtriple=aarch64"), Wanted: wanted, Detailed: detailed})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhereAViewLands(t *testing.T) {
	all, first := compiled(t, module, capture.Wanted{}, false), compiled(t, module, capture.Only("first"), true)
	global := compiled(t, module, capture.Wanted{}, false, "-global-isel")
	failing := compiled(t, module+"define void @bad() {\n call void @llvm.amdgcn.s.sleep(i32 1)\n ret void\n}", capture.Only("first"), false)
	for _, c := range []struct {
		capture *capture.Capture
		view    state.View
		want    string // the function, the stage and the selection
	}{
		{all, state.View{}, "first selected "},
		{all, state.View{Func: "gone", Stage: "greedy", Node: "%1"}, "first greedy %1"},
		{all, state.View{Func: "second", Stage: capture.VectorLegalized}, "second type-legalized "},
		{global, state.View{Stage: capture.Legalized}, "first legalizer "},
		{failing, state.View{}, "bad trace "},
		{first, state.View{Func: "second", Stage: capture.Initial}, "second asm "},
		{first, state.View{Func: "second", Node: "L2"}, "first selected L2"},
		{first, state.View{Node: "L6"}, "second asm L6"},
		{first, state.View{Node: "L4"}, "first selected "},
		{first, state.View{Stage: capture.Input, Node: "#2"}, "first input i1"},
	} {
		s := New(state.State{View: c.view}, Inputs{Latest: c.capture})
		if got := s.Now.Function.Name + " " + s.Now.Stage.Name + " " + s.State.View.Node; got != c.want {
			t.Errorf("%+v lands on %q, want %q", c.view, got, c.want)
		}
	}
}

func TestAFunctionSaysWhyItLacksStages(t *testing.T) {
	first, invalid := compiled(t, module, capture.Only("first"), false), compiled(t, "no IR", capture.Wanted{}, false)
	second := state.View{Func: "second"}
	for _, c := range []struct {
		in   Inputs
		view state.View
		want string
	}{
		{Inputs{Latest: first}, state.View{}, ""},
		{Inputs{Latest: first, Pending: true}, state.View{Stepping: true}, ""},
		{Inputs{Latest: first}, state.View{Stepping: true}, "no steps"},
		{Inputs{Latest: first, Pending: true}, second, "Capturing"},
		{Inputs{Latest: first}, second, "passes the limit"},
		{Inputs{Latest: first, Stored: true}, second, "The link holds no more"},
		{Inputs{Latest: first, Stored: true, ReadOnly: true}, second, "Open it in the explorer"},
		{Inputs{Latest: invalid, LastGood: first}, second, "once the input compiles"},
	} {
		got := ""
		for _, n := range New(state.State{View: c.view}, c.in).missingStages() {
			got += n.Title + n.Text
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v says %q, want %q", c.view, got, c.want)
		}
	}
}

func TestAVerdictCoversOnlyWhatWasCaptured(t *testing.T) {
	renamed, changed := strings.ReplaceAll(module, "%r", "%s"), strings.Replace(module, "77", "78", 1)
	all, first := capture.Wanted{}, capture.Only("first")
	for _, c := range []struct {
		base           string
		wanted, inBase capture.Wanted
		function       string
		summary        string
		obstacle       string
	}{
		{renamed, all, all, "first", "no difference", ""},
		{renamed, first, first, "first", "the same assembly", ""},
		{changed, all, all, "second", "first difference at input. The final code differs", ""},
		{changed, first, first, "second", "first difference at asm. The final code differs", ""},
		{renamed, all, first, "second", "the same assembly", "The base has only the assembly of this function."},
	} {
		s := New(state.State{View: state.View{Func: c.function}, Compare: state.Comparison{Base: &state.Input{}}},
			Inputs{Latest: compiled(t, module, c.wanted, false), Base: compiled(t, c.base, c.inBase, false)})
		if !strings.HasSuffix(s.Summary(), ": "+c.summary+".") || s.Diff.Obstacle != c.obstacle {
			t.Errorf("%+v: %q, and %q", c, s.Summary(), s.Diff.Obstacle)
		}
	}
}

func TestWhichWayIsWorse(t *testing.T) {
	for figure, worse := range map[Figure]bool{
		{Name: "VGPRs", Now: 9, Then: 8}: true, {Name: "VGPRs", Now: 7, Then: 8}: false,
		{Name: "occupancy", Now: 9, Then: 8}: false, {Name: "occupancy", Now: 7, Then: 8}: true,
	} {
		if figure.Worse() != worse {
			t.Errorf("%+v is worse: %t", figure, !worse)
		}
	}
}
