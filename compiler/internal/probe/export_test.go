package probe

import (
	"context"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// CapturePrintingAll is Capture with no trust in fingerprints.
func (p *Probe) CapturePrintingAll(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
	return p.capture(ctx, "print-all", source, flags, nil)
}
