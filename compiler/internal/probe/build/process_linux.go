package build

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A compiler's driver starts programs of its own, which would outlive a killed explorer. So one
// process of their group waits for the end of a pipe that only the explorer holds, and kills them all.
const untilThePipeEnds = `(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`

// command prepares a program that ends with all its children: once the context does, release is called, or the explorer is gone.
func command(ctx context.Context, program string, args ...string) (cmd *exec.Cmd, release func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd = exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", untilThePipeEnds, "sh", program}, args...)...)
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	return cmd, func() { _, _ = theirs.Close(), ours.Close() }, nil
}
