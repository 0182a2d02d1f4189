package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler"
)

// fetchSource is the only command that fetches LLVM's sources.
func fetchSource(ctx context.Context, args []string, s streams) error {
	options := flag.NewFlagSet("source", flag.ContinueOnError)
	spec := options.String("llvm", "", "fetch the sources of the LLVM `SPEC` in place of the default's")
	from := options.String("from", compiler.Repository, "clone the release's tag from `GIT_URL`")
	if err := parseOptions(options, "source [-llvm SPEC] [-from GIT_URL]", args, s); err != nil {
		return err
	}
	if options.NArg() > 0 {
		return fmt.Errorf("source takes no operand, but got %q", options.Arg(0))
	}
	var chosen compiler.Options
	if *spec != "" {
		chosen.LLVM = []string{*spec}
	}
	llvm, err := compiler.New(chosen)
	if err != nil {
		return err
	}
	defer llvm.Close()
	dir, err := llvm.FetchSources(ctx, "", *from, s.err)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(s.out, dir)
	return err
}
