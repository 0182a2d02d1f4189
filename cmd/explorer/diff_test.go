package main

import (
	"strings"
	"testing"
)

func TestDiffColours(t *testing.T) {
	var out strings.Builder
	if err := writeDiff(&out, " a - b\n-old\n+new\n", true); err != nil {
		t.Fatal(err)
	}
	if want := " a - b\n\x1b[31m-old\x1b[m\n\x1b[32m+new\x1b[m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
