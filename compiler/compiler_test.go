package compiler_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func TestWrongRequestsAreRefused(t *testing.T) {
	for want, r := range map[string]compiler.Request{
		"choose from 22, 19":   request("7", "", ""),
		"not on offer":         request("/usr/bin/llc", "", ""),
		"16 MB":                {Source: make([]byte, 16<<20+1)},
		"-filetype=obj":        request("", "", "--filetype obj"),
		`"other.ll"`:           request("", "", "-global-isel other.ll"),
		"-o writes":            request("", "", "-o out.s"),
		"-pass-remarks-output": request("", "", "-pass-remarks-output=remarks.yaml"),
		"@flags":               request("", "", "@flags"),
		"NUL":                  request("", "", "-O2\x00-O3"),
	} {
		_, err := shared(t).Capture(t.Context(), r)
		if refused, ok := errors.AsType[*compiler.RefusedError](err); !ok || !strings.Contains(refused.Reason, want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestWithoutLLVMEachCompileSaysWhatToInstall(t *testing.T) {
	t.Setenv(toolchain.SearchPathVariable, t.TempDir())
	if _, err := compiler.New(compiler.Options{LLVM: []string{"22"}}); err == nil {
		t.Error("a missing LLVM that was asked for must be an error")
	}
	c, err := compiler.New(compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Capture(t.Context(), compiler.Request{}); err == nil || !strings.Contains(err.Error(), "apt-get install llvm-22-dev") {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentRequestsShareAndNeverCross(t *testing.T) {
	c := ownCompiler(t, compiler.Options{})
	const distinct = 4
	results := make([]*capture.Capture, 3*distinct)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			var err error
			results[i], err = c.Capture(t.Context(), request("", fmt.Sprintf("define void @f%d() { ret void }", i%distinct), "-mtriple=x86_64"))
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for i, got := range results {
		if got == nil || got != results[i%distinct] || !strings.Contains(got.Asm, fmt.Sprintf("f%d:", i%distinct)) {
			t.Errorf("request %d got %+v", i, got)
		}
	}
}

func TestOptionsDoNotOutliveTheirCompile(t *testing.T) {
	c := ownCompiler(t, compiler.Options{})
	for _, allocator := range []string{"greedy", "basic", "fast"} {
		r := request("22", mixedSource, "-mtriple=amdgcn -mcpu=gfx900 -vgpr-regalloc="+allocator)
		if captured(t, c, r, capture.OK).Asm != llcOutput(t, r) {
			t.Errorf("%s differs from llc", allocator)
		}
	}
}

func TestCapturesAreTheSameInEveryProcess(t *testing.T) {
	source := mixedSource + "define void @v(ptr %p) {\n call void asm \"nop\", \"\"(), !srcloc !0\n %x = va_arg ptr %p, i32\n ret void\n}\n!0 = !{i64 1}"
	r := request("22", source, "-mtriple=x86_64-linux")
	a, b := captured(t, shared(t), r, capture.OK), captured(t, ownCompiler(t, compiler.Options{}), r, capture.OK)
	if !reflect.DeepEqual(a, b) {
		t.Errorf("two compiles differ; one starts from\n%s", textOf(t, a, "v", capture.Initial))
	}
}

func TestCancelledAndClosedCompilesAreErrors(t *testing.T) {
	c := ownCompiler(t, compiler.Options{})
	captured(t, c, request("", "", ""), capture.OK)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.Capture(ctx, request("", slowSource(), "-mtriple=amdgcn")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	captured(t, c, request("", mixedSource, "-mtriple=x86_64"), capture.OK)
	_ = c.Close()
	if _, err := c.Capture(t.Context(), request("", mixedSource, "-mtriple=aarch64")); err == nil {
		t.Error("a closed Compiler compiled")
	}
}
