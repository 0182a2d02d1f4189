package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/export/download"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// A renderer answers one update at a time, so it needs no lock.
type renderer struct {
	Config
	conn        *connection
	jobs        *jobs
	experiments *experiments
	spawn       func(func())

	sides     []*side             // the input, and the base if that is another
	subtarget *compiler.Subtarget // of the input, once asked for
	outdated  *side               // the input as LLVM compiled it before a rebuild, while that is the last change
	lastGood  *capture.Capture
	memo      scene.Memo
	sentViews []sentView
	rail      railState
}

// begin takes in an update. Unlike its render, this is never cancelled.
func (r *renderer) begin(u *update, isRebuilt bool) {
	r.adopt(u)
	if u.Forget {
		r.lastGood = nil
	}
	before := r.sides
	if r.jobs.forget(isRebuilt); isRebuilt && before != nil {
		r.outdated, before = before[0], nil
	}
	r.sides = nil
	isStored := r.Link != nil && r.Link.Serves(u.State)
	for i, input := range u.State.Inputs() {
		s := &side{}
		s.input, s.invalid = u.State.Request(input)
		if isStored {
			s.stored = []*capture.Capture{r.Link.Capture, r.Link.Base}[i]
		}
		s.input.NamesLater = true
		known := slices.Concat(r.sides, before)
		if same := slices.IndexFunc(known, func(old *side) bool {
			return sameInput(old.input, s.input) && old.stored == s.stored && old.invalid == nil
		}); same >= 0 && s.invalid == nil {
			s = known[same]
		}
		r.sides = append(r.sides, s)
	}
	input := r.sides[0]
	if before == nil || input != before[0] {
		r.subtarget = nil
	}
	if r.outdated != nil && (isStored || !sameInput(r.outdated.input, input.input)) {
		r.outdated = nil
	}
	r.experiments.steer(*u, input.input, isRebuilt)
	r.experiments.steerReduction(u.Reduce, r.sides)
	u.Reduce = nil // An update may begin again.
}

// Jobs that end within this time are shown only once, whole.
const patience = 80 * time.Millisecond

// render sends the panes of an update: early ones while its jobs are slow, and the final ones once all have ended.
func (r *renderer) render(ctx context.Context, u update) {
	isEarly, early := false, time.After(patience)
	var later []compiler.Request // wanted once all else is shown
	for {
		for _, s := range r.sides {
			s.refresh(r.jobs)
		}
		if adoptProcessor(&u, r.sides[0].capture) {
			r.begin(&u, false)
			continue
		}
		var sc *scene.Scene
		if !slices.ContainsFunc(r.sides, func(s *side) bool { return !s.isKnown() }) {
			sc = r.scene(ctx, u, false)
		}
		if !r.jobs.want(append(requestsFor(u, r.sides, sc), later...)) && sc != nil && !r.hasNews() {
			parting := partingRequests(r.sides, sc)
			more := parting
			if parting == nil { // Otherwise those give the costs too.
				more = costsRequest(r.sides[0], sc)
			}
			if later != nil || more == nil {
				r.finish(ctx, u, sc)
				return
			}
			sc.AwaitsParting = parting != nil
			r.show(ctx, u, sc, true)
			u.Download, u.Continue, u.Share, later = "", "", false, more
			if !awaitIdle(ctx) {
				return
			}
			continue
		}
		// The browser takes any result as the answer to its wishes.
		if isEarly && later == nil && u.Download+u.Continue == "" && !u.awaitsProcessor() {
			r.showEarly(ctx, u, sc)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.jobs.news:
		case <-early:
			isEarly = true
		}
	}
}

// hasNews reports whether a job has ended, or was dropped, since the sides were refreshed. It then wakes the render.
func (r *renderer) hasNews() (changed bool) {
	for _, s := range r.sides {
		before := s.capture
		s.refresh(r.jobs)
		changed = changed || s.capture != before
	}
	if changed {
		r.jobs.notify()
	}
	return changed
}

// scene resolves an update against what the sides have, or with previews, against those where they have one.
func (r *renderer) scene(ctx context.Context, u update, withPreviews bool) *scene.Scene {
	input := r.sides[0]
	in := scene.Inputs{Latest: input.capture, Refusal: input.refusal, Elapsed: input.elapsed}
	if input.stored != nil {
		in = r.Link.Inputs()
		in.Latest, in.Base = input.capture, nil
	} else if c := input.capture; r.subtarget == nil && (c == nil || c.Origin != capture.FromLog) {
		r.subtarget, _ = r.Compiler.Subtarget(ctx, input.input) // Flags that name none fail the compile too, which says why.
	}
	in.Subtarget = cmp.Or(in.Subtarget, r.subtarget)
	in.Toolchains, in.Memo, in.Search = r.Compiler.Toolchains(), &r.memo, u.Search
	if len(r.sides) > 1 {
		in.Base, in.BaseRefusal = r.sides[1].capture, r.sides[1].refusal
	}
	if withPreviews {
		in.Partial, in.Latest = true, cmp.Or(input.preview, in.Latest)
		if len(r.sides) > 1 {
			in.Base = cmp.Or(r.sides[1].preview, in.Base)
		}
		return scene.New(u.State, in)
	}
	if old := r.outdated; old != nil && u.State.Compare.Against == state.LastChange && old.capture != nil && old.capture != in.Latest {
		in.Base, in.BaseRefusal, in.Rebuilt, u.State.Compare.Base = old.capture, "", true, new(u.State.Input)
	}
	if scene.Parsed(in.Latest) {
		r.lastGood = in.Latest
	} else if r.lastGood == nil && scene.Parsed(in.Base) {
		r.lastGood = in.Base // after a reload, the input before the last edit
	}
	in.LastGood = r.lastGood
	return scene.New(u.State, in)
}

// showEarly shows what there is while jobs run: the stage in view from a preview, or else the scene so far, which may be nil.
func (r *renderer) showEarly(ctx context.Context, u update, sc *scene.Scene) {
	lacksStages := sc == nil || sc.Now.Function != nil && sc.Now.Function.AssemblyOnly
	if lacksStages && r.canPreview(u) {
		if preview := r.scene(ctx, u, true); preview.Now.Function != nil && !preview.Now.Function.AssemblyOnly && preview.Now.Stage.Name == u.State.View.WantedStage() {
			preview = r.carrySelection(u, preview)
			preview.Draw(ctx, r.Renderer)
			r.conn.sendPanes(ctx, reply{Seq: u.Seq, Result: resultOf(u, preview)}, views.PreviewPanes(preview, railOf(preview).function != r.rail.function || sc != nil))
			r.rail = railOf(preview)
			return
		}
	}
	// Without details, a selection from another compile cannot be found again.
	if sc != nil && (r.seenElsewhere(u) == nil || !u.State.View.NeedsDetail() || sc.Now.Function == nil || sc.Now.Function.Detailed) {
		sc.Pending, u.Share = true, false
		r.show(ctx, u, sc, false)
	}
}

func (r *renderer) canPreview(u update) bool {
	switch {
	case r.outdated != nil, u.State.Compare.Against == state.OtherFunction: // these need more than the one function
		return false
	case r.rail.failing && !u.Forget: // only the compile's end tells which function is in view
		return false
	case u.State.View.DrawAll: // its picture takes longer than the compile
		return false
	}
	return r.sides[0].preview != nil && !slices.ContainsFunc(r.sides, func(s *side) bool { return s.preview == nil && !s.isKnown() })
}

// finish shows the whole scene, and goes on with what can wait.
func (r *renderer) finish(ctx context.Context, u update, sc *scene.Scene) {
	sc, isFinding := r.show(ctx, u, sc, true)
	for ticks := time.Tick(findingsEvery); isFinding; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			hadConditions := sc.Experiments.Conditions != nil
			sc.Experiments, isFinding = r.experiments.findings(r.sides[0].input)
			panes := views.ExperimentPanes(sc)
			if !hadConditions && sc.Experiments.Conditions != nil {
				panes = append(panes, views.InspectorPane(sc))
			}
			r.conn.sendPanes(ctx, reply{Seq: u.Seq}, panes)
		}
	}
	r.prefetchLayouts(ctx, sc)
}

const (
	findingsEvery = 150 * time.Millisecond
	cachedPicture = 4 * time.Millisecond // drawing from a cached layout takes less than this
)

// show sends a scene's panes. It returns the scene with its selection and findings, and whether more of those will come.
func (r *renderer) show(ctx context.Context, u update, sc *scene.Scene, isFinal bool) (_ *scene.Scene, isFinding bool) {
	sc = r.carrySelection(u, sc)
	input, storedWhy := r.sides[0].input, sc.Experiments.Why
	sc.Subtarget = r.subtargetInView(ctx, sc)
	if !sc.Stored || u.State.View.Explain {
		r.experiments.ask(sc, input)
	}
	r.experiments.askConditions(sc, input)
	r.experiments.askCycles(sc, r.sides, sc.Experiments.Cycles)
	sc.Experiments, isFinding = r.experiments.findings(input)
	if r.experiments.why == nil {
		sc.Experiments.Why = storedWhy
	}
	first := reply{Seq: u.Seq, Result: resultOf(u, sc)}
	if u.Download != "" {
		first.Result.Download, first.Result.Problem = r.download(ctx, u.Download, sc)
	} else if u.Continue != "" {
		first.Result.Continued, first.Result.Problem = r.continued(ctx, u.Continue, sc)
	}

	drawn := make(chan struct{})
	sc.Plan()
	picture := *sc
	r.spawn(func() {
		defer close(drawn)
		picture.Draw(ctx, r.Renderer)
	})
	panes := views.Panes(sc)
	if u.Share {
		pane := views.SharePane(r.Share(sc, u.ShareEarlier))
		delete(r.conn.sentHashes, pane.ID) // the dialog was emptied when it closed
		panes = append(panes, pane)
	}
	select {
	case <-drawn: // its layout was cached, and one reply spares the browser a frame
		first.Done = isFinal
		r.conn.sendPanes(ctx, first, append(panes, views.PicturePanes(&picture)...))
	case <-time.After(cachedPicture):
		r.conn.sendPanes(ctx, first, panes)
		r.awaitLayout(drawn, sc.Plan().Shown)
		r.conn.sendPanes(ctx, reply{Seq: u.Seq, Done: isFinal}, views.PicturePanes(&picture))
	}
	r.rail = railOf(sc)
	return sc, isFinding
}

// subtargetInView returns the subtarget of the function in view, whose attributes may make it differ from the input's.
func (r *renderer) subtargetInView(ctx context.Context, sc *scene.Scene) *compiler.Subtarget {
	c, f := sc.Now.Capture, sc.Now.Function
	if f == nil || sc.IsLog() || sc.Stored {
		return sc.Subtarget
	}
	if processor, features := compiler.Attributes(c.Triple, f); processor+features == "" {
		return sc.Subtarget
	}
	own, _ := r.Compiler.Subtarget(ctx, r.sides[0].input.For(c, f)) // It is nil if the input's is too.
	return cmp.Or(own, sc.Subtarget)
}

// awaitLayout counts the seconds, since Graphviz does not say how far it is.
func (r *renderer) awaitLayout(drawn <-chan struct{}, boxes int) {
	ticks := time.Tick(time.Second)
	for seconds := 0; ; seconds++ {
		select {
		case <-drawn:
			if seconds > 0 {
				r.conn.announce("")
			}
			return
		case <-ticks:
			r.conn.announce(fmt.Sprintf("Laying out %d boxes: %d s", boxes, seconds+1))
		}
	}
}

// awaitIdle reports whether a moment passed with no newer update. Until then the browser needs the processor, and typing may go on.
func awaitIdle(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(120 * time.Millisecond):
		return true
	}
}

// prefetchLayouts lays out the views that may come next, once the page is idle.
func (r *renderer) prefetchLayouts(ctx context.Context, sc *scene.Scene) {
	const mostBoxes = 2000 // a newer update waits for the view under way
	awaitIdle(ctx)
	for _, view := range sc.NextViews() {
		if ctx.Err() != nil || sc.Plan().Total > mostBoxes {
			return
		}
		sc.At(view).Draw(ctx, r.Renderer)
	}
}

func (r *renderer) download(ctx context.Context, kind string, sc *scene.Scene) (file *download.File, problem string) {
	var made download.File
	var err error
	if kind == "mir" {
		made, err = download.MIR(ctx, r.Compiler.Capture, sc)
	} else {
		made, err = download.LitTest(sc)
	}
	if err != nil {
		return nil, "There is nothing to save: " + err.Error() + "."
	}
	return &made, ""
}
