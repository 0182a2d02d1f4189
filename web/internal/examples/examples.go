// Package examples holds the inputs that the page offers.
package examples

import (
	"embed"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

//go:embed *.ll *.cl
var files embed.FS

// An Example is a source, opened where it has most to show.
type Example struct {
	File  string      `json:"file"`
	Title string      `json:"title"`
	State state.State `json:"state"`
}

// All returns the examples. A new page opens the first.
func All() []Example {
	combines := open("gisel-combines.ll", "What GlobalISel's combiners form", "amdgpu-prelegalizer-combiner")
	combines.State.View.Func = "load_byte"
	return []Example{
		open("fma-f16.ll", "Which half-precision FMA is selected", capture.Selected),
		open("fdiv-denormals.ll", "How a division is lowered", capture.Legalized),
		open("lds-atomic.ll", "An atomic whose result is unused", capture.Selected),
		open("sendmsg-rtn.ll", "An intrinsic that only some GPUs have", capture.Trace),
		combines,
		open("sgemm.cl", "A tiled matrix multiplication, from its OpenCL source", capture.Asm),
	}
}

func open(file, title, stage string) Example {
	source, _ := files.ReadFile(file) // embedded, and a test opens each
	e := Example{file, title, state.Open(source)}
	e.State.View.Stage = stage
	return e
}
