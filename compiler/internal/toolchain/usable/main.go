// Command usable tells scripts/setup.sh, by its exit code, whether the probe
// can be built against the LLVM that its argument names, or for "any" against one that is installed.
// With -default it describes the LLVM that the explorer starts on.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func main() {
	log.SetFlags(0)
	llcOnly := flag.Bool("llc", false, "ask only whether it has an llc")
	isDefault := flag.Bool("default", false, "print the default LLVM's major version, whether it has clang, whether libclc, and its folder")
	flag.Parse()
	if *isDefault {
		if found := toolchain.SortByProbeSupport(toolchain.Installed()); found != nil {
			fmt.Println(found[0].Name, found[0].Clang() != "", found[0].HasLibclc(), found[0].Prefix)
		}
		return
	}
	if flag.NArg() != 1 {
		log.Fatal("usage: usable [-llc] LLVM, or usable -default")
	}
	if flag.Arg(0) == "any" {
		why := "no LLVM is installed"
		for _, llvm := range slices.Backward(toolchain.Installed()) {
			if llvm.Missing == "" {
				return
			}
			why = "LLVM " + llvm.Name + ": " + llvm.Missing
		}
		log.Fatal(why)
	}
	llvm, err := toolchain.Resolve(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if llvm.Missing != "" && !*llcOnly {
		log.Fatal(llvm.Missing)
	}
}
