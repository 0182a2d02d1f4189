package llcflags

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLayerFlags(t *testing.T) {
	for layers, want := range map[string]string{
		"":                              "",
		"-print-after=a -print-after=b": "-print-after=a -print-after=b",
		"-print-after=a -print-after=b | --print-after c":    "--print-after c",
		"-mcpu gfx900 -O0 | --mcpu=fiji | -O3":               "--mcpu=fiji -O3",
		"-global-isel -global-isel-abort=2 | -global-isel=0": "-global-isel-abort=2 -global-isel=0",
		"-mattr=+a -O1 | -mattr -b | --mattr=c":              "-mattr=+a,-b,c -O1",
		"-target-abi lp64 -O1 | -target-abi=lp64d":           "-O1 -target-abi=lp64d",

		"-mtriple=amdgcn -mcpu=fiji -mattr=+a -O1 | -mtriple=x86_64 -mattr=+avx": "-O1 -mtriple=x86_64 -mattr=+avx",
		"-mtriple=amdgcn -mcpu=fiji | -mtriple=amdgcn-amd-amdhsa":                "-mcpu=fiji -mtriple=amdgcn-amd-amdhsa",
		"-march=amdgcn -mcpu=fiji | -mtriple=riscv64":                            "-mtriple=riscv64",
		"-mtriple=i686-linux -mcpu=i686 | -march=x86-64":                         "-mtriple=i686-linux -march=x86-64",
		"-march=x86-64 -mcpu=znver4 | -mtriple=x86_64-linux":                     "-march=x86-64 -mcpu=znver4 -mtriple=x86_64-linux",
		"-mtriple=arm64-apple-ios -mattr=+sve | -mtriple=aarch64":                "-mattr=+sve -mtriple=aarch64",
		"-mtriple=armv7a -mattr=+neon | -mtriple=thumbv8":                        "-mattr=+neon -mtriple=thumbv8",
		"-mtriple=armv7a -mattr=+neon | -mtriple=arm64":                          "-mtriple=arm64",
		"-mtriple=powerpc64le -mcpu=pwr9 | -mtriple=ppc64le":                     "-mcpu=pwr9 -mtriple=ppc64le",
		"-mcpu=fiji | -mtriple=amdgcn":                                           "-mcpu=fiji -mtriple=amdgcn",
	} {
		var split [][]string
		for layer := range strings.SplitSeq(layers, "|") {
			split = append(split, strings.Fields(layer))
		}
		if got := Layer(split...); got == nil || strings.Join(got, " ") != want {
			t.Errorf("%s:\n got %q\nwant %s", layers, got, want)
		}
	}
}

func TestSplitFlagsRefusesWhatNeedsAShell(t *testing.T) {
	for line, want := range map[string]string{
		`-a='b`:       "closing quote",
		`-a=b|c`:      "single quotes",
		`-a=$HOME -b`: "-a=$HOME needs a shell",
		"-a=\"`id`\"": "needs a shell",
	} {
		if flags, err := Split(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want an error with %q", line, flags, err, want)
		}
	}
}

func TestJoinFlagsSurvivesSplitFlagsAndAShell(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("ab-=+, \t\n'\"\\$`|&;<>(){}[]*?~#!%é")
	flags := make([]string, 500)
	for i := range flags {
		for range random.IntN(6) {
			flags[i] += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	line := Join(flags)
	split, err := Split(line)
	if diff := cmp.Diff(flags, split); err != nil || diff != "" {
		t.Fatalf("Split: %v %s", err, diff)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+line)
	shell.Dir = t.TempDir()
	printed, err := shell.Output()
	if diff := cmp.Diff(strings.Join(flags, "\x00")+"\x00", string(printed)); err != nil || diff != "" {
		t.Errorf("sh: %v %s", err, diff)
	}
}

func TestSettings(t *testing.T) {
	for _, tc := range []struct {
		flags string
		want  Settings
		again string
	}{
		{"", Settings{}, ""},
		{
			"-verify-machineinstrs --mtriple amdgcn -mcpu=fiji -mcpu gfx900 -O0 -mattr=a,,-b -mattr +c -target-abi lp64",
			Settings{Triple: "amdgcn", CPU: "gfx900", Opt: "0", Features: []string{"+a", "-b", "+c"}, Rest: []string{"-verify-machineinstrs", "-target-abi", "lp64"}},
			"-mtriple=amdgcn -mcpu=gfx900 -mattr=+a,-b,+c -O0 -verify-machineinstrs -target-abi lp64",
		},
		{"-O=3 -global-isel=0 -global-isel=1", Settings{Opt: "3", Selector: "global"}, "-O3 -global-isel"},
		{"-fast-isel=false -global-isel=0", Settings{Selector: "dag"}, "-global-isel=0 -fast-isel=0"},
		{"-global-isel=0", Settings{Rest: []string{"-global-isel=0"}}, "-global-isel=0"},
		{"-global-isel -fast-isel=0", Settings{Selector: "global", Rest: []string{"-fast-isel=0"}}, "-global-isel -fast-isel=0"},
		{"-global-isel -fast-isel", Settings{Selector: "fast", Rest: []string{"-global-isel"}}, "-fast-isel -global-isel"},
		{"-global-isel=maybe -mcpu", Settings{Rest: []string{"-global-isel=maybe", "-mcpu"}}, "-global-isel=maybe -mcpu"},
	} {
		got := ParseSettings(strings.Fields(tc.flags))
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s: %s", tc.flags, diff)
		}
		if again := strings.Join(got.Flags(), " "); again != tc.again {
			t.Errorf("%s: spelled again as %s, want %s", tc.flags, again, tc.again)
		}
	}
}

func TestChosenSelectorBeatsTheRunLinesVeto(t *testing.T) {
	settings := ParseSettings([]string{"-global-isel=0"})
	settings.Selector = "global"
	if got := settings.Flags(); !slices.Equal(got, []string{"-global-isel"}) {
		t.Errorf("got %q", got)
	}
}
