package logs_test

import (
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
)

func TestACrashQuotesItsAssertion(t *testing.T) {
	for stderr, want := range map[string]string{
		"noise\nllc: /home/u/llvm/lib/CodeGen/A.cpp:12: void llvm::A::f(int): Assertion `N && \"why: this\"' failed.\n": "Assertion `N && \"why: this\"' failed, at lib/CodeGen/A.cpp:12",
		"probe: /home/u/build/lib/Target/X/XGen.inc:7: bool f(): Assertion `0' failed.\n":                               "Assertion `0' failed, at XGen.inc:7",
		"Not handled\nUNREACHABLE executed at /home/u/llvm/include/llvm/A.h:3!\n":                                       "UNREACHABLE executed: Not handled, at include/llvm/A.h:3",
		"UNREACHABLE executed at /home/u/llvm/lib/A.cpp:3!\n":                                                           "UNREACHABLE executed, at lib/A.cpp:3",
		"Segmentation fault\n": "LLVM crashed",
	} {
		c := &capture.Capture{Status: capture.Crashed, Failure: &capture.Failure{Message: "LLVM crashed"}, Stderr: stderr}
		if logs.QuoteAssertion(c, stderr); c.Failure.Message != want || strings.Contains(c.Stderr, "/home/u") {
			t.Errorf("got %q, want %q; stderr is %q", c.Failure.Message, want, c.Stderr)
		}
	}
}
