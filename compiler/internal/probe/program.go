package probe

import (
	"context"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/build"
)

// Program returns the path of the probe's file, which holds LLVM's code and tables.
func (p *Probe) Program(ctx context.Context) (string, error) {
	return build.Obtain(ctx, p.config.build())
}
