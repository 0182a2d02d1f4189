package views

import (
	"fmt"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const (
	curveWidth = 600 // steps across a plot
	mostRanges = 300 // rows of the chart
	mostGroups = 150 // source lines in the inspector
)

var peakRef = state.Ref{Kind: state.Peak}.String()

// toPeak goes to the peak of the values that the allocator was given, or without a scheduler, to that of the assembly.
func toPeak(s *scene.Scene, o *pressure.Occupancy) string {
	stage := pressure.BeforeAllocation
	if s.Now.Function.Stage(stage) == nil {
		stage = capture.Asm
	}
	return to("stage", stage, "pressure", true, "form", "", "codeAsGraph", false, "stepping", false, "node", peakRef, "kind", strings.TrimSuffix(o.Limiters[0].Name, "s"))
}

func gutterOf(s *scene.Scene) templ.Attributes {
	if g := s.Gutter(); g != nil {
		return templ.Attributes{"data-gutter": asJSON(g)}
	}
	return nil
}

// markedInstruction is where the plots have a line: at the selection, or else at the peak.
func markedInstruction(s *scene.Scene, p *scene.Pressure) int {
	if n := p.InstructionOn(s.SelectedLine()); n >= 0 {
		return n
	}
	return p.InstructionOn(p.Chosen.PeakLine)
}

func spansPath(r pressure.Range) string {
	var path strings.Builder
	for _, span := range r.Spans {
		fmt.Fprintf(&path, "M%d 0H%dV1H%[1]dz", span[0], span[1])
	}
	return path.String()
}

func rangeTitle(r pressure.Range, source []string) string {
	title := fmt.Sprintf("%s is live for %s", r.Register, count(r.Length, "instruction"))
	if text := sourceText(source, r.Source); text != "" {
		title += "\n" + text
	}
	return title
}

func sourceText(source []string, line int) string {
	if line < 1 || line > len(source) {
		return ""
	}
	return fmt.Sprintf("%.120s", strings.TrimSpace(source[line-1]))
}

const railBarWidth = 29

func barLength(count, top int) string {
	return fmt.Sprintf("%.1f", float64(railBarWidth*max(count, 0))/float64(max(top, 1)))
}

func measureText(m scene.Measure) string {
	switch {
	case m.Now < 0:
		return "?"
	case m.AtLeast:
		return fmt.Sprint("≥", m.Now)
	}
	return fmt.Sprint(m.Now)
}

func barsOf(stop scene.Stop, plot *scene.RailPlot) templ.Component {
	if measures, isPlotted := plot.Of(stop.Name); isPlotted {
		return railBars(measures)
	}
	return templ.NopComponent
}

// stopTitle adds to a tab's title what its plot shows.
func stopTitle(stop scene.Stop, plot *scene.RailPlot) string {
	title := stop.Name + ": " + stop.Title
	if measures, isPlotted := plot.Of(stop.Name); isPlotted {
		for i, name := range []string{plot.Kind + " peak", "Instructions"} {
			title += "\n" + name + ": " + measureText(measures[i])
			if base := measures[i].Base; base >= 0 {
				title += fmt.Sprint(", and in the base ", base)
			}
		}
	}
	return title
}
