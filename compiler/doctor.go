package compiler

import (
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// Unsandboxed returns "" if Landlock and seccomp confine LLVM on this
// machine, and else one line that says why not.
func Unsandboxed() string { return sandbox.Missing() }

// An Installation is an LLVM found on this machine. One that the probe cannot
// use is run through its llc.
type Installation struct {
	Version string // such as "22.1.8"
	Path    string // the folder that holds bin, include and lib
	CXX     string // the C++ compiler that builds its probe, or ""
	Missing string // why the probe cannot be built and what mends it, or "" if it can

	NoClang, NoLibclc string // how to get each, or "" if it is there
}

// Installations returns the machine's LLVMs, newest first. Where there are
// none, each compile fails and says how to get one.
func Installations() []Installation {
	var found []Installation
	for _, t := range toolchain.Installed() {
		llvm := Installation{Version: t.Version, Path: t.Prefix, CXX: t.CXX, Missing: t.Missing}
		if t.Clang() == "" {
			llvm.NoClang = t.ClangAdvice()
		} else if !t.HasLibclc() {
			llvm.NoLibclc = t.LibclcAdvice()
		}
		found = append(found, llvm)
	}
	return found
}
