package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
	"github.com/isel-explorer/isel-explorer/web"
)

const suiteSynopsis = `suite [-llvm SPEC] [-llvm-b SPEC] [-a 'flags'] [-b 'flags'] [-shard K/N] [-range A..B] [-cache DIR] [-clang 'flags'] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-format text|json|markdown|html] PATH... [llc flags]
       explorer suite -merge [-format text|json|markdown|html] SHARD.json...`

// registerSides adds the options that suite and serve share.
func registerSides(options *flag.FlagSet, o *suite.Options) {
	options.StringVar(&o.B.LLVM, "llvm-b", "", "use the LLVM `SPEC` for side B of the tests")
	for name, side := range map[string]*suite.Side{"a": &o.A, "b": &o.B} {
		options.Func(name, "add llc `flags` to side "+strings.ToUpper(name)+" of the tests", func(line string) error {
			words, err := llcflags.ReadTyped(line)
			side.Flags = append(side.Flags, words...)
			if reason := llcflags.Refusal(words); reason != "" {
				return errors.New(reason)
			}
			return err
		})
	}
	if dir, err := os.UserCacheDir(); err == nil {
		o.CacheDir = filepath.Join(dir, "isel-explorer", "suite")
	}
	options.Func("cache", "keep the tests' results in `DIR`, or with '' nowhere (default: isel-explorer/suite in the user's cache folder)", func(dir string) error {
		o.CacheDir = dir
		return nil
	})
}

// A suiteCall holds the options of suite.
type suiteCall struct {
	limits
	suite.Options
	sources         []string
	clang           clangFlags
	commits, format string
	merge           bool
}

func suiteCommand(ctx context.Context, args []string, s streams) error {
	var call suiteCall
	options := flag.NewFlagSet("suite", flag.ContinueOnError)
	call.register(options)
	registerSources(options, &call.sources)
	registerSides(options, &call.Options)
	call.clang.register(options)
	options.StringVar(&call.A.LLVM, "llvm", "", "use the LLVM `SPEC`: a major version, or the path of an llc, an install or a build tree (default: the newest supported)")
	options.Var(&call.Shard, "shard", "take only part `K/N` of the RUN lines, from 1/N to N/N")
	options.StringVar(&call.commits, "range", "", "take the tests that the Git range `A..B` adds or changes, as they are in B; PATHs then only limit those")
	options.BoolVar(&call.merge, "merge", false, "compile nothing, and report on the JSON of all shards")
	options.StringVar(&call.format, "format", "text", "write as `FORMAT`: text, json, markdown (a review comment) or html (one file)")
	if err := parseOptions(options, suiteSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(call.format, "text", "json", "markdown", "html"); err != nil {
		return err
	}
	paths, err := call.readOperands(options)
	if err != nil {
		return err
	}
	if call.merge {
		results, err := suite.Merge(paths...)
		if err != nil {
			return err
		}
		return call.report(ctx, results, s, &suiteProgress{})
	}
	tests, err := call.findTests(ctx, paths)
	if err != nil {
		return err
	}
	llvm, err := call.newCompilerOfSides(s)
	if err != nil {
		return err
	}
	defer llvm.Close()
	results, err := suite.New(ctx, llvm, tests, call.Options)
	if err != nil {
		return err
	}
	if results.Header().Total == 0 && call.commits == "" && call.Shard.N == 0 {
		return fmt.Errorf("there is no llc RUN line, and no plain IR or source file, in %s", strings.Join(paths, ", "))
	}
	progress := newSuiteProgress(s.err, results)
	err = call.report(ctx, results, s, progress)
	if ctx.Err() != nil && call.CacheDir != "" {
		fmt.Fprintln(s.err, "Interrupted. The same command goes on from here.")
	}
	return err
}

// readOperands returns the paths, and puts the llc flags that follow them under both sides' own.
func (call *suiteCall) readOperands(options *flag.FlagSet) (paths []string, err error) {
	paths = options.Args()
	var shared []string
	if i := slices.IndexFunc(paths, func(word string) bool { return strings.HasPrefix(word, "-") }); i >= 0 {
		paths, shared = paths[:i], slices.DeleteFunc(slices.Clone(paths[i:]), func(word string) bool { return word == "--" })
	}
	for _, o := range llcflags.Options(shared) {
		if options.Lookup(o.Name) != nil {
			return nil, fmt.Errorf("-%s goes before the paths; what follows them is for llc", o.Name)
		} else if o.Name == "" {
			return nil, fmt.Errorf("%q is no llc flag; suite reads files and folders, which go before llc's flags", o.Words[0])
		}
	}
	if reason := llcflags.Refusal(shared); reason != "" {
		return nil, errors.New(reason)
	}
	call.A.Flags, call.B.Flags = llcflags.Layer(call.clang, shared, call.A.Flags), llcflags.Layer(call.clang, shared, call.B.Flags)
	options.Visit(func(f *flag.Flag) {
		if call.merge && f.Name != "merge" && f.Name != "format" {
			err = fmt.Errorf("-merge compiles nothing, so it takes no -%s", f.Name)
		}
	})
	switch {
	case call.merge && (len(paths) == 0 || shared != nil):
		return nil, errors.New("-merge needs the JSON file of each shard, and nothing else")
	case len(paths) == 0 && call.commits == "":
		return nil, errors.New("no PATH given: name files or folders of tests, or give -range")
	}
	return paths, err
}

func (call *suiteCall) findTests(ctx context.Context, paths []string) ([]suite.Test, error) {
	if call.commits != "" {
		return suite.Touched(ctx, call.commits, paths...)
	}
	return suite.Find(paths...)
}

// newCompilerOfSides makes one Compiler for both sides, which so share the cores.
func (call *suiteCall) newCompilerOfSides(s streams) (*compiler.Compiler, error) {
	if call.A.LLVM == "" {
		installed, err := call.newCompiler("", nil, s)
		if err != nil {
			return nil, err
		}
		defer installed.Close()
		newest, err := installed.Toolchain("")
		if err != nil {
			return nil, err
		}
		call.A.LLVM = newest.Path
	}
	call.B.LLVM = cmp.Or(call.B.LLVM, call.A.LLVM)
	return call.newCompiler(call.A.LLVM, call.sources, s, call.B.LLVM)
}

func (call *suiteCall) report(ctx context.Context, results suite.Results, s streams, progress *suiteProgress) (err error) {
	var summary *suite.Summary
	switch call.format {
	case "json":
		summary, err = suite.WriteJSON(ctx, s.out, results, progress.add)
	case "html":
		summary, err = web.WriteSuiteHTML(ctx, s.out, results, progress.add)
	default:
		summary, err = suite.Summarize(ctx, results, progress.add)
	}
	if progress.end(err == nil); err != nil {
		return err
	}
	switch call.format {
	case "text":
		err = writeDiff(s.out, suiteText(results.Header(), summary), wantsColour(s.out))
	case "markdown":
		_, err = io.WriteString(s.out, web.SuiteMarkdown(results.Header(), summary))
	}
	switch {
	case err != nil:
		return err
	case summary.Troubles > 0:
		return exitTrouble
	case summary.Verdicts[suite.Same]+summary.Verdicts[suite.Skipped] < summary.Runs:
		return exitFailed
	}
	return nil
}
