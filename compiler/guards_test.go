package compiler_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func refusalOf(t *testing.T, flags string) string {
	// Flags are judged before the LLVM is chosen, so nothing runs.
	_, err := shared(t).Capture(t.Context(), request("none", "", flags))
	if refused, ok := errors.AsType[*compiler.RefusedError](err); ok && !strings.Contains(refused.Reason, "not on offer") {
		return refused.Reason
	}
	return ""
}

func TestFlagsThatReachOutsideAreRefusedByName(t *testing.T) {
	for _, flags := range []string{
		"-o=x", "--o x", "---o x", "-I x", "-Ix", "--load=x.so", "-load-pass-plugin x.so", "-x86-lvi-load-opt-plugin=x",
		"-time-trace", "-save-stats", "-ir-dump-directory=x", "-exec-on-ir-change=x", "-x86-lvi-load-dot",
		"-view-isel-dags", "-view-edge-bundles", "-fs-viewbfi-after", "-dot-cfg-dir=x", "-pgo-view-counts=graph",
		"-print-changed=diff", "--print-changed=cdiff-quiet", "-print-changed=dot-cfg", "-print-on-crash-path=x",
		"-basic-block-sections=x", "-basic-block-sections x", "-regalloc-evict-interactive-channel-base=x",
		"-passes=function(dot-cfg)", "-p view-cfg", "-run-pass=greedy,dot-machine-cfg", "-use-ctx-profile=x",
	} {
		name := regexp.MustCompile(`-\w[\w-]*`).FindString(flags)
		if got := refusalOf(t, "-O2 "+flags); !strings.Contains(got, name) {
			t.Errorf("%s: the refusal is %q", flags, got)
		}
	}
	for _, flags := range []string{
		"-print-changed", "-print-changed=quiet", "-basic-block-sections all", "-split-dwarf-file=a.dwo", "-dwarf-directory=0",
		"-filetype=null", "-disable-sched-critical-path", "-output-asm-variant=1", "-mattr -dotprod", "-mattr=-dot1-insts", "-x86-slh-loads", "-passes=machine-cp",
	} {
		if got := refusalOf(t, flags); got != "" {
			t.Errorf("%s: %s", flags, got)
		}
	}
}

func TestEveryFlagThatLLCSaysTakesAFileIsRefused(t *testing.T) {
	takesFile := regexp.MustCompile(`(?im)^ +(-[\w-]+)=<[^>]*(?:filename|file name|path|directory)[^>]*>`)
	for _, toolchain := range shared(t).Toolchains() {
		help, err := exec.CommandContext(t.Context(), toolchain.Path, "--help-hidden").Output()
		options := takesFile.FindAllSubmatch(help, -1)
		if err != nil || len(options) < 10 {
			t.Fatalf("%d options: %v", len(options), err)
		}
		for _, option := range options {
			if refusalOf(t, string(option[1])+"=x") == "" {
				t.Errorf("LLVM %s: %s is allowed", toolchain.Name, option[1])
			}
		}
	}
}

func TestAssemblyIncludesRevealNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "present"), []byte("hidden:\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, form := range []string{`module asm "%s \22%s\22"`, `define void @f() { call void asm "%s \22%s\22", ""() ret void }`} {
			for _, directive := range []string{".include", ".incbin"} {
				said := func(name string) string {
					source := fmt.Sprintf(form, directive, filepath.Join(dir, name))
					c := captured(t, shared(t), request(llvm, source, "-mtriple=x86_64"), capture.Failed)
					return strings.ReplaceAll(fmt.Sprint(c.Failure.Message, c.Failure.Line, c.Diagnostics, c.Stderr, c.Asm), name, "NAME")
				}
				if present, missing := said("present"), said("missing"); present != missing {
					t.Errorf("with a file:\n%s\nwithout:\n%s", present, missing)
				}
			}
		}
	})
}

func TestDeepNestingIsNamed(t *testing.T) {
	nest := func(open, core, end string) string {
		return strings.Repeat(open, 200_000) + core + strings.Repeat(end, 200_000)
	}
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, source := range []string{
			"@g = external global " + nest("{", "i8", "}"),
			"@g = global i64 " + nest("add (i64 1, i64 ", "1", ")"),
			"!0 = " + nest("!{", "", "}"),
		} {
			c := captured(t, shared(t), request(llvm, source, "-mtriple=x86_64"), capture.TooLarge)
			if !strings.Contains(c.Failure.Message, "too deeply") {
				t.Errorf("%.30s: %+v", source, c.Failure)
			}
		}
	})
}

func TestSourceSizeIsAnOption(t *testing.T) {
	c := ownCompiler(t, compiler.Options{SourceSize: 1 << 19})
	captured(t, c, request("", strings.Repeat(" ", 1<<19), ""), capture.OK)
	_, err := c.Capture(t.Context(), request("", strings.Repeat(" ", 1<<19+1), ""))
	if refused, ok := errors.AsType[*compiler.RefusedError](err); !ok || !refused.TooLarge || !strings.Contains(refused.Reason, "0.5 MB") {
		t.Errorf("got %v", err)
	}
}

func TestFloodIsTurnedAwayAndOthersAreServed(t *testing.T) {
	c := ownCompiler(t, compiler.Options{Workers: 2})
	flood, stop := context.WithCancel(compiler.WithClient(t.Context(), "flood"))
	defer stop()
	const requests = 2 + 32 + 1
	results := make(chan error, requests)
	for i := range requests {
		go func() {
			_, err := c.Capture(flood, request("", fmt.Sprintf("%s; %d", slowSource(), i), "-mtriple=amdgcn"))
			results <- err
		}()
	}
	if err := <-results; !errors.Is(err, compiler.ErrBusy) {
		t.Fatalf("got %v", err)
	}
	if _, err := c.Subtarget(flood, request("", "", "")); !errors.Is(err, compiler.ErrBusy) {
		t.Errorf("Subtarget got %v", err)
	}
	captured(t, c, request("", mixedSource, "-mtriple=x86_64"), capture.OK)
	stop()
	for range requests - 1 {
		if err := <-results; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
