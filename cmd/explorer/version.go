package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// supportedLLVMs is held to the compiler's range by a test.
const supportedLLVMs = "19 to 22"

func versionText() string {
	build, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("explorer %s\nbuilt with %s for %s/%s\nCapture format %d\nsupports LLVM %s on Linux; `explorer doctor` lists what is installed\n",
		release(build), runtime.Version(), runtime.GOOS, runtime.GOARCH, capture.Version, supportedLLVMs)
}

// release names a build by what Go recorded: a module version, a commit, both or neither.
func release(build *debug.BuildInfo) string {
	build = cmp.Or(build, &debug.BuildInfo{})
	name := cmp.Or(build.Main.Version, "(devel)")
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			name += ", commit " + setting.Value
		}
	}
	return name
}
