//go:build linux

package probe

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func FuzzReport(f *testing.F) {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		f.Fatal(err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		f.Fatal(err)
	}
	limits := Limits{Time: time.Minute, Memory: 2 << 30, Output: 64 << 20}
	p := New(Config{Toolchain: llvm, CacheDir: filepath.Join(cache, "isel-explorer"), Limits: limits, Progress: func(string) {}})
	defer p.Close()
	for _, source := range []string{knownInput, "no IR"} {
		out, err := p.run(f.Context(), job{kind: "compile", stdin: []byte(source), flags: []string{"-mtriple=x86_64"}, limits: limits})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(out.report, out.stdout, false)
		f.Add(out.report[:len(out.report)*2/3], "", true)
	}
	f.Fuzz(func(t *testing.T, report []byte, stdout string, crashed bool) {
		out := &outcome{report: report, stdout: stdout}
		if crashed {
			out.signal = syscall.SIGSEGV
		}
		if packed, err := decodePacked(out, limits); err == nil {
			if _, err := json.Marshal(packed.Unpacked()); err != nil {
				t.Fatal(err)
			}
		}
		c, err := decodeCapture(out, limits)
		if err != nil {
			if crashed && !errors.As(err, new(Refusal)) {
				t.Fatalf("what came before a crash is lost: %v", err)
			}
			return
		}
		if ok := c.Status == capture.OK; ok != (c.Failure == nil) || ok && crashed {
			t.Fatalf("the status is %s, and the failure %+v", c.Status, c.Failure)
		}
		for _, function := range c.Functions {
			for _, stage := range function.Stages {
				if function.Stage(stage.Name) == nil {
					t.Fatalf("the stage %q cannot be found by its name", stage.Name)
				}
			}
		}
		if _, err := json.Marshal(c); err != nil {
			t.Fatal(err)
		}
	})
}
