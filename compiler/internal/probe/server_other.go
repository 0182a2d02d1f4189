//go:build !linux

package probe

import (
	"context"
	"errors"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/assemble"
	"github.com/isel-explorer/isel-explorer/compiler/internal/symbols"
)

var errNeedsLinux = errors.New("the probe needs Linux")

type server struct{ symbols *symbols.Table }

func startServer(context.Context, string) (*server, error)         { return nil, errNeedsLinux }
func (*server) run(context.Context, child) (*assemble.Exit, error) { return nil, errNeedsLinux }
func (*server) stop()                                              {}
