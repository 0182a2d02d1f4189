package capture

// A Site is the place in LLVM that made a decision. What is not known of it is empty.
type Site struct {
	Function string `json:"function,omitempty"` // of C++, without namespace or parameters: "SITargetLowering::LowerFDIV32"
	Stack    int    `json:"stack,omitempty"`    // the calls that were under way; see Function.Stack

	Pattern string `json:"pattern,omitempty"` // the text of a TableGen pattern, or the name of a GlobalISel rule
	File    string `json:"file,omitempty"`    // from LLVM's own folder: "lib/Target/AMDGPU/DSInstructions.td"
	Line    int    `json:"line,omitempty"`    // of File, from 1
}

// Place spells the file and line of the site's pattern, or is empty.
func (s Site) Place() string { return PatternSource{File: s.File, Line: s.Line}.Place() }

// A Frame is one call in a stack. Stacks share the frames that they have in common.
type Frame struct {
	Function string `json:"function"`
	Caller   int    `json:"caller,omitempty"` // an earlier one of Function.Frames, from 1
}

// Stack returns the C++ functions that were running at a site, innermost first. It is empty if they are not known.
func (f *Function) Stack(site Site) (functions []string) {
	// Each caller comes earlier, so the walk ends even in a damaged file.
	for at, limit := site.Stack, len(f.Frames); 0 < at && at <= limit; at, limit = f.Frames[at-1].Caller, at-1 {
		functions = append(functions, f.Frames[at-1].Function)
	}
	return functions
}
