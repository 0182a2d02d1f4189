package build

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// cancelWithChildren makes a cancelled compiler driver take its own children with it.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
}
