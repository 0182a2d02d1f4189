package suite

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
)

// A Test is a file, which is read only when it is needed.
type Test struct {
	Name string
	Read func() ([]byte, error)

	path string // on disk; "" for a file of a commit
	// A file with no llc RUN line is compiled as it is, unless it was merely found and is a test of another tool.
	isNamed bool
}

// maxFileSize bounds what is read of a file. The Compiler refuses one that reaches it.
const maxFileSize = 64 << 20

func isTest(name string) bool {
	return slices.Contains([]string{".ll", ".mir", ".bc"}, filepath.Ext(name)) || compiler.IsSourceFile(name)
}

// Find returns the named files, and the IR, MIR and source files under the named folders.
// It passes over hidden folders and those called Inputs, as lit does.
func Find(paths ...string) (tests []Test, err error) {
	add := func(path string, isNamed bool) {
		tests = append(tests, Test{filepath.ToSlash(filepath.Clean(path)), func() ([]byte, error) { return readFile(path) }, path, isNamed})
	}
	for _, root := range paths {
		switch info, err := os.Stat(root); {
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			add(root, true)
			continue
		case !info.IsDir():
			return nil, fmt.Errorf("%s is neither a file nor a folder", root)
		}
		root += string(filepath.Separator) // which follows a link
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && (entry.Name() == "Inputs" || entry.Name()[0] == '.'):
				return fs.SkipDir
			case entry.Type().IsRegular() && isTest(path):
				add(path, false)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(tests, func(a, b Test) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tests, func(a, b Test) bool { return a.Name == b.Name }), nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize))
}

// Touched returns the .ll and .mir files that a range of the current folder's Git repository adds
// or changes, as they are at its end. Paths, if any are given, limit where they may be.
func Touched(ctx context.Context, commits string, paths ...string) (tests []Test, err error) {
	dots := strings.LastIndex(commits, "..")
	if dots < 0 {
		return nil, fmt.Errorf("%q is not a range; for one commit, write %[2]s~..%[2]s", commits, commits)
	}
	tip := commits[dots+len(".."):]
	if tip == "" {
		tip = "HEAD"
	}
	names, err := git(ctx, append([]string{"diff", "--name-only", "--no-relative", "-z", "--diff-filter=d", "--end-of-options", commits, "--"}, paths...)...)
	if err != nil {
		return nil, fmt.Errorf("git cannot list the changes of %q: %w", commits, err)
	}
	for _, name := range slices.Sorted(strings.SplitSeq(string(names), "\x00")) {
		if extension := filepath.Ext(name); (extension == ".ll" || extension == ".mir") && !strings.Contains("/"+name, "/Inputs/") {
			read := func() ([]byte, error) { return git(ctx, "cat-file", "blob", "--end-of-options", tip+":"+name) }
			tests = append(tests, Test{Name: name, Read: read})
		}
	}
	return tests, nil
}

func git(ctx context.Context, args ...string) ([]byte, error) {
	var said bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Stderr = &said
	output, err := command.Output()
	if line, _, _ := strings.Cut(said.String(), "\n"); err != nil && line != "" {
		return nil, fmt.Errorf("%s (%w)", line, err)
	}
	return output, err
}

// commonFolder returns the folder that holds all tests, with its last slash.
func commonFolder(tests []Test) string {
	if len(tests) == 0 {
		return ""
	}
	folder, last := tests[0].Name, tests[len(tests)-1].Name // They are sorted.
	for {
		folder = folder[:strings.LastIndexByte(strings.TrimSuffix(folder, "/"), '/')+1]
		if strings.HasPrefix(last, folder) {
			return folder
		}
	}
}
