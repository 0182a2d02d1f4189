package toolchain

import (
	"os"
	"path/filepath"
)

// SourceDir returns the folder of the sources that a build tree was made from, or "".
func (t Toolchain) SourceDir() string {
	cache, _ := os.ReadFile(t.cmakeCache()) // Only a build tree has one.
	return cmakeSetting(cache, "LLVM_SOURCE_DIR")
}

// TableGen returns the llvm-tblgen that made the LLVM's tables, or "" if there is none.
func (t Toolchain) TableGen() string {
	cache, _ := os.ReadFile(t.cmakeCache())
	for _, path := range []string{
		cmakeSetting(cache, "LLVM_TABLEGEN"),
		filepath.Join(t.Prefix, "NATIVE", "bin", program("llvm-tblgen")), // with LLVM_OPTIMIZED_TABLEGEN
		filepath.Join(t.Prefix, "bin", program("llvm-tblgen")),
	} {
		if filepath.IsAbs(path) && exists(path) {
			return path
		}
	}
	return ""
}
