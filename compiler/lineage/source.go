package lineage

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// SourceLine returns the line of the source at which a value's History starts, or 0.
func (g *Graph) SourceLine(v capture.Value) int { return g.ancestry(v)[0].Line }
