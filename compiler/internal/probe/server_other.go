//go:build !linux

package probe

import (
	"context"
	"errors"
	"os/exec"
)

var errNeedsLinux = errors.New("the probe needs Linux")

type server struct{}

func startServer(context.Context, string) (*server, error) { return nil, errNeedsLinux }
func (*server) run(context.Context, job) (*outcome, error) { return nil, errNeedsLinux }
func (*server) stop()                                      {}
func cancelWithChildren(*exec.Cmd)                         {}
