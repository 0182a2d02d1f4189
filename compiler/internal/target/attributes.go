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
