package live

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// A sentView is what one reply showed.
type sentView struct {
	seq   int
	input compiler.Request
	side  scene.Side
}

// So many replies may be on their way at once. Each holds on to its Capture.
const maxUnseen = 4

// seenElsewhere returns the view in which the page chose its selection, if that was of another input.
func (r *renderer) seenElsewhere(u update) *sentView {
	i := slices.IndexFunc(r.sentViews, func(v sentView) bool { return v.seq == u.Seen && v.seq != u.Seq })
	if i < 0 || u.Forget || sameInput(r.sentViews[i].input, r.sides[0].input) {
		return nil
	}
	return &r.sentViews[i]
}

// carrySelection renames the selection if the page chose it in another compile.
func (r *renderer) carrySelection(u update, sc *scene.Scene) *scene.Scene {
	if view, seen := sc.State.View, r.seenElsewhere(u); seen != nil && view.Node != "" {
		view.Node = sc.Carry(view.Node, seen.side)
		sc = sc.At(view)
	}
	r.sentViews = slices.DeleteFunc(r.sentViews, func(old sentView) bool {
		return old.seq != u.Seen && old.seq < u.Seq-maxUnseen || old.seq < u.Seen || old.seq == u.Seq
	})
	r.sentViews = append(r.sentViews, sentView{u.Seq, r.sides[0].input, sc.Now})
	return sc
}

// railState is the function whose stages the page's rail lists.
type railState struct {
	function string
	failing  bool // it is in view only because the compile failed there
}

func railOf(sc *scene.Scene) railState {
	if sc.Now.Function == nil {
		return railState{}
	}
	return railState{sc.Now.Function.Name, sc.Now.Function.Name != sc.State.View.Func && sc.Now.Capture.Failure != nil}
}
