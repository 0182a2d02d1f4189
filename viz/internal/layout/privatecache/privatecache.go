// Package privatecache keeps go-graphviz's native code in the user's own cache folder.
//
// As it is initialized, go-graphviz loads compiled code from $TMPDIR/go-graphviz. In a shared /tmp another
// user could have written that, or made it unreadable, which is a panic. So this package points TMPDIR
// elsewhere first. Go initializes the packages that are ready in the order of their paths, and this one
// needs less than wazero, which go-graphviz waits for, and sorts before it. So it must import nothing more.
package privatecache

import (
	"os"
	"path/filepath"
)

const variable = "TMPDIR" // Windows has another, and a temporary folder for each user.

var usual, wasSet = os.LookupEnv(variable)

func init() {
	dir, err := os.UserCacheDir()
	dir = filepath.Join(dir, "isel-explorer")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = checkWritable(dir)
	}
	if err != nil {
		dir = os.DevNull // go-graphviz then does without a cache, and starts a second later.
	}
	os.Setenv(variable, dir)
}

// checkWritable fails for a folder that is another user's, as after sudo, or on a read-only disk.
func checkWritable(dir string) error {
	file, err := os.CreateTemp(dir, ".trial-")
	if err != nil {
		return err
	}
	file.Close()
	return os.Remove(file.Name())
}

// Restore puts TMPDIR back. A package that imports go-graphviz calls it as it is initialized.
func Restore() {
	if wasSet {
		os.Setenv(variable, usual)
	} else {
		os.Unsetenv(variable)
	}
}
