package compiler

import (
	"context"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

// Identity returns a key for results that outlive the process. It changes when the LLVM
// of that name is rebuilt, or gains or loses its probe or its sources. It waits until that LLVM can run.
func (c *Compiler) Identity(ctx context.Context, name string) (string, error) {
	llvm, err := c.accept(name, backend.Job{})
	if err != nil {
		return "", err
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (string, error) {
		runner, err := b.backend(ctx, false)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(b.llvm.Version, b.stamp.Sum, runner.Abilities(), c.describe(llvm).Sources), nil
	})
}
