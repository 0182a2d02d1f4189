package compare

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// Size returns the figure "instructions" alone, which is quick where the probe has counted them.
func Size(c *capture.Capture, f *capture.Function) (instructions int, isKnown bool) {
	if f.Opcodes == nil {
		if figures := Measure(c, f); figures != nil {
			return figures[0].Value, true
		}
		return 0, false
	}
	for _, count := range f.Opcodes {
		instructions += count
	}
	return instructions, true
}
