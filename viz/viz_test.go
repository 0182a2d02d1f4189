package viz

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func renderer(t *testing.T) *Renderer {
	t.Helper()
	r := NewRenderer()
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// picture is what an SVG shows.
type picture struct{ nodes, edges, texts, elements []string }

func read(t *testing.T, svg []byte) (p picture) {
	t.Helper()
	decoder := xml.NewDecoder(bytes.NewReader(svg))
	for inText := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return p
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
		switch token := token.(type) {
		case xml.StartElement:
			attrs := map[string]string{}
			for _, a := range token.Attr {
				attrs[a.Name.Local] = a.Value
			}
			if id := attrs["data-node"]; id != "" {
				p.nodes = append(p.nodes, id+" "+attrs["class"])
			}
			if from := attrs["data-from"]; from != "" {
				p.edges = append(p.edges, from+">"+attrs["data-to"]+" "+attrs["class"])
			}
			p.elements, inText = append(p.elements, token.Name.Local), token.Name.Local == "text"
		case xml.CharData:
			if inText {
				p.texts = append(p.texts, string(token))
			}
		case xml.EndElement:
			inText = false
		}
	}
}

func draw(t *testing.T, r *Renderer, g *Graph) picture {
	t.Helper()
	svg, err := r.SVG(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, svg)
}

func sample(opcode string) *capture.DAG {
	return &capture.DAG{Root: 4, Nodes: []capture.Node{
		{ID: 0, Opcode: "EntryToken", Types: []string{"ch"}},
		{ID: 1, Opcode: "Register", Types: []string{"i32"}, Detail: " %7"},
		{ID: 2, Opcode: "CopyFromReg", Types: []string{"i32", "ch", "glue"}, Operands: []capture.Operand{{Node: 0}, {Node: 1}}},
		{ID: 3, Opcode: "ConstantFP", Types: []string{"f32"}, Detail: "<1.000000e+00>"},
		{ID: 4, Opcode: opcode, Types: []string{"ch"}, Operands: []capture.Operand{{Node: 2}, {Node: 3}, {Node: 2, Result: 2}}},
	}}
}

func chain(length int) *capture.DAG {
	d := &capture.DAG{Root: length - 1, Nodes: []capture.Node{{Opcode: "EntryToken", Types: []string{"ch"}}}}
	for id := 1; id < length; id++ {
		d.Nodes = append(d.Nodes, capture.Node{ID: id, Opcode: "store", Types: []string{"ch"}, Operands: []capture.Operand{{Node: id - 1}, {Node: id / 2}}})
	}
	return d
}

func TestDAGFoldsLeavesAndKeepsEdgeKinds(t *testing.T) {
	g := DAG(sample("AMDGPUISD::RET"))
	g.setMark("t2", changed)
	got := draw(t, renderer(t), g)
	if want := []string{"t0 node generic", "t2 node generic changed", "t4 node target root"}; !slices.Equal(got.nodes, want) {
		t.Errorf("nodes %q, want %q", got.nodes, want)
	}
	if want := []string{"t0>t2 edge chain", "t2>t4 edge data", "t2>t4 edge glue"}; !slices.Equal(got.edges, want) {
		t.Errorf("edges %q, want %q", got.edges, want)
	}
	for _, want := range []string{"%7", "f32 1.0", "t2:2", "~"} {
		if !slices.Contains(got.texts, want) {
			t.Errorf("no %q in %q", want, got.texts)
		}
	}
}

func TestCFG(t *testing.T) {
	r := renderer(t)
	for text, want := range map[string][]string{
		"0B\tbb.0.entry:\n\t  successors: %bb.1(0x8); %bb.1(100%)\n16B\t  S_NOP\n32B\tbb.1 (%ir-block.2):\n; predecessors: %bb.0\n  successors: %bb.1, %bb.2\nbb.2:\n": {"bb.0>bb.1", "bb.1>bb.1", "bb.1>bb.2"},
		"define void @f() {\n  br label %\"a b\"\n\"a b\": ; preds = %0\n  br i1 %c, label %\"a b\", label %2\n2:\n  ret void\n}\n":                                    {`entry block>"a b"`, `"a b">"a b"`, `"a b">2`},
	} {
		got := draw(t, r, CFG(text)).edges
		for i := range got {
			got[i] = strings.TrimSuffix(got[i], " edge flow")
		}
		if !slices.Equal(got, want) {
			t.Errorf("edges %q, want %q", got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	r, random := renderer(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"<script>", "</b>", "&amp;", `"`, `\N`, `\`, "{", "|", "}", "]]>", "-->", "'", "é", "x"}
	for range 25 {
		name := "a"
		for range 5 {
			name += pieces[random.IntN(len(pieces))]
		}
		g := DAG(sample(name))
		if got := draw(t, r, g); !slices.Contains(got.texts, name) || slices.Contains(got.elements, "script") {
			t.Errorf("%q became %q", name, got.texts)
		}
		dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
		dot.Stdin = strings.NewReader(g.DOT())
		svg, err := dot.Output()
		if err != nil {
			t.Fatalf("dot: %v on\n%s", err, g.DOT())
		}
		if got := read(t, svg).texts; !slices.Contains(got, name) {
			t.Errorf("through DOT, %q became %q", name, got)
		}
	}
	if got := draw(t, r, DAG(sample("a\x00\xffb"))).texts; !slices.Contains(got, "a\uFFFD\uFFFDb") {
		t.Errorf("got %q", got)
	}
}

func TestConcurrentLayoutsDoNotCross(t *testing.T) {
	r := renderer(t)
	var all sync.WaitGroup
	for length := 2; length < 22; length++ {
		all.Go(func() {
			svg, err := r.SVG(t.Context(), DAG(chain(length)))
			if got := bytes.Count(svg, []byte(`class="edge chain"`)); err != nil || got != 2*(length-1) {
				t.Errorf("a chain of %d has %d edges: %v", length, got, err)
			}
		})
	}
	all.Wait()
}

func TestACancelledLayoutHarmsNoOther(t *testing.T) {
	r := renderer(t)
	ctx, cancel := context.WithCancel(t.Context())
	failure := make(chan error)
	go func() {
		_, err := r.SVG(ctx, DAG(chain(mostForGraphviz)))
		failure <- err
	}()
	draw(t, r, DAG(chain(3)))
	cancel()
	if err := <-failure; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := draw(t, r, DAG(chain(4))).nodes; len(got) != 4 {
		t.Errorf("got %q", got)
	}
}

func TestManyOperandsShareAPort(t *testing.T) {
	d := chain(2)
	d.Nodes[1].Operands = make([]capture.Operand, 100)
	got := draw(t, renderer(t), DAG(d))
	if want := fmt.Sprint(100-maxPorts+1, " more"); len(got.edges) != 100 || !slices.Contains(got.texts, want) {
		t.Errorf("%d edges, texts %q", len(got.edges), got.texts)
	}
}
