// Package static holds the browser's code and styles.
package static

import (
	"embed"
	"io/fs"
)

// Files holds js/, css/ and, where the editor was bundled before the build, bundle/editor.js.
//
//go:embed js css bundle icon.svg
var Files embed.FS

// GraphStyle returns the CSS that pictures of graphs need.
func GraphStyle() string {
	css, _ := fs.ReadFile(Files, "css/graph.css") // embedded, so it is there
	return string(css)
}
