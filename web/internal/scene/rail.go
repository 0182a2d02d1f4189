package scene

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Section is a run of stages in the rail.
type Section struct {
	Title     string
	Long      bool // may scroll, so that the landmarks stay in sight
	Stops     []Stop
	Unchanged int
	EndedIn   string // the pass after the last stop, which failed or removed the function
}

// A Stop is one stage in the rail.
type Stop struct {
	*capture.Stage
	Label    string
	Landmark bool
	Current  bool
	Differs  bool
	First    bool // of those that differ
	Failed   bool // the last stage before the compile stopped
}

var landmarks = map[string]string{
	capture.Initial: "Initial", capture.Legalized: "Legalized", capture.Trace: "ISel trace",
	capture.Selected: "Selected", capture.Asm: "Assembly",
	"irtranslator": "irtranslator", "legalizer": "legalizer", "instruction-select": "instruction-select",
}

// Rail returns the stages of the function in view.
func (s *Scene) Rail() (sections []*Section) {
	f := s.Now.Function
	if f == nil {
		return nil
	}
	position := func(name string) int {
		return slices.IndexFunc(f.Stages, func(stage *capture.Stage) bool { return stage.Name == name })
	}
	first, last := position("irtranslator"), position("instruction-select")
	if last < 0 {
		last = len(f.Stages)
	}
	ending := ""
	if failure := s.Now.Capture.Failure; failure != nil && failure.Function == f.Name {
		ending = cmp.Or(failure.Phase, failure.Pass)
	} else if f.Removed != nil {
		ending = f.Removed.Pass
	}
	differs, firstDifferent := s.differingStages()
	for i, stage := range f.Stages {
		section := Section{Title: "Machine passes", Long: true}
		switch {
		case stage.Kind == capture.KindAsm:
			section = Section{}
		case stage.Kind == capture.KindDAG || stage.Kind == capture.KindTrace:
			section = Section{Title: "SelectionDAG"}
		case first >= 0 && first <= i && i <= last:
			section = Section{Title: "GlobalISel"}
		case stage.Kind == capture.KindIR && len(sections) <= 1:
			section.Title = "IR passes"
		}
		if len(sections) == 0 || sections[len(sections)-1].Title != section.Title {
			sections = append(sections, &section)
		}
		stop := Stop{
			Stage: stage, Label: cmp.Or(landmarks[stage.Name], stage.Name), Landmark: landmarks[stage.Name] != "",
			Current: stage == s.Now.Stage, Failed: i == len(f.Stages)-1 && stage.Name == ending,
		}
		stop.Differs, stop.First = differs[stage.Name], stage.Name == firstDifferent
		current := sections[len(sections)-1]
		current.Stops = append(current.Stops, stop)
		if stop.Folded() {
			current.Unchanged++
		}
	}
	if len(sections) > 0 && f.Stages[len(f.Stages)-1].Name != ending {
		sections[len(sections)-1].EndedIn = ending
	}
	return sections
}

// differingStages goes by this side's names, and stands the next of them in for a stage that only the base has.
func (s *Scene) differingStages() (differs map[string]bool, first string) {
	if s.Diff == nil || s.Diff.Function == nil {
		return nil, ""
	}
	differs = map[string]bool{}
	reached := false
	for _, pair := range s.Diff.Function.Stages {
		name := s.Diff.Function.First
		reached = reached || name != "" && (pair.B == name || pair.A == name)
		if pair.B != "" && reached && first == "" {
			first = pair.B
		}
		differs[pair.B] = pair.Differs
	}
	return differs, first
}

// Folded reports whether the stop is hidden until the user asks for every pass.
func (s Stop) Folded() bool { return s.Unchanged && !s.Landmark && !s.Failed && !s.First }
