// Command usable tells scripts/setup.sh, by its exit code, whether the probe
// can be built against the LLVM that its argument names.
package main

import (
	"log"
	"os"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: usable LLVM")
	}
	llvm, err := toolchain.Resolve(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if llvm.Missing != "" {
		log.Fatal(llvm.Missing)
	}
}
