package probe

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

//go:embed src
var embedded embed.FS

// keptProbes is how many probes of one LLVM install stay in the cache, so that
// two releases of the explorer do not evict each other's.
const keptProbes = 3

// obtain returns the path of a checked probe, which it builds if the cache
// has none. A program under its final name is always complete.
func obtain(ctx context.Context, config Config) (string, error) {
	t := config.Toolchain
	dir, err := filepath.Abs(filepath.Join(config.CacheDir, "probe", fmt.Sprintf("llvm-%d-%.4x", t.Major, sha256.Sum256([]byte(t.Prefix)))))
	if err != nil {
		return "", err
	}
	key, err := identity(t)
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "probe-"+key)
	if exists(program) {
		return program, nil
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("%w; set XDG_CACHE_HOME to a folder that you can write", err)
	}
	defer config.Progress("")
	lock := flock.New(filepath.Join(dir, "lock"))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		config.Progress("waiting for another process to build the probe")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return "", err
	}
	if exists(program) {
		return program, nil
	}

	// Under the lock, any work folder is that of a build that was killed.
	removeAllButNewest(dir, "work-", 0)
	work, err := os.MkdirTemp(dir, "work-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	built, err := build(ctx, t, work, config.Progress)
	if err != nil {
		return "", err
	}
	removeAllButNewest(dir, "probe-", keptProbes-1)
	return program, os.Rename(built, program)
}

// identity changes whenever the probe's source or LLVM's libraries do.
func identity(t toolchain.Toolchain) (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, t.Version, t.Prefix, compileFlags, linkFlags, components)
	sources, err := fs.Glob(embedded, "src/*")
	if err != nil {
		return "", err
	}
	for _, name := range sources {
		text, err := embedded.ReadFile(name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%s %d\n%s", name, len(text), text)
	}
	prefix := os.DirFS(t.Prefix)
	for _, pattern := range []string{"lib/libLLVM*.a", "lib64/libLLVM*.a"} {
		libraries, _ := fs.Glob(prefix, pattern) // The patterns are well formed.
		for _, name := range libraries {
			info, err := fs.Stat(prefix, name)
			if err != nil {
				return "", err
			}
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil)), nil
}

// removeAllButNewest tidies the cache, and ignores what it cannot remove.
func removeAllButNewest(dir, prefix string, keep int) {
	entries, _ := os.ReadDir(dir)
	var found []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(info.Name(), prefix) {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range found[min(keep, len(found)):] {
		_ = os.RemoveAll(filepath.Join(dir, info.Name()))
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
