//go:build linux

package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// tree lays out the files of an LLVM install, less those named.
func tree(t *testing.T, version string, extra []string, without ...string) string {
	t.Helper()
	prefix, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"bin/llc":                           "#!/bin/sh\necho '  LLVM version " + version + "'\n",
		"bin/llvm-config":                   "",
		"lib/libLLVMSelectionDAG.a":         "",
		"include/llvm/Config/llvm-config.h": "#define LLVM_VERSION_STRING \"" + version + "\"\n#define LLVM_ENABLE_ZSTD 1\n",
		"lib/libzstd.so":                    "",
	}
	for _, name := range extra {
		files[name] = ""
	}
	for name, text := range files {
		if slices.Contains(without, name) {
			continue
		}
		path := filepath.Join(prefix, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("CXX", "/bin/sh") // any program will do: it is only looked for
	return prefix
}

func TestMissingNamesTheCauseAndTheCure(t *testing.T) {
	conda := []string{"conda-meta/history", "bin/x86_64-conda-linux-gnu-g++"}
	for _, tc := range []struct {
		name, version        string
		extra, without, want []string
	}{
		{name: "complete", version: "22.1.8"},
		{name: "complete conda prefix", version: "20.1.0", extra: conda},
		{name: "too old", version: "14.0.6", want: []string{"LLVM 19 or later", "llvm-22-dev"}},
		{name: "newer, so tried", version: "23.0.0git"},
		{name: "no headers", version: "21.1.0", without: []string{"include/llvm/Config/llvm-config.h"}, want: []string{"headers", "llvm-21-dev"}},
		{name: "shared build tree", version: "21.1.0", extra: []string{"CMakeCache.txt"}, without: []string{"lib/libLLVMSelectionDAG.a"}, want: []string{"static libraries", "BUILD_SHARED_LIBS=OFF"}},
		{name: "bare conda prefix", version: "22.1.8", extra: conda[:1], without: []string{"lib/libzstd.so"}, want: []string{"C++ compiler", "conda-forge zstd cxx-compiler"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Resolve(tree(t, tc.version, tc.extra, tc.without...))
			if err != nil {
				t.Fatal(err)
			}
			if got.Version != tc.version || got.Name != tc.version[:2] || (got.Missing == "") != (tc.want == nil) {
				t.Errorf("got %+v", got)
			}
			for _, want := range tc.want {
				if !strings.Contains(got.Missing, want) {
					t.Errorf("Missing = %q, want it to hold %q", got.Missing, want)
				}
			}
		})
	}
}

func TestInstalledIsNewestFirstAndPrefersUsable(t *testing.T) {
	old, broken, good := tree(t, "19.1.7", nil), tree(t, "22.1.0", nil, "bin/llvm-config"), tree(t, "22.1.8", nil)
	t.Setenv(SearchPathVariable, strings.Join([]string{old, "/absent", broken, good}, ":"))
	var got []string
	for _, found := range Installed() {
		got = append(got, found.Prefix)
	}
	if want := []string{good, old}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInstalledFindsTheSetUpScriptsPrefixes(t *testing.T) {
	prefix, data := tree(t, "99.0.0", nil), t.TempDir()
	t.Setenv("XDG_DATA_HOME", data)
	if err := os.Mkdir(dataDir(), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(prefix, filepath.Join(dataDir(), "llvm-99")); err != nil {
		t.Fatal(err)
	}
	if got, err := Resolve("99"); err != nil || got.Prefix != prefix {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestResolveErrors(t *testing.T) {
	t.Setenv(SearchPathVariable, tree(t, "22.1.8", nil))
	for spec, want := range map[string]string{
		"20":        "LLVM 20 is not installed (found: 22); run `sudo apt-get install llvm-20-dev",
		"7":         "LLVM 7 is not installed (found: 22); name the path",
		"":          "no LLVM named",
		"/absent":   "no such file",
		t.TempDir(): "has no bin/llc",
		"true":      "is not an llc",
	} {
		if _, err := Resolve(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Resolve(%q) = %v, want an error holding %q", spec, err, want)
		}
	}
}

func TestRealLLVM(t *testing.T) {
	want, err := Resolve("22")
	if err != nil || want.Missing != "" {
		t.Fatalf("got %+v, %v", want, err)
	}
	version, err := exec.CommandContext(t.Context(), want.Config, "--version").Output()
	if err != nil || strings.TrimSpace(string(version)) != want.Version {
		t.Errorf("Version = %q, but llvm-config says %q, %v", want.Version, version, err)
	}
	for _, spec := range []string{want.LLC, want.Prefix, filepath.Dir(want.LLC)} {
		if got, err := Resolve(spec); !reflect.DeepEqual(got, want) {
			t.Errorf("Resolve(%q) = %+v, %v; want %+v", spec, got, err, want)
		}
	}
}

func TestATreeIsBuiltWithItsOwnTools(t *testing.T) {
	for cache, want := range map[string]string{
		"CMAKE_CXX_COMPILER:FILEPATH=/bin/cat\nCMAKE_CXX_COMPILER_ARG1:STRING= g++ -m64\n": "/bin/cat [g++ -m64] ",
		"CMAKE_CXX_COMPILER:STRING=/bin/cat\r\nLLVM_USE_LINKER:STRING=mold\r\n":            "/bin/cat [] mold",
		"CMAKE_CXX_COMPILER:STRING=/gone/c++\nLLVM_ENABLE_LLD:BOOL=On\n":                   "/bin/sh [] lld",
	} {
		prefix := tree(t, "21.1.8", nil)
		if err := os.WriteFile(filepath.Join(prefix, "CMakeCache.txt"), []byte(cache), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Resolve(prefix); err != nil || fmt.Sprint(got.CXX, " ", got.CXXArgs, " ", got.Linker) != want {
			t.Errorf("%q gives %+v, %v; want %s", cache, got, err, want)
		}
	}
}

func TestROCmIsFoundAndAdvisedOn(t *testing.T) {
	rocm := filepath.Join(t.TempDir(), "rocm-7.0")
	if err := errors.Join(os.Mkdir(rocm, 0o700), os.Rename(tree(t, "99.0.0git", nil, "lib/libLLVMSelectionDAG.a"), filepath.Join(rocm, "llvm"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ROCM_PATH", rocm)
	t.Setenv(SearchPathVariable, "") // which is then restored
	os.Unsetenv(SearchPathVariable)
	if got, err := Resolve("99"); err != nil || !strings.Contains(got.Missing, "rocm-llvm-dev") {
		t.Errorf("got %+v, %v", got, err)
	}
}
