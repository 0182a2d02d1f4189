package main

import (
	"flag"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// clangFlags are the values of -clang, as a layer of llc's flags.
type clangFlags []string

func (c *clangFlags) register(options *flag.FlagSet) {
	options.Func("clang", "give clang these `flags`, if FILE is C, C++, OpenCL or HIP; the target and processor come from the llc flags", func(line string) error {
		*c = append(*c, llcflags.ClangFlag(line))
		_, err := llcflags.Split(line)
		return err
	})
}
