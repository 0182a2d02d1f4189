package assets

import (
	"encoding/base64"
	"regexp"

	"github.com/isel-explorer/isel-explorer/static"
)

// Text returns an asset's content.
func Text(name string) string {
	content, _ := static.Files.ReadFile(name) // the views name only files that are embedded
	return string(content)
}

var localImport = regexp.MustCompile(`(?m)^(import .* from ")\./([\w.-]+)";`)

// ImportMap returns a module of js/ and all that it imports as data URLs, by file
// name. Their imports become bare names, since nothing is relative to a data URL.
func ImportMap(entry string) map[string]string {
	urls := map[string]string{}
	for pending := []string{entry}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if urls[name] != "" {
			continue
		}
		source := Text("js/" + name)
		for _, match := range localImport.FindAllStringSubmatch(source, -1) {
			pending = append(pending, match[2])
		}
		urls[name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(localImport.ReplaceAllString(source, `$1$2";`)))
	}
	return urls
}
