package compiler_test

import (
	"slices"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestARemarkHasItsPlace(t *testing.T) {
	const source = "\nint f(int *p) {\n  volatile int onStack = *p;\n  return onStack;\n}\n"
	stackSize := func(c *capture.Capture) capture.Diagnostic {
		i := slices.IndexFunc(c.Diagnostics, func(d capture.Diagnostic) bool { return d.Pass == "prologepilog" })
		if i < 0 {
			t.Fatalf("the diagnostics are %+v", c.Diagnostics)
		}
		return c.Diagnostics[i]
	}
	c := compiled(t, "22", source, "-mtriple=x86_64")
	if d := stackSize(c); d.Line != 2 || d.At != (capture.Pos{}) {
		t.Errorf("of source code: %+v", d)
	}
	if d := stackSize(compiled(t, "22", c.Clang.IR, "")); d.Line != 0 || d.At != (capture.Pos{File: "<stdin>", Line: 2}) {
		t.Errorf("of IR with debug info: %+v", d)
	}
}
