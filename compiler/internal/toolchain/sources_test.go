package toolchain

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestABuildTreeNamesItsSourcesAndTableGen(t *testing.T) {
	tree, packaged := Toolchain{Prefix: t.TempDir()}, filepath.Join(t.TempDir(), program("llvm-tblgen"))
	own := filepath.Join(tree.Prefix, "bin", program("llvm-tblgen"))
	if err := os.CopyFS(tree.Prefix, fstest.MapFS{"bin/" + program("llvm-tblgen"): {}}); err != nil {
		t.Fatal(err)
	}
	for setting, want := range map[string]string{"llvm-tblgen": own, packaged: packaged} {
		for file, text := range map[string]string{packaged: "", tree.cmakeCache(): "LLVM_SOURCE_DIR:STATIC=/src/llvm\nLLVM_TABLEGEN:STRING=" + setting + "\n"} {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if tree.SourceDir() != "/src/llvm" || tree.TableGen() != want {
			t.Errorf("with LLVM_TABLEGEN=%s: got %q and %q", setting, tree.SourceDir(), tree.TableGen())
		}
	}
}
