package llcflags

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzSplitFlags(f *testing.F) {
	for _, line := range []string{`-O2 -mattr="+a,-b" -z=a\ b 'it'\''s' ""`, "-x=$(y) `z`", `"a\"b\q" # comment`, "~ *.ll {a,b} é"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		roundTrip := func(flags []string) {
			joined := Join(flags)
			if again, err := Split(joined); len(joined) <= MaxCommandLength && (err != nil || !slices.Equal(again, flags)) {
				t.Fatalf("%q is joined as %q, which splits into %q, %v", flags, joined, again, err)
			}
		}
		flags, err := Split(line)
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
		o := Options([]string{word})[0]
		return o.Name == "" || o.Is(alwaysValued...) && o.Value == ""
	})
}

func FuzzLayerFlags(f *testing.F) {
	f.Add("-mtriple=amdgcn -mcpu=fiji -mattr=+a -O1", "-mtriple=x86_64 -mattr=+avx")
	f.Add("-mattr=+a -print-after=a -print-after=b", "--mattr=-b --print-after=c -O3")
	f.Add("-mcpu gfx900 stray", "-mattr")
	f.Fuzz(func(t *testing.T, lowLine, highLine string) {
		low, lowIsWhole := wholeOptions(lowLine)
		high, highIsWhole := wholeOptions(highLine)
		merged := Layer(low, high)
		if merged == nil || !slices.Equal(Layer(nil, low, nil), low) {
			t.Fatalf("%q alone gives %q", low, Layer(low))
		}
		if !lowIsWhole || !highIsWhole {
			return
		}
		options := Options(merged)
		for _, o := range options {
			if o.Name != "mattr" && lastOption(Options(high), o.Name) >= 0 && !slices.Contains(high, o.Words[0]) {
				t.Fatalf("%q keeps the replaced %q", merged, o.Words)
			}
		}
		for _, o := range Options(high) {
			if o.Name != "mattr" && !slices.Contains(merged, o.Words[0]) {
				t.Fatalf("%q lacks %q", merged, o.Words)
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
