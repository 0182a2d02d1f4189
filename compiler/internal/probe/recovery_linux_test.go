package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/build"
)

func TestHungServerIsReplaced(t *testing.T) {
	p := newProbe(t, testConfig(t))
	mustCapture(t, p, capture.OK)
	hung := p.current.server
	hung.silence = time.Second
	if err := hung.process.Process.Signal(unix.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	mustCapture(t, p, capture.OK)
	if hung.process.ProcessState == nil {
		t.Error("the hung server is still there")
	}
}

func TestLostChildIsRunAgainAndOnlyItsRequestFails(t *testing.T) {
	p := newProbe(t, testConfig(t))
	server, ended := startEndless(t, t.Context(), p)
	var killed []string
	for range maxAttempts {
		var children []string
		eventually(t, "a new child started", func() bool {
			children = childrenOf(server)
			return len(children) == 1 && !slices.Contains(killed, children[0])
		})
		killed = append(killed, children[0])
		pid, err := strconv.Atoi(filepath.Base(filepath.Dir(children[0])))
		if err != nil || unix.Kill(pid, unix.SIGKILL) != nil {
			t.Fatal("cannot kill ", children[0])
		}
		mustCapture(t, p, capture.OK)
	}
	if err := <-ended; !errors.Is(err, errChildKilled) {
		t.Errorf("got %v", err)
	}
}

func TestChildIsConfined(t *testing.T) {
	server, _ := startEndless(t, t.Context(), newProbe(t, testConfig(t)))
	filters := func(path string) (n int) {
		status, _ := os.ReadFile(path)
		_, rest, _ := strings.Cut(string(status), "Seccomp_filters:")
		_, _ = fmt.Sscan(rest, &n)
		return n
	}
	eventually(t, "the child has the sandbox's filter and its own", func() bool {
		return filters(childrenOf(server)[0]) == filters("/proc/self/status")+2
	})
}

func TestDecodedSizeIsBounded(t *testing.T) {
	whole, exit := rawReport(t, knownInput)
	c, err := assembled(whole, exit, 2*len(whole))
	if err != nil || c.Status != capture.TooLarge || c.Function("known").Stage(capture.Input) == nil {
		t.Errorf("%+v, %v", c, err)
	}
}

// TestBuilder is the other process of TestBuildsShareACache.
func TestBuilder(t *testing.T) {
	dir := os.Getenv("PROBE_TEST_BUILD_IN")
	if dir == "" {
		t.Skip("only a part of another test")
	}
	config := testConfig(t)
	config.CacheDir, config.Toolchain.CXX = dir, filepath.Join(dir, "c++")
	config.Progress = func(message string) {
		if strings.HasPrefix(message, "waiting") {
			_ = os.WriteFile(filepath.Join(dir, "waiting"), nil, 0o600)
		}
	}
	mustCapture(t, newProbe(t, config), capture.OK)
}

// The stand-in compiler waits for the test's word, and links by naming a real probe.
const standInCompiler = `#!/bin/sh
cd %q || exit 1
touch started
while [ ! -e go ]; do [ -e c++ ] || exit 1; sleep 0.02; done
case "$*" in
*--version*) ;;
*" -c "*) for last; do :; done; ln -s %q "$last" ;;
*) echo >> links; while [ "$1" != -o ]; do shift; done; ln -s %q "$2" ;;
esac
`

func TestBuildsShareACache(t *testing.T) {
	built, err := build.Obtain(t.Context(), testConfig(t).build())
	dir := t.TempDir()
	object := filepath.Join(dir, "empty.o")
	if err := errors.Join(err,
		exec.CommandContext(t.Context(), testConfig(t).Toolchain.CXX, "-xc++", "-c", os.DevNull, "-o", object).Run(),
		os.WriteFile(filepath.Join(dir, "c++"), fmt.Appendf(nil, standInCompiler, dir, object, built), 0o700),
	); err != nil {
		t.Fatal(err)
	}
	start := func(ctx context.Context, until string) *exec.Cmd {
		sign := filepath.Join(dir, until)
		_ = os.Remove(sign)
		cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestBuilder$")
		cmd.Env, cmd.Stdout = append(os.Environ(), "PROBE_TEST_BUILD_IN="+dir), new(strings.Builder)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, until, func() bool {
			_, err := os.Stat(sign)
			return err == nil
		})
		return cmd
	}
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	killed := start(ctx, "started")
	survivors := []*exec.Cmd{start(t.Context(), "waiting"), start(t.Context(), "waiting")}
	kill()
	_ = killed.Wait()
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range survivors {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, cmd.Stdout)
		}
	}
	links, _ := os.ReadFile(filepath.Join(dir, "links"))
	left, _ := filepath.Glob(filepath.Join(dir, "probe/*/*"))
	if len(links) != 1 || len(left) != 2 || filepath.Base(left[1]) != filepath.Base(built) {
		t.Errorf("%d links left %v", len(links), left)
	}
}
