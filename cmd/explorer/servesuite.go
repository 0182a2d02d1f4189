package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

// takeTests has the server compare the tests of a folder.
func (o *serveOptions) takeTests(dir string) (err error) {
	if o.site.Tests, err = suite.Find(dir); err != nil {
		return err
	}
	if len(o.site.Tests) == 0 {
		return fmt.Errorf("there is no IR, MIR or source file in %s", dir)
	}
	sides, named := &o.site.Suite, o.llvm.LLVM
	if len(named) == 0 {
		installed, err := compiler.New(o.llvm)
		if err != nil {
			return err
		}
		defer installed.Close()
		if _, err := installed.Toolchain(""); err != nil {
			return err
		}
		all := installed.Toolchains()
		named = []string{all[0].Path}
		if len(all) > 1 && !o.namesSides() {
			named = []string{all[1].Path, all[0].Path}
		}
		o.llvm.LLVM = named
	}
	if sides.B.LLVM != "" {
		o.llvm.LLVM = append(o.llvm.LLVM, sides.B.LLVM)
	} else if len(named) == 1 && !o.namesSides() {
		return errors.New("a folder of tests needs two sides to compare: give -llvm twice, or -llvm-b, -a or -b")
	}
	sides.A.Flags, sides.B.Flags = llcflags.Layer(o.clang, sides.A.Flags), llcflags.Layer(o.clang, sides.B.Flags)
	sides.A.LLVM, sides.B.LLVM = named[0], cmp.Or(sides.B.LLVM, named[min(1, len(named)-1)])
	return nil
}

// namesSides reports whether an option is given that only a folder of tests can use.
func (o *serveOptions) namesSides() bool {
	sides := o.site.Suite
	return sides.B.LLVM != "" || sides.A.Flags != nil || sides.B.Flags != nil
}
