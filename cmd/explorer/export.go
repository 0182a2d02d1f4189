package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web"
)

const exportSynopsis = "export [-llvm SPEC] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-block B] [-stage S] [-url URL] -o OUT.html FILE [llc flags]"

func export(ctx context.Context, args []string, s streams) error {
	var v view
	var link explorerURL
	options := flag.NewFlagSet("export", flag.ContinueOnError)
	v.register(options)
	for name, usage := range map[string]string{"block": "the block `B`, such as entry or bb.0", "stage": "the stage `S` (default: selected)"} {
		options.Lookup(name).Usage = "open on " + usage
	}
	options.Lookup("func").Usage = "hold nothing but the function `F`"
	link.register(options)
	output := options.String("o", "", "write the page to `OUT.html`, or - for standard output")
	if err := parseOptions(options, exportSynopsis, args, s); err != nil {
		return err
	}
	in, request, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	if err := checkOutput(*output, options.Arg(0)); err != nil {
		return err
	}
	if v.function != "" {
		request.Wanted = compiler.Wanting(request.Source, namesOf(v.function)...)
	}
	llvm, err := v.newCompiler(v.llvm, v.sources, s)
	if err != nil {
		return err
	}
	defer llvm.Close()
	c, err := captureShowingProgress(ctx, llvm, request, s)
	if err != nil {
		return err
	}
	reportDiagnostics(s.err, in.name, c)
	if c.Status == capture.InvalidInput {
		return exitFailed // there is no stage to show, so an earlier export is worth more
	}

	e := web.Export{Compile: web.Compile{Request: request, Capture: c}, Block: v.block, Stage: v.stage, URL: link.or(localExplorer)}
	narrowed, err := v.narrow(c)
	switch {
	case err != nil && c.Status == capture.OK:
		return err
	case err != nil:
		e.Block, e.Stage = "", "" // LLVM did not get there, and the page opens on its failure
	case v.function+v.block+v.stage != "" && len(narrowed.Functions) > 0:
		e.Func = narrowed.Functions[0].Name
	}
	if len(c.Functions) > 0 {
		if e.Capture, err = withLiveRanges(ctx, llvm, request, c, cmp.Or(e.Func, c.Functions[0].Name)); err != nil {
			return err
		}
	}
	if v.function != "" {
		e = link.alone(e, nameIn(v.function, c), "", s.err)
	}
	var page bytes.Buffer
	if err := e.WriteHTML(ctx, &page); err != nil {
		return err
	}
	if err := writeWhole(*output, page.Bytes(), s.out); err != nil {
		return fmt.Errorf("cannot write %s: %w", *output, err)
	}
	return exitFor(c)
}

// nameIn returns the function that the value of -func means.
func nameIn(option string, c *capture.Capture) string {
	if c.Function(option) != nil {
		return option
	}
	return bareName(option)
}

// export returns a comparison, which with -func holds that function alone.
func (call *diffCall) export(r *diffResult, warnings io.Writer) web.Export {
	e := call.wholeExport(r)
	if call.function == "" {
		return e
	}
	name := nameIn(cmp.Or(call.functionB, call.function), r.captures[1])
	return call.link.alone(e, name, nameIn(call.function, r.captures[0]), warnings)
}

// wholeExport returns a comparison, to be opened on the first function in view that differs.
func (call *diffCall) wholeExport(r *diffResult) web.Export {
	e := web.Export{
		Compile: web.Compile{Request: r.requests[1], Capture: r.captures[1]},
		Base:    &web.Compile{Request: r.requests[0], Capture: r.captures[0]},
		URL:     call.link.address, OpcodesOnly: call.opcodes,
	}
	for _, f := range r.Functions {
		if f.FirstStep != nil && e.FirstStep == nil {
			e.FirstStep, e.FirstStepFunc = f.FirstStep, f.B
		}
	}
	if r.Continued != nil {
		e.Notes = r.Continued.Notes
	}
	if call.format == "html" { // A file shows the source anyway. A comment does not, and its link would.
		e.URL = call.link.or(localExplorer)
	}
	if call.function+call.block+call.stage == "" {
		return e
	}
	for _, f := range r.Functions {
		if f.B == "" || e.Func != "" && f.First == "" {
			continue
		}
		e.Func, e.Block, e.Stage = f.B, call.block, call.stage
		if call.functionB != "" {
			e.BaseFunc = f.A
		}
		if f.First != "" {
			break
		}
	}
	return e
}

func checkOutput(output, input string) error {
	if output == "" {
		return errors.New("no -o given: name the file to write, or - for standard output")
	}
	to, errTo := os.Stat(output)
	from, errFrom := os.Stat(input)
	if errTo == nil && errFrom == nil && os.SameFile(to, from) {
		return fmt.Errorf("-o %s would overwrite the input", output)
	}
	return nil
}

// writeWhole leaves a file either complete or as it was.
func writeWhole(path string, data []byte, stdout io.Writer) error {
	if path == "-" {
		_, err := stdout.Write(data)
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600) // a device or a pipe must not be replaced
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return maybe.WriteFile(path, data, 0o666)
}

// An explorerURL is the value of -url: where an export's link opens.
type explorerURL struct {
	address string
	isGiven bool
}

const localExplorer = "http://127.0.0.1:8742"

func (u *explorerURL) register(options *flag.FlagSet) {
	options.Var(u, "url", "add a link that holds the source and opens on the explorer at `URL`; empty for none (default: none in a comment, "+localExplorer+" in HTML)")
}

func (u *explorerURL) or(fallback string) string {
	if u.isGiven {
		return u.address
	}
	return fallback
}

// alone cuts an export down to one function, and warns of what that cannot do.
func (u *explorerURL) alone(e web.Export, function, baseFunction string, w io.Writer) web.Export {
	e, merged := e.Alone(function, baseFunction)
	if merged != nil {
		fmt.Fprintf(w, "warning: LLVM puts %s into the code of @%s, so its stages show them\n", strings.Join(merged, ", "), function)
	}
	if u.address != "" && e.URL == "" {
		fmt.Fprintln(w, "warning: there is no link, since only valid IR in text can be cut down to the function of -func")
	}
	return e
}

func (u *explorerURL) String() string { return u.address }

func (u *explorerURL) Set(value string) error {
	p, err := url.Parse(value)
	if value != "" && (err != nil || p.Scheme != "http" && p.Scheme != "https" || p.Host == "" || p.RawQuery+p.Fragment != "") {
		return errors.New("give an explorer's address, such as https://explorer.example.com")
	}
	*u = explorerURL{value, true}
	return nil
}
