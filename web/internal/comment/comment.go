// Package comment writes a scene as a review comment in Markdown.
package comment

import "github.com/isel-explorer/isel-explorer/web/internal/scene"

// Options shape a comment.
type Options struct {
	Link    string // a permalink, or an address that holds the whole state
	Mermaid bool   // add a graph of the changed nodes, for hosts that draw it
}

// Markdown returns the comment.
func Markdown(s *scene.Scene, o Options) string { return s.Command() + "\n" + o.Link + "\n" }
