package web

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/isel-explorer/isel-explorer/compiler"
)

func TestSourceRoute(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"llvm/lib/Target/Toy/Toy.td":    {Data: []byte("// one\ndef : Pat<script>;\n")},
		"llvm/lib/Target/Toy/Lower.cpp": {Data: []byte("\n\nvoid Toy::lower() {}\n")},
		"llvm/lib/notes.txt":            {Data: []byte("private")},
		"outside.td":                    {Data: []byte("private")},
	})
	if err == nil {
		err = os.Symlink(filepath.Join(dir, "outside.td"), filepath.Join(dir, "llvm/lib/link.td"))
	}
	if err != nil {
		t.Fatal(err)
	}
	c, err := compiler.New(compiler.Options{LLVM: []string{"22"}, Sources: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	s, version := newServer(t, Options{Compiler: c}), c.Toolchains()[0].Version
	toy := "file=" + compiler.SourceID("lib/Target/Toy/Toy.td")
	for _, tc := range []struct {
		version, query string
		code           int
		want           string
	}{
		{version, toy + "&line=2", 200, "<mark>def : Pat&lt;script&gt;;\n</mark>"},
		{version, toy + "&line=2", 200, "/blob/llvmorg-" + version + "/llvm/lib/Target/Toy/Toy.td#L2"},
		{version, toy + "&line=-9", 200, "<mark></mark>"},
		{version, "function=Toy::lower", 200, "Lower.cpp:3"},
		{version, "function=" + url.QueryEscape("<b>gone"), 404, "No definition of &lt;b&gt;gone"},
		{"3.1.4", "function=Toy::lower", 404, "/tree/llvmorg-3.1.4/"},
		{version, "file=lib/Target/Toy/Toy.td", 404, "no such file"},
		{version, "file=" + compiler.SourceID("../outside.td"), 404, "no such file"},
		{version, "file=" + compiler.SourceID("lib/link.td"), 404, "no such file"},
		{version, "file=" + compiler.SourceID("lib/notes.txt"), 404, "no such file"},
	} {
		reply := send(t, s, "GET", "/source?llvm="+tc.version+"&"+tc.query, nil)
		if body := reply.Body.String(); reply.Code != tc.code || !strings.Contains(body, tc.want) || strings.Contains(body, dir) {
			t.Errorf("%s: got %d, want %d with %q and no local path:\n%s", tc.query, reply.Code, tc.code, tc.want, body)
		}
	}
	guarded := newServer(t, Options{Compiler: c, Token: "secret", PublicLinks: true})
	if reply := send(t, guarded, "GET", "/source?llvm="+version+"&"+toy, nil); reply.Code != 401 {
		t.Errorf("without the token: got %d", reply.Code)
	}
}
