package scripts

import (
	"errors"
	"os"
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

func TestSetupAnnouncesTheClangOfTheLLVMThatItWillInstall(t *testing.T) {
	old := t.TempDir()
	if err := errors.Join(os.Mkdir(old+"/bin", 0o700), os.WriteFile(old+"/bin/llc", []byte("#!/bin/sh\necho LLVM version 14.0.6\n"), 0o700)); err != nil {
		t.Fatal(err)
	}
	for needs, want := range map[string]string{"clang?": "  clang for LLVM 14 (", "llvm? clang?": "  clang for LLVM 22 ("} {
		cmd := exec.CommandContext(t.Context(), "./setup.sh", strings.Fields(needs)...)
		cmd.Env = append(cmd.Environ(), "ISEL_EXPLORER_INSTALLER=none", "ISEL_EXPLORER_LLVM_PATH="+old+"/bin")
		if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v, and no %q in:\n%s", needs, err, want, output)
		}
	}
}
