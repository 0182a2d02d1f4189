package compare

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// counts say how often a function has each opcode at one stage.
type counts map[string]int

// isGeneric reports whether GlobalISel has yet to select the instructions.
func (c counts) isGeneric() bool {
	for opcode := range c {
		if strings.HasPrefix(opcode, "G_") {
			return true
		}
	}
	return false
}

// A point is a stage after which both sides hold the same kind of code, so that their counts can be compared.
type point struct {
	Stage
	kind   capture.Kind
	texts  [2]*capture.Stage
	counts [2]counts
}

func (p point) name() string { return cmp.Or(p.B, p.A) }

func (p point) changes() []OpcodeChange { return opcodeChanges(p.counts[0], p.counts[1]) }

func (p point) opcodesDiffer() bool { return len(p.changes()) > 0 }

// points counts both sides' instructions along the pipeline, up to the assembly.
func (f *Function) points() (points []point) {
	var sides [2]counter
	for _, stage := range f.Stages {
		c := f.shown[[2]string{stage.A, stage.B}]
		p := point{Stage: stage, kind: c.kind, texts: c.texts}
		if c.kind == capture.KindAsm || p.name() == capture.Trace {
			continue
		}
		for side, name := range [2]string{stage.A, stage.B} {
			if c.kind == capture.KindDAG {
				p.counts[side] = countNodes(c.dags[side])
			} else {
				p.counts[side] = sides[side].after(name, c.texts[side])
			}
		}
		a, b := p.counts[0], p.counts[1]
		if a != nil && b != nil && a.isGeneric() == b.isGeneric() && sides[0].countsCopies == sides[1].countsCopies {
			points = append(points, p)
		}
	}
	postponeMovedPasses(points)
	return points
}

// postponeMovedPasses finds the passes that one pipeline runs earlier than the other. Until the other
// has run it too, it takes what such a pass did out of the counts, since that is no lasting difference.
func postponeMovedPasses(points []point) {
	type run struct {
		index, side   int
		before, after counts
	}
	var runs []run // of the passes that changed the counts of one side only
	for i := 1; i < len(points); i++ {
		before, p := points[i-1], points[i]
		changed := func(side int) bool { return !maps.Equal(before.counts[side], p.counts[side]) }
		for side := range 2 {
			if p.kind == before.kind && p.kind != capture.KindDAG && changed(side) && !changed(1-side) {
				runs = append(runs, run{i, side, before.counts[side], p.counts[side]})
			}
		}
	}
	for ; len(runs) > 0; runs = runs[1:] {
		early := runs[0]
		k := slices.IndexFunc(runs, func(late run) bool {
			p, q := points[early.index], points[late.index]
			isUnpaired := p.A == "" || p.B == "" || q.A == "" || q.B == ""
			return late.side != early.side && isUnpaired && p.kind == q.kind && withoutCount(p.name()) == withoutCount(q.name())
		})
		if k < 0 {
			continue
		}
		for i := early.index; i < runs[k].index; i++ {
			undone := maps.Clone(points[i].counts[early.side])
			for _, c := range opcodeChanges(early.before, early.after) {
				undone[c.Opcode] += c.A - c.B
			}
			points[i].counts[early.side] = undone
		}
		runs = slices.Delete(runs, k, k+1)
	}
}

// bookkeeping holds the opcodes of IR, nodes and machine instructions that do not end as code by themselves.
// Their number says more about how LLVM holds a function than about its size.
var bookkeeping = func() map[string]bool {
	set := map[string]bool{}
	for _, opcode := range strings.Fields(`
		phi bitcast freeze
		EntryToken TokenFactor CopyToReg CopyFromReg AssertSext AssertZext AssertAlign AssertNoFPClass merge_values
		BUILD_VECTOR build_pair concat_vectors extract_subvector extract_element extract_vector_elt
		G_PHI G_BITCAST G_FREEZE G_IMPLICIT_DEF G_ASSERT_SEXT G_ASSERT_ZEXT G_ASSERT_ALIGN G_MERGE_VALUES G_UNMERGE_VALUES G_BUILD_VECTOR
		PHI COPY COPY_TO_REGCLASS REG_SEQUENCE INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG IMPLICIT_DEF INIT_UNDEF KILL BUNDLE
		CFI_INSTRUCTION EH_LABEL LIFETIME_START LIFETIME_END FAKE_USE MEMBARRIER
		DBG_VALUE DBG_VALUE_LIST DBG_INSTR_REF DBG_PHI DBG_LABEL`) {
		set[opcode] = true
	}
	return set
}()

// A counter follows one side's IR and MIR.
type counter struct {
	text   *capture.Stage
	counts counts
	// Most copies are coalesced, so they count only after that, or once the registers are allocated without it.
	countsCopies bool
}

// after returns the counts of a pass's text, or nil if there is none.
func (c *counter) after(pass string, text *capture.Stage) counts {
	if text == nil {
		return nil
	}
	countsCopies := c.countsCopies || pass == "register-coalescer" || text.Kind == capture.KindMIR && syntax.HasNoVirtualRegisters(text.Text)
	if text != c.text || countsCopies != c.countsCopies {
		*c = counter{text, counts{}, countsCopies}
		for opcode := range syntax.Instructions(text.Kind, text.Text) {
			if !bookkeeping[opcode] || countsCopies && opcode == "COPY" {
				c.counts[opcode]++
			}
		}
	}
	return c.counts
}

// countNodes takes each block's latest DAG, and returns nil if there is none.
func countNodes(p phases) counts {
	if len(p) == 0 {
		return nil
	}
	c, seen := counts{}, map[int]bool{}
	for _, phase := range slices.Backward(p) {
		for _, d := range phase.DAGs {
			if seen[d.Block] {
				continue
			}
			seen[d.Block] = true
			for _, n := range d.Nodes {
				opcode := n.Opcode[strings.LastIndexByte(n.Opcode, ':')+1:]
				if opcode == "ptradd" { // Earlier releases have an add in its place.
					opcode = "add"
				}
				if (!n.IsLeaf() || n.Machine) && !bookkeeping[opcode] {
					c[opcode]++
				}
			}
		}
	}
	return c
}

// A description returns the words that stand for an instruction at a point, in one of the measures.
type description func(p point, opcode, line string) []string

// sharedOpcode keeps only the opcodes that both sides have equally often, since releases rename some.
func sharedOpcode(p point, opcode, _ string) []string {
	if count := p.counts[0][opcode]; count == 0 || count != p.counts[1][opcode] {
		return nil
	}
	return []string{opcode}
}

func physicalRegisters(_ point, opcode, line string) []string {
	if bookkeeping[opcode] && opcode != "COPY" || !strings.Contains(line, "$") {
		return nil
	}
	return syntax.ParseInstruction(line).Physical
}

func shape(p point, opcode, line string) []string {
	if bookkeeping[opcode] {
		return nil
	}
	return []string{syntax.Shape(p.kind, line)}
}

// differsIn reports whether the sides' instructions, in order, are described differently. It stops at the first word that is.
func (p point) differsIn(describe description) bool {
	words := func(side int) iter.Seq[string] {
		return func(yield func(string) bool) {
			for opcode, line := range syntax.Instructions(p.kind, p.texts[side].Text) {
				for _, word := range describe(p, opcode, line) {
					if !yield(word) {
						return
					}
				}
			}
		}
	}
	next, stop := iter.Pull(words(1))
	defer stop()
	for word := range words(0) {
		if other, _ := next(); other != word {
			return true
		}
	}
	_, hasMore := next()
	return hasMore
}
