package target

import (
	"regexp"
	"slices"
	"strings"
)

// These architectures have one subtarget for the whole module.
var ignoreAttributes = strings.Fields("avr bpf bpfeb bpfel lanai msp430 nvptx nvptx64 spirv spirv32 spirv64 ve xcore")

func architectureOf(triple string) string {
	name, _, _ := strings.Cut(triple, "-")
	return Architecture(name)
}

// ObeysAttributes reports whether a function's "target-cpu" and "target-features" choose its subtarget.
func ObeysAttributes(triple string) bool {
	return !slices.Contains(ignoreAttributes, architectureOf(triple))
}

// IsBaseline reports whether a processor stands for no particular one, as "generic" and "x86-64" do.
func IsBaseline(processor, triple string) bool {
	return strings.HasPrefix(processor, "generic") || Architecture(processor) == architectureOf(triple)
}

var amdgpuTriple = regexp.MustCompile(`^amdgpu(?:(\d+)(?:\.(\w+))?)?(-.*)?$`)

// OlderSpelling returns the triple and processor that LLVM 22 and earlier take for a newer triple, such as
// amdgcn and gfx900 for amdgpu9.00. The triple is "" if there is none, and the processor if it names none.
func OlderSpelling(newer string) (triple, processor string) {
	found := amdgpuTriple.FindStringSubmatch(newer)
	if found == nil {
		return "", ""
	}
	switch major, minor := found[1], found[2]; {
	case len(minor) > 1:
		processor = "gfx" + major + minor
	case minor != "":
		processor = "gfx" + major + "-" + minor + "-generic"
	case major != "":
		processor = "gfx" + major + "-generic"
	}
	return "amdgcn" + found[3], processor
}
