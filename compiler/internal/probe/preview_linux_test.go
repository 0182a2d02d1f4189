package probe

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

func TestAPreviewIsPartOfTheWholeCapture(t *testing.T) {
	var source string
	for _, name := range []string{"a", "b", "c"} {
		source += fmt.Sprintf("define i32 @%s(i32 %%x, i1 %%c) {\n br i1 %%c, label %%a, label %%b\na:\n %%q = udiv i32 7, %%x\n ret i32 %%q\nb:\n ret i32 %%x\n}\n", name)
	}
	p := newProbe(t, testConfig(t))
	for _, c := range []struct {
		asked          backend.Preview
		function, last string // that has stages, and the last of them
	}{
		{backend.Preview{Stage: capture.Selected}, "a", capture.Selected},
		{backend.Preview{Function: "gone", Stage: capture.Initial}, "a", capture.Selected},
		{backend.Preview{Function: "b", Stage: capture.Trace}, "b", capture.Selected},
		{backend.Preview{Function: "b", Stage: capture.VectorLegalized}, "b", capture.Asm},
		{backend.Preview{Function: "c", Stage: "greedy"}, "c", capture.Asm},
		{backend.Preview{Function: "b", Stage: capture.Asm}, "b", capture.Asm},
	} {
		t.Run(c.asked.Function+"/"+c.asked.Stage, func(t *testing.T) {
			var shown []*capture.Capture
			c.asked.Show = func(partial *capture.Capture) { shown = append(shown, partial) }
			whole, err := p.CaptureJob(t.Context(), backend.Job{Source: []byte(source), Flags: x86, Preview: &c.asked})
			if err != nil || len(shown) != 1 {
				t.Fatal(len(shown), "previews;", err)
			}
			partial := shown[0]
			if partial.Status != "" || partial.LLVM != whole.LLVM || len(partial.Functions) != 3 {
				t.Fatalf("%+v", partial)
			}
			for _, f := range partial.Functions {
				if (len(f.Stages) > 0) != (f.Name == c.function) {
					t.Fatalf("@%s has %d stages", f.Name, len(f.Stages))
				}
			}
			stages, all := partial.Function(c.function).Stages, whole.Function(c.function)
			if last := stages[len(stages)-1].Name; last != c.last {
				t.Errorf("it ends with %s", last)
			}
			if !reflect.DeepEqual(partial.Function(c.function).Blocks, all.Blocks) {
				t.Error("it has other blocks")
			}
			for _, stage := range stages {
				if !reflect.DeepEqual(stage, all.Stage(stage.Name)) {
					t.Errorf("%s differs", stage.Name)
				}
			}
		})
	}
}
