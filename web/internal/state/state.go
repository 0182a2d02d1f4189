// Package state is all that one page shows, as one value. The browser owns it,
// and the same JSON travels over the websocket, in the address bar and in links.
package state

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Version is the format of the states that this release writes.
const Version = 1

// A State says what to compile, what to compare it with and what to look at.
type State struct {
	Version int        `json:"version"`
	Input   Input      `json:"input"`
	Compare Comparison `json:"compare"`
	View    View       `json:"view"`
}

// An Input is one compile.
type Input struct {
	Source string `json:"source"`
	Base64 bool   `json:"base64,omitempty"` // Source encodes bytes that are not text, such as bitcode
	Settings
}

// InputOf returns the input that compiles a source.
func InputOf(source []byte, settings Settings) Input {
	source, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), source) // it replaces what it cannot decode
	if utf8.Valid(source) {
		return Input{Source: string(source), Settings: settings}
	}
	return Input{Source: base64.StdEncoding.EncodeToString(source), Base64: true, Settings: settings}
}

// Bytes returns the source as LLVM gets it.
func (in Input) Bytes() []byte {
	if !in.Base64 {
		return []byte(in.Source)
	}
	decoded, _ := base64.StdEncoding.DecodeString(in.Source) // LLVM says what is wrong with the part that decodes
	return decoded
}

// Settings are the page's pickers. An empty one leaves the choice to LLVM.
type Settings struct {
	LLVM     string   `json:"llvm"`
	Triple   string   `json:"triple"`
	CPU      string   `json:"cpu"`
	Opt      string   `json:"opt"`
	Selector string   `json:"selector"`
	Features []string `json:"features"`
	More     string   `json:"more"`  // further flags, as typed
	Clang    string   `json:"clang"` // clang's flags, as typed, for source code
	Run      int      `json:"run"`   // the RUN line, from 1, that makes llc's input from the source; 0 for the source as it is
}

// A View says what is in sight. It keeps what the user asked for even while
// the compile has no such thing, so that it comes back when the compile does.
type View struct {
	Func  string `json:"func,omitempty"`
	Block int    `json:"block,omitempty"` // index into the function's DAG blocks, or without any, into those of its first machine code
	// Opening leaves Block, and Func if that is empty, to the scene: it takes the kernel and its deepest loop, and clears this.
	Opening bool   `json:"opening,omitempty"`
	Stage   string `json:"stage,omitempty"`
	// Node is the selection: a Ref such as "t7", or a register such as "%12".
	Node     string `json:"node,omitempty"`
	Step     int    `json:"step,omitempty"`     // of the trace or the stage's rewrites, from 1
	Explain  bool   `json:"explain,omitempty"`  // say what would make the step's false predicates true
	Stepping bool   `json:"stepping,omitempty"` // show the stage's rewrites one by one

	MadeIR bool `json:"madeIR,omitempty"` // the editor shows the IR that clang made of source code

	Region int    `json:"region,omitempty"` // of a schedule, from 1; 0 for the selection's or the largest. Step is then a pick
	Anchor string `json:"anchor,omitempty"` // an instruction, to say what orders it and the selected one
	Cycles bool   `json:"cycles,omitempty"` // estimate those of the block in view

	FullText    bool     `json:"fullText,omitempty"` // fold nothing away in a listing
	DAGAsText   bool     `json:"dagAsText,omitempty"`
	CodeAsGraph bool     `json:"codeAsGraph,omitempty"`
	Form        Form     `json:"form,omitempty"`        // of machine code, in a stage that has it; it beats CodeAsGraph
	Pressure    bool     `json:"pressure,omitempty"`    // plot the live registers beside machine code, and their peaks in the rail
	Kind        string   `json:"kind,omitempty"`        // of register, to plot and list; empty for the scarcest
	Layout      Layout   `json:"layout,omitempty"`      // of the difference; empty for what suits the comparison
	ChangesOnly bool     `json:"changesOnly,omitempty"` // hide the nodes that are far from any change
	Centre      string   `json:"centre,omitempty"`      // the node that a large graph opens around
	DrawAll     bool     `json:"drawAll,omitempty"`     // however large the graph
	Expanded    []string `json:"expanded,omitempty"`    // nodes whose hidden neighbours were asked for
}

// A Form is a way to show machine code, other than as text or control flow.
type Form string

// The forms.
const (
	Schedule   Form = "schedule"
	LiveRanges Form = "ranges"
)

// SettingsOf sorts llc flags into the pickers.
func SettingsOf(llvm string, flags []string) Settings {
	s := llcflags.ParseSettings(flags)
	if s.Opt != "" && compiler.ClangLevel(s.Clang) != "" { // The backend has a level of its own, which the picker cannot say.
		s.Opt, s.Rest = "", append(llcflags.Settings{Opt: s.Opt}.Flags(), s.Rest...)
	}
	return Settings{Clang: s.Clang, LLVM: llvm, Triple: s.Triple, CPU: s.CPU, Opt: s.Opt, Selector: s.Selector, Features: append([]string{}, s.Features...), More: llcflags.Join(s.Rest)}
}

// SettingsOfRun returns the settings that do what a RUN line does.
func SettingsOfRun(llvm string, run lit.RunLine) Settings {
	s := SettingsOf(llvm, run.Flags)
	if !run.ReadsSource() {
		s.Run = run.Number
	}
	return s
}

// WithFlags returns the settings with other flags, for the same LLVM and input.
func (s Settings) WithFlags(flags []string) Settings {
	changed := SettingsOf(s.LLVM, flags)
	changed.Run = s.Run
	return changed
}

// Flags returns the llc flags that the settings stand for.
func (s Settings) Flags() ([]string, error) {
	more, err := llcflags.ReadTyped(s.More)
	if err != nil {
		return nil, &compiler.RefusedError{Reason: fmt.Sprintf("the extra llc flags cannot be read: %v", err)}
	}
	picked := llcflags.Settings{Triple: s.Triple, CPU: s.CPU, Opt: s.Opt, Selector: s.Selector, Features: s.Features, Clang: s.Clang}
	if compiler.ClangLevel(s.Clang) != "" {
		picked.Opt = ""
	}
	// What is typed beats a picker, except that a RUN line's -global-isel=0 must not pin the selector.
	layered := llcflags.ParseSettings(llcflags.Layer(picked.Flags(), more))
	if llcflags.ParseSettings(more).Selector == "" && s.Selector != "" {
		layered.Selector = s.Selector
	}
	return layered.Flags(), nil
}

// Flags returns the flags of the input's compile. The processor picker beats a triple that names another processor.
func (in Input) Flags() ([]string, error) {
	s := in.Settings
	triple := s.Triple
	if triple == "" && s.CPU != "" && !in.Base64 {
		triple = compiler.OwnTriple(in.Source)
	}
	if named := llcflags.TripleProcessor(triple); named != "" && s.CPU != "" && s.CPU != named {
		s.Triple = llcflags.Settings{}.ForAnyProcessor(triple).Triple
	}
	return s.Flags()
}

// NeedsDetail reports whether the view shows rewrites, candidates, lineage, registers or schedules, which cost more to capture.
// In assembly, it takes lineage to tell a register's definitions from its uses. A virtual register shows its allocation.
func (v View) NeedsDetail() bool {
	return v.Stepping || v.Pressure || v.Form != "" || v.Stage == capture.Trace || v.Ref().Kind != ByName || v.Node != "" && v.Stage == capture.Asm || v.IsVirtualRegister()
}

// ShowsPressure reports whether the view asks for live registers, in any form.
func (v View) ShowsPressure() bool { return v.Pressure || v.Form == LiveRanges }

// WantedStage is the stage that the view names, or else the one that a page opens on.
func (v View) WantedStage() string { return cmp.Or(v.Stage, capture.Selected) }
