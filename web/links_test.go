package web

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
)

var forms = []string{"", "/embed", ".html", ".svg", ".dot", ".md"}

func createLink(t *testing.T, s *Server, body object) (id, address string) {
	t.Helper()
	w := send(t, s, http.MethodPost, "/api/links", body)
	var reply struct{ ID, URL string }
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil || w.Code != http.StatusOK {
		t.Fatalf("got %d %s", w.Code, w.Body)
	}
	return reply.ID, reply.URL
}

func get(t *testing.T, s *Server, path string, code int, wanted ...string) string {
	t.Helper()
	w := send(t, s, http.MethodGet, path, nil)
	if w.Code != code {
		t.Fatalf("%s: got %d, want %d: %.500s", path, w.Code, code, w.Body)
	}
	for _, want := range wanted {
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s has no %q", path, want)
		}
	}
	return w.Body.String()
}

func fmaLink() object {
	return object{
		"source": examples.All()[0].State.Input.Source, "flags": []string{"-mtriple=amdgcn", "-mcpu=gfx900"},
		"base": object{"flags": []string{"-mtriple=amdgcn", "-mcpu=fiji"}},
	}
}

func withoutLLVM(t *testing.T) *compiler.Compiler {
	t.Helper()
	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	c, err := compiler.New(compiler.Options{})
	if err != nil || len(c.Toolchains()) > 0 {
		t.Fatalf("got %v, %v", c, err)
	}
	return c
}

func TestALinkOpensOnItsFirstDifferenceInEveryForm(t *testing.T) {
	s := newServer(t, Options{URL: "https://127.0.0.1/isel"})
	id, address := createLink(t, s, fmaLink())
	if !regexp.MustCompile(`^[a-z0-9]+$`).MatchString(id) || address != "https://127.0.0.1/isel/l/"+id {
		t.Errorf("got %q at %q", id, address)
	}
	for _, form := range forms {
		get(t, s, "/l/"+id+form, 200, "V_FMA_F16_e64", "V_FMA_F16_gfx9_e64")
		if header := send(t, s, http.MethodGet, "/l/"+id+form, nil).Header(); strings.Contains(header.Get(policyHeader), "frame-ancestors 'none'") == (form == "/embed") {
			t.Errorf("%q has the policy %q", form, header.Get(policyHeader))
		}
	}
	get(t, s, "/l/"+id, 200, `property="og:description"`, "first difference at selected", "json+oembed", url.QueryEscape(address))
	get(t, s, "/oembed?maxwidth=400&url="+url.QueryEscape(address), 200, address+"/embed", `"width":400`)
	get(t, s, "/l/"+id+"/embed?stage=asm", 200, "s_setpc_b64")
	get(t, s, "/l/"+id+".pdf", 404, ".svg")
	get(t, s, "/l/"+strings.Repeat("a", len(id)), 404, "no such link")
}

func TestALinksView(t *testing.T) {
	s := newServer(t, Options{})
	id, _ := createLink(t, s, object{"source": add, "view": object{"func": "f", "block": 0, "stage": "asm"}})
	get(t, s, "/l/"+id+".svg", 200, "v_add_u32_e32")
	for field, want := range map[string]string{"func": "no function", "block": "no DAG for a block", "stage": "no stage"} {
		if w := send(t, s, http.MethodPost, "/api/links", object{"source": add, "view": object{field: "absent"}}); w.Code != 400 || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: got %d %s", field, w.Code, w.Body)
		}
	}
	id, _ = createLink(t, s, object{"source": "not IR"})
	for _, form := range forms {
		get(t, s, "/l/"+id+form, 200, "expected top-level entity")
	}
}

// Each folder holds what a release stored. They are never regenerated.
func TestRecordsOfEveryFormatOpenWithoutLLVM(t *testing.T) {
	records, _ := filepath.Glob("testdata/format-*/links/*.json.gz")
	if len(records) == 0 {
		t.Fatal("no records")
	}
	for _, record := range records {
		s := newServer(t, Options{Compiler: withoutLLVM(t), DataDir: filepath.Dir(filepath.Dir(record))})
		link := "/l/" + strings.TrimSuffix(filepath.Base(record), ".json.gz")
		for _, form := range forms {
			get(t, s, link+form, 200, "V_FMA_F16_e64", "V_FMA_F16_gfx9_e64")
		}
		get(t, s, link+"/embed?stage=asm", 200, "0xee", "LLVM 22.1.8")
	}
}

func TestServersShareAFolderAndDamageStaysInOneLink(t *testing.T) {
	dir := t.TempDir()
	servers := []*Server{newServer(t, Options{DataDir: dir}), newServer(t, Options{DataDir: dir})}
	ids := make([]string, 6)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() { ids[i] = send(t, servers[i%2], http.MethodPost, "/api/links", fmaLink()).Body.String() })
	}
	all.Wait()
	damaged, _ := createLink(t, servers[0], fmaLink())
	for _, reply := range ids {
		if !strings.Contains(reply, damaged) {
			t.Fatalf("the same content got %s and %s", reply, damaged)
		}
	}
	whole, _ := createLink(t, servers[0], object{"source": add})
	if err := os.Truncate(filepath.Join(dir, "links", damaged+".json.gz"), 100); err != nil {
		t.Fatal(err)
	}
	get(t, servers[1], "/l/"+damaged, 500, "is damaged")
	get(t, servers[1], "/l/"+whole, 200, "V_ADD_U32")
	createLink(t, servers[0], fmaLink())
	get(t, servers[1], "/l/"+damaged, 200, "V_FMA_F16_e64")
}

func TestEveryExamplesFileIsSmall(t *testing.T) {
	s := newServer(t, Options{})
	for _, example := range examples.All() {
		if !strings.HasSuffix(example.File, ".ll") {
			continue // A real kernel is not small.
		}
		id, _ := createLink(t, s, object{"source": example.State.Input.Source, "base": object{"llvm": "19"}})
		if size := len(get(t, s, "/l/"+id+".html", 200, "si-insert-waitcnts")); size > 2e6 {
			t.Errorf("%s takes %d bytes", example.File, size)
		}
	}
}

func TestNamesStayTextInEveryForm(t *testing.T) {
	s, random := newServer(t, Options{}), rand.New(rand.NewPCG(4, 4))
	pieces := []string{"<script>x</script>", "</script>", "</template>", "<blink>", "`", "```", "'", `\22`, "{", "}", "|", "&lt;", "-->", "]]>", " ", "$1"}
	for range 6 {
		name := "n<blink>"
		for range 4 {
			name += pieces[random.IntN(len(pieces))]
		}
		source := fmt.Sprintf("@\"g%s\" = global i32 0\ndefine ptr @\"%[1]s\"() {\n\"%[1]s\":\n  ret ptr @\"g%[1]s\"\n}\n", name)
		id, _ := createLink(t, s, object{"source": source, "flags": []string{"-mtriple=x86_64"}, "base": object{"flags": []string{"-mtriple=i686"}}})
		plain := strings.ReplaceAll(name, `\22`, `"`)
		for _, form := range []string{"", "/embed", "/embed?stage=asm", ".html"} {
			page, err := html.Parse(strings.NewReader(get(t, s, "/l/"+id+form, 200)))
			if err != nil {
				t.Fatal(err)
			}
			titled := false
			for n := range page.Descendants() {
				if n.Type == html.ElementNode && (n.Data == "blink" || n.Data == "script" && len(n.Attr) == 0) {
					t.Fatalf("%q became markup in %q", name, form)
				}
				titled = titled || n.Type == html.TextNode && strings.HasPrefix(n.Data, "@"+plain+" at ")
			}
			if !titled {
				t.Errorf("%q is not the title of %q", plain, form)
			}
		}
		for svg := xml.NewDecoder(strings.NewReader(get(t, s, "/l/"+id+".svg", 200, "&lt;blink&gt;"))); ; {
			token, err := svg.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if start, _ := token.(xml.StartElement); err != nil || start.Name.Local == "blink" || start.Name.Local == "script" {
				t.Fatalf("%q broke the SVG: %v", name, err)
			}
		}
	}
}

func TestEachReaderOfALinkHasANonceOfTheirOwn(t *testing.T) {
	s := newServer(t, Options{})
	id, _ := createLink(t, s, fmaLink())
	for range 2 {
		w := send(t, s, http.MethodGet, "/l/"+id, nil)
		nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(w.Header().Get(policyHeader))[1]
		if page := w.Body.String(); !strings.Contains(page, nonce) || strings.Contains(page, nonceMark) {
			t.Error("the page lacks the nonce of its policy")
		}
	}
}
