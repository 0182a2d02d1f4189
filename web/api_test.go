package web

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
)

func newServer(t *testing.T, options Options) *Server {
	t.Helper()
	if options.Compiler == nil {
		c, err := compiler.New(compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		options.Compiler = c
	}
	if options.DataDir == "" {
		options.DataDir = t.TempDir()
	}
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

type object = map[string]any

func send(t *testing.T, s *Server, method, path string, body any) *httptest.ResponseRecorder {
	t.Helper()
	text, ok := body.(string)
	if !ok && body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			t.Fatal(err)
		}
		text = string(encoded)
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, "http://127.0.0.1"+path, strings.NewReader(text)))
	return w
}

const add = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\ndefine i32 @f(i32 %a) {\n  %b = add i32 %a, 7\n  ret i32 %b\n}\n"

func TestCaptureAPI(t *testing.T) {
	s := newServer(t, Options{})
	for _, tc := range []struct {
		name        string
		body        any
		code        int
		field, want string
	}{
		{"no function wanted", object{"source": add, "functions": []string{}}, 200, "functions", "assembly_only:true"},
		{"a function that is not there", object{"source": add, "functions": []string{"gone"}}, 400, "error", `no function "gone"`},
		{"a RUN line that does more", object{"source": "; RUN: llvm-link %s | llc\n" + add}, 200, "diagnostics", "made by llvm-link"},
		{"a RUN line with sed and opt", object{"source": "; RUN: sed s/7/9/ %s | opt -mtriple=riscv32 | llc\n" + add}, 200, "asm", "addi\ta0, a0, 9"},
		{"the RUN line's flags", object{"source": add}, 200, "asm", "v_add_u32_e32 v0, 7, v0"},
		{"flags in its place", object{"source": add, "flags": []string{"-mtriple=riscv32"}}, 200, "asm", "addi\ta0, a0, 7"},
		{"no flags in its place", object{"source": `target triple = "aarch64"` + "\n" + add, "flags": []string{}}, 200, "asm", "add\tw0, w0, #7"},
		{"base64", object{"source_base64": base64.StdEncoding.EncodeToString([]byte(add))}, 200, "status", "ok"},
		{"another LLVM", object{"source": add, "llvm": "19"}, 200, "llvm", "19."},
		{"bad IR", object{"source": "define i32 @f() { ret i64 0 }"}, 200, "status", "invalid-input"},
		{"no source", object{}, 400, "error", `"source"`},
		{"not JSON", "{", 400, "error", "JSON"},
		{"a misspelt field", object{"source": add, "flag": "-O0"}, 400, "error", `"flag"`},
		{"a path for an LLVM", object{"source": add, "llvm": "/usr/lib/llvm-22"}, 400, "error", "22"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := send(t, s, http.MethodPost, "/api/capture", tc.body)
			var reply object
			if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(reply[tc.field]); w.Code != tc.code || !strings.Contains(got, tc.want) {
				t.Errorf("got %d with %s = %q, want %d and %q", w.Code, tc.field, got, tc.code, tc.want)
			}
		})
	}
}
