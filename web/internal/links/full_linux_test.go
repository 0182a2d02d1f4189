package links

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A limit on file size fails a write half way, as a full disk does.
func TestAFailedWriteLeavesNothingAndHarmsNoLink(t *testing.T) {
	store := NewStore(t.TempDir(), 1<<20)
	first, err := store.Put(&Record{Version: Version, Capture: &capture.Capture{Asm: "first"}})
	if err != nil {
		t.Fatal(err)
	}
	var usual syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 40, Max: usual.Max})); err != nil {
		t.Fatal(err)
	}
	_, failure := store.Put(&Record{Version: Version, Capture: &capture.Capture{Asm: "second"}})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(failure, syscall.EFBIG) || strings.Contains(failure.Error(), store.dir) {
		t.Errorf("got %v", failure)
	}
	if files, _ := os.ReadDir(store.dir); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
	if r, err := store.Get(t.Context(), first); err != nil || r.Capture.Asm != "first" {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestANewerFormatSaysSo(t *testing.T) {
	store := NewStore(t.TempDir(), 1<<20)
	id, err := store.Put(&Record{Version: Version + 1})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(t.Context(), id); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
}
