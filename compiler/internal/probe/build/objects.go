package build

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// keptObjects is how many sets of object files stay in the cache, at a few MB each.
const keptObjects = 12

// lockObjects returns the folder that keeps the probe's object files for these
// flags, so that a rebuilt LLVM costs only a link.
func (b builder) lockObjects(ctx context.Context, flags []string) (string, *flock.Flock, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, b.CXX, b.CXXArgs, fileState(b.CXX), hotSources, flags)
	if err := hashSources(sum, b.sources); err != nil {
		return "", nil, err
	}
	dir := filepath.Join(b.objects, fmt.Sprintf("set-%.8x", sum.Sum(nil)))
	if !exists(dir) {
		removeAllButNewest(b.objects, "set-", keptObjects-1)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	_, err := lock.TryLockContext(ctx, 100*time.Millisecond)
	return dir, lock, err
}

// isCurrent reports whether an object's headers are as they were when it was compiled.
func isCurrent(object string) bool {
	record, err := os.ReadFile(object + ".headers")
	if err != nil || !exists(object) {
		return false
	}
	for line := range strings.Lines(string(record)) {
		state, header, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if fileState(header) != state {
			return false
		}
	}
	return true
}

// A word of a make rule, in which a backslash escapes a space.
var ruleWord = regexp.MustCompile(`(?:\\[ #]|[^\s\\])+`)

// recordHeaders notes the headers that the compiler's rule names. Without a
// record the object is only compiled again, so errors do not matter.
func recordHeaders(object, ruleFile string, started time.Time) {
	rule, err := os.ReadFile(ruleFile)
	if err != nil {
		return
	}
	_, prerequisites, _ := strings.Cut(string(rule), ": ")
	unescape := strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
	var record strings.Builder
	for _, word := range ruleWord.FindAllString(prerequisites, -1) {
		header := unescape.Replace(word)
		if !filepath.IsAbs(header) {
			continue // The probe's own are in the folder's name.
		}
		if info, err := os.Stat(header); err != nil || info.ModTime().After(started) {
			return
		}
		fmt.Fprintln(&record, fileState(header), header)
	}
	if os.WriteFile(object+".new", []byte(record.String()), 0o600) == nil {
		_ = os.Rename(object+".new", object+".headers")
	}
}

// fileState changes when a file is written or removed.
func fileState(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprintf("%d,%d", info.Size(), info.ModTime().UnixNano())
}
