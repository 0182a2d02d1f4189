package checkout

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Repository is LLVM's own.
const Repository = "https://github.com/llvm/llvm-project"

var tagged = regexp.MustCompile(`^\d+\.\d+\.\d+(-rc\d+)?$`)

// Tag returns the tag of a release, or "" for a version such as "23.0.0git", which has none.
func Tag(version string) string {
	if !tagged.MatchString(version) {
		return ""
	}
	return "llvmorg-" + version
}

func placeInCache(cacheDir, version string) string {
	return filepath.Join(cacheDir, "source", Tag(version))
}

// Fetched returns the sources that Fetch has put into the cache.
func Fetched(cacheDir, version string) (c Checkout, ok bool) {
	c, err := Open(placeInCache(cacheDir, version))
	return c, err == nil && Tag(version) != ""
}

// Fetch makes a shallow, sparse clone of a release's tag in the cache, unless that has one. Git's messages go to log.
func Fetch(ctx context.Context, cacheDir, version, url string, log io.Writer) (Checkout, error) {
	tag, place := Tag(version), placeInCache(cacheDir, version)
	if tag == "" {
		return Checkout{}, fmt.Errorf("LLVM %s is not a release, so it has no tag to fetch; name its sources with -llvm-source", version)
	}
	if c, ok := Fetched(cacheDir, version); ok {
		return c, nil
	}
	if err := os.MkdirAll(filepath.Dir(place), 0o700); err != nil {
		return Checkout{}, err
	}
	work, err := os.MkdirTemp(filepath.Dir(place), "work-")
	if err != nil {
		return Checkout{}, err
	}
	defer os.RemoveAll(work)
	if local, err := filepath.Abs(url); err == nil {
		if _, err := os.Stat(local); err == nil {
			url = "file://" + filepath.ToSlash(local) // From a plain path, git copies the whole history.
		}
	}
	for _, args := range [][]string{
		{"-c", "advice.detachedHead=false", "clone", "--depth=1", "--filter=blob:none", "--sparse", "--branch=" + tag, "--", url, "."},
		{"sparse-checkout", "set", "--cone", "cmake/Modules", "llvm/include/llvm", "llvm/lib"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir, git.Stdout, git.Stderr = work, log, log
		if err := git.Run(); err != nil {
			return Checkout{}, fmt.Errorf("git could not fetch the tag %s from %s: %w", tag, url, err)
		}
	}
	if c, err := Open(work); err != nil || !c.MayBeOf(version) {
		return Checkout{}, fmt.Errorf("the tag %s of %s does not hold the sources of LLVM %s", tag, url, version)
	}
	err = os.Rename(work, place)
	if c, ok := Fetched(cacheDir, version); ok { // perhaps by another process
		return c, nil
	}
	return Checkout{}, err
}
