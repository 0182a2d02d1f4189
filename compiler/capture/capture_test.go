package capture_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func storeDAG() *capture.DAG {
	type ops = []capture.Operand
	i32 := []string{"i32"}
	return &capture.DAG{Root: 6, Nodes: []capture.Node{
		{ID: 0, Opcode: "EntryToken", Types: []string{"ch", "glue"}},
		{ID: 1, Opcode: "Register", Types: i32, Detail: " %0"},
		{ID: 2, Opcode: "CopyFromReg", Types: []string{"i32", "ch"}, Operands: ops{{Node: 0}, {Node: 1}}, Divergent: true},
		{ID: 3, Opcode: "Constant", Types: i32, Detail: "<4>"},
		{ID: 5, Opcode: "add", Types: i32, Flags: []string{"nuw", "nsw"}, Operands: ops{{Node: 2}, {Node: 3}}},
		{ID: 6, Opcode: "store", Types: []string{"ch"}, Detail: "<(store (s32))>", Operands: ops{{Node: 2, Result: 1}, {Node: 5}, {Node: 3}}},
		{ID: 7, Opcode: "undef", Types: i32},
	}}
}

func TestDAGIsPrintedInLLVMsNotation(t *testing.T) {
	const want = `SelectionDAG has 7 nodes:
    t0: ch,glue = EntryToken
  t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
  t7: i32 = undef
    t5: i32 = add nuw nsw t2, Constant:i32<4>
  t6: ch = store<(store (s32))> t2:1, t5, Constant:i32<4>
`
	if got := storeDAG().String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongChainIsPrintedInLinearSpace(t *testing.T) {
	const length = 2000
	dag := &capture.DAG{Root: length, Nodes: []capture.Node{{Opcode: "EntryToken", Types: []string{"ch"}}}}
	for id := range length {
		dag.Nodes = append(dag.Nodes, capture.Node{ID: id + 1, Opcode: "x", Types: []string{"ch"}, Operands: []capture.Operand{{Node: id}}})
	}
	if text := dag.String(); strings.Count(text, " = ") != length+1 || len(text) > 120*length {
		t.Errorf("%d nodes in %d bytes", strings.Count(text, " = "), len(text))
	}
}

func TestApplyChangesTheIndexAndNotTheDAG(t *testing.T) {
	dag := storeDAG()
	index := dag.Index()
	index.Apply(capture.Edit{Removed: []int{7}, Changed: []capture.Node{
		{ID: 8, Opcode: "TargetConstant", Types: []string{"i8"}, Detail: "<4>"},
		{ID: 5, Opcode: "ADD", Types: []string{"i32"}, Operands: []capture.Operand{{Node: 2}, {Node: 8}}},
	}})
	if ids := slices.Sorted(maps.Keys(index)); !slices.Equal(ids, []int{0, 1, 2, 3, 5, 6, 8}) {
		t.Errorf("ids %v", ids)
	}
	if got, want := index.Line(index[5]), "t5: i32 = ADD t2, TargetConstant:i8<4>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if dag.String() != storeDAG().String() {
		t.Error("the DAG changed")
	}
	for op, want := range map[capture.Operand]string{{Node: 2, Result: 1}: "ch", {Node: 2, Result: 2}: "", {Node: 7}: ""} {
		if got := index.Type(op); got != want {
			t.Errorf("%v has type %q, want %q", op, got, want)
		}
	}
}

func TestUnchangedStageHasTheLastTextOfItsKind(t *testing.T) {
	f := &capture.Function{Name: "f", Stages: []*capture.Stage{
		{Name: "input", Kind: capture.KindIR, Text: "one"},
		{Name: "sink", Kind: capture.KindIR, Text: "two"},
		{Name: "verify", Kind: capture.KindIR, Unchanged: true},
		{Name: "irtranslator", Kind: capture.KindMIR, Text: "three"},
		{Name: "selected", Kind: capture.KindDAG, DAGs: []*capture.DAG{{Block: 2}}},
		{Name: "greedy", Kind: capture.KindMIR, Unchanged: true},
	}}
	for name, want := range map[string]string{"input": "one", "verify": "two", "greedy": "three", "selected": "", "absent": ""} {
		if got := f.Text(f.Stage(name)); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	c := capture.Capture{Functions: []*capture.Function{f}}
	if selected := f.Stage("selected"); c.Function("f") != f || c.Function("g") != nil || selected.DAG(2) == nil || selected.DAG(0) != nil {
		t.Error("a lookup by name or block is wrong")
	}
}

func TestABlockGoesByEachOfItsSpellings(t *testing.T) {
	for name, want := range map[string]bool{"loop": true, "%loop": true, "bb.2": true, "%bb.2.loop": true, "2": true, "bb.1": false, "bb.2.exit": false} {
		if got := (capture.Block{Name: "loop", Number: 2}).IsNamed(name); got != want {
			t.Errorf("%q: got %t", name, got)
		}
	}
	if (capture.Block{}).IsNamed("%") {
		t.Error("a bare % names a block that has no name")
	}
}
