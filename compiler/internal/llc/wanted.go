package llc

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// captureWanted has llc print only the wanted functions. Such a log does not tell where a compile
// failed, nor without comments where its functions are, so then llc runs again and prints all.
func (r *Runner) captureWanted(ctx context.Context, j backend.Job) (*capture.Capture, error) {
	everything := logs.Flags(r.llvm.Major, r.hasAssertions())
	defined := syntax.IRDefinitions(string(j.Source))
	isDefined := func(d syntax.Definition) bool { return j.Wanted.Has(d.Name) }
	if j.Wanted.OrFirst && len(defined) > 0 && !slices.ContainsFunc(defined, isDefined) {
		j.Wanted.Names = []string{defined[0].Name}
	}
	names := strings.Join(j.Wanted.Names, ",")
	canFilter := strings.Count(names, ",") < max(len(j.Wanted.Names), 1) && !strings.ContainsRune(names, 0) && !llcflags.Has(j.Flags, "x", "filter-print-funcs")
	if !j.Wanted.Limited || !canFilter || j.Wanted.OrFirst && len(defined) == 0 {
		return r.capture(ctx, j.Source, everything, j.Flags)
	}
	var printing []string
	if names != "" {
		printing = append(slices.Clip(everything), "-filter-print-funcs="+names)
	}
	c, err := r.capture(ctx, j.Source, printing, j.Flags)
	if err != nil || c.Status == capture.InvalidInput && c.Failure.Line > 0 {
		return c, err
	}
	if !c.PassedLimit() && (c.Status != capture.OK || !strings.Contains(c.Asm, "-- Begin function")) {
		if all, err := r.capture(ctx, j.Source, everything, j.Flags); err != nil || !all.PassedLimit() {
			return all, err
		}
	}
	keepWanted(c, j.Wanted, defined)
	return c, nil
}

// keepWanted lists the functions in the source's order, and leaves the unwanted ones only their assembly.
func keepWanted(c *capture.Capture, wanted capture.Wanted, defined []syntax.Definition) {
	unlisted := map[string]*capture.Function{}
	for _, f := range c.Functions {
		unlisted[f.Name] = f
	}
	functions := []*capture.Function{}
	for _, d := range defined {
		functions = append(functions, cmp.Or(unlisted[d.Name], &capture.Function{Name: d.Name, Stages: []*capture.Stage{}}))
		delete(unlisted, d.Name)
	}
	c.Functions = append(functions, slices.DeleteFunc(c.Functions, func(f *capture.Function) bool { return unlisted[f.Name] == nil })...)
	for _, f := range c.Functions {
		if !wanted.Has(f.Name) {
			f.AssemblyOnly, f.Blocks = true, nil
			f.Stages = slices.DeleteFunc(f.Stages, func(s *capture.Stage) bool { return s.Kind != capture.KindAsm })
		}
	}
}
