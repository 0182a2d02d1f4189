package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// buildTree returns a compiler of a real build tree with assertions, which runs it through the probe and, as "plain", through its llc alone.
func buildTree(t *testing.T) (c *compiler.Compiler, tree, plain string) {
	t.Helper()
	const variable = "ISEL_EXPLORER_TEST_TREE"
	if tree = os.Getenv(variable); tree == "" {
		t.Skipf("%s names no build tree of LLVM with assertions and the AMDGPU target", variable)
	}
	plain = filepath.Join(t.TempDir(), "llc")
	replaceFile(t, plain, []byte(readText(t, resolved(t, tree).LLC)))
	return compilerFor(t, compiler.Options{Timeout: 5 * time.Minute}, tree, plain), tree, plain
}

var (
	dumpedDAG    = regexp.MustCompile(`(?m)^(.*) (?:selection )?DAG: .*\n(SelectionDAG has \d+ nodes:\n(?:  .*\n)+)`)
	selectedRoot = regexp.MustCompile(`(?m)^ISEL: Starting selection on root node: (t\d+: \S+ = [^ <\n]+)`)
	// LLVM prints addresses for these, and the probe names.
	addressed = regexp.MustCompile(`(BasicBlock|SrcValue|MDNode)(:\w+| )?<[^>]*>|<0x[0-9a-f]+>|<unnumbered>`)

	phaseOfDump = map[string]string{
		"Initial selection": capture.Initial, "Optimized lowered selection": "combined", "Type-legalized selection": capture.TypeLegalized,
		"Optimized type-legalized selection": "type-combined", "Vector-legalized selection": capture.VectorLegalized,
		"Vector/type-legalized selection": "vector-type-legalized", "Optimized vector-legalized selection": "vector-combined",
		"Legalized selection": capture.Legalized, "Optimized legalized selection": "legal-combined", "Selected selection": capture.Selected,
	}
)

// loggedDAGs returns the text of each DAG in a log of -debug-only=isel, and of each node that is selected, by phase.
func loggedDAGs(log string) map[string][]string {
	texts := map[string][]string{}
	for _, dump := range dumpedDAG.FindAllStringSubmatch(log, -1) {
		texts[phaseOfDump[dump[1]]] = append(texts[phaseOfDump[dump[1]]], dump[2])
	}
	for _, root := range selectedRoot.FindAllStringSubmatch(log, -1) {
		texts[capture.Trace] = append(texts[capture.Trace], root[1])
	}
	return texts
}

// capturedDAGs returns the same of a Capture.
func capturedDAGs(c *capture.Capture) map[string][]string {
	texts := map[string][]string{}
	for _, f := range c.Functions {
		for _, s := range f.Stages {
			for _, d := range s.DAGs {
				if s.Kind == capture.KindDAG {
					texts[s.Name] = append(texts[s.Name], d.String())
				}
				for _, step := range d.Trace {
					opcode, _, _ := strings.Cut(step.Node.Opcode, " ")
					texts[s.Name] = append(texts[s.Name], fmt.Sprintf("t%d: %s = %s", step.Node.ID, strings.Join(step.Node.Types, ","), opcode))
				}
			}
		}
	}
	return texts
}

// comparableLines returns the lines of some texts in order. Functions are not selected in the module's order.
func comparableLines(texts []string) []string {
	var lines []string
	for line := range strings.Lines(addressed.ReplaceAllString(strings.Join(texts, "\n"), "$1")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestATreesDAGsAreThoseOfItsDebugLog(t *testing.T) {
	c, tree, plain := buildTree(t)
	const maxSource = 24 << 10 // A tree with no optimization is slow.
	runs := slices.DeleteFunc(allLitRuns(t), func(r litRun) bool {
		return !strings.HasPrefix(r.place, "AMDGPU/") || r.isMIR || len(r.source) > maxSource || slices.Contains(r.Flags, "-global-isel") || llcflags.Has(r.Flags, "debug", "debug-only")
	})
	var compiled, nodes, steps atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	llc, scratch := resolved(t, tree).LLC, t.TempDir()
	for _, run := range sampleOf(runs) {
		group.Go(func() error {
			r := compiler.Request{Source: run.source, Flags: run.Flags, LLVM: tree}
			got, err := c.Capture(t.Context(), r)
			if err != nil {
				return nil // The flags are refused.
			}
			run.Flags = append(slices.Clip(run.Flags), "-debug-only=isel,isel-dump")
			want, err := runPackagedLLC(t.Context(), llc, scratch, run)
			if err != nil {
				return err
			}
			if difference := want.disagreement(got); difference != "" || got.Origin != capture.FromProbe {
				t.Errorf("%s, through %q: %s", run.place, got.Origin, difference)
			}
			if got.Status != capture.OK {
				return nil
			}
			compiled.Add(1)
			logged, captured := loggedDAGs(want.stderr), capturedDAGs(got)
			for _, phase := range capture.Phases() {
				a, b := comparableLines(logged[phase.Name]), comparableLines(captured[phase.Name])
				if !slices.Equal(a, b) {
					t.Errorf("%s, %s: llc has\n%s\nand the probe\n%s", run.place, phase.Name, someMissing(a, b), someMissing(b, a))
					break
				}
				map[bool]*atomic.Int64{false: &nodes, true: &steps}[phase.Kind == capture.KindTrace].Add(int64(len(a)))
			}
			r.LLVM = plain
			fromLLC, err := c.Capture(t.Context(), r)
			if err != nil {
				return err
			}
			read := capturedDAGs(fromLLC)
			for phase, texts := range logged {
				if a, b := comparableLines(texts), comparableLines(read[phase]); !slices.Equal(a, b) || fromLLC.Asm != got.Asm {
					t.Errorf("%s, %s: llc has\n%s\nand what was read of it\n%s", run.place, phase, someMissing(a, b), someMissing(b, a))
					break
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	t.Logf("%d RUN lines compiled, with %d equal lines of DAGs and %d equal selections", compiled.Load(), nodes.Load(), steps.Load())
	if nodes.Load() == 0 || steps.Load() == 0 {
		t.Error("nothing was compared")
	}
}

// someMissing returns the first few of the lines that the others lack.
func someMissing(lines, others []string) string {
	missing := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { _, found := slices.BinarySearch(others, line); return found })
	return fmt.Sprintf("%d lines, with %s", len(lines), strings.Join(missing[:min(len(missing), 3)], "\n"))
}

func TestATreeHasStepsLineageAndWhy(t *testing.T) {
	c, tree, _ := buildTree(t)
	r := request(tree, example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti")
	r.Detailed, r.NamesLater = true, true
	f := captured(t, c, r, capture.OK).Functions[0]
	if !slices.ContainsFunc(f.Stage(capture.Legalized).DAGs[0].Rewrites, func(step capture.Rewrite) bool {
		return step.Opcode == "fdiv" && step.Site.Function == "SITargetLowering::LowerFDIV32"
	}) {
		t.Errorf("no step lowers the division: %+v", f.Stage(capture.Legalized).DAGs[0].Rewrites)
	}
	asm := f.Stage(capture.Asm)
	at := slices.IndexFunc(strings.Split(asm.Text, "\n"), func(line string) bool { return strings.Contains(line, "v_div_fixup_f32") })
	if line := compiler.SourceLine(f, &capture.Value{Kind: capture.KindMIR, ID: asm.IDs[at]}); line == 0 || !strings.Contains(strings.Split(string(r.Source), "\n")[line-1], "fdiv") {
		t.Errorf("v_div_fixup_f32 comes from line %d", line)
	}

	answer, err := why.New(c).Explain(t.Context(), request(tree, example(t, "sendmsg-rtn"), "-mtriple=amdgcn -mcpu=fiji"), why.Question{})
	if err != nil || len(answer.Predicates) == 0 || answer.Predicates[0].Instruction != "S_SENDMSG_RTN_B32" {
		t.Errorf("why gives %+v, %v", answer, err)
	}
}

func TestAFailedAssertionKeepsTheStagesAndIsQuoted(t *testing.T) {
	c, tree, plain := buildTree(t)
	// GlobalISel of LLVM 21 extends this vector as if it were a scalar.
	const source = "define <3 x i8> @f(<3 x i8> %a) {\n  %r = call <3 x i8> @llvm.amdgcn.readfirstlane.v3i8(<3 x i8> %a)\n  ret <3 x i8> %r\n}\n"
	for _, llvm := range []string{tree, plain} {
		got := captured(t, c, request(llvm, source, "-mtriple=amdgcn -mcpu=gfx900 -global-isel"), capture.Crashed)
		if f := got.Failure; !regexp.MustCompile("^Assertion `.*' failed, at (lib|include)/\\S+:\\d+$").MatchString(f.Message) || f.Function != "f" || f.Pass != "legalizer" {
			t.Errorf("%s: the failure is %+v", llvm, f)
		}
		stageOf(t, got, "f", "irtranslator")
	}
}
