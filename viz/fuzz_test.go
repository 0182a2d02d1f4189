package viz

import (
	"bytes"
	"slices"
	"testing"

	"github.com/isel-explorer/isel-explorer/viz/internal/layout"
)

func FuzzCFG(f *testing.F) {
	f.Add("bb.0.entry:\n  successors: %bb.1(0x4), %bb.0, %bb.9\n  JMP %bb.1\n16B\tbb.1 (%ir-block.\"<a>\"):\n  RET 0\n")
	f.Add("define void @f() {\n  br i1 %c, label %\"<b>&\", label %x\n\"<b>&\":\n  br label %x\nx: ; preds\n  ret void\n}\n")
	f.Add("\"\x01\xff\":\n  br label %\"\x01\xff\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		g := CFG(text)
		for i, e := range g.edges {
			if !slices.Contains(g.boxes, e.from) || !slices.Contains(g.boxes, e.to) {
				t.Fatalf("edge %d leaves the graph", i)
			}
		}
		svg := bytes.NewBufferString("<svg>")
		for _, b := range g.boxes {
			g.drawBox(svg, b, layout.Point{})
		}
		svg.WriteString("</svg>")
		if drawn := read(t, svg.Bytes()); len(drawn.nodes) != len(g.boxes) {
			t.Fatalf("%d blocks are drawn as %q", len(g.boxes), drawn.nodes)
		}
	})
}
