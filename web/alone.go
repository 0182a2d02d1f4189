package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
)

// Alone returns the export with nothing but one function, and of the base nothing but baseFunction.
// It has no URL if an input cannot be cut down, as only valid IR in text can.
// merged names what LLVM itself has put into the function's code, such as a callee that it inlined.
func (e Export) Alone(function, baseFunction string) (_ Export, merged []string) {
	cut := func(c Compile, name string) Compile {
		c = asIR(c)
		source, lines := extract(c, name)
		if source == "" && (c.Capture.Function(name) != nil || c.Capture.Status == capture.InvalidInput) {
			e.URL = ""
		}
		part := partOf(c.Capture, name, lines)
		for _, f := range part.Functions {
			foreign := foreignNames(c, f, source)
			merged = append(merged, namesInIR(f, foreign)...)
			f.Stages = withoutDeclarations(f, foreign)
			part.Asm = f.Assembly()
		}
		c.Request.Source, c.Capture = []byte(cmp.Or(source, "; The source is left out.\n")), part
		return c
	}
	whole := e
	e.Compile = cut(e.Compile, function)
	if e.Base != nil {
		e.Base = new(cut(*e.Base, baseFunction))
		// What the function uses can differ where its own code does not, and the verdict must still say so.
		options := compare.Options{OpcodesOnly: e.OpcodesOnly, FuncA: baseFunction, FuncB: function}
		if compare.Captures(whole.Base.Capture, whole.Capture, options).Data != nil {
			const standIn = "\n\t.data\n\t.ascii\t\"left out: what lies outside the function, %s\"\n"
			e.Base.Capture.Asm += fmt.Sprintf(standIn, "before")
			e.Capture.Asm += fmt.Sprintf(standIn, "after")
		}
	}
	slices.Sort(merged)
	return e, slices.Compact(merged)
}

// asIR returns a compile of source code as one of its IR, which unlike the source can be cut down to a function.
func asIR(c Compile) Compile {
	if c.Capture.Clang == nil || c.Capture.Clang.IR == "" {
		return c
	}
	ofIR := new(*c.Capture)
	ofIR.Clang, ofIR.Functions = nil, nil
	for _, f := range c.Capture.Functions {
		f = new(*f)
		f.Line, f.IRLine, f.SourceLines, f.Lineage = f.IRLine, 0, nil, slices.Clone(f.Lineage)
		for i := range f.Lineage {
			d := &f.Lineage[i]
			d.Line, d.IRLine = d.IRLine, 0
		}
		ofIR.Functions = append(ofIR.Functions, f)
	}
	if ofIR.Failure != nil {
		ofIR.Failure = new(*ofIR.Failure)
		ofIR.Failure.Line, ofIR.Failure.IRLine = ofIR.Failure.IRLine, 0
	}
	return Compile{c.Request.AsIR(c.Capture), ofIR}
}

// extract returns a compile's source cut down to a function, with the numbers that its lines had, or "".
func extract(c Compile, name string) (source string, lines []int) {
	if c.Capture.Function(name) == nil || c.Capture.Origin == capture.FromLog || compiler.IsBitcode(c.Request.Source) {
		return "", nil
	}
	text := compiler.CleanText(c.Request.Source)
	if syntax.MIRDefinitions(text) != nil {
		return "", nil
	}
	return syntax.ExtractFunction(text, name)
}

// partOf returns what a Capture says of one function, whose source has only the given lines.
// It copies field by field, so that one which is added to a Capture does not travel unnoticed.
func partOf(whole *capture.Capture, name string, lines []int) *capture.Capture {
	renumber := func(line int) int { return slices.Index(lines, line) + 1 }
	part := &capture.Capture{
		Version: whole.Version, LLVM: whole.LLVM, Origin: whole.Origin, Detailed: whole.Detailed, Status: whole.Status,
		Flags: whole.Flags, Triple: whole.Triple, Functions: []*capture.Function{},
	}
	if f := whole.Function(name); f != nil {
		part.Functions = append(part.Functions, new(*f))
		part.Functions[0].Line, part.Functions[0].Lineage = renumber(f.Line), slices.Clone(f.Lineage)
		for i := range f.Lineage {
			d := &part.Functions[0].Lineage[i]
			d.Line, d.At = renumber(d.Line), nil // Debug info names the functions that were inlined.
		}
	}
	if failure := whole.Failure; failure != nil && failure.Function == name {
		part.Failure = new(*failure)
		part.Failure.Line = renumber(failure.Line)
	} else if failure != nil {
		part.Failure = &capture.Failure{Message: fmt.Sprintf("The message is left out, since it may be about more than @%s.", name)}
	}
	for _, d := range whole.Diagnostics {
		if d.Function == name || d.Function == "" && d.IsUnknownSetting() {
			d.Line, d.Column = 0, 0
			part.Diagnostics = append(part.Diagnostics, d)
		}
	}
	scope := capture.Diagnostic{Severity: capture.Note, Kind: comment.Scope, Function: name, Message: fmt.Sprintf("Of its module, only @%s is included.", name)}
	part.Diagnostics = append(part.Diagnostics, scope)
	return part
}

var globalName = regexp.MustCompile(`@"?([-\w$.]+)`)

// foreignNames returns the functions and globals of a compile that neither f's source nor its input names.
func foreignNames(c Compile, f *capture.Function, source string) map[string]bool {
	foreign := map[string]bool{}
	for _, other := range c.Capture.Functions {
		foreign[other.Name] = other.Name != f.Name
	}
	mark := func(text string, isForeign bool) {
		for _, match := range globalName.FindAllStringSubmatch(text, -1) {
			foreign[match[1]] = isForeign && !strings.HasPrefix(match[1], "llvm.")
		}
	}
	mark(string(c.Request.Source), true)
	mark(source, false)
	if input := f.Stage(capture.Input); input != nil {
		mark(input.Text, false)
	}
	delete(foreign, f.Name)
	return foreign
}

// namesInIR returns those of the names that a stage of f's IR has.
func namesInIR(f *capture.Function, names map[string]bool) (found []string) {
	for _, stage := range f.Stages {
		if stage.Kind != capture.KindIR {
			continue
		}
		for _, match := range globalName.FindAllStringSubmatch(stage.Text, -1) {
			if names[match[1]] {
				found = append(found, "@"+match[1])
			}
		}
	}
	return found
}

// withoutDeclarations returns f's stages without the directives on the given symbols.
// WebAssembly declares all of a module's at the start of its first function.
func withoutDeclarations(f *capture.Function, symbols map[string]bool) []*capture.Stage {
	stages := slices.Clone(f.Stages)
	for i, stage := range stages {
		head, body, isLabelled := strings.Cut(stage.Text, "\n"+f.Name+":")
		if stage.Kind != capture.KindAsm || !isLabelled {
			continue
		}
		kept := slices.DeleteFunc(strings.Split(head, "\n"), func(line string) bool {
			words := strings.Fields(line)
			return len(words) > 1 && words[0][0] == '.' && symbols[strings.Trim(words[1], `",`)]
		})
		if text := strings.Join(kept, "\n") + "\n" + f.Name + ":" + body; text != stage.Text {
			stages[i] = &capture.Stage{Name: stage.Name, Title: stage.Title, Kind: stage.Kind, Text: text}
		}
	}
	return stages
}
