package state

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// OpenWith returns the state that shows a source with its own settings, and if it is source code, with a line of clang's flags.
func OpenWith(source []byte, clang string) State {
	return State{Version: Version, Input: InputOf(source, SettingsOf("", nil)).Arriving(clang, nil), View: View{Opening: true}}
}

// Arriving is Replacing for any input, which may bring flags for clang. Source code gets its language's
// defaults, unless it follows source code for the same kind of machine and neither has a clang command.
func (in Input) Arriving(clang string, last []byte) Input {
	source, lastLanguage := in.Bytes(), compiler.Language(last, []string{llcflags.ClangFlag(in.Clang)})
	language := compiler.Language(source, []string{llcflags.ClangFlag(clang)})
	if language == "" {
		in.Clang = ""
		return in.Replacing(last)
	}
	settings := compiler.DefaultSettings(source, language, clang)
	if lastLanguage != "" && compiler.IsForGPU(lastLanguage) == compiler.IsForGPU(language) && compiler.ClangComment(source)+compiler.ClangComment(last) == "" {
		settings = llcflags.Settings{Triple: in.Triple, CPU: in.CPU, Opt: in.Opt, Selector: in.Selector, Features: in.Features}
	}
	settings.Clang = clang
	in.Settings = SettingsOf(in.LLVM, settings.Flags())
	return in
}

// isVersionOfCode is IsVersionOf for source code: it has the same language and command, and shares a line that is more than punctuation.
func isVersionOfCode(source, other []byte) bool {
	if compiler.Language(source, nil) != compiler.Language(other, nil) || compiler.ClangComment(source) != compiler.ClangComment(other) {
		return false
	}
	const telling = 24 // characters
	has := map[string]bool{}
	for line := range strings.Lines(string(other)) {
		has[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(source)) {
		if line = strings.TrimSpace(line); len(line) >= telling && line[0] != '#' && has[line] {
			return true
		}
	}
	return false
}
