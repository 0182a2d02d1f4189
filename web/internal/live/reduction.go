package live

import (
	"context"
	"slices"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// A Reducer is what a page needs to reduce its input, and to write the result up.
type Reducer struct {
	Reduce          func(context.Context, []compiler.Request, reduce.Options) (*reduce.Result, error)
	LitTest, Report func(context.Context, *reduce.Result) (string, error)
}

// A reduceCommand is a click in the Reduce dialog, or on a button that opens it. The zero value only opens it.
type reduceCommand struct {
	Start *scene.ReductionWish `json:"start"`
	Again bool                 `json:"again"` // start even if the page has that reduction already
	Stop  bool                 `json:"stop"`
}

// A reduction runs until it ends, another replaces it, or the page is closed.
type reduction struct {
	requests []compiler.Request // the base's first
	stop     func()             // keeps the best so far
	abandon  context.CancelFunc
	ended    chan struct{}

	mu    sync.Mutex
	state scene.Reduction
}

func (r *reduction) change(edit func(*scene.Reduction)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit(&r.state)
}

// current returns the state of a reduction, which may be nil, as seen from an input.
func (r *reduction) current(input compiler.Request) *scene.Reduction {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.state
	state.Outdated = r.requests != nil && !sameInput(r.requests[len(r.requests)-1], input)
	return &state
}

// steerReduction carries out a command, which may be nil.
func (x *experiments) steerReduction(command *reduceCommand, sides []*side) {
	switch {
	case command == nil:
	case command.Start != nil:
		requests := []compiler.Request{sides[0].input}
		if command.Start.WithBase {
			requests = slices.Insert(requests, 0, sides[len(sides)-1].input)
		}
		old := x.reduction.current(sides[0].input)
		isSame := old != nil && old.Wish != nil && *old.Wish == *command.Start && slices.EqualFunc(x.reduction.requests, requests, sameInput)
		if !isSame || command.Again || old.Problem != "" {
			x.startReduction(*command.Start, requests)
		}
	case x.reduction == nil:
		x.reduction = &reduction{}
	case command.Stop && x.reduction.stop != nil:
		x.reduction.stop()
	}
}

func (x *experiments) startReduction(wish scene.ReductionWish, requests []compiler.Request) {
	ctx, abandon := context.WithCancel(x.life)
	old, stopped := x.reduction, make(chan struct{})
	r := &reduction{
		requests: requests, stop: sync.OnceFunc(func() { close(stopped) }), abandon: abandon, ended: make(chan struct{}),
		state: scene.Reduction{Wish: &wish, Running: true},
	}
	x.reduction = r
	x.spawn(func() {
		defer close(r.ended)
		defer abandon()
		defer r.change(func(s *scene.Reduction) { s.Running = false })
		if old != nil && old.abandon != nil { // A client may have only a few at once.
			old.abandon()
			<-old.ended
		}
		reducer := x.config.Reducer
		result, err := reducer.Reduce(ctx, requests, reduce.Options{Func: wish.Func, Keep: wish.Keep, Stop: stopped, Progress: func(p reduce.Progress) {
			r.change(func(s *scene.Reduction) { s.Progress = p })
		}})
		if err != nil {
			r.change(func(s *scene.Reduction) { s.Problem = err.Error() })
			return
		}
		address := scene.StateOf(result).Fragment()
		r.change(func(s *scene.Reduction) { s.Progress, s.Result, s.Address = result.Progress, result, address })
		test := documentOf(reducer.LitTest(ctx, result))
		r.change(func(s *scene.Reduction) { s.LitTest = test })
		report := documentOf(reducer.Report(ctx, result))
		r.change(func(s *scene.Reduction) { s.Report = report })
	})
}

func documentOf(text string, err error) scene.Document {
	if err != nil {
		return scene.Document{Problem: err.Error()}
	}
	return scene.Document{Text: text}
}
