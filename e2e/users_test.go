package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Another user's folder is one that this user can see and cannot enter.
func TestNothingIsKeptInTheSharedTemporaryFolder(t *testing.T) {
	for name, planted := range map[string]int{"nobody was here": 0, "another user was here": 1} {
		t.Run(name, func(t *testing.T) {
			shared := t.TempDir()
			if planted > 0 {
				if err := os.Mkdir(filepath.Join(shared, "go-graphviz"), 0); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), binary, "show", "-format", "svg", example("fma-f16.ll"))
			cmd.Env = append(os.Environ(), "TMPDIR="+shared)
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "<svg") {
				t.Fatalf("%v: %.500s", err, out)
			}
			if entries, _ := os.ReadDir(shared); len(entries) != planted {
				t.Errorf("the shared folder now holds %v", entries)
			}
		})
	}
}

func TestAReadOnlyDataFolderServesItsLinks(t *testing.T) {
	data := t.TempDir()
	writer := serve(t, "-data", data)
	link := writer.link(t, map[string]any{"source": readFile(t, example("fma-f16.ll"))})
	writer.kill()
	for _, dir := range []string{data, filepath.Join(data, "links")} {
		if err := os.Chmod(dir, 0o500); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })
	}
	reader := serve(t, "-data", data)
	response, err := http.Get(strings.Replace(link, writer.addr(), reader.addr(), 1) + ".html")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "v_fma_f16") {
		t.Errorf("%s: %.300s", response.Status, page)
	}
}
