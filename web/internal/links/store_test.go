package links

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestReadersShareOneRecord(t *testing.T) {
	store := NewStore(t.TempDir(), 1<<30)
	id, err := store.Put(&Record{Version: Version, Capture: &capture.Capture{Asm: strings.Repeat("\tnop\n", 2<<20)}})
	if err != nil {
		t.Fatal(err)
	}
	records := make([]*Record, 8)
	var readers sync.WaitGroup
	for i := range records {
		readers.Go(func() { records[i], _ = store.Get(t.Context(), id) })
	}
	readers.Wait()
	for _, r := range records {
		if r == nil || r != records[0] {
			t.Fatal("a reader has no record, or a copy of its own")
		}
	}
}

func TestARecordPastTheLimitIsRefused(t *testing.T) {
	var megabyte bytes.Buffer
	packer := gzip.NewWriter(&megabyte)
	_, _ = packer.Write(make([]byte, 1<<20))
	store, id := NewStore(t.TempDir(), 1<<30), strings.Repeat("a", idLength)
	if err := errors.Join(packer.Close(), os.Mkdir(store.dir, 0o700), os.WriteFile(store.path(id), bytes.Repeat(megabyte.Bytes(), 8<<10), 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(t.Context(), id); !errors.Is(err, errTooLarge) {
		t.Error(err)
	}
}

func TestAFormat1RecordKeepsItsLineage(t *testing.T) {
	r, err := NewStore("../../testdata/format-1", 0).Get(t.Context(), "ruyvqh2ltac5hkinkqm4")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range r.Capture.Functions {
		if f.AssemblyOnly || f.Detailed != (len(f.Lineage) > 0) {
			t.Errorf("@%s has %d descents, and Detailed is %t", f.Name, len(f.Lineage), f.Detailed)
		}
	}
}
