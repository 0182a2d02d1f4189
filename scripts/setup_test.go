package scripts

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSetupInstallingNothing(t *testing.T) {
	noLLVM := "ISEL_EXPLORER_LLVM_PATH=" + t.TempDir()
	for _, tc := range []struct {
		name, env, need string
		code            int
		says            []string
	}{
		{name: "present", need: "llvm-22"},
		{"missing", noLLVM, "llvm-22", 1, []string{"are missing", "apt-get install llvm-22-dev libzstd-dev", "micromamba"}},
		{"optional", noLLVM, "llvm-22?", 0, []string{"could not install LLVM 22"}},
		{"unknown", "", "llvm-7", 2, []string{"no need named 'llvm-7'"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "./setup.sh", tc.need)
			cmd.Env = append(cmd.Environ(), "ISEL_EXPLORER_INSTALLER=none", tc.env)
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != tc.code || tc.says == nil && len(output) > 0 {
				t.Errorf("got %v, want exit code %d; output:\n%s", err, tc.code, output)
			}
			for _, want := range tc.says {
				if !strings.Contains(string(output), want) {
					t.Errorf("no %q in:\n%s", want, output)
				}
			}
		})
	}
}
