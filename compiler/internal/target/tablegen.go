package target

import "strings"

var descriptionNames = strings.NewReplacer("amdgcn", "amdgpu", "wasm", "webassembly")

// IsDescribedBy reports whether a triple's target is the one that TableGen calls name, as in "X86GenDAGISel.inc".
func IsDescribedBy(triple, name string) bool {
	architecture, _, _ := strings.Cut(triple, "-")
	return strings.HasPrefix(descriptionNames.Replace(Architecture(architecture)), strings.ToLower(name))
}
