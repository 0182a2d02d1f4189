// Package views renders scenes as HTML. Controls say what they do in data
// attributes, which static/js/app/controls.js carries out.
package views

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Start is what a page needs before its websocket opens.
type Start struct {
	State    state.State        `json:"state"`
	Examples []examples.Example `json:"examples"`
	Link     *Link              `json:"link,omitempty"`
}

// A Link is the permalink that a page opens. Its scene is rendered into the
// page, which so can be read without JavaScript.
type Link struct {
	ID     string       `json:"id"`
	URL    string       `json:"-"`
	OEmbed string       `json:"-"`
	Scene  *scene.Scene `json:"-"`
}

func (s Start) root() string {
	if s.Link != nil {
		return "../"
	}
	return ""
}

func (s Start) title() string {
	if s.Link != nil {
		return s.Link.Scene.Title()
	}
	return "ISel Explorer"
}

// pane returns what the element of that id starts with.
func (s Start) pane(id string) templ.Component {
	if s.Link != nil {
		for _, p := range append(Panes(s.Link.Scene), PicturePanes(s.Link.Scene)...) {
			if p.ID == id {
				return p.Body
			}
		}
	}
	return templ.NopComponent
}

// A Pane is the content of the element with that id.
type Pane struct {
	ID   string
	Body templ.Component
}

// PartBreak stands between the elements of a long pane, each of which is then sent and patched alone.
const PartBreak = "<!---->"

// sliceBreak stands between the children of a listing, where static/js/panes/slices.js may cut a huge one.
var sliceBreak = templ.Raw("<!--|-->")

func breakBefore(part int) templ.Component { return templ.Raw(strings.Repeat(PartBreak, min(part, 1))) }

// Panes returns the panes that need no layout.
func Panes(s *scene.Scene) []Pane {
	panes := []Pane{
		{"place", place(s)}, {"rail", rail(s)}, {"stage-head", stageHead(s)}, {"notices", notices(s)}, {"steps", steps(s)},
		{"comparison", comparison(s)}, {"difference", diff(s)}, {"figures", figures(s)}, {"function-table", functionTable(s)},
		{"inspector", inspector(s)}, {"remarks", remarks(s)}, {"status", status(s)}, {"changes", featureChanges(s)},
		{"attributes", attributes(s)}, {"pickers", pickers(s)}, {"runs", runs(s)}, {"save", saveMenu(s)}, {"extent", extent(s)},
		{"in-use", inUse(s)}, {"remark-count", remarkCount(s)},
		{"source-tabs", sourceTabs(s)}, {"source-foot", sourceFoot(s)}, {"made-ir-text", madeIR(s)},
	}
	return append(withSources(s, panes), ExperimentPanes(s)...)
}

// ExperimentPanes returns the panes that change as explanations and scans come in.
func ExperimentPanes(s *scene.Scene) []Pane {
	panes := []Pane{{"why", whyCard(s)}, {"cycles", cyclesCard(s)}, {"feature-scan", featureScan(s)}, {"processor-table", processorTable(s)}}
	panes = append(panes, Pane{"reduce-choices", reduceChoices(s)}, Pane{"reduction", reduction(s.Experiments.Reduction)})
	if s.Subtarget != nil {
		panes = append(panes, Pane{"features", features(s)})
	}
	return withSources(s, panes)
}

// InspectorPane returns the inspector, which describes subtarget predicates once they have been tried.
func InspectorPane(s *scene.Scene) Pane { return Pane{"inspector", inspector(s)} }

// PicturePanes returns the panes that wait for the scene to be drawn.
func PicturePanes(s *scene.Scene) []Pane { return []Pane{{"canvas", canvas(s)}} }

// PreviewPanes returns the panes that a partial scene has whole. The rail would jump if it lost its
// later stages for a moment, so it stays as it is, unless that is of a function elsewhere.
func PreviewPanes(s *scene.Scene, elsewhere bool) []Pane {
	panes := []Pane{{"stage-head", stageHead(s)}, {"notices", notices(s)}, {"difference", diff(s)}, {"extent", extent(s)}, {"steps", steps(s)}, {"inspector", inspector(s)}, {"in-use", inUse(s)}}
	if elsewhere {
		panes = append(panes, Pane{"place", place(s)}, Pane{"rail", rail(s)})
	}
	return append(withSources(s, panes), PicturePanes(s)...)
}

// to spells a change of the view, as pairs of a JSON field and its value.
func to(pairs ...any) string {
	change := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		change[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	text, _ := json.Marshal(change) // strings, numbers and booleans only
	return string(text)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func tabIndex(current bool) int {
	if current {
		return 0
	}
	return -1
}
