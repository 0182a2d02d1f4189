package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/clang"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A translation is what clang made of source code, with the way back from the lines of the IR to those of the source.
type translation struct {
	*clang.Output
	debug     syntax.DebugInfo
	functions []syntax.Definition
	lines     map[string][]int // by function: the lines of the source that its instructions belong to
}

func newTranslation(out *clang.Output) *translation {
	t := &translation{Output: out, debug: syntax.ReadDebugInfo(out.IR), functions: syntax.IRDefinitions(out.IR), lines: map[string][]int{}}
	end := strings.Count(out.IR, "\n") + 1
	for _, f := range slices.Backward(t.functions) {
		lines := map[int]bool{}
		for irLine := f.Line + 1; irLine < end; irLine++ {
			for _, frame := range t.debug.At(irLine) {
				if frame.File == clang.MainFile {
					lines[frame.Line] = true
				}
			}
		}
		t.lines[f.Name], end = slices.Sorted(maps.Keys(lines)), f.Line
	}
	return t
}

// size allows as much for the index as for the text.
func (t *translation) size() int { return 2*len(t.IR) + 256*(1+len(t.Diagnostics)) }

func (t *translation) lacksBuiltins() bool {
	return slices.ContainsFunc(t.Diagnostics, func(d capture.Diagnostic) bool {
		return d.Kind == capture.Unresolved && strings.Contains(d.Message, "install")
	})
}

// at returns the positions of a line of the IR, and the one line of the source that stands for them, or 0.
// That is the innermost, unless it is all of a small function, whose caller says more.
func (t *translation) at(irLine int) (positions []capture.Pos, line int) {
	isSettled := false
	for _, frame := range t.debug.At(irLine) {
		if frame.File == clang.MainFile {
			frame.File = ""
			if !isSettled {
				line, isSettled = frame.Line, !frame.OnFirstLine
			}
		}
		positions = append(positions, frame.Pos)
	}
	return positions, line
}

// request turns a request for source code into one for its IR.
func (t *translation) request(r Request, about *capture.Translation) Request {
	if r.Wanted.AllIfSmall && len(t.IR) <= smallSource {
		r.Wanted = capture.Wanted{}
	}
	r.Wanted.AllIfSmall = false
	if i := slices.IndexFunc(t.functions, func(f syntax.Definition) bool { return slices.Contains(t.lines[f.Name], r.Line) }); i >= 0 {
		r.Wanted.Names = append(slices.Clip(r.Wanted.Names), t.functions[i].Name)
	}
	if preview := r.Preview; preview != nil {
		r.Preview = new(*preview)
		r.Preview.Show = func(c *capture.Capture) { preview.Show(t.place(c, about)) }
	}
	r.Source, r.Flags, r.Line = []byte(t.IR), about.LLC, 0
	return r
}

// place returns a copy of the IR's Capture as the source's: with its lines, and with what clang said.
func (t *translation) place(ofIR *capture.Capture, about *capture.Translation) *capture.Capture {
	c := new(*ofIR)
	c.Clang = about
	c.Diagnostics = slices.Insert(slices.Clone(c.Diagnostics), len(c.UnknownSettings()), t.Diagnostics...)
	for i, d := range c.Diagnostics {
		// clang gives each OpenCL kernel a twin that is none, so every kernel with local memory would be warned of.
		if strings.Contains(d.Message, "__clang_ocl_kern_imp_") && strings.Contains(d.Message, "local memory global used by non-kernel function") {
			c.Diagnostics[i].Severity = capture.Remark
		} else if d.At.File == clang.MainFile {
			c.Diagnostics[i].Line, c.Diagnostics[i].At = d.At.Line, capture.Pos{}
		} else if d.Line > 0 && d.Kind != capture.FromClang {
			_, c.Diagnostics[i].Line = t.at(d.Line)
		}
	}
	if c.Failure != nil {
		c.Failure = new(*c.Failure)
		c.Failure.IRLine, c.Failure.Column = c.Failure.Line, 0
		_, c.Failure.Line = t.at(c.Failure.IRLine)
	}
	c.Functions = slices.Clone(c.Functions)
	for i, f := range c.Functions {
		f = new(*f)
		f.IRLine, f.SourceLines, f.Lineage = f.Line, t.lines[f.Name], slices.Clone(f.Lineage)
		_, f.Line = t.at(f.IRLine)
		neighbours := t.neighboursIn(f)
		for j := range f.Lineage {
			if d := &f.Lineage[j]; d.Line > 0 {
				d.IRLine, d.Inferred = d.Line, d.Inferred || neighbours[d.Line] > 0
				d.At, d.Line = t.at(cmp.Or(neighbours[d.IRLine], d.IRLine))
			}
		}
		c.Functions[i] = f
	}
	return c
}

// neighboursIn returns the instructions whose places those without one borrow, by their lines in the IR.
func (t *translation) neighboursIn(f *capture.Function) map[int]int {
	if f.Lineage == nil || f.IRLine == 0 {
		return nil
	}
	body, _, _ := strings.Cut(strings.SplitAfterN(t.IR, "\n", f.IRLine)[f.IRLine-1], "\n}\n")
	return syntax.Neighbours(body, f.IRLine, func(line int) bool { return t.debug.At(line) != nil })
}

// failed returns the Capture of source code that clang made no IR of. columns were cut from the start of each line.
func (t *translation) failed(about *capture.Translation, llvm string, columns int) *capture.Capture {
	c := &capture.Capture{
		Version: capture.Version, LLVM: llvm, Status: t.Status, Flags: about.LLC, Functions: []*capture.Function{},
		Failure: new(*t.Failure), Diagnostics: t.Diagnostics, Clang: about,
	}
	if c.Failure.Column > 0 {
		c.Failure.Column += columns
	}
	return c
}

// addPositions gives the instructions of IR that brings its own debug info their places in its source code.
func addPositions(c *capture.Capture, ir string) {
	if !c.Detailed || !strings.Contains(ir, "!DILocation(") {
		return
	}
	debug := syntax.ReadDebugInfo(ir)
	for _, f := range c.Functions {
		for i, d := range f.Lineage {
			for _, frame := range debug.At(d.Line) {
				f.Lineage[i].At = append(f.Lineage[i].At, frame.Pos)
			}
		}
	}
}

// AsIR returns the request for the IR that clang made of r's source code, given r's Capture. For any other input it returns r.
func (r Request) AsIR(c *capture.Capture) Request {
	if c != nil && c.Clang != nil && c.Clang.IR != "" {
		r.Source, r.Flags, r.Folders = []byte(c.Clang.IR), c.Clang.LLC, Folders{}
	}
	return r
}

// LineInIR returns the line on which a function is defined, in the source of [Request.AsIR].
func LineInIR(f *capture.Function) int { return cmp.Or(f.IRLine, f.Line) }
