//go:build !linux

package sandbox

// Missing returns "" if Landlock confines files here, and else says why not.
func Missing() string { return "Landlock needs Linux, so LLVM can read and write your files" }
