package live

import (
	"context"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/resume"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// continued returns the state in which both sides go on from the MIR that one has after a stage, or else why there is none.
func (r *renderer) continued(ctx context.Context, stage string, sc *scene.Scene) (next *state.State, problem string) {
	if !sc.CanContinue() {
		return nil, "Only a comparison of two LLVMs on one input can be continued."
	}
	var sides [2]resume.Side
	for i, c := range []*capture.Capture{sc.Base, sc.Latest} {
		sides[i] = resume.Side{Name: "LLVM " + c.LLVM, Compile: r.Compiler.Capture, Request: r.sides[1-i].input, Capture: c}
	}
	if sc.Base.LLVM == sc.Latest.LLVM {
		sides[0].Name, sides[1].Name = "the base", "this side"
	}
	c, err := resume.Continue(ctx, sides, sc.Now.Function.Name, stage, resume.Either)
	if err != nil {
		return nil, "The sides cannot go on from here: " + err.Error() + "."
	}
	header, mark := "", map[bool]string{true: "; ", false: "# "}[c.IsIR]
	for _, note := range c.Notes {
		header += mark + strings.ReplaceAll(note, "\n", " ") + "\n"
	}
	var inputs [2]state.Input
	for i, request := range c.Requests {
		inputs[i] = state.InputOf(append([]byte(header+"\n"), request.Source...), state.SettingsOf(request.LLVM, request.Flags))
	}
	next = &state.State{Version: state.Version, Input: inputs[1], Compare: sc.State.Compare, View: state.View{Func: sc.Now.Function.Name, Stage: capture.Asm}}
	next.Compare.Against, next.Compare.Base, next.Compare.Func = state.Pinned, &inputs[0], ""
	return next, ""
}
