package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const twoFunctions = `
define half @fma(half %a, half %b, half %c) {
  %r = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %r
}
define i32 @bits(i32 %a, i32 %b) {
  %n = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %r = mul i32 %n, %b
  ret i32 %r
}`

// A scan hides a batch that dies by compiling again, so this checks that none does.
func TestBatchGivesEachCompilesAssembly(t *testing.T) {
	p := newProbe(t, testConfig(t))
	for flags, changes := range map[string][]string{
		"-mtriple=amdgcn -mcpu=gfx1100":                     {"-real-true16", "-gfx11", "+dot1-insts", "+gfx12", "+xnack"},
		"-mtriple=amdgcn -mcpu=fiji -vgpr-regalloc=basic":   {"gfx1100", "tahiti", "gfx900", "fiji"},
		"-mtriple=amdgcn -mcpu=gfx1100 -global-isel":        {"+xnack", "-gfx11", "+gfx12"},
		"-mtriple=x86_64 -mattr=+lzcnt":                     {"-lzcnt", "+avx512fp16", "+f16c"},
		"-mtriple=aarch64 -O0":                              {"+fullfp16", "+cssc", "+sve"},
		"-mtriple=riscv64 -mattr=+d -verify-machineinstrs ": {"+zbb", "+zfh", "+m"},
	} {
		flags := strings.Fields(flags)
		results, err := p.Batch(t.Context(), []byte(twoFunctions), flags, changes)
		if err != nil || len(results) != len(changes) || slices.Contains(results, nil) {
			t.Fatalf("%q: %v, %v", flags, results, err)
		}
		for i, got := range results {
			flag := "-mcpu=" + changes[i]
			if strings.ContainsAny(changes[i][:1], "+-") {
				flag = "-mattr=" + changes[i]
			}
			want, err := p.Capture(t.Context(), []byte(twoFunctions), append(slices.Clip(flags), flag))
			if err != nil {
				t.Fatal(err)
			}
			if got.Status != want.Status || got.Asm != want.Asm {
				t.Errorf("%q %s: %s\n%s\nwant %s\n%s", flags, flag, got.Status, got.Asm, want.Status, want.Asm)
			}
		}
	}
}

func slowDivisions() []byte {
	text := "define <256 x i64> @slow(<256 x i64> %v0, <256 x i64> %d) {\n"
	for i := range 200 {
		text += fmt.Sprintf("  %%v%d = sdiv <256 x i64> %%d, %%v%d\n", i+1, i)
	}
	return []byte(text + "  ret <256 x i64> %v200\n}\n")
}

func TestBatchEndsAtACompileThatHangs(t *testing.T) {
	config := testConfig(t)
	config.Limits.Time = 100 * time.Millisecond
	results, err := newProbe(t, config).Batch(t.Context(), slowDivisions(), []string{"-mtriple=amdgcn"}, []string{"fiji", "gfx900"})
	if err != nil || len(results) != 1 || results[0] == nil || results[0].Status != capture.Timeout {
		t.Fatalf("%+v, %v", results, err)
	}
}

func TestBatchHasTheLowestPriorityAndEndsWhenCancelled(t *testing.T) {
	p := newProbe(t, testConfig(t))
	l, err := p.running(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := p.Batch(ctx, slowDivisions(), []string{"-mtriple=amdgcn"}, []string{"fiji"})
		ended <- err
	}()
	eventually(t, "a child has niceness 19", func() bool {
		return slices.ContainsFunc(childrenOf(l.server), func(status string) bool {
			stat, err := os.ReadFile(filepath.Join(filepath.Dir(status), "stat"))
			return err == nil && strings.Fields(string(stat))[18] == "19"
		})
	})
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	eventually(t, "the child is gone", func() bool { return len(childrenOf(l.server)) == 0 })
}
