package compare

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/graph"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/listing"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A walk goes down both pipelines at once.
type walk struct {
	*Function
	sides     [2]*side
	identical bool
	hasLog    bool // on either side

	names    renaming.Map // set by bindNames
	matching graph.Options

	// Most passes change nothing, so the last verdict usually holds.
	lastTexts   [2]*capture.Stage
	lastDiffers bool
}

// A side is one function, and how far the walk has come in it.
type side struct {
	*capture.Function
	ending  ending
	seen    int
	texts   map[capture.Kind]*capture.Stage // the last that changed
	dags    phases
	hasDAGs bool
}

// stopped reports whether the function went wrong and has no more stages.
func (s *side) stopped() bool {
	return s.seen == len(s.Stages) && (s.ending != ending{} || s.seen == 0)
}

func compareFunctions(captures [2]*capture.Capture, functions [2]*capture.Function, o Options) *Function {
	assemblyOnly := slices.ContainsFunc(functions[:], func(f *capture.Function) bool { return f != nil && f.AssemblyOnly })
	compared := functions
	if assemblyOnly {
		compared = [2]*capture.Function{assemblyOf(functions[0]), assemblyOf(functions[1])}
	}
	w := walkFunctions(captures, compared, o)
	f := w.Function
	f.AssemblyOnly = assemblyOnly && functions[0] != functions[1]
	f.assemblySize = max(len(w.sides[0].Assembly()), len(w.sides[1].Assembly()))
	var opcodesA, opcodesB map[string]int
	f.FiguresA, opcodesA = measure(captures[0], functions[0])
	if w.identical && !assemblyOnly {
		f.FiguresB = f.FiguresA
		return f
	}
	f.FiguresB, opcodesB = measure(captures[1], functions[1])
	f.Opcodes = opcodeChanges(opcodesA, opcodesB)
	return f
}

// assemblyOf returns the function without its earlier stages.
func assemblyOf(f *capture.Function) *capture.Function {
	if f == nil {
		return nil
	}
	last := &capture.Function{Name: f.Name, Removed: f.Removed}
	if stage := f.Stage(capture.Asm); stage != nil {
		last.Stages = []*capture.Stage{stage}
	}
	return last
}

func walkFunctions(captures [2]*capture.Capture, functions [2]*capture.Function, o Options) *walk {
	w := &walk{Function: &Function{options: o, Stages: []Stage{}, shown: map[[2]string]*contents{}}}
	for i, f := range functions {
		s := &side{Function: cmp.Or(f, &capture.Function{}), ending: endingOf(captures[i], f), texts: map[capture.Kind]*capture.Stage{}}
		s.hasDAGs = slices.ContainsFunc(s.Stages, isPhase)
		w.sides[i] = s
	}
	a, b := w.sides[0], w.sides[1]
	w.A, w.B = a.Name, b.Name
	w.blocks = sync.OnceValue(func() [][2]int { return alignBlocks(functions[0], functions[1]) })
	w.hasLog = captures[0].Origin == capture.FromLog || captures[1].Origin == capture.FromLog
	w.lasting = sync.OnceValue(w.findLasting)
	w.identical = slices.EqualFunc(a.Stages, b.Stages, identicalStages)
	w.matching.TwoReleases = captures[0].LLVM != captures[1].LLVM
	for _, p := range alignStages(a.Stages, b.Stages) {
		w.step(p)
	}
	w.conclude()
	w.compareCode(!slices.ContainsFunc(captures[:], func(c *capture.Capture) bool { return c.Status != capture.OK || c.Asm == "" }))
	return w
}

func identicalStages(a, b *capture.Stage) bool {
	return a.Name == b.Name && a.Text == b.Text && slices.EqualFunc(a.DAGs, b.DAGs, identicalDAGs)
}

func identicalDAGs(a, b *capture.DAG) bool {
	return a == b || a != nil && b != nil && a.Block == b.Block && a.Root == b.Root && slices.EqualFunc(a.Nodes, b.Nodes, func(x, y capture.Node) bool {
		return x.ID == y.ID && x.Opcode == y.Opcode && x.Detail == y.Detail && x.Divergent == y.Divergent &&
			slices.Equal(x.Types, y.Types) && slices.Equal(x.Operands, y.Operands) && slices.Equal(x.Flags, y.Flags)
	})
}

func (w *walk) step(p align.Pair) {
	var names [2]string
	var stage *capture.Stage
	var runner, other *side // where only one side has the stage
	for i, s := range w.sides {
		if p[i] < 0 {
			other = s
			continue
		}
		stage, runner = s.Stages[p[i]], s
		names[i] = stage.Name
	}
	c := &contents{kind: stage.Kind}
	if isPhase(stage) {
		c.kind = capture.KindDAG
	}
	textBefore, dagsBefore := runner.texts[c.kind], runner.dags
	for i, s := range w.sides {
		if p[i] >= 0 {
			s.advance()
		} else if s.stopped() {
			continue
		}
		if c.kind == capture.KindDAG {
			c.dags[i] = s.dags
		} else {
			c.texts[i] = s.texts[c.kind]
		}
	}
	differs := false
	switch {
	case w.identical, stage.Kind == capture.KindTrace, w.options.finalCodeOnly && stage.Kind != capture.KindAsm:
	case other != nil && other.stopped():
		differs = runner.ending != other.ending || len(other.Stages) == 0
	case other != nil && !other.wouldShow(stage):
	case c.kind == capture.KindDAG:
		differs = w.dagsDiffer(c) && (other == nil || changedDAGs(dagsBefore, runner.dags, len(runner.Blocks)))
	case other == nil:
		differs = w.textsDiffer(c)
	case !stage.Unchanged:
		differs = !equalTexts(c.kind, textOf(textBefore), textOf(stage), w.options) && w.textsDiffer(c)
	}
	w.Stages = append(w.Stages, Stage{names[0], names[1], differs})
	w.shown[names] = c
}

func (s *side) advance() {
	stage := s.Stages[s.seen]
	s.seen++
	switch {
	case stage.Kind == capture.KindDAG && stage.Name == capture.Selected: // which no block skips, unless the compile ended
		s.dags = phases{stage}
	case stage.Kind == capture.KindDAG:
		s.dags = append(s.dags, stage)
	case !stage.Unchanged:
		s.texts[stage.Kind] = stage
	}
}

// wouldShow reports whether the side would have the stage if LLVM had run it.
// A log may hold any few stages, and a plain llc shows no DAG.
func (s *side) wouldShow(stage *capture.Stage) bool {
	switch {
	case !isPhase(stage):
		return s.Stages[0].Name == capture.Input
	case s.hasDAGs:
		return s.Stage(capture.Initial) != nil && s.Stage(capture.Legalized) != nil && s.Stage(capture.Selected) != nil || s.ending != ending{}
	}
	return s.Stage("irtranslator") != nil
}

func changedDAGs(before, after phases, blocks int) bool {
	for block := range blocks {
		if a, b := before.dag(block), after.dag(block); !identicalDAGs(a, b) && Phases(a, b).Differs() {
			return true
		}
	}
	return false
}

func (w *walk) textsDiffer(c *contents) bool {
	if c.texts != w.lastTexts {
		a, b := textOf(c.texts[0]), textOf(c.texts[1])
		w.lastTexts, w.lastDiffers = c.texts, a != b && !equalTexts(c.kind, a, b, w.options)
	}
	return w.lastDiffers
}

func (w *walk) dagsDiffer(c *contents) bool {
	if w.names[0] == nil {
		w.bindNames()
	}
	differs := false
	c.diffs = map[[2]int]*DAGDiff{}
	for _, blocks := range w.Blocks() {
		a, b := c.pair(blocks)

		// An edit leaves most blocks as they were. Function.DAGs matches those when asked.
		if identicalDAGs(a, b) && graph.BindToItself(a, w.names, w.matching) {
			continue
		}
		c.diffs[blocks] = compareDAGs(a, b, w.names, w.matching)
		differs = differs || c.diffs[blocks].Differs()
	}
	return differs
}

// bindNames binds the names that the DAGs share. Where selection gave
// the same MIR, that MIR says exactly which register is which.
func (w *walk) bindNames() {
	a, b := w.sides[0], w.sides[1]
	w.names, w.matching.Details = renaming.New(), graph.Details{}
	if x, y := a.selectedMIR(), b.selectedMIR(); x != "" {
		names, equal := listing.EqualMIR(x, y)
		for name, partner := range names[0] {
			if _, class := syntax.MachineName(name); equal && class == "%" {
				w.names.Bind(name, partner)
			}
		}
		w.matching.AnyOrder = equal
	}
	for _, p := range w.Blocks() {
		if p[0] >= 0 && p[1] >= 0 {
			w.names.Bind(blockName(a.Blocks[p[0]]), blockName(b.Blocks[p[1]]))
		}
	}
}

func (s *side) selectedMIR() string {
	i := slices.IndexFunc(s.Stages, func(stage *capture.Stage) bool { return stage.Name == capture.Selected })
	if i < 0 || i+1 == len(s.Stages) || s.Stages[i+1].Kind != capture.KindMIR {
		return ""
	}
	return textOf(s.Stages[i+1])
}

// conclude gives the trace its verdict, and finds the first difference.
func (w *walk) conclude() {
	find := func(name string) int {
		return slices.IndexFunc(w.Stages, func(s Stage) bool { return name != "" && (s.A == name || s.B == name) })
	}
	a, b := w.sides[0], w.sides[1]
	var blamed []ending
	if a.ending != b.ending {
		blamed = slices.DeleteFunc([]ending{b.ending, a.ending}, func(e ending) bool { return e.stage == "" })
	}
	for _, e := range blamed {
		if i := find(e.stage); i >= 0 && !e.elsewhere {
			w.Stages[i].Differs = true
		}
	}
	first := slices.IndexFunc(w.Stages, func(s Stage) bool { return s.Differs })
	if trace, selected := find(capture.Trace), find(capture.Selected); trace >= 0 && selected >= 0 {
		t, s := &w.Stages[trace], w.Stages[selected]
		t.Differs, w.shown[[2]string{t.A, t.B}] = s.Differs, w.shown[[2]string{s.A, s.B}]
	}
	w.rank = [2]int{math.MaxInt}
	if first < 0 {
		if a.ending != b.ending || (w.A == "") != (w.B == "") {
			w.First = cmp.Or(b.ending.stage, a.ending.stage, capture.Input)
		}
		return
	}
	w.First = cmp.Or(w.Stages[first].B, w.Stages[first].A)
	// Where the difference is only that one side ends, name what ended it.
	for i, s := range w.sides {
		goesOn := slices.ContainsFunc(w.Stages[first:], func(stage Stage) bool { return [2]string{stage.A, stage.B}[i] != "" })
		if !goesOn && s.ending.stage != "" {
			w.First = s.ending.stage
			if s.ending.elsewhere {
				return
			}
		}
	}
	w.rank = [2]int{0, cmp.Or(phaseOrder[w.First], math.MaxInt)}
	for _, s := range w.Stages[:first] {
		if phaseOrder[cmp.Or(s.A, s.B)] == 0 {
			w.rank[0]++
		}
	}
}
