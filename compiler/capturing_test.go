package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func TestWhatDoesNotFitKeepsItsAssembly(t *testing.T) {
	llvm, err := toolchain.Resolve("22")
	dir, _ := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	p := probe.New(probe.Config{
		Toolchain: llvm, CacheDir: filepath.Join(dir, "isel-explorer"), Progress: func(string) {},
		Limits: backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 256 << 10},
	})
	defer p.Close()
	job := backend.Job{Flags: []string{"-mtriple=amdgcn", "-mcpu=gfx900"}}
	for i := range 30 {
		job.Source = fmt.Appendf(job.Source, "define i32 @f%d(i32 %%a, i32 %%b) {\n%%r = udiv i32 %%a, %%b\nret i32 %%r\n}\n", i)
	}
	got, isRepeatable, err := captureWithinLimits(t.Context(), p, job)
	if err != nil || got.Status != capture.OK || !isRepeatable {
		t.Fatal(got.Failure, err)
	}
	lost := got.Lacking(capture.Wanted{}, false)
	if len(lost) == 0 || len(lost) == 30 || got.Functions[0].Stage(capture.Selected) == nil {
		t.Fatalf("%d functions have only their assembly", len(lost))
	}
	for _, f := range got.Functions {
		if !strings.Contains(f.Assembly(), "v_mul_hi_u32") || !strings.Contains(got.Asm, f.Assembly()) {
			t.Errorf("@%s has the assembly %q", f.Name, f.Assembly())
		}
	}
	note := got.Diagnostics[len(got.Diagnostics)-1]
	if note.Kind != capture.DidNotFit || !strings.HasPrefix(note.Message, fmt.Sprint(len(lost), " functions")) || !strings.Contains(note.Message, "@"+lost[0]) {
		t.Errorf("%+v", note)
	}
}
