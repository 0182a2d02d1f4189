package compiler

import (
	"cmp"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

// Limits returns those of one compile, for an experiment that runs another of LLVM's programs.
func (c *Compiler) Limits() backend.Limits {
	var options Options
	if len(c.installs) > 0 {
		options = c.installs[0].options
	}
	return options.limits()
}

func (o Options) limits() backend.Limits {
	return backend.Limits{Time: cmp.Or(o.Timeout, defaultTimeout), Memory: cmp.Or(o.Memory, defaultMemory), Output: maxOutputSize}
}
