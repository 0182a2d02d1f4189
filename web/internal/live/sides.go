package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A side is the page's input or its base, with all that the link and the jobs know of it.
type side struct {
	input   compiler.Request
	invalid error            // why its flags cannot be read
	stored  *capture.Capture // from the page's link

	parts   []*capture.Capture
	capture *capture.Capture // the parts as one; nil until there is any
	preview *capture.Capture // of a job that is still running
	refusal string
	elapsed time.Duration
}

// refresh takes in the jobs' results. The Capture stays the same one while they do, so that what was worked out from it holds.
func (s *side) refresh(js *jobs) {
	var parts []*capture.Capture
	if s.stored != nil {
		parts = append(parts, s.stored)
	}
	err := s.invalid
	s.preview = nil
	for _, j := range js.of(s.input) {
		switch {
		case s.invalid != nil:
		case j.capture != nil:
			parts, s.elapsed = append(parts, j.capture), j.elapsed
		case j.err != nil:
			err = j.err
		case j.preview != nil:
			s.preview = j.preview
		}
	}
	if !slices.Equal(parts, s.parts) {
		s.parts, s.capture = parts, nil
		for _, part := range parts {
			s.capture = cmp.Or(s.capture, part).With(part)
		}
	}
	s.refusal = ""
	if s.capture == nil && err != nil {
		s.refusal = err.Error()
	}
}

// isKnown reports whether the side has a result, good or bad.
func (s *side) isKnown() bool { return s.capture != nil || s.refusal != "" }

func (s *side) hasSteps(wanted capture.Wanted) bool {
	return s.capture != nil && s.capture.Holds(wanted, true)
}

// requestsFor returns the compiles that an update needs, given its scene so far, which is nil until both sides have a result.
// Some may be held already. For a link it asks only for the function in view, so that a reader costs little.
func requestsFor(u update, sides []*side, sc *scene.Scene) (requests []compiler.Request) {
	view, comparison := u.State.View, u.State.Compare
	names := [2][]string{{view.Func}, {cmp.Or(comparison.PinnedFunction(), view.Func)}}
	var changed []string
	if sc != nil && !sc.Stale && sc.Now.Function != nil {
		view = sc.State.View
		if c, f := sc.Now.Capture, sc.Now.Function; f != c.Functions[0] || view.Func != "" {
			names = [2][]string{{f.Name}, {cmp.Or(comparison.PinnedFunction(), f.Name)}}
		} else if sc.Base != nil && len(sc.Base.Functions) > 0 && sc.Base.Functions[0].Name != f.Name {
			names[1] = []string{cmp.Or(comparison.PinnedFunction(), f.Name)}
		}
		if sc.Diff != nil && sc.Diff.Report != nil && comparison.Against != state.OtherFunction {
			changed = sc.Diff.Report.Changed(compare.ChangedBudget)
		}
	}
	for i, s := range sides {
		add := func(wanted capture.Wanted, detailed bool) {
			r := s.input
			r.Wanted, r.Detailed = wanted, detailed
			r.Preview = &compiler.Preview{Function: names[i][0], Stage: view.WantedStage()}
			if s.invalid == nil && (s.stored == nil || !s.stored.Holds(wanted, detailed)) {
				requests = append(requests, r)
			}
		}
		inView := capture.Wanted{Limited: true, Names: slices.DeleteFunc(slices.Clone(names[i]), func(name string) bool { return name == "" }), OrFirst: true}
		isSmall := compiler.IsSmall(s.input.Source, s.capture) && s.stored == nil
		isDetailed := i == 0 && (view.NeedsDetail() || u.Share) // a link holds the steps of the function that it shows
		isDetailed = isDetailed || view.ShowsPressure()         // which is plotted for both sides
		switch {
		case isDetailed && u.Share && isSmall:
			add(capture.Wanted{}, true)
		case isDetailed:
			add(inView, true)
		case isSmall:
			add(capture.Wanted{}, false)
		}
		if s.capture == nil && (isDetailed || isSmall) {
			continue // That one compile may give all the rest.
		}
		add(inView, false)
		if i == 0 && comparison.Against == state.OtherFunction && sc != nil && !sc.Stale && sc.Now.Function != nil {
			add(capture.Only(sc.OtherFunction()), view.ShowsPressure())
		}
		if wanted, ok := partingWanted(sc, i); ok && (view.Stepping || u.Share || s.hasSteps(wanted)) {
			add(wanted, true)
		}
		if isSmall {
			add(capture.Wanted{}, false)
		} else if changed != nil && s.stored == nil {
			add(capture.Only(changed...), false)
		}
	}
	return requests
}

// partingWanted returns the functions whose steps a side needs, if the scene wants the first step that differs.
func partingWanted(sc *scene.Scene, side int) (_ capture.Wanted, ok bool) {
	if sc == nil || !sc.WantsParting() {
		return capture.Wanted{}, false
	}
	compared := sc.Diff.Function
	if sc.State.Compare.Against == state.OtherFunction {
		return capture.Only(compared.A, compared.B), true
	}
	return capture.Only([]string{compared.B, compared.A}[side]), true
}

// partingRequests returns the compiles that the search for the first step that differs still needs.
func partingRequests(sides []*side, sc *scene.Scene) (requests []compiler.Request) {
	for i, s := range sides {
		if wanted, ok := partingWanted(sc, i); ok && s.invalid == nil && !s.hasSteps(wanted) {
			r := s.input
			r.Wanted, r.Detailed = wanted, true
			requests = append(requests, r)
		}
	}
	return requests
}
