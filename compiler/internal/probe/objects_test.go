package probe

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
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
