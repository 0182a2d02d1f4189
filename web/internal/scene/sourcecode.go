package scene

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Translation returns nil unless the input is source code. It has only the language if clang was not run.
func (s *Scene) Translation() *capture.Translation {
	if s.Latest != nil {
		return s.Latest.Clang
	}
	if language := compiler.Language(s.State.Input.Bytes(), []string{llcflags.ClangFlag(s.State.Input.Clang)}); language != "" {
		return &capture.Translation{Language: language}
	}
	return nil
}

// TextName says what the editor holds.
func (s *Scene) TextName() string {
	if s.Translation() != nil {
		return "source code"
	}
	return "IR"
}

// InForce returns the target, processor and -O that source code was compiled with, which its first line may have chosen.
func (s *Scene) InForce() (settings llcflags.Settings) {
	if t := s.Translation(); t != nil {
		settings = llcflags.ParseSettings(t.LLC)
	}
	return settings
}

// SettingsOfIR returns the settings with which the IR that clang made compiles as the source code does.
func (s *Scene) SettingsOfIR() state.Settings {
	return state.SettingsOf(s.State.Input.LLVM, llcflags.Without(s.Translation().LLC, "show-mc-encoding"))
}

// CommandOf returns the shell command that does the compile of a Capture of source code.
func CommandOf(t *capture.Translation) string {
	if t.Command == nil {
		return ""
	}
	return llcflags.Join(t.Command) + " -o - - | " + llcflags.Command(t.LLC)
}

// Costs say what the lines of source code cost in the function in view.
type Costs struct {
	Instructions map[int]int `json:"instructions"` // of the assembly, by line; one that was inlined counts for each call too
	Registers    map[int]int `json:"registers"`    // live at the peak, by the line that defined them
	Kind         string      `json:"kind"`         // of those registers; empty if they are not known

	Peak  int    `json:"-"`
	Stage string `json:"-"` // in which the registers were counted
}

// Costs returns nil unless the input is source code, and the function in view has its lineage.
func (s *Scene) Costs() *Costs {
	f := s.Now.Function
	if s.Stale || f == nil || !f.Detailed || s.Now.Capture.Clang == nil || f.Stage(capture.Asm) == nil {
		return nil
	}
	// The scheduler's peak is what the allocator has to fit.
	stage := cmp.Or(f.Stage("machine-scheduler"), f.Stage(capture.Asm))
	if s.ShowsPressure() && s.Now.IsMachineCode() {
		stage = s.Now.Stage
	}
	memo, key := cmp.Or(s.Memo, &Memo{}), costsKey{f, stage, s.State.View.Kind}
	if memo.costed != key {
		memo.costed, memo.costs = key, costsOf(key, s.lineage())
	}
	return memo.costs
}

type costsKey struct {
	function *capture.Function
	stage    *capture.Stage
	kind     string
}

func costsOf(key costsKey, graph *lineage.Graph) *Costs {
	f, costs := key.function, &Costs{Instructions: map[int]int{}, Registers: map[int]int{}}
	reader := syntax.NewOpcodeReader(f.Assembly())
	for _, line := range f.Lines(f.Stage(capture.Asm)) {
		if mnemonic, _ := reader.Mnemonic(line.Text); line.ID != 0 && mnemonic != "" {
			for _, number := range graph.SourceLines(lineage.ValueOn(capture.KindAsm, line.ID)) {
				costs.Instructions[number]++
			}
		}
	}
	profile := pressure.Of(f, key.stage)
	if profile == nil {
		return costs
	}
	kind := profile.Kind(key.kind)
	if kind == nil || kind.Peak == 0 {
		kind = profile.Scarcest()
	}
	if kind == nil {
		return costs
	}
	costs.Kind, costs.Peak, costs.Stage = kind.Name, kind.Peak, key.stage.Name
	for _, group := range profile.LiveAt(kind, kind.PeakLine, graph) {
		if group.Source > 0 {
			costs.Registers[group.Source] = group.Width
		}
	}
	return costs
}

// functionOfIRLine returns the function that holds a line of the IR that clang made, or nil.
func functionOfIRLine(c *capture.Capture, line int) (found *capture.Function) {
	for _, f := range c.Functions {
		if 0 < f.IRLine && f.IRLine <= line && (found == nil || f.IRLine > found.IRLine) {
			found = f
		}
	}
	return found
}

// withFunctionOfCode is withFunctionOfLine for source code. A line that is inlined into several functions stays in the one in view.
func withFunctionOfCode(c *capture.Capture, view state.View) state.View {
	ref, f := view.Ref(), locate(c, view).Function
	if ref.Kind == state.IRLine {
		if f = functionOfIRLine(c, ref.Number); f != nil && f.Detailed && lineage.OnIRLine(f, ref.Number) == nil {
			f = nil
		}
	} else if f == nil || !slices.Contains(f.SourceLines, ref.Number) {
		f = c.FunctionAt(ref.Number)
	}
	if f == nil {
		view.Node = ""
	} else if f != locate(c, view).Function {
		view.Func, view.Block, view.Step = f.Name, 0, 0
	}
	return view
}
