package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/graph"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
)

// A DAGDiff is two DAGs merged into one.
type DAGDiff struct {
	// Nodes has every node of both sides but the leaves that are operands.
	// Operands come before their users.
	Nodes []Node `json:"nodes"`

	dags [2]*capture.DAG
}

// A Node is a node of either side, with its partner if it has one.
type Node struct {
	State State         `json:"state"`
	A     *capture.Node `json:"a,omitempty"`
	B     *capture.Node `json:"b,omitempty"`
	// Aspects say in what a Changed node differs: "opcode", "type", "flags",
	// "memory", "divergence", "operand", "chain" or "glue".
	Aspects []string `json:"aspects,omitempty"`
	// OperandsA and OperandsB are the positions that have no equal on the other side.
	OperandsA []int `json:"operands_a,omitempty"`
	OperandsB []int `json:"operands_b,omitempty"`
}

// DAGs compares two DAGs by structure. Either may be nil. Seeing one block, it
// cannot tell which value a lone register holds; Function.DAGs can.
func DAGs(a, b *capture.DAG) *DAGDiff {
	return compareDAGs(a, b, renaming.New(), graph.Options{})
}

// Phases compares two phases of one block in one compile, by the nodes' ids.
func Phases(a, b *capture.DAG) *DAGDiff {
	return compareDAGs(a, b, renaming.New(), graph.Options{ByID: true})
}

func compareDAGs(a, b *capture.DAG, names renaming.Map, o graph.Options) *DAGDiff {
	pairs := graph.Compare(a, b, names, o)
	d := &DAGDiff{Nodes: make([]Node, len(pairs)), dags: [2]*capture.DAG{a, b}}
	for i, p := range pairs {
		state := stateOf(p.Nodes[0] != nil, p.Nodes[1] != nil, len(p.Aspects) > 0)
		d.Nodes[i] = Node{state, p.Nodes[0], p.Nodes[1], p.Aspects, p.Operands[0], p.Operands[1]}
	}
	return d
}

// Differs reports whether any node is not the Same.
func (d *DAGDiff) Differs() bool {
	return slices.ContainsFunc(d.Nodes, func(n Node) bool { return n.State != Same })
}

// Unified spells the difference as TextDiff.Unified does, a node to a line.
// Lines marked "-" have A's ids, and the others B's.
func (d *DAGDiff) Unified(context int) string {
	var indexes [2]capture.Index
	for side, dag := range d.dags {
		if dag != nil {
			indexes[side] = dag.Index()
		}
	}
	rows := make([]Row, len(d.Nodes))
	for i, n := range d.Nodes {
		rows[i].State = n.State
		if n.A != nil {
			rows[i].A = Line{Number: i + 1, Text: " " + indexes[0].Line(n.A)}
		}
		if n.B != nil {
			rows[i].B = Line{Number: i + 1, Text: " " + indexes[1].Line(n.B)}
		}
	}
	return unified(rows, context, "node")
}

// alignBlocks takes nil for a side that lacks the function.
func alignBlocks(a, b *capture.Function) [][2]int {
	x, y := describeBlocks(a), describeBlocks(b)
	mirrored := slices.Compare(x.both, y.both) > 0
	if mirrored {
		x, y = y, x
	}
	pairs := align.Sequences(
		align.Keys{A: x.both, B: y.both},
		align.Keys{A: x.opcodes, B: y.opcodes, Anchors: true},
		align.Keys{A: x.names, B: y.names},
		align.Keys{A: x.any, B: y.any})
	if mirrored {
		return align.Mirror(pairs)
	}
	return pairs
}

type blockKeys struct{ both, names, opcodes, any []string }

func describeBlocks(f *capture.Function) (k blockKeys) {
	if f == nil {
		return k
	}
	k.opcodes = make([]string, len(f.Blocks))
	for _, stage := range f.Stages {
		for _, d := range stage.DAGs {
			if k.opcodes[d.Block] != "" {
				continue
			}
			var opcodes []string
			for _, n := range d.Nodes {
				if !n.IsLeaf() {
					opcodes = append(opcodes, n.Opcode[strings.LastIndexByte(n.Opcode, ':')+1:])
				}
			}
			slices.Sort(opcodes)
			k.opcodes[d.Block] = strings.Join(opcodes, " ")
		}
	}
	for i, block := range f.Blocks {
		k.both, k.names, k.any = append(k.both, block.Name+" "+k.opcodes[i]), append(k.names, block.Name), append(k.any, "block")
	}
	return k
}

func blockName(b capture.Block) string { return "%bb." + strconv.Itoa(b.Number) }
