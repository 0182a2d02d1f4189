package build

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

func TestObjectIsCurrentUntilAHeaderChanges(t *testing.T) {
	dir := t.TempDir()
	object, header, rule := filepath.Join(dir, "a.o"), filepath.Join(dir, "my header.h"), filepath.Join(dir, "a.d")
	text := "a.o: src/a.cpp \\\n " + strings.ReplaceAll(header, " ", `\ `) + "\n"
	if err := errors.Join(os.WriteFile(object, nil, 0o600), os.WriteFile(header, nil, 0o600), os.WriteFile(rule, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	if recordHeaders(object, rule, time.Now().Add(-time.Hour)); isCurrent(object) {
		t.Error("a header that was saved during the compile went unnoticed")
	}
	if recordHeaders(object, rule, time.Now().Add(time.Hour)); !isCurrent(object) {
		t.Error("nothing changed, but the object is out of date")
	}
	if err := os.WriteFile(header, []byte("changed"), 0o600); err != nil || isCurrent(object) {
		t.Errorf("a changed header went unnoticed: %v", err)
	}
}

func TestRebuiltLibraryChangesTheIdentity(t *testing.T) {
	llvm := toolchain.Toolchain{Prefix: t.TempDir()}
	library := filepath.Join(llvm.Prefix, "lib", "libLLVMCodeGen.a")
	if err := errors.Join(os.Mkdir(filepath.Dir(library), 0o700), os.WriteFile(library, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	before, err1 := identity(llvm, fstest.MapFS{})
	again, err2 := identity(llvm, fstest.MapFS{})
	err3 := os.Chtimes(library, time.Time{}, time.Now().Add(time.Hour))
	after, err4 := identity(llvm, fstest.MapFS{})
	if err := errors.Join(err1, err2, err3, err4); err != nil || before != again || before == after {
		t.Errorf("%s, %s, then %s: %v", before, again, after, err)
	}
}
