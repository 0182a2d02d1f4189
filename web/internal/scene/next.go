package scene

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// NextViews returns the views that are one key away, and then those of the other DAG phases, nearest first.
func (s *Scene) NextViews() (likely, possible []state.View) {
	view := s.State.View
	if s.Now.Stage == nil || view.DrawAll {
		return nil, nil
	}
	if r := s.Replay; r != nil && r.Number < len(r.Steps) {
		view.Step = r.Number + 1
		likely = append(likely, view)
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
			// As static/js/store.js changes the view.
			view.Stage, view.Step, view.Centre, view.Expanded = stops[i].Name, 0, view.Node, nil
			if distance == 1 || stops[i].Landmark {
				likely = append(likely, view)
			} else if stops[i].Kind == capture.KindDAG {
				possible = append(possible, view)
			}
		}
	}
	return likely, possible
}
