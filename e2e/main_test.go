// Package e2e drives the built binary with Chromium.
package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/isel-explorer/isel-explorer/compiler"
)

var (
	binary  string
	browser context.Context
)

func TestMain(m *testing.M) {
	if err := setUpAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func setUpAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "explorer-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "explorer")
	ctx := context.Background()
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "../cmd/explorer").CombinedOutput(); err != nil {
		return fmt.Errorf("building the explorer: %w\n%s", err, out)
	}
	// Building a probe takes longer than a test waits for a page.
	for _, llvm := range []string{"22", "19"} {
		if out, err := exec.CommandContext(ctx, binary, "show", "-llvm", llvm, example("fma-f16.ll")).CombinedOutput(); err != nil {
			return fmt.Errorf("running LLVM %s: %w\n%s", llvm, err, out)
		}
	}

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	// The headless shell is Chromium without the browser's own windows, which cost more than most tests do.
	if shell, err := exec.LookPath("chromium-headless-shell"); err == nil {
		options = append(options, chromedp.ExecPath(shell))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root with it
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	defer stopAllocator()
	browser, _ = chromedp.NewContext(ctx)
	if err := chromedp.Do(browser); err != nil {
		return fmt.Errorf("starting Chromium, which `make test` installs: %w", err)
	}
	defer func() { _ = chromedp.Cancel(browser) }()
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}

func example(name string) string { return filepath.Join("..", "web", "internal", "examples", name) }

func report(name string) string { return filepath.Join("..", "compiler", "testdata", "reports", name) }

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type server struct {
	url string
	cmd *exec.Cmd
}

// serve starts the explorer on a free port, unless args name one.
func serve(t testing.TB, args ...string) *server {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, append([]string{"serve", "-addr", "127.0.0.1:0", "-data", t.TempDir()}, args...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s := &server{cmd: cmd}
	t.Cleanup(s.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the server printed no URL: %v", err)
	}
	s.url = strings.TrimSpace(line)
	return s
}

func (s *server) addr() string { return strings.Trim(strings.TrimPrefix(s.url, "http://"), "/") }

func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// llvmProgram returns the path of a program of the default LLVM.
func llvmProgram(t testing.TB, name string) string {
	t.Helper()
	c, err := compiler.New(compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	return filepath.Join(filepath.Dir(c.Toolchains()[0].Path), name)
}
