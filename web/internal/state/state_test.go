package state

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseRef(t *testing.T) {
	for text, want := range map[string]Ref{
		"t7": {DAGNode, 7}, "i3": {IRInstruction, 3}, "m0": {MachineInstr, 0}, "L6": {SourceLine, 6}, "#12": {ListingLine, 12},
		"": {}, "t": {}, "%12": {}, "-t7": {}, "t-1": {}, "t+1": {}, "v1": {}, "L99999999999": {},
	} {
		got := ParseRef(text)
		if got != want || want.Kind != ByName && got.String() != text {
			t.Errorf("%q is %+v, want %+v", text, got, want)
		}
		if needs := (View{Node: text}).NeedsDetail(); needs != (want.Kind != ByName || text == "%12") {
			t.Errorf("%q needs details: %t", text, needs)
		}
	}
}

func TestOpenTakesTheFirstRunLine(t *testing.T) {
	for source, want := range map[string]string{
		"define void @f()": "",
		"; RUN: llc -mtriple=amdgcn -mcpu=fiji -O1 < %s\n; RUN: llc -mcpu=gfx900 < %s": "-mtriple=amdgcn -mcpu=fiji -O1",
		"; RUN: opt %s | llc -mcpu=fiji\n; RUN: llc -mcpu=gfx900 < %s":                 "-mcpu=fiji",
		"; RUN: opt -O1 %s\n; RUN: llc -mattr=+a,-b -global-isel -x mir %s":            "-mattr=+a,-b -global-isel -x mir",
	} {
		flags, err := Open([]byte(source)).Input.Flags()
		if got := strings.Join(flags, " "); err != nil || got != want {
			t.Errorf("%q opens with %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestTypedFlagsBeatPickers(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		want     string
	}{
		{Settings{Triple: "amdgcn", CPU: "fiji", More: "-mcpu=gfx900"}, "-mtriple=amdgcn -mcpu=gfx900"},
		{Settings{Triple: "amdgcn", CPU: "fiji", Features: []string{"+xnack"}, More: "-mtriple=x86_64"}, "-mtriple=x86_64"},
		{Settings{Features: []string{"+a"}, More: "-mattr=-b"}, "-mattr=+a,-b"},
		{Settings{Selector: "global", More: "-global-isel=0"}, "-global-isel"},
	} {
		if flags, err := c.settings.Flags(); err != nil || strings.Join(flags, " ") != c.want {
			t.Errorf("%+v gives %q, %v", c.settings, flags, err)
		}
	}
	if _, err := (Settings{More: "-a='open"}).Flags(); err == nil {
		t.Error("an open quote is no error")
	}
}

func TestInputs(t *testing.T) {
	now := Input{Source: "now", Settings: Settings{CPU: "fiji", More: "-a"}}
	then := Input{Source: "then", Settings: Settings{CPU: "tahiti"}}
	for name, c := range map[string]struct {
		compare Comparison
		base    []Input
	}{
		"no change yet":    {Comparison{}, nil},
		"the last change":  {Comparison{Base: &then}, []Input{then}},
		"pinned":           {Comparison{Against: Pinned, Base: &then}, []Input{then}},
		"another text":     {Comparison{Against: OtherText, Base: &then}, []Input{{Source: "then", Settings: now.Settings}}},
		"other settings":   {Comparison{Against: OtherSettings, Base: &then, Other: Overrides{CPU: "gfx900", More: "-b"}}, []Input{{Source: "now", Settings: Settings{CPU: "gfx900", More: "-a -b"}}}},
		"a previous stage": {Comparison{Against: PreviousStage, Base: &then}, nil},
		"nothing":          {Comparison{Against: Nothing, Base: &then}, nil},
	} {
		if difference := cmp.Diff(append([]Input{now}, c.base...), State{Input: now, Compare: c.compare}.Inputs()); difference != "" {
			t.Errorf("%s:\n%s", name, difference)
		}
	}
}

func TestBytesSurviveAnInput(t *testing.T) {
	for _, source := range []string{"text", "BC\xc0\xde\x00", "caf\xe9"} {
		if got := string(InputOf([]byte(source), Settings{}).Bytes()); got != source {
			t.Errorf("%q came back as %q", source, got)
		}
	}
}

func TestThePickerBeatsTheProcessorOfATriple(t *testing.T) {
	const own = "target triple = \"amdgpu9.42-amd-amdhsa\"\n"
	for _, c := range []struct{ source, triple, processor, want string }{
		{"", "amdgpu9.00-amd-amdhsa", "", "-mtriple=amdgpu9.00-amd-amdhsa"},
		{"", "amdgpu9.00-amd-amdhsa", "gfx900", "-mtriple=amdgpu9.00-amd-amdhsa -mcpu=gfx900"},
		{"", "amdgpu9.00-amd-amdhsa", "gfx1100", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100"},
		{"", "amdgpu", "gfx1100", "-mtriple=amdgpu -mcpu=gfx1100"},
		{own, "", "gfx942", "-mcpu=gfx942"},
		{own, "", "gfx90a", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a"},
		{own, "x86_64", "znver4", "-mtriple=x86_64 -mcpu=znver4"},
	} {
		in := Input{Source: c.source, Settings: Settings{Triple: c.triple, CPU: c.processor}}
		if flags, err := in.Flags(); err != nil || strings.Join(flags, " ") != c.want {
			t.Errorf("%+v gives %q, %v", c, flags, err)
		}
	}
}
