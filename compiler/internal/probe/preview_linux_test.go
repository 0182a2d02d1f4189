package probe

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestAPreviewIsPartOfTheWholeCapture(t *testing.T) {
	var source string
	for _, name := range []string{"a", "b", "c"} {
		source += fmt.Sprintf("define i32 @%s(i32 %%x, i1 %%c) {\n br i1 %%c, label %%a, label %%b\na:\n %%q = udiv i32 7, %%x\n ret i32 %%q\nb:\n ret i32 %%x\n}\n", name)
	}
	p := newProbe(t, testConfig(t))
	for _, c := range []struct {
		asked          Preview
		function, last string // that has stages, and the last of them
	}{
		{Preview{Stage: capture.Selected}, "a", capture.Selected},
		{Preview{Function: "gone", Stage: capture.Initial}, "a", capture.Selected},
		{Preview{Function: "b", Stage: capture.Trace}, "b", capture.Selected},
		{Preview{Function: "b", Stage: capture.VectorLegalized}, "b", capture.Asm},
		{Preview{Function: "c", Stage: "greedy"}, "c", capture.Asm},
		{Preview{Function: "b", Stage: capture.Asm}, "b", capture.Asm},
	} {
		t.Run(c.asked.Function+"/"+c.asked.Stage, func(t *testing.T) {
			var shown []*capture.Capture
			c.asked.Show = func(partial *capture.Capture) { shown = append(shown, partial, partial.Unpacked()) }
			whole, err := p.CapturePacked(t.Context(), []byte(source), x86, &c.asked)
			if err != nil || len(shown) != 2 {
				t.Fatal(len(shown)/2, "previews;", err)
			}
			partial := shown[1]
			if !reflect.DeepEqual(shown[0].Unpacked(), partial) {
				t.Error("the preview changed as the compile went on")
			}
			if partial.Status != "" || partial.LLVM != whole.LLVM || len(partial.Functions) != 3 {
				t.Fatalf("%+v", partial)
			}
			for _, f := range partial.Functions {
				if (len(f.Stages) > 0) != (f.Name == c.function) {
					t.Fatalf("@%s has %d stages", f.Name, len(f.Stages))
				}
			}
			stages, all := partial.Function(c.function).Stages, whole.Unpacked().Function(c.function)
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
