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
	"text/tabwriter"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/schedule"
	"github.com/isel-explorer/isel-explorer/viz"
)

const scheduleSynopsis = "schedule [-llvm SPEC] [-llvm-source DIR] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-block B] [-stage S] [-format text|json|dot|svg] FILE [llc flags]"

// A scheduled is one function's regions in the stage that was asked for.
type scheduled struct {
	name, stage string
	regions     []*schedule.Graph
}

func scheduleCommand(ctx context.Context, args []string, s streams) error {
	var v view
	options := flag.NewFlagSet("schedule", flag.ContinueOnError)
	v.register(options)
	options.Lookup("stage").Usage = "show the scheduler `S`: machine-scheduler (the default), postmisched or post-RA-sched"
	options.Lookup("block").Usage = "keep only the regions of block `B`, such as entry or bb.0"
	format := options.String("format", "text", "write as `FORMAT`; dot and svg draw the largest region")
	if err := parseOptions(options, scheduleSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(*format, "text", "json", "dot", "svg"); err != nil {
		return err
	}
	if v.stage = cmp.Or(v.stageName(), "machine-scheduler"); !capture.IsScheduler(v.stage) {
		return fmt.Errorf("the stage %q is no scheduler; those are machine-scheduler, postmisched and post-RA-sched", v.stage)
	}
	in, request, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	request.SchedulesOnly = true
	if v.function != "" {
		request.Wanted = capture.Only(namesOf(v.function)...)
	}
	c, err := v.compile(ctx, request, s)
	if err != nil {
		return err
	}
	functions, err := v.schedules(c)
	if err == nil {
		out := bufio.NewWriter(s.out)
		err = errors.Join(writeSchedules(ctx, out, *format, functions), out.Flush())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return finishView(s, in.name, c, err)
}

// schedules returns the regions that the view names.
func (v view) schedules(c *capture.Capture) (functions []scheduled, err error) {
	chosen, err := view{function: v.function}.narrow(c)
	if err != nil {
		return nil, err
	}
	var blocks []string
	for _, f := range chosen.Functions {
		stage := f.Stage(v.stage)
		if f.AssemblyOnly {
			return nil, fmt.Errorf("the stages of @%s did not fit in the limits; choose one function with -func", f.Name)
		} else if stage == nil {
			continue
		}
		regions, isRecorded := schedule.Regions(f, stage)
		if !isRecorded {
			return nil, fmt.Errorf("the schedule of @%s is not known: %s", f.Name, schedule.WhyUnrecorded(c))
		}
		for _, g := range regions {
			blocks = append(blocks, g.Block.String())
		}
		regions = slices.DeleteFunc(regions, func(g *schedule.Graph) bool { return v.block != "" && !g.Block.IsNamed(v.block) })
		if v.block == "" || len(regions) > 0 {
			functions = append(functions, scheduled{f.Name, v.stage, regions})
		}
	}
	ran := slices.DeleteFunc(stageNames(chosen.Functions), func(name string) bool { return !capture.IsScheduler(name) })
	switch {
	case functions != nil:
		return functions, nil
	case slices.Contains(ran, v.stage):
		return nil, fmt.Errorf("no region is in a block %q; the blocks with one are: %s", v.block, cmp.Or(strings.Join(slices.Compact(blocks), ", "), "none"))
	}
	return nil, fmt.Errorf("%s did not run; the schedulers that did are: %s", v.stage, cmp.Or(strings.Join(ran, ", "), "none"))
}

func writeSchedules(ctx context.Context, w io.Writer, format string, functions []scheduled) error {
	switch format {
	case "text":
		return writeScheduleText(w, functions)
	case "json":
		return writeScheduleJSON(w, functions)
	}
	var all []*schedule.Graph
	for _, f := range functions {
		all = append(all, f.regions...)
	}
	region := schedule.Largest(all)
	if region == nil {
		return fmt.Errorf("%s scheduled no region, so there is nothing to draw", functions[0].stage)
	}
	graph := viz.Schedule(region, region.CriticalPath(), 0)
	graph.SetCaption(region.Title())
	if format == "dot" {
		_, err := io.WriteString(w, graph.DOT())
		return err
	}
	renderer := viz.NewRenderer()
	defer renderer.Close()
	svg, err := renderer.SVG(ctx, graph)
	if err == nil {
		_, err = w.Write(svg)
	}
	return err
}

func writeScheduleText(w io.Writer, functions []scheduled) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range functions {
		fmt.Fprintf(table, "@%s, %s: %s\n", f.name, f.stage, schedule.Count(len(f.regions), "region"))
		for _, g := range f.regions {
			critical := g.CriticalPath()
			fmt.Fprintf(table, "\n%s, %s, critical path (*) of %s\n", g.Title(), schedule.Count(len(g.Edges), "edge"), schedule.Count(critical.Cycles, "cycle"))
			if outcome := g.Outcome(); outcome != "" {
				fmt.Fprintln(table, outcome)
			}
			fmt.Fprintf(table, "  unit\twas\tpick\treason\t%s\tinstruction\n", strings.Join(g.PressureSets, "\t"))
			isCritical := map[int]string{}
			for _, u := range critical.Units {
				isCritical[u.ID] = "*"
			}
			for _, u := range g.InOrder() {
				was, pick, pressure := "new", "-", make([]string, len(g.PressureSets))
				if u.Before > 0 {
					was = fmt.Sprint(u.Before)
				}
				if u.Pick > 0 {
					pick = fmt.Sprint(u.Pick, " ", schedule.End(g.Picks[u.Pick-1]))
					counts := g.Picks[u.Pick-1].Pressure
					for i := range min(len(counts), len(pressure)) {
						pressure[i] = fmt.Sprint(counts[i])
					}
				}
				fmt.Fprintf(table, "%1s %s\t%s\t%s\t%s\t%s\t%s\n", isCritical[u.ID], u.Name(), was, pick, g.Reason(u), strings.Join(pressure, "\t"), u.WholeText())
			}
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

func writeScheduleJSON(w io.Writer, functions []scheduled) error {
	type unit struct {
		capture.Unit
		Text   string         `json:"text"`
		Reason capture.Reason `json:"reason"`
		Depth  int            `json:"depth"`
	}
	type region struct {
		*capture.Region
		Units          []unit `json:"units"`
		CriticalPath   []int  `json:"critical_path"`
		CriticalCycles int    `json:"critical_cycles"`
	}
	type function struct {
		Name    string   `json:"name"`
		Stage   string   `json:"stage"`
		Regions []region `json:"regions"`
	}
	var all []function
	for _, f := range functions {
		regions := []region{}
		for _, g := range f.regions {
			critical := g.CriticalPath()
			r := region{Region: g.Region, CriticalCycles: critical.Cycles}
			for _, u := range g.InOrder() {
				r.Units = append(r.Units, unit{u.Unit, u.WholeText(), g.Reason(u), u.Depth})
			}
			for _, u := range critical.Units {
				r.CriticalPath = append(r.CriticalPath, u.ID)
			}
			regions = append(regions, r)
		}
		all = append(all, function{f.name, f.stage, regions})
	}
	return jsonEncoder(w).Encode(map[string]any{"functions": all})
}
