package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

const (
	diffContext  = 2
	mostDiffRows = 400
)

// Explain compiles the examples' RUN lines again, in detail only for those that stand for a cause.
func (s *Suite) Explain(ctx context.Context, examples []*Example) error {
	byPlace := map[Place][]*Example{}
	for _, e := range examples {
		byPlace[e.Place] = append(byPlace[e.Place], e)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers())
	for place, examples := range byPlace {
		group.Go(func() error {
			// An example that cannot be compiled again just goes without its diff.
			if err := s.explain(ctx, place, examples); errors.Is(err, ErrRebuilt) {
				return err
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *Suite) explain(ctx context.Context, place Place, examples []*Example) error {
	l, err := s.lineAt(place)
	if err != nil {
		return err
	}
	p, err := s.pair(l)
	if err != nil {
		return err
	}
	how := compiler.Request{Wanted: capture.Only(), NoNames: true}
	for _, e := range examples {
		if e.wantsSite {
			how.Wanted.Names, how.Detailed = append(how.Wanted.Names, e.Name), true
			how.NoNames = how.NoNames && e.Cause != capture.Selected // Only patterns need names from LLVM's sources.
		}
	}
	how.NoNames = how.NoNames && how.Detailed // Without details, this is the compile that the cache holds.
	captures, err := p.capture(ctx, how)
	if err != nil {
		return err
	}
	for _, e := range examples {
		sides := [2]*capture.Function{captures[0].Function(e.Name), captures[1].Function(e.Name)}
		e.Diff = finalDiff(sides)
		if e.wantsSite {
			e.Site = e.siteIn(sides)
		}
	}
	return nil
}

// finalDiff compares the assembly, or the last stage where the flags stop llc early.
func finalDiff(sides [2]*capture.Function) string {
	kind, texts := capture.KindAsm, [2]string{}
	for i, f := range sides {
		if f != nil && f.Removed == nil && len(f.Stages) > 0 {
			last := cmp.Or(f.Stage(capture.Asm), f.Stages[len(f.Stages)-1])
			kind, texts[i] = last.Kind, f.Text(last)
		}
	}
	if kind == capture.KindAsm {
		texts = [2]string{withoutDirectives(texts[0]), withoutDirectives(texts[1])}
	}
	rows := slices.Collect(strings.Lines(compare.Text(kind, texts[0], texts[1], compare.Options{}).Unified(diffContext)))
	if last := len(rows) - 1; last > 0 && strings.HasPrefix(rows[last], "@@") {
		rows = rows[:last]
	}
	if len(rows) > 0 && strings.HasPrefix(rows[0], "@@") {
		rows = rows[1:]
	}
	if len(rows) > mostDiffRows {
		rows = append(rows[:mostDiffRows], fmt.Sprintf("@@ and %d more lines @@\n", len(rows)-mostDiffRows))
	}
	return strings.Join(rows, "")
}

// withoutDirectives keeps the instructions and labels of a function's assembly, with their comments.
func withoutDirectives(asm string) string {
	var kept strings.Builder
	for _, line := range codeLines(asm) {
		kept.WriteString(line.Text + "\n")
	}
	return kept.String()
}

// siteIn looks at the steps in the stage of the cause that make or consume the opcodes that changed.
// It returns the site that does most to give side B more of the one and fewer of the other, or "" if none does.
func (e *Example) siteIn(sides [2]*capture.Function) string {
	name := e.Cause
	if name == capture.Selected {
		name = capture.Trace
	}
	effects := map[string]int{}
	for side, f := range sides {
		if f == nil || f.Stage(name) == nil {
			continue
		}
		stage, sign := f.Stage(name), 2*side-1
		for block := range max(1, len(f.Blocks)*min(1, len(stage.DAGs))) {
			for _, step := range lineage.Steps(f, stage, block) {
				effects[siteName(step.Site())] += sign * (gain(step, e.More) - gain(step, e.Fewer))
			}
		}
	}
	best := ""
	delete(effects, "")
	for _, site := range slices.Sorted(maps.Keys(effects)) {
		if effects[site] > effects[best] {
			best = site
		}
	}
	return best
}

// gain says whether a step makes an opcode (1), consumes it (-1) or neither.
func gain(step lineage.Step, opcode string) (n int) {
	isIt := func(other string) bool { return opcode != "" && other[strings.LastIndexByte(other, ':')+1:] == opcode }
	if slices.ContainsFunc(strings.Split(step.Became, ", "), isIt) {
		n++
	}
	if isIt(step.Opcode) {
		n--
	}
	return n
}

func siteName(site capture.Site) string {
	if place := site.Place(); place != "" {
		return "the pattern at " + place
	}
	return cmp.Or(site.Function, site.Pattern)
}
