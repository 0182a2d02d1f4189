package target

import (
	"slices"
	"strings"
)

// kernelMarks are what the assembly of a GPU's entry point has, and that of a function which it calls has not.
var kernelMarks = []string{"\n; Kernel info:\n", ".visible .entry "}

// IsKernel reports whether a function's assembly is that of a kernel or a shader.
func IsKernel(asm string) bool {
	return slices.ContainsFunc(kernelMarks, func(mark string) bool { return strings.Contains(asm, mark) })
}
