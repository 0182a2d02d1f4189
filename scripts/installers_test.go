package scripts

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSetupChoosesWhatTheSystemOffers(t *testing.T) {
	const record = `echo "$(basename "$0") $*" >>"$CALLS"`
	aptWith := func(pattern, version string) string {
		return `case $2 in ` + pattern + `) echo "  Candidate: ` + version + `" ;; *) echo '  Candidate: (none)' ;; esac`
	}
	dnfWith := func(version string) string {
		return `case $* in *repoquery*) echo ` + version + ` ;; *) ` + record + ` ;; esac`
	}
	for name, test := range map[string]struct {
		installer, aptCache, dnf, system string
		hasLLVM                          bool
		want                             string // in what was installed; empty for nothing
	}{
		"an LLVM is there": {installer: "apt", aptCache: aptWith("llvm-*", "1:22.1.8-1"), hasLLVM: true},
		"Ubuntu 24.04":     {installer: "apt", aptCache: aptWith("llvm-18-dev|llvm-19-dev|llvm-20-dev", "1:20.1.2-0"), want: "llvm-20-dev"},
		"only old ones":    {installer: "apt", aptCache: aptWith("llvm-14-dev", "1:14.0.0-1")},
		"then conda-forge": {installer: "any", aptCache: aptWith("llvm-14-dev", "1:14.0.0-1"), dnf: dnfWith("17.0.6"), want: "llvmdev=22"},
		"Fedora":           {installer: "dnf", dnf: dnfWith("21.1.8"), want: "dnf install -y -q llvm-static"},
		"an old Fedora":    {installer: "dnf", dnf: dnfWith("18.1.8")},
		"macOS":            {installer: "conda", system: "Darwin"},
	} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			for program, body := range map[string]string{
				"sudo": `[ "$1" = -n ] || exec "$@"`, "apt-get": `[ "$1" = update ] || ` + record, "micromamba": record,
				"apt-cache": test.aptCache, "dnf": test.dnf, "uname": `s=` + test.system + `; echo "${s:-Linux}"`,
			} {
				if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			calls := filepath.Join(bin, "calls")
			cmd := exec.CommandContext(t.Context(), "./setup.sh", "llvm?")
			cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "CALLS="+calls, "ISEL_EXPLORER_INSTALLER="+test.installer)
			if !test.hasLLVM {
				cmd.Env = append(cmd.Env, "ISEL_EXPLORER_LLVM_PATH="+bin, "XDG_DATA_HOME="+t.TempDir())
			}
			out, err := cmd.CombinedOutput()
			installed, _ := os.ReadFile(calls) // absent if nothing was
			if err != nil || !strings.Contains(string(installed), test.want) || strings.Count(string(installed), "\n") != min(len(test.want), 1) {
				t.Errorf("%v; it ran %q, want %q, and said:\n%s", err, installed, test.want, out)
			}
			if strings.Contains(string(out), "no LLVM is installed") == test.hasLLVM {
				t.Errorf("it said:\n%s", out)
			}
		})
	}
}

func TestSetupPutsClangBesideTheLLVM(t *testing.T) {
	data := t.TempDir()
	prefix := filepath.Join(data, "isel-explorer", "llvm")
	for path, text := range map[string]string{
		"bin/llc": "", "conda-meta/history": "", "include/llvm/Config/llvm-config.h": `#define LLVM_VERSION_STRING "21.1.8"`,
		"tools/micromamba": "#!/bin/sh\necho \"$*\" >" + prefix + "/bin/clang-21\n",
	} {
		path = filepath.Join(prefix, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "./setup.sh", "clang")
	cmd.Env = append(os.Environ(), "PATH="+prefix+"/tools:"+os.Getenv("PATH"), "XDG_DATA_HOME="+data, "ISEL_EXPLORER_LLVM_PATH="+prefix, "ISEL_EXPLORER_INSTALLER=conda")
	out, err := cmd.CombinedOutput()
	call, _ := os.ReadFile(filepath.Join(prefix, "bin/clang-21")) // absent if nothing was installed
	if err != nil || !strings.HasPrefix(string(call), "install -y -q -p "+prefix+" ") || !strings.HasSuffix(string(call), " clang=21\n") {
		t.Errorf("%v; it ran %q, and said:\n%s", err, call, out)
	}
}
