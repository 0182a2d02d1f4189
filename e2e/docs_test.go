package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	pages, _ := filepath.Glob("../docs/*.md")
	internals, _ := filepath.Glob("../docs/internals/*.md")
	texts := map[string]string{}
	for _, page := range slices.Concat(pages, internals, []string{"../README.md", "../CHANGELOG.md"}) {
		texts[page] = readFile(t, page)
	}
	return texts
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// Those that end, and need no LLVM tree of the reader's.
	runnable = regexp.MustCompile(`(?m)^((bin/)?explorer (show|diff|export|why|pressure|scan|schedule|reduce|suite|doctor)|curl)\b[^~\n]*$`)
	// Those that exit with 1 for a difference.
	comparing = regexp.MustCompile(`explorer (diff|suite)`)
	makeGoal  = regexp.MustCompile("(?m)(?:^|`)make ([a-z][a-z-]*)")
)

func TestTheManualsCommandsRun(t *testing.T) {
	dir, s := t.TempDir(), serve(t)
	err := errors.Join(
		os.CopyFS(dir, os.DirFS(example(""))), os.CopyFS(dir, os.DirFS(report(""))),
		os.CopyFS(filepath.Join(dir, "web/internal/examples"), os.DirFS(example(""))),
		os.CopyFS(filepath.Join(dir, "compiler/testdata"), os.DirFS(report(".."))),
		os.Link(filepath.Join(dir, "fma-f16.ll"), filepath.Join(dir, "test.ll")),
		os.MkdirAll(filepath.Join(dir, "llvm/test/CodeGen/AMDGPU"), 0o700),
		os.Link(filepath.Join(dir, "fma-f16.ll"), filepath.Join(dir, "llvm/test/CodeGen/AMDGPU/fma-f16.ll")),
		os.Symlink(filepath.Dir(binary), filepath.Join(dir, "bin")),
	)
	if err != nil {
		t.Fatal(err)
	}
	ran, makefile := 0, readFile(t, "../Makefile")
	for page, text := range manual(t) {
		for _, goal := range makeGoal.FindAllStringSubmatch(text, -1) {
			if named := strings.Contains(goal[0], "`") || strings.Contains(text, "```sh\n"+goal[0]); named && !strings.Contains(makefile, "\n"+goal[1]+":") {
				t.Errorf("%s: there is no `make %s`", page, goal[1])
			}
		}
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for _, line := range runnable.FindAllString(block[1], -1) {
				command := strings.NewReplacer("http://127.0.0.1:8742/", s.url, "curl -s", "curl -sf").Replace(line)
				shell := exec.CommandContext(t.Context(), "sh", "-c", command)
				shell.Dir, shell.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
				out, err := shell.CombinedOutput()
				if differs := shell.ProcessState.ExitCode() == 1 && comparing.MatchString(line); err != nil && !differs {
					t.Errorf("%s: %s: %v\n%.1000s", page, line, err, out)
				}
				ran++
			}
		}
	}
	if ran < 10 {
		t.Errorf("only %d commands were found", ran)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^#+ (.*)`)
	for page, text := range manual(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			content, err := os.ReadFile(target)
			found := link[2] == ""
			for _, h := range heading.FindAllStringSubmatch(string(content), -1) {
				found = found || strings.NewReplacer(" ", "-", ":", "").Replace(strings.ToLower(h[1])) == link[2]
			}
			if err != nil || !found {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
