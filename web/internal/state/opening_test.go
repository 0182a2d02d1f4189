package state

import (
	"strings"
	"testing"
)

const (
	gpu      = "target triple = \"amdgcn-amd-amdhsa\"\n"
	function = "define void @f() #0 {\n  ret void\n}\n"
	gfx942   = "attributes #0 = { \"target-cpu\"=\"gfx942\" }\n"
)

func TestAnInputThatReplacesAnother(t *testing.T) {
	for name, c := range map[string]struct{ last, flags, source, want string }{
		"its own processor":         {"", "-mtriple=x86_64 -O0", gpu + function + gfx942, "-mcpu=gfx942"},
		"processors that disagree":  {"", "", gpu + gfx942 + `attributes #1 = { "target-cpu"="fiji" }`, ""},
		"a processor in a comment":  {"", "", gpu + "; CHECK: " + gfx942, ""},
		"a RUN line comes first":    {"", "-O0", "; RUN: llc -mcpu=fiji < %s\n" + gpu + gfx942, "-mcpu=fiji"},
		"the same architecture":     {"", "-mtriple=amdgcn -mcpu=fiji", gpu + function, "-mcpu=fiji"},
		"another architecture":      {"", "-mtriple=x86_64 -mcpu=znver3 -mattr=+avx", gpu + function, ""},
		"no target after a module":  {gpu + gfx942, "-mcpu=gfx942", function, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942"},
		"the last one's pipeline":   {"", "-mtriple=amdgcn -x mir -run-pass=greedy -stop-after greedy -mine", function, "-mtriple=amdgcn -mine"},
		"the last one's RUN line's": {"; RUN: llc -march=amdgcn -theirs=1 < %s", "-march=amdgcn -theirs=1 -mine", function, "-march=amdgcn -mine"},
	} {
		in := Input{Source: c.source, Settings: SettingsOf("19", strings.Fields(c.flags))}.Replacing([]byte(c.last))
		if flags, _ := in.Flags(); strings.Join(flags, " ") != c.want || in.LLVM != "19" {
			t.Errorf("%s: got %q on LLVM %q, want %q", name, flags, in.LLVM, c.want)
		}
	}
}

func TestIsVersionOf(t *testing.T) {
	for source, want := range map[string]bool{
		"; edited\n" + gpu + function + "define void @g() {}": true,
		gpu + function + gfx942:                               false,
		gpu + "define void @g() {}":                           false,
		function:                                              false,
		"--- |\n  " + gpu + "...\n---\nname: f\n...\n":        false,
	} {
		if got := IsVersionOf([]byte(source), []byte(gpu+function)); got != want {
			t.Errorf("got %t for:\n%s", got, source)
		}
	}
}
