// Package testsources finds the LLVM and the sources that the tests of names need.
package testsources

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Absent is why a test is skipped without them.
const Absent = "set ISEL_EXPLORER_TEST_SOURCE to the sources of LLVM 21.1.8, and install that LLVM with `scripts/setup.sh test-llvm-21`"

// Find returns the paths of LLVM 21 and of its sources.
func Find() (llvm, sources string, ok bool) {
	llvm, sources = filepath.Join(xdg.DataHome, "isel-explorer", "test-llvm-21"), os.Getenv("ISEL_EXPLORER_TEST_SOURCE")
	_, err := os.Stat(llvm)
	return llvm, sources, err == nil && sources != ""
}
