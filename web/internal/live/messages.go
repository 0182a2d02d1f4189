package live

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/export/download"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// An update is the browser's whole state. static/js/app/socket.js is the other end.
type update struct {
	Seq   int         `json:"seq"`
	Seen  int         `json:"seen"` // the last update whose result the page shows, and in whose compile its selection is named
	State state.State `json:"state"`
	Share bool        `json:"share"` // store the view, and send the forms in which it can be shared
	// ShareEarlier includes the text before the last change in what is shared.
	ShareEarlier bool `json:"shareEarlier"`
	// Arrived says that the input has just come whole, and may bring settings of its own.
	Arrived  arrival `json:"arrived"`
	FileName string  `json:"fileName"` // of the input that has arrived, if it was a file
	// Forget says that the input is a new one, for which the last good view does not stand in.
	Forget   bool           `json:"forget"`
	Download string         `json:"download"` // "lit" or "mir"
	Continue string         `json:"continue"` // the stage after which both sides are to go on from one's MIR
	Scan     string         `json:"scan"`     // "features", "processors" or "stop"
	Search   string         `json:"search"`   // for the part of a graph that is not drawn
	Reduce   *reduceCommand `json:"reduce"`
	// The sources of the input and of the base. A number stands for that entry of
	// the previous update's list, so a click does not send the text again.
	Sources []json.RawMessage `json:"sources"`

	isAdopted bool // the state has been given the input's own settings
}

// inputs returns the places in the state that hold a source.
func (u *update) inputs() []*state.Input {
	if u.State.Compare.Base == nil {
		return []*state.Input{&u.State.Input}
	}
	return []*state.Input{&u.State.Input, u.State.Compare.Base}
}

// fillSources puts the sources into the state, and returns them for the next update.
func (u *update) fillSources(previous []string) (sources []string, err error) {
	inputs := u.inputs()
	if len(u.Sources) != len(inputs) {
		return nil, errors.New("an update must have one source per input")
	}
	for i, raw := range u.Sources {
		var earlier int
		if json.Unmarshal(raw, &earlier) == nil && earlier >= 0 && earlier < len(previous) {
			inputs[i].Source = previous[earlier]
		} else if err := json.Unmarshal(raw, &inputs[i].Source); err != nil {
			return nil, fmt.Errorf("reading a source: %w", err)
		}
		sources = append(sources, inputs[i].Source)
	}
	return sources, nil
}

// A reply carries the panes that changed. The picture may follow the rest, and findings follow that.
type reply struct {
	Seq      int          `json:"seq"`
	Panes    patch        `json:"panes,omitempty"`
	Result   *result      `json:"result,omitempty"`
	Done     bool         `json:"done,omitempty"`
	Progress *string      `json:"progress,omitempty"`
	File     *state.Input `json:"file,omitempty"`    // what the watched file now holds
	Rebuilt  bool         `json:"rebuilt,omitempty"` // asks for the state again, because LLVM has changed or names have come
}

// A result is what the browser's code, rather than its reader, needs to know.
type result struct {
	Parsed    bool             `json:"parsed"`
	Stored    bool             `json:"stored"`            // the page still shows its link
	Adopted   bool             `json:"adopted,omitempty"` // the input is another than before, and the settings and the view are now its own
	Gone      []string         `json:"gone,omitempty"`    // names that the address must leave out
	Settings  state.Settings   `json:"settings"`
	View      state.View       `json:"view"` // with the selection resolved
	Highlight scene.Highlight  `json:"highlight"`
	Failure   *capture.Failure `json:"failure,omitempty"`
	Code      *code            `json:"code,omitempty"` // if the input is source code
	Download  *download.File   `json:"download,omitempty"`
	Continued *state.State     `json:"continued,omitempty"`
	Problem   string           `json:"problem,omitempty"` // why there is no download, or no continuation
}

func resultOf(u update, sc *scene.Scene) *result {
	r := &result{Parsed: scene.Parsed(sc.Latest), Stored: sc.Stored, Settings: sc.Settings(), View: sc.State.View, Highlight: sc.Highlight()}
	r.Adopted, r.Gone, r.Code = u.isAdopted, links.GoneNames(sc), codeOf(sc)
	if sc.Latest != nil {
		r.Failure = sc.Latest.Failure
	}
	return r
}
