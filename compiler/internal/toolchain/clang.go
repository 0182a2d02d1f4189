package toolchain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Clang returns the path of the clang that belongs to the LLVM, or "".
func (t Toolchain) Clang() string {
	for _, name := range []string{"clang-" + t.Name, "clang"} {
		if path := filepath.Join(filepath.Dir(t.LLC), program(name)); exists(path) {
			return path
		}
	}
	return ""
}

// ClangAdvice says how to get that clang.
func (t Toolchain) ClangAdvice() string {
	switch {
	case t.isConda():
		return fmt.Sprintf("run `micromamba install -p PREFIX -c conda-forge clang=%s`, with the PREFIX that `explorer doctor` prints", t.Version)
	case t.isBuildTree():
		return "configure its tree with -DLLVM_ENABLE_PROJECTS=clang, and build the target clang"
	case strings.HasPrefix(t.Prefix, "/usr/lib/llvm-"):
		return fmt.Sprintf("run `sudo apt-get install clang-%s`", t.Name)
	}
	return "install clang " + t.Name + " beside its llc"
}

// Libclc returns the bitcode with OpenCL's built-ins for a machine, or "". The system's may be of another LLVM.
func (t Toolchain) Libclc(triple, processor string) string {
	arch, _, _ := strings.Cut(triple, "-")
	var names []string
	switch {
	case arch == "nvptx64":
		names = []string{"nvptx64--nvidiacl.bc"}
	case arch != "amdgcn" && arch != "r600":
	case strings.Contains(triple, "amdhsa"):
		names = []string{"amdgcn-amd-amdhsa.bc"}
	case strings.Contains(triple, "mesa3d"):
		names = []string{processor + "-amdgcn-mesa-mesa3d.bc", "tahiti-amdgcn-mesa-mesa3d.bc"}
	default:
		names = []string{processor + "-" + arch + "--.bc", map[string]string{"amdgcn": "tahiti-amdgcn--.bc", "r600": "cypress-r600--.bc"}[arch]}
	}
	for _, prefix := range []string{t.Prefix, "/usr"} {
		for _, dir := range []string{"share", "lib", "lib64"} {
			if i := slices.IndexFunc(names, func(name string) bool { return exists(filepath.Join(prefix, dir, "clc", name)) }); i >= 0 {
				return filepath.Join(prefix, dir, "clc", names[i])
			}
		}
	}
	return ""
}

// HasLibclc reports whether there is one for the GPU that OpenCL is compiled for by default.
func (t Toolchain) HasLibclc() bool { return t.Libclc("amdgcn-amd-amdhsa", "") != "" }

// LibclcAdvice says how to get libclc.
func (t Toolchain) LibclcAdvice() string {
	if strings.HasPrefix(t.Prefix, "/usr/lib/llvm-") {
		return fmt.Sprintf("run `sudo apt-get install libclc-%s`", t.Name)
	}
	return fmt.Sprintf("install the libclc of LLVM %s or an earlier one, as `sudo apt-get install libclc-%[1]s` does on Debian, or put its files into share/clc of the LLVM", t.Name)
}
