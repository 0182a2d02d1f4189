package compare_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// randomFunction computes, loads and stores over a few blocks, with many repeated shapes.
func randomFunction(r *rand.Rand, blocks, length int) string {
	text := "define i64 @f(ptr %p, i64 %v0, i64 %v1, i64 %v2) {\n"
	count := 3
	value := func() string { return "%v" + strconv.Itoa(count-1-r.IntN(min(count, 6))) }
	var body strings.Builder
	for block := range blocks {
		for range length {
			switch r.IntN(6) {
			case 0:
				fmt.Fprintf(&body, "%%a%d = getelementptr i64, ptr %%p, i64 %d\n", count, r.IntN(200))
				fmt.Fprintf(&body, "store volatile i64 %s, ptr %%a%d\n%%v%[2]d = load volatile i64, ptr %%p\n", value(), count)
			default:
				fmt.Fprintf(&body, "%%v%d = %s i64 %%v%d, %s\n", count, []string{"add", "mul", "mul", "udiv"}[r.IntN(4)], count-1, value())
			}
			count++
		}
		if block < blocks-1 {
			fmt.Fprintf(&body, "%%c%d = icmp ult i64 %%v%d, 99\nbr i1 %%c%[1]d, label %%e%[1]d, label %%b%[1]d\ne%[1]d:\nret i64 %[3]s\nb%[1]d:\n", block, count-1, value())
		}
	}
	return fmt.Sprintf("%s%sret i64 %%v%d\n}\n", text, body.String(), count-1)
}

func samples(t *testing.T) []*capture.Capture {
	r := rand.New(rand.NewPCG(1, 2))
	return []*capture.Capture{
		compile(t, source(t, "fdiv-denormals"), "22"),
		compile(t, source(t, "atomic-fadd-becomes-cas-loop"), "22"),
		compile(t, source(t, "gisel-combines"), "19"),
		compile(t, randomFunction(r, 3, 12), "22 -mtriple=x86_64"),
		compile(t, randomFunction(r, 3, 12), "19 -mtriple=aarch64"),
		compile(t, randomFunction(r, 2, 30), "22 -mtriple=riscv64 -mattr=+m"),
	}
}

func clone[T any](t testing.TB, value *T) *T {
	encoded, err := json.Marshal(value)
	copied := new(T)
	if err != nil || json.Unmarshal(encoded, copied) != nil {
		t.Fatal("cannot copy", err)
	}
	return copied
}

var numbered = regexp.MustCompile(`(%|bb\.|%ir\.|%ir-block\.|!|BB\d+_)(\d+)\b|(?m:^)()(\d+):`)

// renumber permutes node ids, the order of nodes, and every number that is only a name.
func renumber(t *testing.T, r *rand.Rand, original *capture.Capture) *capture.Capture {
	c, numbers := clone(t, original), r.Perm(5000)
	text := func(text string) string {
		return numbered.ReplaceAllStringFunc(text, func(match string) string {
			parts := numbered.FindStringSubmatch(match)
			n, _ := strconv.Atoi(parts[2] + parts[4])
			if parts[4] != "" {
				return strconv.Itoa(numbers[n]) + ":"
			}
			return parts[1] + strconv.Itoa(numbers[n])
		})
	}
	for _, f := range c.Functions {
		for i := range f.Blocks {
			f.Blocks[i].Number = numbers[f.Blocks[i].Number]
		}
		for _, s := range f.Stages {
			s.Text = text(s.Text)
			for _, d := range s.DAGs {
				d.Root = numbers[d.Root]
				r.Shuffle(len(d.Nodes), reflect.Swapper(d.Nodes))
				for i := range d.Nodes {
					n := &d.Nodes[i]
					n.ID, n.Detail = numbers[n.ID], text(n.Detail)
					for k := range n.Operands {
						n.Operands[k].Node = numbers[n.Operands[k].Node]
					}
				}
			}
		}
	}
	c.Asm = text(c.Asm)
	return c
}

func TestACaptureEqualsAnyRenumbering(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i, c := range samples(t) {
		for range 5 {
			other := renumber(t, r, c)
			for _, f := range compare.Captures(c, other, compare.Options{}).Functions {
				if f.First == "" {
					continue
				}
				t.Errorf("sample %d differs from itself at %s", i, f.First)
				for _, blocks := range f.Blocks() {
					if d := f.DAGs(stage(t, f, f.First), blocks); d != nil {
						t.Log(d.Unified(1))
					}
				}
				t.FailNow()
			}
		}
	}
}

// mutate changes one node, and returns it with the aspect that changed, or nil.
func mutate(r *rand.Rand, d *capture.DAG) (*capture.Node, string) {
	n, index := &d.Nodes[r.IntN(len(d.Nodes))], d.Index()
	if len(n.Operands) == 0 || n.Opcode == "TokenFactor" {
		return nil, ""
	}
	i, j := r.IntN(len(n.Operands)), r.IntN(len(n.Operands))
	edge := func(i int) string {
		if from := index[n.Operands[i].Node]; !from.IsLeaf() {
			if name := map[string]string{"ch": "chain", "glue": "glue"}[index.Type(n.Operands[i])]; name != "" {
				return name
			}
		}
		return "operand"
	}
	switch r.IntN(6) {
	case 0:
		if strings.HasPrefix(n.Opcode, "llvm.") {
			return nil, ""
		}
		n.Opcode += "_mutant"
		return n, "opcode"
	case 1:
		n.Types = append(n.Types, "i7")
		return n, "type"
	case 2:
		n.Flags = append(n.Flags, "mutant")
		return n, "flags"
	case 3:
		n.Divergent = !n.Divergent
		return n, "divergence"
	case 4:
		if n.Operands[i] == n.Operands[j] || edge(i) != "operand" || edge(j) != "operand" {
			return nil, ""
		}
		n.Operands[i], n.Operands[j] = n.Operands[j], n.Operands[i]
		return n, "operand"
	}
	lost := edge(i)
	if lost == "operand" || len(n.Operands) == 1 {
		return nil, ""
	}
	n.Operands = slices.Delete(n.Operands, i, i+1)
	return n, lost
}

func TestOneMutationIsFoundAndNothingElse(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	tried := 0
	for _, c := range samples(t) {
		for _, s := range c.Functions[0].Stages {
			for _, original := range s.DAGs {
				for k := 0; k < 40 && s.Kind == capture.KindDAG; k++ {
					mutant := clone(t, original)
					n, aspect := mutate(r, mutant)
					if n == nil {
						continue
					}
					tried++
					want := []string{n.Opcode + "(" + aspect + ")"}
					for name, d := range map[string]*compare.DAGDiff{"DAGs": compare.DAGs(original, mutant), "Phases": compare.Phases(original, mutant)} {
						if got := markedNodes(d); !slices.Equal(got, want) {
							t.Errorf("%s at %s marked %v, want %v\n%s", name, s.Name, got, want, d.Unified(1))
						}
					}
				}
			}
		}
	}
	if tried < 1000 {
		t.Errorf("only %d mutations were tried", tried)
	}
}

func TestSwappingTheSidesMirrorsTheResult(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 4 {
		text := randomFunction(r, 3, 10)
		a := compile(t, text, "22 -mtriple=aarch64")
		checkMirror(t, a, compile(t, text, "19 -mtriple=aarch64"), compare.Options{})
		checkMirror(t, a, compile(t, randomFunction(r, 2, 12), "22 -mtriple=aarch64 -O1"), compare.Options{})
	}
}

func checkMirror(t *testing.T, a, b *capture.Capture, o compare.Options) {
	t.Helper()
	opposite := map[compare.State]compare.State{compare.Same: compare.Same, compare.Changed: compare.Changed, compare.Added: compare.Removed, compare.Removed: compare.Added}
	forth, back := compare.Captures(a, b, o), compare.Captures(b, a, o)
	if forth.Differs != back.Differs || len(forth.Functions) != len(back.Functions) {
		t.Fatalf("%+v is not the mirror of %+v", forth, back)
	}
	for i, f := range forth.Functions {
		g := back.Functions[i]
		if len(f.Stages) != len(g.Stages) {
			t.Fatalf("%d stages against %d", len(f.Stages), len(g.Stages))
		}
		for k, s := range f.Stages {
			mirrored := compare.Stage{A: s.B, B: s.A, Differs: s.Differs}
			if g.Stages[k] != mirrored {
				t.Fatalf("%v against %v", s, g.Stages[k])
			}
			if d := f.Text(s); d != nil && (s.B == "finalize-isel" || s.B == "asm") {
				for n, row := range g.Text(mirrored).Rows {
					if !reflect.DeepEqual(d.Rows[n], compare.Row{State: opposite[row.State], A: row.B, B: row.A}) {
						t.Fatalf("%s: %v against %v", s.B, d.Rows[n], row)
					}
				}
			}
			for _, blocks := range f.Blocks() {
				d := f.DAGs(s, blocks)
				if d == nil {
					continue
				}
				for n, node := range g.DAGs(mirrored, [2]int{blocks[1], blocks[0]}).Nodes {
					want := compare.Node{State: opposite[node.State], A: node.B, B: node.A, Aspects: node.Aspects, OperandsA: node.OperandsB, OperandsB: node.OperandsA}
					if !reflect.DeepEqual(d.Nodes[n], want) {
						t.Fatalf("%s: %v against %v", s.B, d.Nodes[n], node)
					}
				}
			}
		}
	}
}
