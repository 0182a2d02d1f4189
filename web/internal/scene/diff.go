package scene

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the unified diff of the stage in view, from the base to now.
func (s *Scene) Diff() []string {
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("", "", s.Then.Text(), s.Now.Text()), "\n"), "\n")
	return lines[min(2, len(lines)):] // past the file names
}
