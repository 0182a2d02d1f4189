//go:build !linux

package sandbox

import "context"

// Missing returns "" if Landlock confines files here, and else says why not.
func Missing() string { return "Landlock needs Linux, so LLVM can read and write your files" }

func (*Program) findLibraries(context.Context) error { return nil }
func (c *Cmd) startConfined() error                  { return c.Cmd.Start() }
func (*Cmd) limit() error                            { return nil }
