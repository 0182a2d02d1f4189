package compiler

import (
	"context"
	"fmt"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// ProcessorConflict says how a function's "target-cpu" and -mcpu disagree, or returns "".
// The flag -mcpu with the function's processor ends the conflict.
func ProcessorConflict(c *capture.Capture, f *capture.Function) string {
	own, flag := f.TargetCPU, llcflags.ParseSettings(c.Flags).CPU
	switch {
	case own == "" || own == flag || flag == "" && target.IsBaseline(own, c.Triple):
		return ""
	case !target.ObeysAttributes(c.Triple):
		return fmt.Sprintf(`this target ignores "target-cpu"=%q in the function %s; to compile for that processor, give -mcpu=%s`, own, f.Name, own)
	case flag == "":
		return fmt.Sprintf(`"target-cpu"=%q holds only inside the function %s, and the rest of the output, such as directives and register counts, is for the default processor; give -mcpu=%s`, own, f.Name, own)
	}
	return fmt.Sprintf(`"target-cpu"=%q overrides -mcpu=%s in the function %s; give -mcpu=%s, or take the attribute away with -attribute=target-cpu=`, own, flag, f.Name, own)
}

// BitcodeKeepsAttributes says why -attribute is refused for bitcode.
const BitcodeKeepsAttributes = "attributes are changed in the text of the IR, and bitcode has none: run llvm-dis on it first"

// WithAttributesInSource returns a request for IR or MIR as llc can take it: its -attribute flags are gone, and have edited its IR.
func (r Request) WithAttributesInSource() (Request, error) {
	if !llcflags.Has(r.Flags, llcflags.AttributeFlag) {
		return r, nil
	}
	in, _, err := withAttributes(source.Read(r.Source, nil), r.Flags)
	r.Source, r.Flags = []byte(in.Text), llcflags.Without(r.Flags, llcflags.AttributeFlag)
	return r, err
}

// withAttributes applies the flags' attributes to an input. missed counts the functions that they did not reach.
func withAttributes(in source.Input, flags []string) (edited source.Input, missed int, err error) {
	attributes, err := llcflags.Attributes(flags)
	if err != nil {
		return in, 0, &RefusedError{Reason: err.Error()}
	} else if in.Kind == source.Bitcode {
		return in, 0, &RefusedError{Reason: BitcodeKeepsAttributes}
	}
	functions := len(syntax.IRDefinitions(in.Text))
	if in.Kind == source.MIR {
		functions = len(syntax.MIRDefinitions(in.Text))
	}
	var headers int
	in.Text, headers = llcflags.ApplyAttributes(in.Text, attributes)
	if slices.ContainsFunc(attributes, func(a llcflags.Attribute) bool { return a.Value != "" }) {
		missed = max(functions-headers, 0)
	}
	return in, missed, nil
}

// compileWithAttributes compiles an edited copy of the input. The result's Flags still say what was asked for.
func (c *Compiler) compileWithAttributes(ctx context.Context, r Request, in source.Input) (*capture.Capture, error) {
	if r.unpiped != nil {
		return nil, &RefusedError{Reason: "attributes are changed in the text of the IR, and under this RUN line llc reads the bitcode of opt or llvm-as: write them into the text, or choose another RUN line"}
	}
	in, missed, err := withAttributes(in, r.Flags)
	if err != nil {
		return nil, err
	}
	attributes, _ := llcflags.Attributes(r.Flags) // withAttributes has read them.
	r.Flags = llcflags.Without(r.Flags, llcflags.AttributeFlag)
	result, err := c.compile(ctx, r, in)
	if err != nil {
		return nil, err
	}
	result = new(*result)
	for _, a := range attributes {
		result.Flags = append(slices.Clip(result.Flags), a.Flag())
	}
	if missed == 0 {
		return result, nil
	}
	cause := "a function's header must end in the brace that opens its body"
	if in.Kind == source.MIR {
		cause = "attributes belong to IR, and this MIR has no IR for them"
	}
	return result.Noting(capture.Warning, fmt.Sprintf("-attribute did not reach %d of the functions: %s", missed, cause)), nil
}

// An AttributeKind is an attribute that steers a target's backend.
type AttributeKind = target.Attribute

// AttributeKinds returns those of a triple's target, beside the processor and its features.
func AttributeKinds(triple string) []AttributeKind { return target.Attributes(triple) }

// OverridingFlags take away what functions say of their own subtarget, so that -mcpu and -mattr hold.
func OverridingFlags() []string {
	return []string{llcflags.Attribute{Key: "target-cpu"}.Flag(), llcflags.Attribute{Key: "target-features"}.Flag(), llcflags.Attribute{Key: "tune-cpu"}.Flag()}
}

// OwnAttributes returns the "key"="value" attributes that a compile's input gives a function, before any -attribute.
// The result is nil where no text of IR defines it.
func OwnAttributes(raw []byte, c *capture.Capture, function string) map[string]string {
	if source.IsBitcode(raw) {
		return nil
	} else if c.Clang != nil {
		return syntax.FunctionAttributes(c.Clang.IR, function)
	}
	return syntax.FunctionAttributes(CleanText(raw), function)
}
