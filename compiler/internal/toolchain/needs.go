package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// InstallAdvice says how to get an LLVM of that major version that the probe can use.
func InstallAdvice(major int) string {
	return fmt.Sprintf("run `sudo apt-get install llvm-%d-dev libzstd-dev zlib1g-dev g++`, or `scripts/setup.sh llvm-%d` in the explorer's source, which can also use conda-forge", major, major)
}

func (t Toolchain) isConda() bool { return exists(filepath.Join(t.Prefix, "conda-meta")) }

func (t Toolchain) isBuildTree() bool { return exists(t.cmakeCache()) }

func (t Toolchain) cmakeCache() string { return filepath.Join(t.Prefix, "CMakeCache.txt") }

// isROCm knows AMD's packages by the file that they keep beside their LLVM, or by their folder.
func (t Toolchain) isROCm() bool {
	return exists(filepath.Join(t.Prefix, "..", "..", ".info", "version")) || strings.Contains(t.Prefix, "/rocm")
}

// cmakeSetting returns a variable of CMakeCache.txt, or "".
func cmakeSetting(cache []byte, name string) string {
	if found := regexp.MustCompile(`(?m)^` + name + `:\w+=(.*?)\r?$`).FindSubmatch(cache); found != nil {
		return string(found[1])
	}
	return ""
}

// findBuildTools picks the compiler whose standard library LLVM's own were built with, and a tree's linker.
func (t *Toolchain) findBuildTools() {
	if t.isConda() {
		// conda-forge's libraries need a newer libstdc++ than most systems have.
		if own := glob(filepath.Join(t.Prefix, "bin"), "*-conda-linux-gnu-g++"); len(own) > 0 {
			t.CXX = own[0]
		}
		return
	}
	commands := [][]string{strings.Fields(os.Getenv("CXX")), {"g++"}, {"c++"}, {"clang++"}}
	if cache, err := os.ReadFile(t.cmakeCache()); err == nil {
		// From CXX="ccache g++", CMake keeps ccache as the compiler, and g++ as its argument.
		builtWith := append([]string{cmakeSetting(cache, "CMAKE_CXX_COMPILER")}, strings.Fields(cmakeSetting(cache, "CMAKE_CXX_COMPILER_ARG1"))...)
		commands = slices.Insert(commands, 0, builtWith)
		t.Linker = cmakeSetting(cache, "LLVM_USE_LINKER")
		if slices.Contains([]string{"ON", "YES", "TRUE", "1"}, strings.ToUpper(cmakeSetting(cache, "LLVM_ENABLE_LLD"))) {
			t.Linker = "lld"
		}
	}
	for _, command := range commands {
		if len(command) == 0 {
			continue
		}
		if path, err := exec.LookPath(command[0]); err == nil {
			t.CXX, t.CXXArgs = path, command[1:]
			return
		}
	}
}

// A need is something that building the probe takes, with how each kind of
// LLVM comes by it.
type need struct {
	what       string
	met        bool
	apt, conda string
	llvmOwn    bool // part of LLVM, so only its own packages can supply it
}

// whatIsMissing fills Toolchain.Missing, given the text of llvm-config.h.
func (t Toolchain) whatIsMissing(header []byte) string {
	if runtime.GOOS != "linux" {
		return "the probe needs Linux"
	}
	if t.Major < Oldest {
		return fmt.Sprintf("the probe needs LLVM %d or later; if you have none, %s", Oldest, InstallAdvice(Newest))
	}
	dev, llvmdev := "llvm-"+t.Name+"-dev", "llvmdev="+t.Name
	enabled := func(option string) bool { return bytes.Contains(header, []byte("#define "+option+" 1")) }
	var lacks, apt, conda []string
	incomplete := false
	for _, n := range []need{
		{"LLVM's headers", len(header) > 0, dev, llvmdev, true},
		{"LLVM's static libraries", t.hasLibrary("libLLVMSelectionDAG.a"), dev, llvmdev, true},
		{"llvm-config", t.Config != "", dev, llvmdev, true},
		{"zstd's development files", !enabled("LLVM_ENABLE_ZSTD") || t.canLink("zstd"), "libzstd-dev", "zstd", false},
		{"zlib's development files", !enabled("LLVM_ENABLE_ZLIB") || t.canLink("z"), "zlib1g-dev", "zlib", false},
		{"a C++ compiler", t.CXX != "", "g++", "cxx-compiler", false},
	} {
		if !n.met {
			lacks, apt, conda = append(lacks, n.what), append(apt, n.apt), append(conda, n.conda)
			incomplete = incomplete || n.llvmOwn
		}
	}
	if lacks == nil {
		return ""
	}
	var mend string
	switch {
	case t.isConda():
		mend = fmt.Sprintf("run `micromamba install -p %s -c conda-forge %s`", t.Prefix, strings.Join(slices.Compact(conda), " "))
	case incomplete && t.isBuildTree():
		mend = fmt.Sprintf("run `cmake -DBUILD_SHARED_LIBS=OFF %s && cmake --build %[1]s --target llc llvm-config`", t.Prefix)
	case incomplete && t.isROCm():
		mend = "install ROCm's package rocm-llvm-dev, or rocm-llvm-devel where packages are RPMs"
	case incomplete && !strings.HasPrefix(t.Prefix, "/usr/lib/llvm-"):
		mend = InstallAdvice(t.Major)
	default:
		mend = fmt.Sprintf("run `sudo apt-get install %s`", strings.Join(slices.Compact(apt), " "))
	}
	return fmt.Sprintf("the probe needs %s; %s", strings.Join(lacks, ", "), mend)
}

func (t Toolchain) hasLibrary(file string) bool {
	return exists(filepath.Join(t.Prefix, "lib", file)) || exists(filepath.Join(t.Prefix, "lib64", file))
}

// canLink reports whether the linker would find -lNAME.
func (t Toolchain) canLink(name string) bool {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if slices.ContainsFunc(files, t.hasLibrary) {
		return true
	}
	if t.isConda() {
		return false // conda's compiler does not look in the system's folders
	}
	dirs := slices.Concat(filepath.SplitList(os.Getenv("LIBRARY_PATH")),
		glob("/usr/lib", "*-linux-*"), []string{"/usr/lib", "/usr/lib64", "/usr/local/lib"})
	for _, dir := range dirs {
		for _, file := range files {
			if exists(filepath.Join(dir, file)) {
				return true
			}
		}
	}
	return false
}
