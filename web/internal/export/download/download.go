// Package download turns what a page shows back into files for LLVM's own tools.
package download

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// A File is a download.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func fileName(s *scene.Scene, ending string) string {
	name := "input"
	if s.Now.Function != nil {
		name = s.Now.Function.Name
	}
	return unsafeInName.ReplaceAllString(fmt.Sprintf("%.60s%s", name, ending), "_")
}

// withoutStops drops the flags that say where the pipeline ends, and with all, those that say where it starts too.
func withoutStops(flags []string, all bool) []string {
	if all {
		flags = llcflags.Without(flags, "start-after", "start-before", "run-pass", "x")
	}
	return llcflags.Without(flags, "stop-after", "stop-before")
}

var notInPrefix = regexp.MustCompile(`[^A-Z0-9]+`)

// LitTest returns the input with a checked RUN line for each side, ready for
// update_llc_test_checks.py. RUN lines that already check something stay. Changed attributes
// are written into the IR, so a base with others has no line.
func LitTest(s *scene.Scene) (File, error) {
	if s.Stale || s.Now.Stage == nil || s.Latest.Origin == capture.FromLog {
		return File{}, errors.New("a lit test needs IR or MIR that compiles")
	}
	if s.Latest.Clang != nil {
		return litTestOfIR(s), nil
	}
	text := compiler.CleanText(s.State.Input.Bytes())
	if strings.ContainsRune(text, 0) { // as all bitcode does
		return File{}, errors.New("a lit test needs text: run llvm-dis on the bitcode first")
	}
	ownFlags, _ := s.State.Input.Flags()           // They have compiled,
	attributes, _ := llcflags.Attributes(ownFlags) // so they can be read.
	if attributes != nil {
		text, _ = llcflags.ApplyAttributes(text, attributes)
	}
	comment, input, ending := ";", "< %s", ".ll"
	if read := s.Now.Function.Stage(capture.Input); read != nil && read.Kind == capture.KindMIR || llcflags.Value(s.Latest.Flags, "x") == "mir" {
		comment, input, ending = "#", "-o - %s", ".mir"
	}
	canonical := func(flags []string) string { return llcflags.Join(llcflags.ParseSettings(flags).Flags()) }
	lines := strings.Split(text, "\n")
	var checked, wanted []string
	for _, run := range lit.RunLines([]byte(text)) {
		// A later line may check what this one writes to %t.
		if strings.ContainsAny(run.Text, "|&") || strings.Contains(run.Text, "%t") || strings.HasSuffix(strings.TrimSpace(lines[run.Line-1]), `\`) {
			checked = append(checked, canonical(run.Flags))
		} else {
			wanted, lines[run.Line-1] = append(wanted, canonical(run.Flags)), "\x00"
		}
	}
	for _, in := range s.State.Inputs() {
		flags, err := in.Flags()
		if its, _ := llcflags.Attributes(flags); err == nil && in.Source == s.State.Input.Source && slices.Equal(its, attributes) {
			wanted = append(wanted, canonical(llcflags.Without(flags, llcflags.AttributeFlag)))
		}
	}
	var runs strings.Builder
	for _, flags := range wanted {
		if slices.Contains(checked, flags) {
			continue
		}
		if s.State.Input.Run > 0 {
			return File{}, errors.New("llc reads what a command makes of this text, so a new RUN line cannot be written for it: copy that command's line, and change its flags")
		}
		checked = append(checked, flags)
		fmt.Fprintf(&runs, "%s RUN: llc %s %s | FileCheck -check-prefix=%s %%s\n", comment, strings.ReplaceAll(flags, "%", "%%"), input, checkPrefix(flags, text+runs.String()))
	}
	body := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "\x00" }), "\n")
	// The update script wants its own note first.
	note := ""
	if first, rest, _ := strings.Cut(body, "\n"); strings.Contains(first, "NOTE: Assertions") {
		note, body = first+"\n", rest
	}
	return File{fileName(s, ending), note + runs.String() + body}, nil
}

// litTestOfIR returns the IR that clang made of source code, with one RUN line.
func litTestOfIR(s *scene.Scene) File {
	r, _ := compiler.Request{}.AsIR(s.Latest).WithAttributesInSource() // It has compiled.
	ir, flags := string(r.Source), llcflags.Join(r.Flags)
	run := fmt.Sprintf("; RUN: llc %s < %%s | FileCheck -check-prefix=%s %%s\n", strings.ReplaceAll(flags, "%", "%%"), checkPrefix(flags, ir))
	return File{fileName(s, ".ll"), run + ir}
}

// checkPrefix names a RUN line's checks after its processor, unless the test has that name already.
func checkPrefix(flags, test string) string {
	words, _ := llcflags.Split(flags) // Join made them
	settings := llcflags.ParseSettings(words)
	name := strings.Trim(notInPrefix.ReplaceAllString(strings.ToUpper(settings.CPU), "-"), "-")
	if name != "" && name[0] < 'A' {
		name = "CPU" + name
	}
	name = cmp.Or(name, "CHECK") + map[string]string{"global": "-GISEL", "fast": "-FAST"}[settings.Selector]
	prefix := name
	for n := 2; regexp.MustCompile(`\b` + prefix + `\b`).MatchString(test); n++ {
		prefix = fmt.Sprintf("%s_%d", name, n)
	}
	return prefix
}
