package main

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
)

func printed(t *testing.T, args ...string) string {
	t.Helper()
	var out, complaints strings.Builder
	if code := run(t.Context(), args, streams{nil, &out, &complaints}); code != 0 || complaints.Len() > 0 {
		t.Fatalf("%q: %v: %s", args, code, &complaints)
	}
	return out.String()
}

func TestVersion(t *testing.T) {
	for _, spelling := range []string{"-version", "--version", "version"} {
		for _, want := range []string{runtime.Version(), "Capture format 1\n", "LLVM " + supportedLLVMs} {
			if got := printed(t, spelling); !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", spelling, want, got)
			}
		}
	}
	if _, err := compiler.New(compiler.Options{LLVM: []string{"3"}}); err == nil || !strings.Contains(err.Error(), "LLVM "+supportedLLVMs) {
		t.Errorf("-version says LLVM %s, and the compiler: %v", supportedLLVMs, err)
	}
}

func TestRelease(t *testing.T) {
	tagged := debug.Module{Version: "v1.2.3"}
	for want, build := range map[string]*debug.BuildInfo{
		"(devel)":            nil,
		"v1.2.3":             {Main: tagged},
		"v1.2.3, commit abc": {Main: tagged, Settings: []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "abc"}}},
	} {
		if got := release(build); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachCommandsHelpSaysWhatItDoes(t *testing.T) {
	for _, command := range commands {
		help := printed(t, command.name, "-h")
		option := "\n  -llvm SPEC"
		if command.name == "review" { // Its LLVMs are operands.
			option = "[options of diff]"
		}
		for _, want := range []string{"Usage: explorer ", command.summary[1:], option} {
			if !strings.Contains(help, want) {
				t.Errorf("%s -h lacks %q:\n%s", command.name, want, help)
			}
		}
	}
}
