package target

import "strings"

// A RegisterAttribute is an attribute of a function that bears on how many registers it may use.
type RegisterAttribute struct {
	Key    string
	Values []string // worth trying, the mildest first
	Caveat string   // what else one of those values asks of the user
}

// RegisterAttributes returns those of a triple's target.
func RegisterAttributes(triple string) []RegisterAttribute {
	if !strings.HasPrefix(triple, "amdg") {
		return []RegisterAttribute{{Key: "frame-pointer"}}
	}
	return []RegisterAttribute{
		{Key: "amdgpu-num-vgpr"},
		{Key: "amdgpu-num-sgpr"},
		{Key: "amdgpu-agpr-alloc"},
		{Key: "amdgpu-waves-per-eu", Values: []string{"4", "2", "1"}},
		{Key: "amdgpu-flat-work-group-size", Values: []string{"1,512", "1,256", "1,64"}, Caveat: "no launch may have a larger work-group"},
	}
}

// An Attribute is an attribute of a function that steers the backend.
type Attribute struct {
	Key, Title string
	Values     []string // usual ones
	IsChoice   bool     // they are offered as a list, and are not typed
}

var denormalModes = []string{"ieee,ieee", "preserve-sign,preserve-sign", "positive-zero,positive-zero", "dynamic,dynamic"}

// Attributes returns those of a triple's target, beside the processor and its features.
func Attributes(triple string) []Attribute {
	attributes := []Attribute{{"denormal-fp-math", "Denormals", denormalModes, true}, {"denormal-fp-math-f32", "f32 denormals", denormalModes, true}}
	switch architecture := architectureOf(triple); {
	case architecture == "amdgcn":
		return append(attributes,
			Attribute{"amdgpu-flat-work-group-size", "Work-group size", []string{"1,64", "1,256", "1,512", "1,1024"}, false},
			Attribute{"amdgpu-waves-per-eu", "Waves per EU", []string{"1", "2", "4", "8", "1,2"}, false},
			Attribute{"amdgpu-num-vgpr", "VGPR limit", []string{"32", "64", "128", "256"}, false},
			Attribute{"amdgpu-num-sgpr", "SGPR limit", []string{"32", "64", "96"}, false},
			Attribute{"amdgpu-agpr-alloc", "AGPRs", []string{"0", "64", "128"}, false})
	case strings.HasPrefix(architecture, "nvptx"):
		return append(attributes,
			Attribute{"nvvm.maxntid", "Block size", []string{"128", "256", "1024"}, false},
			Attribute{"nvvm.maxnreg", "Register limit", []string{"32", "64", "128"}, false})
	case architecture == "x86" || architecture == "x86_64":
		attributes = append(attributes, Attribute{"prefer-vector-width", "Vector width", []string{"128", "256", "512"}, false})
	}
	return append(attributes, Attribute{"frame-pointer", "Frame pointer", []string{"none", "non-leaf", "all"}, true})
}
