package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/viz"
)

const pressureSynopsis = "pressure [-llvm SPEC] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-stage S] [-format text|json|svg] FILE [llc flags]"

// A functionPressure is one of the functions of the command's JSON.
type functionPressure struct {
	Name         string                      `json:"name"`
	Stage        string                      `json:"stage"`
	Instructions int                         `json:"instructions"`
	Peak         map[string]int              `json:"peak"`
	AtLeast      bool                        `json:"at_least,omitempty"`
	Limit        map[string]int              `json:"limit"`
	PeakLine     map[string]int              `json:"peak_line"`
	LiveAtPeak   map[string][]pressure.Group `json:"live_at_peak"`
	Occupancy    *pressure.Occupancy         `json:"occupancy,omitempty"`

	function *capture.Function
	profile  *pressure.Profile
}

func pressureCommand(ctx context.Context, args []string, s streams) error {
	var v view
	options := flag.NewFlagSet("pressure", flag.ContinueOnError)
	v.register(options)
	options.Lookup("stage").Usage = "measure after the stage `S`: a machine pass, or asm (default: machine-scheduler, or asm if that does not run)"
	format := options.String("format", "text", "write as `FORMAT`: text, json or svg")
	if err := parseOptions(options, pressureSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(*format, "text", "json", "svg"); err != nil {
		return err
	}
	in, request, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	request.Detailed, request.WithoutReasons, request.NoNames = true, true, true
	if v.function != "" {
		request.Wanted = capture.Only(namesOf(v.function)...)
	}
	c, err := v.compileForPressure(ctx, request, s)
	if err != nil {
		return err
	}
	if v.block != "" {
		fmt.Fprintln(s.err, "explorer: warning: -block narrows only DAGs, and there are none here")
	}
	measured, problem := v.measurePressure(c)
	out := bufio.NewWriter(s.out)
	switch {
	case *format == "json":
		err = jsonEncoder(out).Encode(map[string]any{"llvm": c.LLVM, "status": c.Status, "functions": measured})
	case *format == "svg" && len(measured) > 0:
		_, err = out.Write(viz.PlotsSVG(pressurePlots(measured)))
	case *format == "text":
		for _, m := range measured {
			m.writeText(out, strings.Split(string(in.source), "\n"))
		}
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	return finishView(s, in.name, c, problem)
}

// compileForPressure captures only what leads to the view's stage. It takes every
// stage if that is the assembly or no machine pass, or if the pipeline lacks it.
func (v view) compileForPressure(ctx context.Context, r compiler.Request, s streams) (*capture.Capture, error) {
	if stage := cmp.Or(v.stageName(), pressure.BeforeAllocation); stage != capture.Asm {
		narrow := r
		narrow.PressureAfter = stage
		c, err := v.compile(ctx, narrow, s)
		if err != nil || c.Origin != capture.FromProbe || c.PassedLimit() ||
			slices.ContainsFunc(c.Functions, func(f *capture.Function) bool { return pressure.Of(f, f.Stage(stage)) != nil }) {
			return c, err
		}
	}
	return v.compile(ctx, r, s)
}

// measurePressure returns the functions that could be measured, and an error that names the others.
func (v view) measurePressure(c *capture.Capture) (measured []functionPressure, _ error) {
	measured = []functionPressure{}
	v.block = ""
	if v.stage == "" {
		v.stage = pressure.BeforeAllocation
		if names := stageNames(c.Functions); !slices.Contains(names, v.stage) && slices.Contains(names, capture.Asm) {
			v.stage = capture.Asm
		}
	}
	narrowed, err := v.narrow(c)
	if err != nil {
		return measured, err
	}
	var unknown []string
	for _, f := range c.Functions {
		if f.AssemblyOnly && v.function == "" {
			unknown = append(unknown, "@"+f.Name)
		}
	}
	for _, kept := range narrowed.Functions {
		f := c.Function(kept.Name)
		stage := f.Stage(v.stageName())
		if stage.Kind != capture.KindMIR && stage.Kind != capture.KindAsm {
			return measured, errors.New("the stage " + stage.Name + " has no registers; name a machine pass, or asm")
		}
		if p := pressure.Of(f, stage); p != nil {
			measured = append(measured, newFunctionPressure(c, f, stage, p))
		} else if !f.AssemblyOnly || v.function != "" {
			unknown = append(unknown, "@"+f.Name)
		}
	}
	switch len(unknown) {
	case 0:
		return measured, nil
	case 1:
		return measured, fmt.Errorf("the pressure of %s is not known. %s", unknown[0], pressure.Unknown)
	}
	return measured, fmt.Errorf("the pressure of %s and %d more is not known; try one with -func. %s", unknown[0], len(unknown)-1, pressure.Unknown)
}

func newFunctionPressure(c *capture.Capture, f *capture.Function, stage *capture.Stage, p *pressure.Profile) functionPressure {
	m := functionPressure{
		Name: f.Name, Stage: stage.Name, Instructions: p.Instructions, Occupancy: pressure.OccupancyOf(f, compare.Measure(c, f)),
		Peak: map[string]int{}, Limit: map[string]int{}, PeakLine: map[string]int{}, LiveAtPeak: map[string][]pressure.Group{},
		function: f, profile: p,
	}
	origins := lineage.New(f)
	for _, k := range p.Kinds {
		m.Peak[k.Name], m.AtLeast = k.Peak, m.AtLeast || k.AtLeast
		if k.Limit > 0 {
			m.Limit[k.Name] = k.Limit
		}
		if k.PeakLine > 0 {
			m.PeakLine[k.Name], m.LiveAtPeak[k.Name] = k.PeakLine, p.LiveAt(k, k.PeakLine, origins)
		}
	}
	return m
}

func pressurePlots(measured []functionPressure) (plots []viz.Plot) {
	for _, m := range measured {
		for _, k := range m.profile.Used() {
			title := fmt.Sprintf("@%s after %s: %s peak %s", m.Name, m.Stage, k.Name, k.Summary())
			plots = append(plots, viz.Plot{Title: title, Values: k.Curve(), Limit: k.Limit})
		}
	}
	return plots
}

func (m functionPressure) writeText(w io.Writer, source []string) {
	const plotWidth, mostGroups, mostValues = 60, 12, 4
	fmt.Fprintf(w, "@%s after %s, instructions: %d\n", m.Name, m.Stage, m.Instructions)
	for _, k := range m.profile.Used() {
		fmt.Fprintf(w, "  %-5s peak %-11s %s\n", k.Name, k.Summary(), k.Sparkline(plotWidth, k.Peak))
	}
	if o := m.Occupancy; o != nil {
		fmt.Fprintf(w, "  occupancy %d, %s\n", o.Waves, o.Reason())
	}
	k := m.profile.Scarcest()
	if k == nil || k.PeakLine == 0 {
		fmt.Fprintln(w)
		return
	}
	text := m.function.Lines(m.function.Stage(m.Stage))[k.PeakLine-1].Text
	fmt.Fprintf(w, "\n  The %s peak is on line %d of the stage:\n    %s\n  Live there, by source line:\n", k.Name, k.PeakLine, strings.TrimSpace(text))
	groups, rest := m.LiveAtPeak[k.Name], 0
	for i, g := range groups {
		if i >= mostGroups {
			rest += g.Width
			continue
		}
		from := "no known line"
		if g.Source > 0 && g.Source <= len(source) {
			from = fmt.Sprintf("line %d: %.90s", g.Source, strings.TrimSpace(source[g.Source-1]))
		}
		var names []string
		for _, v := range g.Values[:min(len(g.Values), mostValues)] {
			names = append(names, v.Register)
		}
		if len(g.Values) > mostValues {
			names = append(names, "…")
		}
		fmt.Fprintf(w, "  %5d  %s  (%s)\n", g.Width, from, strings.Join(names, " "))
	}
	if rest > 0 {
		fmt.Fprintf(w, "  %5d  from the other lines, which -format json lists\n", rest)
	}
	fmt.Fprintln(w)
}

// withLiveRanges compiles a function again for the plots of a document.
func withLiveRanges(ctx context.Context, llvm *compiler.Compiler, r compiler.Request, c *capture.Capture, function string) (*capture.Capture, error) {
	if c.Origin != capture.FromProbe || c.PassedLimit() || c.Function(function) == nil {
		return c, nil
	}
	r.Wanted, r.Detailed, r.WithoutReasons, r.NoNames = capture.Only(function), true, true, true
	detailed, err := llvm.Capture(ctx, r)
	if err != nil {
		return nil, err
	}
	return c.WithLiveRanges(detailed), nil
}

// addLiveRanges does that on both sides for the first function that differs, on which a document opens.
func (r *diffResult) addLiveRanges(ctx context.Context, compilers [2]*compiler.Compiler) (err error) {
	if len(r.Functions) == 0 {
		return nil
	}
	f := r.Functions[max(slices.IndexFunc(r.Functions, func(f functionResult) bool { return f.First != "" && f.B != "" }), 0)]
	for side, name := range []string{f.A, f.B} {
		if r.captures[side], err = withLiveRanges(ctx, compilers[side], r.requests[side], r.captures[side], name); err != nil {
			return err
		}
	}
	return nil
}
