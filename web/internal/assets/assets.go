// Package assets serves the embedded browser code, under a path that changes with it.
package assets

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/isel-explorer/isel-explorer/static"
)

// Prefix is the route of every asset.
const Prefix = "/static/"

var revision = sync.OnceValue(func() string {
	sum := sha256.New()
	// Embedded files can always be read.
	_ = fs.WalkDir(static.Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := static.Files.ReadFile(path)
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

// Path returns an asset's address, relative to the server's root.
func Path(name string) string { return Prefix[1:] + revision() + "/" + name }

// Has reports whether this build includes an asset.
func Has(name string) bool {
	_, err := fs.Stat(static.Files, name)
	return err == nil
}

// Handler serves the assets. A page from before an upgrade gets today's, uncached.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
		if info, err := fs.Stat(static.Files, name); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		if asked == revision() {
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, static.Files, name)
	})
}
