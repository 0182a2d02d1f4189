package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTwoUsersShareAMachine(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run the explorer as other users")
	}
	machine, err := os.MkdirTemp("", "explorer-users") // Others cannot enter a t.TempDir.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(machine) })
	program, shared := filepath.Join(machine, "explorer"), filepath.Join(machine, "tmp")
	err = errors.Join(os.Chmod(machine, 0o755), os.WriteFile(program, []byte(readFile(t, binary)), 0o755), os.Mkdir(shared, 0), os.Chmod(shared, 0o777|os.ModeSticky))
	if err != nil {
		t.Fatal(err)
	}
	for name, id := range map[string]int{"first": 60001, "second": 60002} {
		home := filepath.Join(machine, name)
		if err := errors.Join(os.Mkdir(home, 0o700), os.Chown(home, id, id)); err != nil {
			t.Fatal(err)
		}
		// A log is drawn without building a probe.
		cmd := exec.CommandContext(t.Context(), program, "show", "-format", "svg", "-stage", "selected", "-func", "plain", "-")
		cmd.Stdin = strings.NewReader(readFile(t, "../compiler/internal/logs/testdata/two-funcs-gfx900.log"))
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "TMPDIR=" + shared, "PATH=/usr/bin:/bin"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "<svg") {
			t.Fatalf("the %s user: %v: %.500s", name, err, out)
		}
	}
	if entries, _ := os.ReadDir(shared); len(entries) > 0 {
		t.Errorf("the shared folder holds %v", entries)
	}
}
