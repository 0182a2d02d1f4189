package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Open returns the state that shows a source with its own settings.
func Open(source []byte) State { return OpenWith(source, "") }

// Replacing returns the input with the settings that it takes when it comes in place of the last source, whose settings it has so far.
// They are those of its default RUN line, or else its own triple and processor, or else all that did not belong to the last source.
func (in Input) Replacing(last []byte) Input {
	source := in.Bytes()
	flags, _ := in.Settings.Flags() // those that cannot be read are dropped

	if run, _ := lit.Choose(source, lit.Default); run.Line > 0 { // the default is never an error
		in.Settings = SettingsOfRun(in.LLVM, run)
		return in
	}
	if triple, processor := compiler.OwnTarget(source); triple != "" || in.Base64 {
		lastTriple, _ := compiler.OwnTarget(last)
		kept := llcflags.Settings{CPU: processor}
		if processor == "" && triple != "" && architecture(triple) == architecture(cmp.Or(in.Triple, lastTriple)) {
			kept.CPU, kept.Features = in.CPU, in.Features
		}
		flags = kept.Flags()
	} else {
		flags = llcflags.Without(flags, flagsOf(last)...)
		// What is left was chosen for the last module's target.
		if lastTriple, _ := compiler.OwnTarget(last); lastTriple != "" && !llcflags.NamesTarget(flags) {
			flags = append(flags, "-mtriple="+lastTriple)
		}
	}
	in.Settings = SettingsOf(in.LLVM, flags)
	return in
}

func architecture(triple string) string {
	name, _, _ := strings.Cut(triple, "-")
	return name
}

// flagsOf names the flags that belong to a source: those that say where it enters and leaves
// the pipeline, its attributes, and those of its RUN lines that have no picker and do not choose the target.
func flagsOf(source []byte) []string {
	names := []string{"x", "run-pass", "passes", "start-after", "start-before", "stop-after", "stop-before", llcflags.AttributeFlag}
	for _, run := range lit.RunLines(source) {
		for _, o := range llcflags.Options(llcflags.ParseSettings(run.Flags).Rest) {
			if !o.Is("march") {
				names = append(names, o.Name)
			}
		}
	}
	return names
}

// IsVersionOf reports whether a source is an edited copy of another: it is in the same language,
// asks for the same settings, and shares a function with it.
func IsVersionOf(source, other []byte) bool {
	if compiler.Language(source, nil) != "" {
		return isVersionOfCode(source, other)
	}
	if !slices.Equal(ownSettings(source), ownSettings(other)) {
		return false
	}
	names, isMIR := functionNames(source)
	otherNames, isOtherMIR := functionNames(other)
	for name := range names {
		if otherNames[name] {
			return isMIR == isOtherMIR
		}
	}
	return false
}

func ownSettings(source []byte) []string {
	if run, _ := lit.Choose(source, lit.Default); run.Line > 0 {
		return run.Flags
	}
	triple, processor := compiler.OwnTarget(source)
	return []string{triple, processor}
}

func functionNames(source []byte) (names map[string]bool, isMIR bool) {
	text := compiler.CleanText(source)
	definitions := syntax.MIRDefinitions(text)
	if isMIR = len(definitions) > 0; !isMIR {
		definitions = syntax.IRDefinitions(text)
	}
	names = map[string]bool{}
	for _, d := range definitions {
		names[d.Name] = true
	}
	return names, isMIR
}
