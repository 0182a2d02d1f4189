package live

import (
	"context"
	"hash/maphash"
	"strings"

	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// A patch holds the panes that differ from the browser's, by id, each in its parts.
// A part that the browser has is nil.
type patch map[string][]*string

// paneHashes has a hash of each part of each pane that the browser was sent.
type paneHashes map[string][]uint64

var partSeed = maphash.MakeSeed()

// patchFor renders panes, and also returns the hashes of those that differ.
// It fails only if ctx has ended.
func (h paneHashes) patchFor(ctx context.Context, panes []views.Pane) (patch, paneHashes, error) {
	changes, hashes := patch{}, paneHashes{}
	for _, pane := range panes {
		var html strings.Builder
		if err := pane.Body.Render(ctx, &html); err != nil {
			return nil, nil, err
		}
		texts, old := strings.Split(html.String(), views.PartBreak), h[pane.ID]
		parts, sums, differs := make([]*string, len(texts)), make([]uint64, len(texts)), len(texts) != len(old)
		for i, text := range texts {
			if sums[i] = maphash.String(partSeed, text); i >= len(old) || sums[i] != old[i] {
				parts[i], differs = &texts[i], true
			}
		}
		if differs {
			changes[pane.ID], hashes[pane.ID] = parts, sums
		}
	}
	return changes, hashes, ctx.Err()
}
