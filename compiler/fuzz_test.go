package compiler

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzRunLines(f *testing.F) {
	f.Add("; RUN: llc -mtriple amdgcn -mattr -xnack \\\n; RUN:  -o %t.s < %s | FileCheck %s\ndefine void @f()\n")
	f.Add("# RUN: not --crash llc %s %if a %{ -O1 %} %else %{ -O3 %} -z='a b' $(x)\n# RUN: opt %s | llc -x=%t\n")
	f.Add("; RUN: (cat %s |& llc -filetype=obj) && llc 'open\n")
	f.Fuzz(func(t *testing.T, source string) {
		runs, lines, last := RunLines([]byte(source)), strings.Split(source, "\n"), 0
		for _, run := range runs {
			if run.Line <= last || run.Line > len(lines) || !strings.Contains(lines[run.Line-1], "RUN:") {
				t.Fatalf("%+v is not at a RUN line after line %d", run, last)
			}
			last = run.Line
			if run.Flags == nil || !strings.Contains(run.Text, "llc") {
				t.Fatalf("%+v is no call of llc", run)
			}
		}
		if saved := RunLines([]byte(strings.ReplaceAll(source, "\n", "\r\n"))); !reflect.DeepEqual(saved, runs) {
			t.Fatalf("with CRLF %+v, and without %+v", saved, runs)
		}
	})
}

func FuzzSplitFlags(f *testing.F) {
	for _, line := range []string{`-O2 -mattr="+a,-b" -z=a\ b 'it'\''s' ""`, "-x=$(y) `z`", `"a\"b\q" # comment`, "~ *.ll {a,b} é"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		roundTrip := func(flags []string) {
			joined := JoinFlags(flags)
			if again, err := SplitFlags(joined); len(joined) <= maxCommandLength && (err != nil || !slices.Equal(again, flags)) {
				t.Fatalf("%q is joined as %q, which splits into %q, %v", flags, joined, again, err)
			}
		}
		flags, err := SplitFlags(line)
		// No argument holds a NUL, and the parser reads CRLF as a line's end.
		if !utf8.ValidString(line) || strings.ContainsAny(line, "\x00\r") {
			return
		}
		if err == nil {
			roundTrip(flags)
		}
		roundTrip(strings.Split(line, " "))
	})
}

// wholeOptions returns the words of a line if each is an option with its value attached, so that no word depends on its neighbour.
func wholeOptions(line string) ([]string, bool) {
	words := strings.Fields(line)
	return words, !slices.ContainsFunc(words, func(word string) bool {
		o := splitOptions([]string{word})[0]
		return o.name == "" || o.is(alwaysValued...) && o.value == ""
	})
}

func FuzzLayerFlags(f *testing.F) {
	f.Add("-mtriple=amdgcn -mcpu=fiji -mattr=+a -O1", "-mtriple=x86_64 -mattr=+avx")
	f.Add("-mattr=+a -print-after=a -print-after=b", "--mattr=-b --print-after=c -O3")
	f.Add("-mcpu gfx900 stray", "-mattr")
	f.Fuzz(func(t *testing.T, lowLine, highLine string) {
		low, lowIsWhole := wholeOptions(lowLine)
		high, highIsWhole := wholeOptions(highLine)
		merged := LayerFlags(low, high)
		if merged == nil || !slices.Equal(LayerFlags(nil, low, nil), low) {
			t.Fatalf("%q alone gives %q", low, LayerFlags(low))
		}
		if !lowIsWhole || !highIsWhole {
			return
		}
		options := splitOptions(merged)
		for _, o := range options {
			if o.name != "mattr" && lastOption(splitOptions(high), o.name) >= 0 && !slices.Contains(high, o.words[0]) {
				t.Fatalf("%q keeps the replaced %q", merged, o.words)
			}
		}
		for _, o := range splitOptions(high) {
			if o.name != "mattr" && !slices.Contains(merged, o.words[0]) {
				t.Fatalf("%q lacks %q", merged, o.words)
			}
		}
		all, top := ParseSettings(merged).Features, ParseSettings(high).Features
		if len(all) < len(top) || !slices.Equal(all[len(all)-len(top):], top) {
			t.Fatalf("the features %q do not end with %q", all, top)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add("-mtriple=amdgcn --mcpu=fiji -mattr=a,-b,, -O0 -global-isel -fast-isel=0 -x=ir")
	f.Add("-global-isel=0 -fast-isel=false -O=2")
	f.Add("-O==")
	f.Add("-O=10")
	f.Add("-mcpu gfx900 -fast-isel stray -mattr")
	f.Fuzz(func(t *testing.T, line string) {
		flags, whole := wholeOptions(line)
		settings := ParseSettings(flags)
		if again := ParseSettings(settings.Flags()); whole && !reflect.DeepEqual(again, settings) {
			t.Fatalf("%+v is spelled %q, which reads as %+v", settings, settings.Flags(), again)
		}
	})
}
