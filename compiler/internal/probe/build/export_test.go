package build

import (
	"context"
	"os"
	"path/filepath"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// Objects brings the cache's object files for an LLVM up to date, and returns them.
func Objects(ctx context.Context, llvm toolchain.Toolchain, cacheDir, work string) ([]string, error) {
	b := builder{llvm, os.DirFS(".."), work, filepath.Join(cacheDir, "objects"), func(string) {}}
	if err := os.CopyFS(filepath.Join(work, "src"), os.DirFS("../src")); err != nil {
		return nil, err
	}
	flags, err := b.compilerFlags(ctx)
	if err != nil {
		return nil, err
	}
	kept, lock, err := b.lockObjects(ctx, flags)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	return b.compile(ctx, flags, kept)
}
