package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Alone returns the export with nothing but one function, and of the base nothing but baseFunction.
// It has no URL if an input cannot be cut down, as only IR in text can.
func (e Export) Alone(function, baseFunction string) Export {
	cut := func(c Compile, name string) Compile {
		part, isCut := c.alone(name)
		if !isCut {
			e.URL = ""
		}
		return part
	}
	e.Compile = cut(e.Compile, function)
	if e.Base != nil {
		e.Base = new(cut(*e.Base, baseFunction))
	}
	return e
}

// alone copies field by field, so that one which is added to a Capture does not travel unnoticed.
func (c Compile) alone(name string) (_ Compile, isCut bool) {
	whole, f := c.Capture, c.Capture.Function(name)
	source, lines := "", []int(nil)
	if f != nil && whole.Origin != capture.FromLog {
		if text := compiler.CleanText(c.Request.Source); !compiler.IsBitcode(c.Request.Source) && syntax.MIRDefinitions(text) == nil {
			source, lines = syntax.ExtractFunction(text, name)
		}
	}
	renumber := func(line int) int { return slices.Index(lines, line) + 1 }
	isCut = source != "" || f == nil && whole.Status != capture.InvalidInput

	part := &capture.Capture{
		Version: whole.Version, LLVM: whole.LLVM, Origin: whole.Origin, Detailed: whole.Detailed, Status: whole.Status,
		Flags: whole.Flags, Triple: whole.Triple, Functions: []*capture.Function{},
	}
	if f != nil {
		f = new(*f)
		f.Line = renumber(f.Line)
		part.Functions, part.Asm = []*capture.Function{f}, f.Assembly()
	}
	if failure := whole.Failure; failure != nil && failure.Function == name {
		part.Failure = new(*failure)
		part.Failure.Line = renumber(failure.Line)
	} else if failure != nil {
		part.Failure = &capture.Failure{Message: fmt.Sprintf("The message is left out, since it may be about more than @%s.", name)}
	}
	for _, d := range whole.Diagnostics {
		if d.Function == name {
			part.Diagnostics = append(part.Diagnostics, d)
		}
	}
	c.Request.Source, c.Capture = []byte(cmp.Or(source, "; The source is left out.\n")), part
	return c, isCut
}
