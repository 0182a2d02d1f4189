package assets

import (
	"encoding/base64"
	"path"
	"regexp"

	"github.com/isel-explorer/isel-explorer/static"
)

// Text returns an asset's content.
func Text(name string) string {
	content, _ := static.Files.ReadFile(name) // the views name only files that are embedded
	return string(content)
}

var localImport = regexp.MustCompile(`(?m)^(import .* from ")(\.[\w./-]+)";`)

// ImportMap returns a module of js/ and all that it imports as data URLs, by their
// path there. Their imports become bare names, since nothing is relative to a data URL.
func ImportMap(entry string) map[string]string {
	urls := map[string]string{}
	for pending := []string{entry}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if urls[name] != "" {
			continue
		}
		source := localImport.ReplaceAllStringFunc(Text("js/"+name), func(statement string) string {
			match := localImport.FindStringSubmatch(statement)
			imported := path.Join(path.Dir(name), match[2])
			pending = append(pending, imported)
			return match[1] + imported + `";`
		})
		urls[name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(source))
	}
	return urls
}
