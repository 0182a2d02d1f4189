package live

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A sentView is what one reply showed.
type sentView struct {
	seq   int
	input compiler.Request
	side  scene.Side
	block int // of its view
	// wanted is the block that the user chose, in the last compile that had it. Its Function is nil if there is none.
	wanted scene.Side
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

// carryBlock finds the page's block again if the page chose it in another compile, which numbered them differently.
// It also returns the block to look for in the next compile.
func (r *renderer) carryBlock(u update, sc *scene.Scene) (_ *scene.Scene, wanted scene.Side) {
	view, f := u.State.View, sc.Now.Function
	i := slices.IndexFunc(r.sentViews, func(v sentView) bool { return v.seq == u.Seen })
	if i < 0 || u.Forget || u.Seen == u.Seq || view.Opening {
		return sc, blockOf(f, sc.State.View.Block)
	}
	seen := r.sentViews[i]
	wanted = seen.wanted
	if view.Block != seen.block {
		wanted = blockOf(seen.side.Function, view.Block)
	}
	switch {
	case f == nil:
		return sc, wanted
	case wanted.Function == nil || wanted.Function.Name != f.Name:
		return sc, blockOf(f, sc.State.View.Block)
	case f == seen.side.Function && sc.State.View.Block != view.Block: // the selection led there
		return sc, blockOf(f, sc.State.View.Block)
	case f == seen.side.Function || len(f.Blocks) == 0:
		return sc, wanted
	}
	block, isSame := sc.FindBlock(wanted)
	if isSame {
		wanted = blockOf(f, block)
	}
	if view.Block = max(block, 0); view.Block == sc.State.View.Block {
		return sc, wanted
	}
	return sc.At(view), wanted
}

func blockOf(f *capture.Function, block int) scene.Side {
	if f == nil || block < 0 || block >= len(f.Blocks) {
		return scene.Side{}
	}
	return scene.Side{Function: f, Block: block}
}

// carrySelection renames the block and the selection if the page chose them in another compile.
func (r *renderer) carrySelection(u update, sc *scene.Scene) *scene.Scene {
	sc, wanted := r.carryBlock(u, sc)
	carried := sc.State.View.Block
	if view, seen := sc.State.View, r.seenElsewhere(u); seen != nil && view.Node != "" && u.State.View.Ref().Kind != state.Peak {
		from := seen.side
		from.Block = u.State.View.Block // A link such as "Show where" chooses a block and its node at once.
		view.Node = sc.Carry(view.Node, from)
		sc = sc.At(view)
	}
	if block := sc.State.View.Block; block != carried { // the selection led there
		wanted = blockOf(sc.Now.Function, block)
	}
	r.sentViews = slices.DeleteFunc(r.sentViews, func(old sentView) bool {
		return old.seq != u.Seen && old.seq < u.Seq-maxUnseen || old.seq < u.Seen || old.seq == u.Seq
	})
	r.sentViews = append(r.sentViews, sentView{u.Seq, r.sides[0].input, sc.Now, sc.State.View.Block, wanted})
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
