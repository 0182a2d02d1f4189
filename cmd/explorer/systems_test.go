package main

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types from source finds what a cross build would, without compiling the standard library twice more.
func TestTheCodeIsValidOnOtherSystems(t *testing.T) {
	for system, arch := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax, Context: t.Context(), Env: append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
		}, ".")
		if err != nil || len(loaded) != 1 {
			t.Fatalf("%s: %v, %v", system, loaded, err)
		}
		packages.Visit(loaded, nil, func(p *packages.Package) {
			for _, err := range p.Errors {
				t.Errorf("%s: %v", system, err)
			}
		})
	}
}
