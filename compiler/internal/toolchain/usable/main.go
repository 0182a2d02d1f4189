// Command usable tells scripts/setup.sh, by its exit code, whether the probe
// can be built against the LLVM that its argument names.
package main

import (
	"flag"
	"log"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func main() {
	log.SetFlags(0)
	llcOnly := flag.Bool("llc", false, "ask only whether it has an llc")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: usable [-llc] LLVM")
	}
	llvm, err := toolchain.Resolve(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if llvm.Missing != "" && !*llcOnly {
		log.Fatal(llvm.Missing)
	}
}
