//go:build linux

package probe

import (
	"encoding/json"
	"errors"
	"syscall"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/assemble"
)

func FuzzReport(f *testing.F) {
	for _, source := range []string{knownInput, "no IR"} {
		written, exit := rawReport(f, source)
		f.Add(written, exit.Stdout, false)
		f.Add(written[:len(written)*2/3], "", true)
	}
	f.Fuzz(func(t *testing.T, written []byte, stdout string, crashed bool) {
		exit := &assemble.Exit{Stdout: stdout}
		if crashed {
			exit.Signal = syscall.SIGSEGV
		}
		c, err := assembled(written, exit, 64<<20)
		if err != nil {
			if crashed && !errors.As(err, new(backend.Refusal)) {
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
