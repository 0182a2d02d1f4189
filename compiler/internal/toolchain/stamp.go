package toolchain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A Stamp changes whenever an LLVM is rebuilt. Taking one reads no file.
type Stamp struct {
	Sum    string
	newest int64 // the last change, in Unix nanoseconds
}

// quiet is how long a tree must rest before it counts as built.
const quiet = 1500 * time.Millisecond

// Stamp looks at the size and time of llc, llvm-config and LLVM's libraries.
func (t Toolchain) Stamp() Stamp {
	files := []string{t.LLC, filepath.Join(filepath.Dir(t.LLC), program("llvm-config"))}
	for _, dir := range []string{"lib", "lib64"} {
		files = append(files, glob(filepath.Join(t.Prefix, dir), "libLLVM*")...)
	}
	var s Stamp
	sum := sha256.New()
	for _, file := range files {
		if info, err := os.Stat(file); err == nil { // A build removes a file before it writes it.
			fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano())
			s.newest = max(s.newest, info.ModTime().UnixNano())
		}
	}
	s.Sum = fmt.Sprintf("%.8x", sum.Sum(nil))
	return s
}

// IsFresh reports whether a build may still be writing the tree.
func (s Stamp) IsFresh() bool { return time.Since(time.Unix(0, s.newest)).Abs() < quiet }

// Settled waits until the tree has stopped changing, and describes it anew.
func (t Toolchain) Settled(ctx context.Context) (Toolchain, Stamp, error) {
	for before := t.Stamp(); ; {
		select {
		case <-ctx.Done():
			return t, before, ctx.Err()
		case <-time.After(quiet):
		}
		now := t.Stamp()
		if now == before {
			rebuilt, err := inspect(t.LLC)
			return rebuilt, now, err
		}
		before = now
	}
}
