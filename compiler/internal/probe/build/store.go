// Package build compiles and links the probe against an LLVM, and keeps it in the user's cache.
package build

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// A Config says which probe to build, and where.
type Config struct {
	Toolchain toolchain.Toolchain
	Sources   fs.FS // has the probe's C++ in src/
	CacheDir  string
	Progress  func(message string) // called during a build, and with "" at its end
	Check     Check
}

// A Check tries a new program, which is kept only if that succeeds.
type Check func(ctx context.Context, program string, unmatched features.Unmatched) error

// keptProbes is how many probes of one LLVM install stay in the cache, so that
// two releases of the explorer do not evict each other's.
const keptProbes = 3

// An Error says that the probe does not compile, link or pass its check
// with this LLVM. It is remembered until LLVM or the C++ compiler changes.
type Error struct {
	Log    string
	Record string // the file that remembers it
}

func (e *Error) Error() string { return e.Log }

var errorLine = regexp.MustCompile(`(?m)^.*(error|undefined reference).*$`)

// Cause returns the line of the log that says most.
func (e *Error) Cause() string {
	first, _, _ := strings.Cut(e.Log, "\n")
	return fmt.Sprintf("%.300s", cmp.Or(errorLine.FindString(e.Log), first))
}

// machineTrouble matches failures that say nothing about the LLVM.
var machineTrouble = regexp.MustCompile(`(?i)no space left|quota exceeded|permission denied|\bkilled\b|terminated (signal|with signal)|signal: terminated|out of memory|cannot allocate|temporarily unavailable|ended or hung`)

func recordedFailure(record string) error {
	if log, err := os.ReadFile(record); err == nil {
		return &Error{string(log), record}
	}
	return nil
}

// placeOf returns the folder of an LLVM's probes, and the key of the current one.
func placeOf(config Config) (dir, key string, err error) {
	t := config.Toolchain
	dir, err = filepath.Abs(filepath.Join(config.CacheDir, "probe", fmt.Sprintf("llvm-%d-%.4x", t.Major, sha256.Sum256([]byte(t.Prefix)))))
	if err == nil {
		key, err = identity(t, config.Sources)
	}
	return dir, key, err
}

// Obtain returns the path of a checked probe, which it builds if the cache
// has none. A program under its final name is always complete.
func Obtain(ctx context.Context, config Config) (string, error) {
	t := config.Toolchain
	dir, key, err := placeOf(config)
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "probe-"+key)
	// Another compiler, or a mended one, deserves a new try.
	record := filepath.Join(dir, fmt.Sprintf("failed-%s-%.4x.log", key, sha256.Sum256([]byte(t.CXX+fileState(t.CXX)))))
	if exists(program) {
		return program, nil
	}
	if err := recordedFailure(record); err != nil {
		return "", err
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
	if err := recordedFailure(record); err != nil {
		return "", err
	}

	// Under the lock, any work folder is that of a build that was killed.
	removeAllButNewest(dir, "work-", 0)
	work, err := os.MkdirTemp(dir, "work-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	built, err := build(ctx, config, work, filepath.Join(dir, "..", "..", "objects"))
	if now, _ := identity(t, config.Sources); now != key { // An error gives "".
		return "", errors.New("LLVM's libraries changed during the build")
	}
	if err != nil {
		if ctx.Err() != nil || machineTrouble.MatchString(err.Error()) {
			return "", err
		}
		removeAllButNewest(dir, "failed-", keptProbes-1)
		_ = os.WriteFile(record, []byte(err.Error()), 0o600) // Without it the build is only tried again.
		return "", &Error{err.Error(), record}
	}
	removeAllButNewest(dir, "probe-", keptProbes-1)
	return program, os.Rename(built, program)
}

// IsBuilt reports whether Obtain would need no build.
func IsBuilt(config Config) bool {
	dir, key, err := placeOf(config)
	return err == nil && exists(filepath.Join(dir, "probe-"+key))
}

// identity changes whenever the probe's source or LLVM's libraries do.
func identity(t toolchain.Toolchain, sources fs.FS) (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, t.Version, t.Prefix, compileFlags, linkFlags, components)
	if err := hashSources(sum, sources); err != nil {
		return "", err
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

func hashSources(sum io.Writer, embedded fs.FS) error {
	sources, err := fs.Glob(embedded, "src/*")
	if err != nil {
		return err
	}
	for _, name := range sources {
		text, err := fs.ReadFile(embedded, name)
		if err != nil {
			return err
		}
		fmt.Fprintf(sum, "%s %d\n%s", name, len(text), text)
	}
	return nil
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
