package compiler_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

const addSource = "define i32 @f(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// replaceFile writes a file in a tree, and never through a link into the real LLVM.
func replaceFile(t *testing.T, path string, content []byte) {
	t.Helper()
	longAgo := time.Now().Add(-time.Hour) // so that a new tree counts as settled
	must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+"~", content, 0o700), os.Chtimes(path+"~", longAgo, longAgo), os.Rename(path+"~", path))
}

// ownTree mirrors LLVM 22 as `ninja llc llvm-config` would leave it: without disassemblers.
func ownTree(t *testing.T) string {
	t.Helper()
	from, tree := resolved(t, "22").Prefix, t.TempDir()
	for _, program := range []string{"bin/llc", "bin/llvm-config"} { // Copies, for each finds its tree by its own path.
		replaceFile(t, filepath.Join(tree, program), []byte(readText(t, filepath.Join(from, program))))
	}
	libraries, err := os.ReadDir(filepath.Join(from, "lib"))
	must(t, err, os.Mkdir(filepath.Join(tree, "lib"), 0o700), os.Symlink(filepath.Join(from, "include"), filepath.Join(tree, "include")))
	for _, library := range libraries {
		if name := library.Name(); name != "libLLVMX86Disassembler.a" && name != "libLLVMAMDGPUDisassembler.a" {
			must(t, os.Symlink(filepath.Join(from, "lib", name), filepath.Join(tree, "lib", name)))
		}
	}
	return tree
}

// brokenNewerTree claims to be LLVM 23, and has headers that the probe does not compile with.
func brokenNewerTree(t *testing.T) string {
	t.Helper()
	tree := ownTree(t)
	must(t, os.Remove(filepath.Join(tree, "include")))
	replaceFile(t, filepath.Join(tree, "include/llvm/Config/llvm-config.h"), []byte("#define LLVM_VERSION_STRING \"23.0.0git\"\n"))
	return tree
}

type progressLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (p *progressLog) add(_, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.WriteString(message + "\n")
}

// take returns the messages since the last call.
func (p *progressLog) take() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.text.Reset()
	return p.text.String()
}

func TestFailedProbeFallsBackToLLCAndIsRemembered(t *testing.T) {
	tree := brokenNewerTree(t)
	var progress progressLog
	options := compiler.Options{CacheDir: t.TempDir(), Progress: progress.add}
	for i, wantBuild := range []bool{true, false, true} {
		if i == 2 {
			replaceFile(t, filepath.Join(tree, "lib/libLLVMNew.a"), nil)
		}
		got := captured(t, compilerFor(t, options, tree), request("", addSource, "-mtriple=x86_64"), capture.OK)
		if note := noDAGsNote(t, got); !strings.Contains(note, "could not be built") || !strings.Contains(note, "error: ") || !strings.Contains(note, "LLVM 19 to 22") {
			t.Errorf("the note is %q", note)
		}
		stageOf(t, got, "f", "finalize-isel")
		if messages := progress.take(); strings.Contains(messages, "compiling") != wantBuild {
			t.Errorf("command %d: progress %q", i, messages)
		}
	}
}

func TestRebuiltTreeIsRelinked(t *testing.T) {
	tree, cache := ownTree(t), t.TempDir()
	// The usual cache's objects spare all but the first run of this test a compile.
	home, err := os.UserCacheDir()
	objects := filepath.Join(home, "isel-explorer", "objects")
	must(t, err, os.MkdirAll(objects, 0o700), os.Symlink(objects, filepath.Join(cache, "objects")))
	var progress progressLog
	rebuilt := make(chan string, 8)
	c := compilerFor(t, compiler.Options{CacheDir: cache, Progress: progress.add, Rebuilt: func(llvm string) { rebuilt <- llvm }}, tree)
	r := request("", addSource, "-mtriple=x86_64")
	if got := captured(t, c, r, capture.OK); got.Origin != capture.FromProbe || !strings.Contains(got.Asm, "Begin function") {
		t.Fatalf("got %+v", got.Diagnostics)
	}
	progress.take()

	printer := filepath.Join(tree, "lib/libLLVMAsmPrinter.a")
	replaceFile(t, printer, bytes.ReplaceAll([]byte(readText(t, printer)), []byte("-- Begin function "), []byte("-- Begin FUNCTION ")))
	select {
	case name := <-rebuilt:
		if messages := progress.take(); name != "22" || !strings.Contains(messages, "linking") || strings.Contains(messages, "compiling") {
			t.Errorf("%s was rebuilt with the progress %q", name, messages)
		}
	case <-time.After(5 * time.Minute):
		t.Fatal("the rebuild went unnoticed")
	}
	if got := captured(t, c, r, capture.OK); !strings.Contains(got.Asm, "Begin FUNCTION") {
		t.Errorf("the old LLVM answered:\n%s", got.Asm)
	}

	// A compile notices by itself, here that only shared libraries are left.
	must(t, os.Remove(filepath.Join(tree, "lib/libLLVMSelectionDAG.a")))
	if note := noDAGsNote(t, captured(t, c, r, capture.OK)); !strings.Contains(note, "static libraries") {
		t.Errorf("the note is %q", note)
	}
}

func TestForeignTreeAgainstAPackagedOne(t *testing.T) {
	data := os.Getenv("XDG_DATA_HOME")
	if data == "" {
		data = filepath.Join(os.Getenv("HOME"), ".local", "share")
	}
	tree := filepath.Join(data, "isel-explorer", "test-llvm-21")
	if _, err := os.Stat(tree); err != nil {
		t.Skipf("no foreign tree; with micromamba, mamba or conda on PATH, `scripts/setup.sh test-llvm-21` installs one: %v", err)
	}
	c := compilerFor(t, compiler.Options{}, tree, "22")
	r := request(tree, example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti")
	theirs := captured(t, c, r, capture.OK)
	want, err := runPackagedLLC(t.Context(), filepath.Join(tree, "bin/llc"), t.TempDir(), litRun{RunLine: lit.RunLine{Flags: r.Flags}, source: r.Source})
	if err != nil || theirs.Origin != capture.FromProbe || !strings.HasPrefix(theirs.LLVM, "21.") || want.disagreement(theirs) != "" {
		t.Fatal(err, theirs.LLVM, theirs.Diagnostics, want.disagreement(theirs))
	}
	r.LLVM = "22"
	report := compare.Captures(theirs, captured(t, c, r, capture.OK), compare.Options{})
	if report.First != capture.Initial {
		t.Errorf("the first difference is %q", report.First)
	}
}
