package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

var x86 = []string{"-mtriple=x86_64"}

func testConfig(t *testing.T) Config {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return Config{llvm, filepath.Join(dir, "isel-explorer"), Limits{time.Minute, 2 << 30, 64 << 20}, func(string) {}}
}

func newProbe(t *testing.T, config Config) *Probe {
	p := New(config)
	t.Cleanup(p.Close)
	return p
}

func mustCapture(t *testing.T, p *Probe, want capture.Status) *capture.Capture {
	t.Helper()
	c, err := p.Capture(t.Context(), []byte(knownInput), x86)
	if err != nil || c.Status != want {
		t.Fatalf("%+v, %v; want %s", c, err, want)
	}
	return c
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

// childrenOf returns the processes that a server has started and not reaped.
func childrenOf(s *server) []string {
	var children []string
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", s.process.Process.Pid)) {
			children = append(children, path)
		}
	}
	return children
}

// startEndless returns once a child is busy for longer than any test runs.
func startEndless(t *testing.T, ctx context.Context, p *Probe) (*server, <-chan error) {
	mustCapture(t, p, capture.OK)
	server := p.current.server
	result := make(chan error, 1)
	go func() {
		const endless = `module asm ".rept 9999; .rept 9999; .rept 9999; .endr; .endr; .endr"`
		_, err := p.Capture(ctx, []byte(strings.ReplaceAll(endless, "; ", `\0A`)), x86)
		result <- err
	}()
	eventually(t, "the child started", func() bool { return len(childrenOf(server)) == 1 })
	return server, result
}

func TestCancellingKillsTheChild(t *testing.T) {
	p := newProbe(t, testConfig(t))
	ctx, cancel := context.WithCancel(t.Context())
	server, ended := startEndless(t, ctx, p)
	mustCapture(t, p, capture.OK) // A busy child holds up nobody.
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left := childrenOf(server); left != nil {
		t.Errorf("%v still run", left)
	}
}

func TestServerAndChildEndWithTheSocket(t *testing.T) {
	p := newProbe(t, testConfig(t))
	server, _ := startEndless(t, t.Context(), p)
	processes := append(childrenOf(server), fmt.Sprintf("/proc/%d/status", server.process.Process.Pid))
	server.control.Close()
	for _, path := range processes {
		eventually(t, path+" ended", func() bool {
			status, err := os.ReadFile(path)
			return err != nil || strings.Contains(string(status), "zombie")
		})
	}
}

func TestDeadServerIsReplaced(t *testing.T) {
	p := newProbe(t, testConfig(t))
	mustCapture(t, p, capture.OK)
	if err := p.current.server.process.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	mustCapture(t, p, capture.OK)
}

func TestOutputLimitKeepsTheStagesBeforeIt(t *testing.T) {
	config := testConfig(t)
	config.Limits.Output = 8000
	c := mustCapture(t, newProbe(t, config), capture.TooLarge)
	if c.Function("known").Stage(capture.Input) == nil {
		t.Error("the input is lost")
	}
}

func TestReportCutAnywhereDecodes(t *testing.T) {
	config := testConfig(t)
	out, err := newProbe(t, config).run(t.Context(), job{kind: "compile", stdin: []byte(knownInput), flags: x86, limits: config.Limits})
	if err != nil {
		t.Fatal(err)
	}
	whole, stages := out.report, 0
	for size := 0; size <= len(whole); size += 7 {
		out.report = whole[:size]
		c, err := decodeCapture(out, config.Limits)
		if err != nil {
			t.Fatalf("at %d bytes: %v", size, err)
		}
		if packed, err := decodePacked(out, config.Limits); err != nil || !reflect.DeepEqual(packed.Unpacked(), c) {
			t.Fatalf("at %d bytes the packed Capture is another: %v", size, err)
		}
		if f := c.Function("known"); f != nil {
			if len(f.Stages) < stages {
				t.Fatalf("at %d bytes a stage is lost", size)
			}
			stages = len(f.Stages)
		}
	}
	if stages < 50 {
		t.Errorf("only %d stages", stages)
	}
	out.report = []byte{tagDAG, 0, 0}
	if _, err := decodeCapture(out, config.Limits); err == nil {
		t.Error("a DAG outside any block is no error")
	}
}

func TestBuildOutlivesACancelledRequest(t *testing.T) {
	config := testConfig(t)
	built, err := obtain(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	// The test plays another process, which holds the lock while it builds.
	relative, _ := filepath.Rel(config.CacheDir, built)
	config.CacheDir = t.TempDir()
	program := filepath.Join(config.CacheDir, relative)
	if err := os.MkdirAll(filepath.Dir(program), 0o700); err != nil {
		t.Fatal(err)
	}
	lock := flock.New(filepath.Join(filepath.Dir(program), "lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var messages []string
	config.Progress = func(message string) {
		messages = append(messages, message)
		cancel()
	}
	p := newProbe(t, config)
	if _, err := p.Capture(ctx, nil, x86); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if err := errors.Join(os.Symlink(built, program), lock.Close()); err != nil {
		t.Fatal(err)
	}
	mustCapture(t, p, capture.OK)
	if want := []string{"waiting for another process to build the probe", ""}; !slices.Equal(messages, want) {
		t.Errorf("progress %q, want %q", messages, want)
	}
}

func TestFailedBuildLeavesNoProbe(t *testing.T) {
	config := testConfig(t)
	config.CacheDir, config.Toolchain.CXX = t.TempDir(), "false"
	if _, err := newProbe(t, config).Capture(t.Context(), nil, x86); err == nil || !strings.Contains(err.Error(), "false: exit status 1") {
		t.Errorf("got %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(config.CacheDir, "probe/*/*")); len(left) != 2 || !strings.HasPrefix(filepath.Base(left[0]), "failed-") {
		t.Errorf("left %v", left)
	}
	if selfCheck(t.Context(), "true") == nil {
		t.Error("a program that is no probe passed the check")
	}
}

func TestRebuiltLibraryChangesTheIdentity(t *testing.T) {
	llvm := toolchain.Toolchain{Prefix: t.TempDir()}
	library := filepath.Join(llvm.Prefix, "lib", "libLLVMCodeGen.a")
	if err := errors.Join(os.Mkdir(filepath.Dir(library), 0o700), os.WriteFile(library, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	before, err1 := identity(llvm)
	again, err2 := identity(llvm)
	err3 := os.Chtimes(library, time.Time{}, time.Now().Add(time.Hour))
	after, err4 := identity(llvm)
	if err := errors.Join(err1, err2, err3, err4); err != nil || before != again || before == after {
		t.Errorf("%s, %s, then %s: %v", before, again, after, err)
	}
}
