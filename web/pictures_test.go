package web

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// linkAt stores a link's compiles again, with another view.
func linkAt(t *testing.T, s *Server, id string, view state.View) string {
	t.Helper()
	record, err := s.links.Get(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	if id, err = s.links.Put(links.Of(record.Scene().At(view), false)); err != nil {
		t.Fatal(err)
	}
	return "/l/" + id
}

func TestPicturesHaveTheLayoutAndTheSelection(t *testing.T) {
	s := newServer(t, Options{})
	id, _ := createLink(t, s, fmaLink())
	node := regexp.MustCompile(`changed" data-node="(t\d+)"`).FindStringSubmatch(get(t, s, "/l/"+id+".svg", 200))[1]
	const old, now = "V_FMA_F16_e64", "V_FMA_F16_gfx9_e64"
	for _, test := range []struct {
		view         state.View
		wants, lacks []string
	}{
		{state.View{Layout: state.Current}, []string{now}, []string{old, `selected"`}},
		{state.View{Layout: state.Merged, Node: node}, []string{`class="was"`, `selected" data-node="` + node, `related" data-from`}, []string{">Base<"}},
		{state.View{Layout: state.SideBySide, Node: node}, []string{">Base<", ">Current<", old, now, `selected" data-node="` + node}, []string{`class="was"`}},
		{state.View{DAGAsText: true, Node: node}, []string{"SelectionDAG has", `<rect class="selected"`}, []string{`class="edge`}},
		{state.View{Stage: "finalize-isel", Layout: state.SideBySide}, []string{">Base<", "code minus", "code plus"}, []string{`<rect class="selected"`}},
		{state.View{Stage: "finalize-isel", Layout: state.Current, Node: "$vgpr0"}, []string{"code plus", `<rect class="selected"`}, []string{"code minus"}},
		{state.View{Stage: "finalize-isel", Layout: state.Merged}, []string{"code minus", "code plus"}, []string{">Base<"}},
	} {
		link := linkAt(t, s, id, test.view)
		svg := get(t, s, link+".svg", 200, test.wants...)
		for _, text := range test.lacks {
			if strings.Contains(svg, text) {
				t.Errorf("%+v: the picture has %q", test.view, text)
			}
		}
		source := get(t, s, link+".dot", 200)
		dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
		dot.Stdin = strings.NewReader(source)
		drawn, err := dot.CombinedOutput()
		if err != nil || strings.Contains(string(drawn), ">Base<") != (test.view.Layout == state.SideBySide) {
			t.Errorf("%+v: dot gave %v\n%.500s", test.view, err, drawn)
		}
		if isLit := regexp.MustCompile("#1f5fd1|#d3e3fc").MatchString(source); isLit != (test.view.Node != "") {
			t.Errorf("%+v: the DOT shows a selection: %v", test.view, isLit)
		}
	}
}

func TestThePictureOfALongTextHasTheSelection(t *testing.T) {
	var body strings.Builder
	for i := range 700 {
		fmt.Fprintf(&body, "  %%v%d = load volatile i32, ptr %%p\n", i)
	}
	s := newServer(t, Options{})
	id, _ := createLink(t, s, object{"source": "define void @f(ptr %p) {\n" + body.String() + "  ret void\n}\n", "flags": []string{"-mtriple=x86_64"}})
	svg := get(t, s, linkAt(t, s, id, state.View{Stage: "input", Node: "%v350"})+".svg", 200, "earlier lines", "more lines")
	if !regexp.MustCompile(`<rect class="selected"[^>]*><text[^>]*> *%v350 =`).MatchString(svg) {
		t.Error("the selected line is not lit")
	}
}
