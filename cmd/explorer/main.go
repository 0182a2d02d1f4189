// Command explorer shows what LLVM's backend does to a function, stage by
// stage, in a browser or on the terminal.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// streams are a command's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// An exitCode is the error of a command that has already said what went wrong.
type exitCode int

const (
	exitFailed      exitCode = 1 // LLVM failed
	exitTrouble     exitCode = 2 // a wrong call, no usable LLVM, or a limit passed
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitFor returns nil for a compile that went well, and else its exitCode.
func exitFor(c *capture.Capture) error {
	switch {
	case c.PassedLimit():
		return exitTrouble
	case c.Status != capture.OK:
		return exitFailed
	}
	return nil
}

// commands has the default first.
var commands = []struct {
	name, summary string
	run           func(ctx context.Context, args []string, s streams) error
}{
	{"serve", "serve the explorer's page (the default)", serve},
	{"show", "print one stage of a compile as text, JSON, DOT or SVG", show},
	{"diff", "say what differs between two compiles, and at which stage that began", diff},
	{"suite", "compare two LLVMs or sets of flags on many tests, and rank what changed", suiteCommand},
	{"review", "write one review comment on the tests that a Git range touches", review},
	{"export", "write every stage of a compile as one HTML file", export},
	{"why", "say why something is not selected, and what would compile it", explain},
	{"reduce", "cut an input down while its failure or a difference stays, and write a bug report", reduceCommand},
	{"pressure", "say how many registers are live, which, and what limits occupancy", pressureCommand},
	{"schedule", "show a scheduler's regions: their order, edges and picks", scheduleCommand},
	{"scan", "say which features or processors change the code", scanCommand},
	{"source", "fetch the sources of an LLVM, which give the names of its patterns", fetchSource},
	{"doctor", "say what is installed, and how to get what is missing", doctor},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(int(run(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr})))
}

func run(ctx context.Context, args []string, s streams) exitCode {
	var code exitCode
	switch err := dispatch(ctx, args, s); {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.As(err, &code):
		return code
	default:
		fmt.Fprintln(s.err, "explorer:", err)
		return exitTrouble
	}
}

func dispatch(ctx context.Context, args []string, s streams) error {
	if len(args) == 0 {
		return serve(ctx, args, s)
	}
	switch args[0] {
	case "help", "-h", "-help", "--help":
		if len(args) > 1 {
			return dispatch(ctx, []string{args[1], "-h"}, s)
		}
		_, err := io.WriteString(s.out, usage())
		return err
	case "version", "-version", "--version":
		_, err := io.WriteString(s.out, versionText())
		return err
	}
	for _, command := range commands {
		if command.name == args[0] {
			err := command.run(ctx, args[1:], s)
			if errors.Is(err, flag.ErrHelp) {
				fmt.Fprintf(s.out, "\n%s%s.\n", strings.ToUpper(command.summary[:1]), command.summary[1:])
			}
			return err
		}
	}
	if _, err := os.Stat(args[0]); err != nil && !strings.ContainsAny(args[0], `-./\`) {
		return fmt.Errorf("%q is neither a command nor a file\n\n%s", args[0], strings.TrimSpace(usage()))
	}
	return serve(ctx, args, s)
}

func usage() string {
	text := "Usage: explorer [COMMAND] [options] [FILE]\n\nCommands:\n"
	for _, command := range commands {
		text += fmt.Sprintf("  %-10s%s\n", command.name, command.summary)
	}
	return text + "\n`explorer COMMAND -h` lists a command's options, and `explorer -version` describes this build.\n"
}

// parseOptions parses a command's options. For -h it prints the synopsis and
// the options, and returns flag.ErrHelp.
func parseOptions(options *flag.FlagSet, synopsis string, args []string, s streams) error {
	options.SetOutput(io.Discard)
	err := options.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintf(s.out, "Usage: explorer %s\n\n", synopsis)
		options.SetOutput(s.out)
		options.PrintDefaults()
	} else if err != nil {
		return fmt.Errorf("%w%s\nUsage: explorer %s", err, misplacedFlag(options, synopsis, args, err), synopsis)
	}
	return err
}
