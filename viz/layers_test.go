package viz

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func randomDAG(random *rand.Rand, size int) *capture.DAG {
	dag := &capture.DAG{Root: size - 1, Nodes: []capture.Node{{Opcode: "EntryToken", Types: []string{"ch"}}}}
	for id := 1; id < size; id++ {
		n := capture.Node{ID: id, Opcode: strings.Repeat("x", 1+random.IntN(30)), Types: []string{"i32"}}
		for range 1 + random.IntN(3) {
			n.Operands = append(n.Operands, capture.Operand{Node: random.IntN(id)})
		}
		dag.Nodes = append(dag.Nodes, n)
	}
	return dag
}

func randomLoops(random *rand.Rand, size int) *Graph {
	var text strings.Builder
	for i := range size {
		fmt.Fprintf(&text, "bb.%d:\n  successors: %%bb.%d, %%bb.%d\n%s", i, i+1, random.IntN(size), strings.Repeat("  NOP\n", random.IntN(9)))
	}
	return CFG(text.String())
}

func TestLayersKeepBoxesApartAndDataFlowingDown(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		for _, g := range []*Graph{DAG(randomDAG(random, 200)), randomLoops(random, 200)} {
			placed := g.inLayers()
			var drawn [][4]float32
			for i, b := range g.boxes {
				w, h := b.look().size()
				at := placed.Centres[boxName(i)]
				r := [4]float32{at.X - float32(w)/2, at.Y - float32(h)/2, at.X + float32(w)/2, at.Y + float32(h)/2}
				if r[0] < -1 || r[1] < 0 || r[2] > placed.Size.X+1 || r[3] > placed.Size.Y {
					t.Fatalf("seed %d: %s at %v is outside %v", seed, b.id, r, placed.Size)
				}
				for j, other := range drawn {
					if r[0] < other[2] && other[0] < r[2] && r[1] < other[3] && other[1] < r[3] {
						t.Fatalf("seed %d: %s covers %s", seed, b.id, g.boxes[j].id)
					}
				}
				drawn = append(drawn, r)
			}
			for i, e := range g.edges {
				if spline := placed.Splines[edgeTag(i)]; e.kind != flowEdge && spline[0].Y >= spline[3].Y {
					t.Fatalf("seed %d: the edge from %s to %s does not lead down", seed, e.from.id, e.to.id)
				}
			}
		}
	}
}

func TestAGraphTooLargeForGraphvizIsDrawn(t *testing.T) {
	const size = 10_000
	svg, err := renderer(t).SVG(t.Context(), DAG(randomDAG(rand.New(rand.NewPCG(1, 1)), size)))
	if got := strings.Count(string(svg), "data-node="); err != nil || got != size {
		t.Fatalf("%d boxes: %v", got, err)
	}
}
