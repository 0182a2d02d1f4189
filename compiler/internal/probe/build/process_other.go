//go:build !linux

package build

import "os/exec"

func cancelWithChildren(*exec.Cmd) {}
