package reduce

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// read makes of the requests one text of IR or MIR, and for each side, flags that llc itself takes.
func (r *reduction) read(ctx context.Context, requests []compiler.Request) (err error) {
	var input []byte
	var modules []string
	for i, request := range requests {
		if !bytes.Equal(request.Source, requests[0].Source) {
			return refusal("only two compiles of the same text can be reduced together")
		}
		llvm, err := r.compiler.Toolchain(request.LLVM)
		if err != nil {
			return err
		}
		if request, err = r.asLLCReadsIt(ctx, request); err != nil {
			return err
		}
		modules = append(modules, string(request.Source))
		r.Sides = append(r.Sides, Side{LLVM: llvm, Flags: request.Flags})
		if i == 0 || llvm.Major() < r.oldest.LLVM.Major() {
			r.oldest, input = r.Sides[i], request.Source
		}
	}
	if a, b := r.Sides[0], r.Sides[len(r.Sides)-1]; len(r.Sides) > 1 && a.LLVM == b.LLVM && slices.Equal(a.Flags, b.Flags) {
		return refusal("both sides have the same LLVM and the same llc flags, so llc makes no difference that could be kept: %s", llcflags.Join(a.Flags))
	}
	if r.tool, err = findTool(ctx, r.oldest.LLVM, r.compiler.Limits()); err != nil {
		return err
	}
	in := source.Read(input, logs.Is)
	r.Text, r.IsMIR = in.Text, in.Kind == source.MIR
	switch in.Kind {
	case source.Log:
		return refusal("a log cannot be compiled again, so it cannot be reduced: give the IR itself")
	case source.Bitcode:
		r.Text, err = r.tool.disassemble(ctx, input)
	}
	if len(requests) > 1 && !slices.Equal(requests[0].Flags, requests[1].Flags) {
		r.Text = withSharedSubtarget(r.Text, modules[0], modules[1])
	}
	r.isOneSidesIR = modules[0] != modules[len(modules)-1]
	r.OriginalLines, r.Lines = linesIn(r.Text), linesIn(r.Text)
	if err != nil {
		return err
	}
	return r.writeSharedAttributes()
}

// writeSharedAttributes moves the flags' attributes into the text, unless they are what sets the sides apart.
func (r *reduction) writeSharedAttributes() error {
	a, _ := llcflags.Attributes(r.Sides[0].Flags) // The first compile refuses what cannot be read.
	if b, _ := llcflags.Attributes(r.Sides[len(r.Sides)-1].Flags); a == nil || !slices.Equal(a, b) {
		return nil
	}
	edited, err := r.oldest.Request(r.Text).WithAttributesInSource()
	r.Text, r.oldest.Flags = string(edited.Source), edited.Flags
	for i, side := range r.Sides {
		r.Sides[i].Flags = llcflags.Without(side.Flags, llcflags.AttributeFlag)
	}
	return err
}

// asLLCReadsIt runs what comes before llc: a RUN line's tools, or clang.
func (r *reduction) asLLCReadsIt(ctx context.Context, request compiler.Request) (compiler.Request, error) {
	request, err := r.compiler.Piped(ctx, request)
	if err != nil || compiler.Language(request.Source, request.Flags) == "" {
		return request, err
	}
	request = compiler.Request{Source: request.Source, Flags: request.Flags, Folders: request.Folders, LLVM: request.LLVM, Wanted: capture.Only()}
	c, err := r.compile(ctx, request)
	if err == nil && (c.Clang == nil || c.Clang.IR == "") && c.Failure != nil {
		err = refusal("clang makes no IR of the input, so there is nothing to reduce: %s", c.Failure.Message)
	}
	return request.AsIR(c), err
}

var subtargetAttribute = regexp.MustCompile(`"(target-cpu|target-features)"="([^"]*)"`)

// withSharedSubtarget leaves in a text only the processor and features that clang wrote into both of two modules.
// They would otherwise overrule the other side's flags.
func withSharedSubtarget(text, a, b string) string {
	entriesOf := func(module string) map[string]bool {
		entries := map[string]bool{}
		for _, attribute := range subtargetAttribute.FindAllStringSubmatch(module, -1) {
			for entry := range strings.SplitSeq(attribute[2], ",") {
				entries[entry] = true
			}
		}
		return entries
	}
	inA, inB := entriesOf(a), entriesOf(b)
	for _, attribute := range subtargetAttribute.FindAllStringSubmatch(text, -1) {
		shared := slices.DeleteFunc(strings.Split(attribute[2], ","), func(entry string) bool { return inA[entry] != inB[entry] })
		if value := strings.Join(shared, ","); value != attribute[2] {
			text = withAttribute(text, attribute[1], attribute[2], value)
		}
	}
	return text
}
