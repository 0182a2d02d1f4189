//go:build !linux

package build

import (
	"context"
	"os/exec"
)

func command(ctx context.Context, program string, args ...string) (cmd *exec.Cmd, release func(), err error) {
	return exec.CommandContext(ctx, program, args...), func() {}, nil
}
