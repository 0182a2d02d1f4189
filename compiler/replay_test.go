package compiler_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const replayFloor = 0.99

// A replayCount counts the selections that used the matcher table.
type replayCount struct{ known, all, rows, mostRows int }

// TestReplayCoverage measures how often the replay of the matcher table ends in the instruction that LLVM chose.
// It judges by the DAG that the step left, not by the probe's own verdict.
func TestReplayCoverage(t *testing.T) {
	c, byTarget := ownCompilerOf(t, *agreementLLVM), map[string]*replayCount{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(2)
	for _, run := range litRuns(t) {
		if run.isMIR {
			continue
		}
		group.Go(func() error {
			got, err := c.Capture(t.Context(), compiler.Request{Source: run.source, Flags: run.Flags, Detailed: true})
			if err != nil {
				return nil // TestAgreementWithLLC sees to that.
			}
			bare, err := c.Capture(t.Context(), compiler.Request{Source: run.source, Flags: run.Flags, Wanted: capture.Only()})
			if err == nil && !got.PassedLimit() && (bare.Status != got.Status || bare.Asm != got.Asm) {
				t.Errorf("%s: with details the compile is %s, without %s, or the assembly differs", run.place, got.Status, bare.Status)
			}
			mu.Lock()
			defer mu.Unlock()
			target, _, _ := strings.Cut(run.place, "/")
			if byTarget[target] == nil {
				byTarget[target] = &replayCount{}
			}
			for _, f := range got.Functions {
				byTarget[target].add(t, run.place, f)
			}
			return nil
		})
	}
	_ = group.Wait() // None returns an error.

	selections := 0
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		n := byTarget[target]
		selections += n.all
		t.Logf("%s: %d of %d selections by a pattern; %.1f rows on average, %d at most", target, n.known, n.all, float64(n.rows)/float64(max(n.known, 1)), n.mostRows)
		if float64(n.known) < replayFloor*float64(n.all) {
			t.Errorf("%s: at least %.0f%% must be known", target, 100*replayFloor)
		}
	}
	if selections == 0 {
		t.Error("no selection used a pattern")
	}
}

func ownCompilerOf(t *testing.T, llvm string) *compiler.Compiler {
	t.Helper()
	c, err := compiler.New(compiler.Options{LLVM: []string{llvm}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func (n *replayCount) add(t *testing.T, place string, f *capture.Function) {
	trace := f.Stage(capture.Trace)
	if trace == nil {
		return
	}
	for _, dag := range trace.DAGs {
		nodes := dag.Index()
		for i, step := range dag.Trace {
			nodes.Apply(step.Edit)
			if step.By != capture.Pattern {
				continue
			}
			n.all++
			if len(step.Matches) == 0 || slices.ContainsFunc(step.Matches, func(m capture.Match) bool { return m.Winner() == nil }) {
				t.Logf("%s: @%s, block %d, step %d: the candidates for %s are unknown", place, f.Name, dag.Block, i+1, step.Node.Opcode)
				continue
			}
			last := step.Matches[len(step.Matches)-1]
			made := last.Winner().Instructions
			isMade := func(id int) bool { return nodes[id] != nil && slices.Contains(made, nodes[id].Opcode) }
			isChanged := func(node capture.Node) bool { return isMade(node.ID) }
			if len(made) > 0 && !slices.ContainsFunc(step.Results, isMade) && !slices.ContainsFunc(step.Changed, isChanged) {
				t.Logf("%s: @%s, block %d, step %d: the winner %v is not what the step left", place, f.Name, dag.Block, i+1, made)
				continue
			}
			rows := len(last.Rows())
			n.known, n.rows, n.mostRows = n.known+1, n.rows+rows, max(n.mostRows, rows)
		}
	}
}
