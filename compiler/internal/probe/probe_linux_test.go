package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/assemble"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/build"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

var x86 = []string{"-mtriple=x86_64"}

func testConfig(t testing.TB) Config {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return Config{llvm, filepath.Join(dir, "isel-explorer"), backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 64 << 20}, func(string) {}}
}

func newProbe(t testing.TB, config Config) *Probe {
	p := New(config)
	t.Cleanup(p.Close)
	return p
}

// Capture compiles with every function wanted.
func (p *Probe) Capture(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
	return p.CaptureJob(ctx, backend.Job{Source: source, Flags: flags})
}

func (p *Probe) CaptureJob(ctx context.Context, j backend.Job) (*capture.Capture, error) {
	result, err := p.Run(ctx, j)
	if err != nil {
		return nil, err
	}
	return result.Capture, nil
}

func (p *Probe) Batch(ctx context.Context, source []byte, flags, changes []string) ([]*capture.Capture, error) {
	result, err := p.Run(ctx, backend.Job{Source: source, Flags: flags, Wanted: capture.Only(), Background: true, Batch: changes})
	if err != nil {
		return nil, err
	}
	return result.Batch, nil
}

// rawReport returns the report of a compile as the child wrote it.
func rawReport(t testing.TB, source string) (written []byte, exit *assemble.Exit) {
	config := testConfig(t)
	l, err := newProbe(t, config).running(t.Context())
	if err == nil {
		exit, err = l.server.run(t.Context(), child{[]byte(source), requestFor(backend.Job{Flags: x86}, config.Limits), config.Limits, func(from io.Reader, _ io.ReaderAt) bool {
			written, _ = io.ReadAll(from)
			return true
		}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return written, exit
}

func assembled(written []byte, exit *assemble.Exit, stagesLimit int) (*capture.Capture, error) {
	a := assemble.New(backend.Job{}, "22", backend.Limits{Memory: 4 * int64(stagesLimit)})
	a.Read(bytes.NewReader(written), strings.NewReader(exit.Stdout))
	result, err := a.Finish(exit)
	if err != nil {
		return nil, err
	}
	return result.Capture, nil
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
	whole, exit := rawReport(t, knownInput)
	stages := 0
	for size := 0; size <= len(whole); size += 7 {
		c, err := assembled(whole[:size], exit, 64<<20)
		if err != nil {
			t.Fatalf("at %d bytes: %v", size, err)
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
	if _, err := assembled([]byte{'D', 0, 0}, exit, 64<<20); err == nil {
		t.Error("a DAG outside any block is no error")
	}
}

func TestBuildOutlivesACancelledRequest(t *testing.T) {
	config := testConfig(t)
	built, err := build.Obtain(t.Context(), config.build())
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
	if selfCheck(t.Context(), "true", nil) == nil {
		t.Error("a program that is no probe passed the check")
	}
}
