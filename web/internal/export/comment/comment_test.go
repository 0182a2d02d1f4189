package comment

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

var llvm *compiler.Compiler

func TestMain(m *testing.M) {
	var err error
	if llvm, err = compiler.New(compiler.Options{}); err != nil {
		panic(err)
	}
	defer llvm.Close()
	m.Run()
}

type side struct{ source, flags string }

// sceneOf compiles the side after, and the side before if there is one.
func sceneOf(t *testing.T, view state.View, sides ...side) *scene.Scene {
	t.Helper()
	var inputs [2]state.Input
	var captures [2]*capture.Capture
	for i, s := range sides {
		flags := strings.Fields("-mtriple=amdgcn " + s.flags)
		c, err := llvm.Capture(t.Context(), compiler.Request{Source: []byte(s.source), Flags: flags})
		if err != nil {
			t.Fatal(err)
		}
		inputs[i], captures[i] = state.InputOf([]byte(s.source), state.SettingsOf("", flags)), c
	}
	st := state.State{Input: inputs[0], View: view}
	if len(sides) > 1 {
		st.Compare = state.Comparison{Against: state.Pinned, Base: &inputs[1]}
	}
	s := scene.New(st, scene.Inputs{Latest: captures[0], Base: captures[1], Memo: &scene.Memo{}})
	return s.At(s.FirstDifference())
}

func fma(name string) string {
	return fmt.Sprintf("define half @%s(half %%a, half %%b, half %%c) {\n  %%r = call half @llvm.fma.f16(half %%a, half %%b, half %%c)\n  ret half %%r\n}\n", name)
}

func generations(t *testing.T, source string) *scene.Scene {
	return sceneOf(t, state.View{}, side{source, "-mcpu=gfx1100"}, side{source, "-mcpu=fiji"})
}

// A reading is what a host makes of a comment.
type reading struct {
	prose        string
	spans, links []string
	blocks       map[string][]string // by language
	rows         [][]string
}

func read(t *testing.T, comment string) reading {
	t.Helper()
	if len(comment) > 16<<10 || !utf8.ValidString(comment) {
		t.Errorf("the comment has %d bytes, or is not UTF-8", len(comment))
	}
	source, r := []byte(comment), reading{blocks: map[string][]string{}}
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeSpan:
			span := ""
			for c := n.FirstChild(); c != nil; c = c.NextSibling() {
				span += string(c.(*ast.Text).Value(source))
			}
			r.spans = append(r.spans, span)
			if n.Parent().Kind() == gfm.KindTableCell {
				r.rows[len(r.rows)-1] = append(r.rows[len(r.rows)-1], span)
			}
			return ast.WalkSkipChildren, nil
		case *ast.FencedCodeBlock:
			language := string(n.Language(source))
			r.blocks[language] = append(r.blocks[language], string(n.Lines().Value(source)))
		case *ast.Text:
			r.prose += string(n.Value(source))
		case *ast.Link:
			r.links = append(r.links, string(n.Destination))
		case *gfm.TableRow:
			r.rows = append(r.rows, nil)
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.Emphasis, *ast.List, *ast.ListItem, *gfm.Table, *gfm.TableHeader, *gfm.TableCell:
		default:
			t.Errorf("a %s in:\n%s", node.Kind(), comment)
		}
		return ast.WalkContinue, nil
	})
	return r
}

func TestWhatACommentSays(t *testing.T) {
	f, fiji := fma("f"), side{fma("f"), "-mcpu=fiji"}
	unselectable := "define void @f() {\n  %r = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 128)\n  store volatile i32 %r, ptr addrspace(1) null\n  ret void\n}\n"
	stages := sceneOf(t, state.View{Stage: "selected"}, fiji)
	stages.State.Compare.Against = state.PreviousStage
	for name, tc := range map[string]struct {
		scene *scene.Scene
		want  string // a pattern
	}{
		"a difference": {generations(t, f),
			"^..First difference: `.*Lasting difference: `.*- Before: LLVM 2.*-mcpu=fiji`\n- After: LLVM 2.*-mcpu=gfx1100`.*\\(http://x/l/1\\).*\\| `@f` +\\| `selected` +\\| 3 +\\| `[^`]+` +\\|\n\n`@f` at `asm`[^@]*@@[^`]*\n-\\s*v_fma_f16"},
		"the assembly before the view": {generations(t, f).At(state.View{Stage: "selected"}), "\\|\n\n`@f` at `asm`:\n\n```diff\n[^`]*```\n\n`@f` at `selected`:\n\n```diff\n"},
		"only a directive": {sceneOf(t, state.View{}, side{strings.Replace(f, ") {", ") align 64 {", 1), "-mcpu=fiji"}, fiji),
			"`asm`.., where only directives[^\n]*\n\nThe instructions are the same.*\\(same instructions\\)"},
		"resources":          {sceneOf(t, state.View{}, side{f, "-mcpu=tahiti"}, fiji), `\| instructions .* 3 → \d+ \(\+\d+\)`},
		"equal sides":        {sceneOf(t, state.View{}, fiji, fiji), "^..No difference.*/l/1\\)\n$"},
		"no comparison":      {sceneOf(t, state.View{Stage: "selected"}, fiji), "^..`@f` at `selected`.*```text\n.*V_FMA_F16"},
		"the previous stage": {stages.At(stages.State.View), "^..`@f` from `legal-combined` to `selected`.*```diff\n.*\n\\+[^\n]*V_FMA_F16"},
		"a lost function":    {sceneOf(t, state.View{}, fiji, side{f + fma("g"), "-mcpu=fiji"}), "1 of 2 functions.*on other IR.*`@g` +\\| removed"},
		"a failure": {sceneOf(t, state.View{}, side{unselectable, "-mcpu=fiji"}, side{unselectable, "-mcpu=gfx1100"}),
			"^..Only the side after fails.. in `[^`]*` on `@f`.*After, LLVM failed in `[^`]*` on `@f`.*Cannot select"},
		"bad IR before": {sceneOf(t, state.View{}, fiji, side{"\nnonsense", ""}), "^..Only the side before fails.*Before, LLVM refused the input at line 2"},
		"bad IR":        {sceneOf(t, state.View{}, side{"nonsense", ""}), "^..The input was not compiled.*expected top-level entity"},
		"no function":   {sceneOf(t, state.View{}, side{"@g = global i32 0", ""}), "^..The input defines no function"},
	} {
		got := Markdown(tc.scene, Options{Link: "http://x/l/1"})
		if read(t, got); !regexp.MustCompile("(?s)"+tc.want).MatchString(got) || strings.Contains(got, "Left out") {
			t.Errorf("%s: want %q in:\n%s", name, tc.want, got)
		}
	}
}

func TestLongCommentCountsWhatItLeavesOut(t *testing.T) {
	const functions = 60
	source := ""
	for i := range functions {
		source += fma(fmt.Sprint("function", i))
	}
	s := generations(t, source)
	all, lines := listings(s), 0
	for _, l := range all {
		lines += len(l.lines)
	}
	for size := 10; size < 20000; size += 997 {
		link := "http://x/#" + strings.Repeat("a", size)
		got := Markdown(s, Options{Link: link, Mermaid: size%2 == 0})
		r := read(t, got)
		number := func(pattern string) (n int) {
			if m := regexp.MustCompile(pattern).FindStringSubmatch(r.prose); m != nil {
				n, _ = strconv.Atoi(m[1])
			}
			return n
		}
		shown := strings.Count(strings.Join(r.blocks["diff"], ""), "\n")
		if len(got) < 14<<10 || len(r.rows)+number(`(\d+) of the table's`) != functions ||
			len(r.blocks["diff"])+number(`(\d+) more listing`) != len(all) ||
			shown+number(`the last (\d+) of`)+number(`listings? \((\d+) line`) != lines ||
			strings.Contains(got, "` at `selected`") && strings.Count(got, "` at `asm`") < functions ||
			size > shortLink && slices.Contains(r.links, link) && strings.Count(got, "` at `asm`") < functions ||
			slices.Contains(r.links, link) == strings.Contains(r.prose, "the link, which") {
			t.Fatalf("with a link of %d bytes, %d bytes do not add up to %d listings of %d lines:\n%s", size, len(got), len(all), lines, got)
		}
	}
}

var awkward = []string{
	"<script>x</script>", "`", "```", "\n```\n", "~~~", `"`, "'", "{{x}}", "|", `\`, `\|`, "@octocat", "#1", "[x](http://evil.test)", "www.evil.test",
	"**", "_", "&lt;", "\r", "\n/close\n", " ", "é", "\xff", "\u202e", "$$x$$", "direction LR", "-->", "%%{init}%%", ";", "]",
}

func awkwardName(random *rand.Rand, pieces int) string {
	name := ""
	for range 1 + random.IntN(pieces) {
		name += awkward[random.IntN(len(awkward))]
	}
	return name
}

func quoted(name string) (text string) {
	for _, c := range []byte(name) {
		text += fmt.Sprintf(`\%02X`, c)
	}
	return `"` + text + `"`
}

func TestUsersTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	escape := regexp.MustCompile(`\\[0-9A-F]{2}`)
	for round := range 16 {
		var names []string
		source, pieces := "", 4
		if round%4 == 3 {
			pieces = 400 // names that must be clipped
		}
		for i := range 5 {
			names = append(names, fmt.Sprint("Z", i, awkwardName(random, pieces), "Z"))
			source += fma(quoted(names[i]))
		}
		s := generations(t, source)
		s.State.Input.More = llcflags.Join([]string{"-Z" + awkwardName(random, pieces)})
		got := Markdown(s, Options{Link: "http://x/?" + awkwardName(random, 4), Mermaid: true})
		r := read(t, got)
		if strings.ContainsAny(r.prose, "Z@<`|{\"\\#&") || len(r.links) != 1 || !strings.HasPrefix(r.links[0], "http://x/?") {
			t.Fatalf("text got out as %q, with the links %q, from:\n%s", r.prose, r.links, got)
		}
		if pieces > 4 {
			continue
		}
		var listed []string
		for _, row := range r.rows {
			listed = append(listed, escape.ReplaceAllStringFunc(strings.Trim(row[0], `@"`), func(s string) string {
				c, _ := strconv.ParseUint(s[1:], 16, 8)
				return string([]byte{byte(c)})
			}))
		}
		for i, f := range s.Latest.Functions {
			names[i] = f.Name // as captured: JSON has no stray bytes
		}
		if !slices.Equal(listed, names) || len(r.blocks["diff"]) != len(listings(s)) {
			t.Fatalf("the table lists %q, not %q, in:\n%s", listed, names, got)
		}
		failed := Markdown(sceneOf(t, state.View{}, side{strings.Repeat("@"+quoted(names[0])+" = global i32 0\n", 2), ""}), Options{})
		if r := read(t, failed); strings.Contains(r.prose, "Z") || len(r.blocks["text"]) != 1 || strings.Count(r.blocks["text"][0], "Z") != 2 {
			t.Fatalf("the message got out of its block:\n%s", failed)
		}
	}
}

func TestMermaidParsesTheGraph(t *testing.T) {
	if _, err := os.Stat("../../../../static/node_modules/mermaid"); err != nil {
		t.Skip("Mermaid is not installed; run scripts/setup.sh node npm-packages")
	}
	// Another type changes the copies too, which brings chain and glue into the graph.
	wide := strings.NewReplacer("half", "float", "f16", "f32").Replace(fma("f"))
	s := sceneOf(t, state.View{Stage: "selected"}, side{wide, "-mcpu=gfx1100"}, side{fma("f"), "-mcpu=fiji"})
	graphs := read(t, Markdown(s, Options{Mermaid: true})).blocks["mermaid"]
	random := rand.New(rand.NewPCG(3, 4))
	var opcodes []string
	for i := range len(awkward) + 20 {
		opcode := awkwardName(random, 4)
		if i < len(awkward) {
			opcode = awkward[i]
		}
		s.Diff.Changes()[0].B.Opcode = opcode
		graph, _ := mermaid(s.Diff.DAG)
		graphs, opcodes = append(graphs, graph), append(opcodes, strings.TrimRight(printable(opcode), " "))
	}
	input, _ := json.Marshal(append(graphs, "flowchart TD\nn0[\"a\"b\"]"))
	cmd := exec.CommandContext(t.Context(), "node", "../../../../static/checks/mermaid.js")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	var parsed []struct {
		Error           string
		Labels, Strokes []string
	}
	if err != nil || json.Unmarshal(output, &parsed) != nil || len(parsed) != len(graphs)+1 {
		t.Fatalf("%v: %s", err, output)
	}
	if parsed[len(graphs)].Error == "" {
		t.Error("Mermaid took a broken graph")
	}
	first := parsed[0]
	if !regexp.MustCompile(`- t\d+: [^\n]*V_FMA_F16[^+]*\+ t\d+: `).MatchString(strings.Join(first.Labels, "\n")) ||
		!slices.Contains(first.Strokes, "dotted") || !slices.Contains(first.Strokes, "thick") || !slices.Contains(first.Strokes, "normal") {
		t.Errorf("Mermaid read %+v from:\n%s", first, graphs[0])
	}
	for i, opcode := range opcodes {
		got := parsed[i+1]
		if len(got.Labels) != len(first.Labels) || !slices.Equal(got.Strokes, first.Strokes) || !strings.Contains(strings.Join(got.Labels, ""), strings.TrimSpace("= "+opcode)) {
			t.Fatalf("for %q Mermaid read %+v from:\n%s", opcode, got, graphs[i+1])
		}
	}
}
