package live

import (
	"encoding/json"
	"io"
	"slices"
	"testing"

	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

func FuzzUpdate(f *testing.F) {
	f.Add(`{"seq":1,"state":{"version":1,"input":{"cpu":"fiji","features":["+a"],"more":"-O0 'x"}},"sources":["define void @f()"]}`)
	f.Add(`{"seq":2,"state":{"compare":{"against":"pinned","base":{"base64":true}},"view":{"block":-1,"step":9}},"sources":[1,"QkM="]}`)
	f.Add(`{"state":{"compare":{"against":"settings","other":{"more":"-O1"},"encodings":true}},"sources":[7]}`)
	f.Add(`{"state":{"compare":{"against":"text"}},"sources":[0],"share":true}`)
	f.Fuzz(func(t *testing.T, message string) {
		var u update
		if json.Unmarshal([]byte(message), &u) != nil {
			return
		}
		previous := []string{"first", "second"}
		sources, err := u.fillSources(previous)
		if err != nil {
			return
		}
		for i, input := range u.inputs() {
			var sent any
			_ = json.Unmarshal(u.Sources[i], &sent) // it was read as part of the message
			if text, ok := sent.(string); ok && text != input.Source || input.Source != sources[i] {
				t.Fatalf("%s became the source %q, and is remembered as %q", u.Sources[i], input.Source, sources[i])
			}
			if n, ok := sent.(float64); ok && slices.Index(previous, input.Source) != int(n) {
				t.Fatalf("%v became the source %q", n, input.Source)
			}
		}
		for _, input := range u.State.Inputs() {
			if request, err := u.State.Request(input); err == nil && !input.Base64 && !slices.Contains(sources, string(request.Source)) {
				t.Fatalf("%q would be compiled, which was never sent", request.Source)
			}
		}
		// Whatever the state asks to see, a refused compile can be shown.
		refused := scene.New(u.State, scene.Inputs{Refusal: "refused", Memo: &scene.Memo{}})
		for _, pane := range views.Panes(refused) {
			if err := pane.Body.Render(t.Context(), io.Discard); err != nil {
				t.Fatalf("%s: %v", pane.ID, err)
			}
		}
	})
}
