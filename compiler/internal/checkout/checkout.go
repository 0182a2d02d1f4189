// Package checkout finds, fetches and reads a copy of LLVM's sources.
// Its files are named from the folder llvm, with slashes: "lib/Target/X86/X86.td".
package checkout

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Checkout is the folder llvm of LLVM's repository.
type Checkout struct{ Dir string }

// Open takes the repository's top folder, or its folder llvm.
func Open(dir string) (Checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Checkout{}, err
	}
	for _, llvm := range []string{dir, filepath.Join(dir, "llvm")} {
		if info, err := os.Stat(filepath.Join(llvm, "lib", "Target")); err == nil && info.IsDir() {
			llvm, err = filepath.EvalSymlinks(llvm)
			return Checkout{llvm}, err
		}
	}
	return Checkout{}, fmt.Errorf("%s does not hold LLVM's sources: it has neither lib/Target nor llvm/lib/Target", dir)
}

var (
	versionPart = regexp.MustCompile(`set\(LLVM_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)\)`)
	release     = regexp.MustCompile(`^\d+\.\d+\.\d+`)
)

// Version returns the release that the sources say they are, such as "21.1.8", or "" if they do not say.
func (c Checkout) Version() string {
	for _, file := range []string{"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"} {
		text, _ := os.ReadFile(filepath.Join(c.Dir, file)) // Either may be absent.
		if parts := versionPart.FindAllSubmatch(text, 3); len(parts) == 3 {
			return fmt.Sprintf("%s.%s.%s", parts[0][1], parts[1][1], parts[2][1])
		}
	}
	return ""
}

// MayBeOf reports whether the sources are of an LLVM of that version, or do not say.
func (c Checkout) MayBeOf(version string) bool {
	own := c.Version()
	return own == "" || own == release.FindString(version)
}

// Files lists the regular files under some folders that have one of the extensions. Links are not followed.
func (c Checkout) Files(folders []string, extensions ...string) (files []string) {
	for _, folder := range folders {
		// A folder that is absent or unreadable holds nothing.
		_ = fs.WalkDir(os.DirFS(c.Dir), folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(name)) {
				files = append(files, name)
			}
			return nil
		})
	}
	return files
}

// Read returns a file's text. It cannot reach outside the sources.
func (c Checkout) Read(file string) ([]byte, error) {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.ReadFile(file)
}

// ID stands for a file where no path may be taken.
func ID(file string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(file))) }

// FileOf returns the TableGen or C++ file that has an ID, or "".
func (c Checkout) FileOf(id string) string {
	for _, file := range c.Files([]string{"lib", "include"}, ".td", ".cpp", ".h") {
		if ID(file) == id {
			return file
		}
	}
	return ""
}

// isOfOtherTarget reports whether a file belongs to a target whose folder is not the given one.
func isOfOtherTarget(file, folder string) bool {
	rest, isTarget := strings.CutPrefix(file, "lib/Target/")
	return isTarget && folder != "" && strings.Contains(rest, "/") && !strings.HasPrefix(file, folder+"/")
}
