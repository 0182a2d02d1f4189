package compiler_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// Its servers end with the test process.
var sharedCompiler = sync.OnceValues(func() (*compiler.Compiler, error) {
	return compiler.New(compiler.Options{LLVM: []string{"22", "19"}})
})

func shared(t testing.TB) *compiler.Compiler {
	t.Helper()
	c, err := sharedCompiler()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func ownCompiler(t testing.TB, options compiler.Options) *compiler.Compiler {
	t.Helper()
	options.LLVM = []string{"22"}
	c, err := compiler.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func onEachLLVM(t *testing.T, test func(t *testing.T, llvm string)) {
	for _, llvm := range []string{"22", "19"} {
		t.Run("LLVM"+llvm, func(t *testing.T) { test(t, llvm) })
	}
}

func request(llvm, source, flags string) compiler.Request {
	return compiler.Request{LLVM: llvm, Source: []byte(source), Flags: strings.Fields(flags)}
}

func captured(t testing.TB, c *compiler.Compiler, r compiler.Request, want capture.Status) *capture.Capture {
	t.Helper()
	got, err := c.Capture(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	if got.Status != want || (got.Failure == nil) != (want == capture.OK) {
		t.Fatalf("%q: status %s with failure %+v, want %s", r.Flags, got.Status, got.Failure, want)
	}
	return got
}

func compiled(t testing.TB, llvm, source, flags string) *capture.Capture {
	t.Helper()
	return captured(t, shared(t), request(llvm, source, flags), capture.OK)
}

func llcOutput(t testing.TB, r compiler.Request) string {
	t.Helper()
	for _, toolchain := range shared(t).Toolchains() {
		if toolchain.Name == r.LLVM {
			llc := exec.CommandContext(t.Context(), toolchain.Path, r.Flags...)
			llc.Stdin = bytes.NewReader(r.Source)
			out, err := llc.Output()
			if err != nil {
				t.Fatalf("llc %q: %v", r.Flags, err)
			}
			return string(out)
		}
	}
	t.Fatalf("no LLVM %s", r.LLVM)
	return ""
}

func readText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func example(t testing.TB, name string) string {
	return readText(t, "../web/internal/examples/"+name+".ll")
}

func stageOf(t testing.TB, c *capture.Capture, function, name string) *capture.Stage {
	t.Helper()
	f := c.Function(function)
	if f == nil || f.Stage(name) == nil {
		t.Fatalf("no stage %s of %s", name, function)
	}
	return f.Stage(name)
}

// textOf returns any stage as text.
func textOf(t testing.TB, c *capture.Capture, function, name string) string {
	t.Helper()
	stage := stageOf(t, c, function, name)
	text := c.Function(function).Text(stage)
	for _, dag := range stage.DAGs {
		text += dag.String()
	}
	return text
}

// slowSource keeps LLVM busy for many seconds, after its first function.
func slowSource() string {
	var b strings.Builder
	b.WriteString("define void @quick() {\n  ret void\n}\ndefine <256 x i64> @slow(<256 x i64> %v0, <256 x i64> %d) {\n")
	for i := range 40 {
		fmt.Fprintf(&b, "  %%v%d = sdiv <256 x i64> %%d, %%v%d\n", i+1, i)
	}
	b.WriteString("  ret <256 x i64> %v40\n}\n")
	return b.String()
}
