package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// NextViews returns the views whose pictures may be asked for next, nearest first.
func (s *Scene) NextViews() (views []state.View) {
	view := s.State.View
	if s.Now.Stage == nil || view.DrawAll {
		return nil
	}
	if r := s.Replay; r != nil && r.Number < len(r.Steps) {
		view.Step = r.Number + 1
		views = append(views, view)
	}
	var stops []Stop
	for _, section := range s.Rail() {
		stops = append(stops, slices.DeleteFunc(section.Stops, func(stop Stop) bool { return stop.Folded() && !stop.Current })...)
	}
	at := slices.IndexFunc(stops, func(stop Stop) bool { return stop.Current })
	for distance := 1; distance < len(stops); distance++ {
		for _, i := range []int{at + distance, at - distance} {
			if i < 0 || i >= len(stops) {
				continue
			}
			// As static/js/app/store.js changes the view.
			view.Stage, view.Step, view.Centre, view.Expanded = stops[i].Name, 0, view.Node, nil
			if stops[i].Kind == capture.KindDAG || stops[i].Kind == capture.KindTrace || distance == 1 && view.CodeAsGraph {
				views = append(views, view)
			}
		}
	}
	return views
}
