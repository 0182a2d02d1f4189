package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func outputIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

// doesTheMainJob runs an installed explorer from an empty folder, and edits in the editor that the selector matches.
func doesTheMainJob(t *testing.T, program, editor string) {
	source := readFile(t, example("fdiv-denormals.ll"))
	file := writeFile(t, "test.ll", source)
	t.Chdir(t.TempDir())
	built := binary
	binary = program
	defer func() { binary = built }()

	if got := outputIn(t, ".", program, "show", "-stage", "legalized", "-format", "svg", file); !strings.Contains(got, "<svg") || !strings.Contains(got, "S_SETREG_B32") {
		t.Errorf("show drew:\n%.2000s", got)
	}
	p := visit(t, serve(t, file).url)
	p.until(script(`document.querySelector(%s)?.checkVisibility()`, editor))
	p.stage("legalized")
	p.sees(".node", "S_SETREG_B32")
	p.fill("IR", strings.ReplaceAll(source, "preserve-sign", "ieee"))
	p.sees(diffRegion+" .removed", "S_SETREG_B32")
	p.lacks(".node:not(.removed)", "S_SETREG_B32")
	p.sees(".node", "DIV_FIXUP")
}

func TestGoInstallFromACleanCopy(t *testing.T) {
	if _, err := os.Stat("../.git"); err != nil {
		t.Skip("only git knows which files are tracked")
	}
	clone, bin := t.TempDir(), t.TempDir()
	// The work tree's text of all that git tracks or would add.
	for name := range strings.SplitSeq(outputIn(t, "..", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		text, err := os.ReadFile(filepath.Join("..", name))
		if name == "" || os.IsNotExist(err) {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(clone, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	outputIn(t, clone, "env", "GOBIN="+bin, "go", "install", "./cmd/explorer")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	doesTheMainJob(t, filepath.Join(bin, "explorer"), "textarea#source")
}

func TestTheArchiveRunsElsewhere(t *testing.T) {
	if _, err := os.Stat("../static/bundle/editor.js"); err != nil {
		t.Skip("the editor is not bundled; `make test` does that first")
	}
	elsewhere := t.TempDir()
	archive := strings.TrimSpace(outputIn(t, "..", "scripts/dist.sh", t.TempDir()))
	outputIn(t, elsewhere, "tar", "-xzf", archive)
	root := filepath.Join(elsewhere, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))
	for _, pattern := range []string{
		"LICENSE", "README.md", "docs/install.md", "docs/images/lineage.png", "licenses/README.md", "licenses/go/LICENSE",
		"licenses/github.com/goccy/go-graphviz@*/LICENSE", "licenses/github.com/tetratelabs/wazero@*/NOTICE",
		"licenses/npm/@codemirror/view/LICENSE", "licenses/npm/style-mod/LICENSE",
	} {
		if found, _ := filepath.Glob(filepath.Join(root, pattern)); len(found) != 1 {
			t.Errorf("the archive lacks %s", pattern)
		}
	}
	doesTheMainJob(t, filepath.Join(root, "explorer"), "#editor .cm-content")
}
