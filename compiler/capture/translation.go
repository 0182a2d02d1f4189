package capture

import (
	"slices"
	"strconv"
)

// A Translation is what clang made of an input that is source code.
type Translation struct {
	Language string   `json:"language"`     // as clang's -x spells it: "c", "c++", "cl", "clcpp" or "hip"
	Command  []string `json:"command"`      // makes the same IR, but for its line numbers, from standard input; it names no local folder
	IR       string   `json:"ir,omitempty"` // empty if clang failed
	LLC      []string `json:"llc"`          // the flags with which llc compiles that IR as clang would
}

// LanguageName returns the name that people know the language by.
func (t *Translation) LanguageName() string {
	return map[string]string{"c": "C", "c++": "C++", "cl": "OpenCL", "clcpp": "C++ for OpenCL", "hip": "HIP"}[t.Language]
}

// The Kinds of the diagnostics that source code adds.
const (
	FromClang  = "clang"
	Unresolved = "unresolved" // names functions that a kernel calls, and that nothing defines
)

// A Pos is a place in source code, from debug info.
type Pos struct {
	File     string `json:"file,omitempty"` // empty for the input itself
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
}

// String spells the place as "gemm.h:12", or in the input itself as "line 12".
func (p Pos) String() string {
	if p.File == "" {
		return "line " + strconv.Itoa(p.Line)
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// IsWritten reports whether the descent is that of an instruction of the input.
func (d *Descent) IsWritten() bool { return d.Line > 0 || d.IRLine > 0 }

// BorrowsPlace reports whether clang gave the instruction no place, so that it has a neighbour's.
func (d *Descent) BorrowsPlace() bool { return d.IRLine > 0 && d.Inferred }

// Lines returns the lines of the input that an instruction of it belongs to: its own, and those of the calls that it was inlined at.
func (d *Descent) Lines() (lines []int) {
	if d.Line > 0 {
		lines = append(lines, d.Line)
	}
	for _, p := range d.At {
		if p.File == "" && !slices.Contains(lines, p.Line) {
			lines = append(lines, p.Line)
		}
	}
	return lines
}
