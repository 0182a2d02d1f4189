package compiler

import (
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// FirstKernel returns the first function that is a GPU's entry point, or nil.
func FirstKernel(c *capture.Capture) *capture.Function {
	for _, f := range c.Functions {
		if target.IsKernel(f.Assembly()) {
			return f
		}
	}
	return nil
}

// CommonFeatures names the features of the target that people flip most.
func (s *Subtarget) CommonFeatures() []string { return target.CommonFeatures(s.Triple) }
