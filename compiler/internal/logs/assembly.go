package logs

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func startsAssembly(line string) bool {
	return line[0] == '.' && hasAnyPrefix(line, ".text", ".file", ".section", ".amdgcn_target", ".globl", ".syntax", ".attribute", ".att_syntax", ".intel_syntax")
}

// cutAssembly gives each function its part of the assembly: from the section
// directives before its label to the figures that follow its end.
func (r *reader) cutAssembly(asm string) {
	var (
		f               *function
		begin, end      int
		ended, inConfig bool
		at, preamble    int // where the line, and the directives that lead up to it, start
	)
	flush := func() {
		if f != nil {
			f.Stages = append(f.Stages, &capture.Stage{Name: capture.Asm, Title: "Assembly", Kind: capture.KindAsm, Text: asm[begin:end]})
		}
		f = nil
	}
	marked := strings.Contains(asm, "-- Begin function ")
	done := map[*function]bool{}
	for raw := range strings.Lines(asm) {
		line, next := strings.TrimSpace(raw), at+len(raw)
		var starts *function
		if _, name, found := strings.Cut(line, "-- Begin function "); found {
			starts = r.enter(name)
		} else if label, _, found := strings.Cut(line, ":"); found && (f == nil || ended) {
			starts = r.byName[strings.Trim(label, `"`)]
		}
		switch {
		case starts != nil && !done[starts]:
			begins := max(preamble, end)
			flush()
			f, begin, end, ended, done[starts] = starts, begins, next, false, true
		case f == nil:
		case !ended:
			end, ended = next, strings.Contains(line, "-- End function") || !marked && strings.HasPrefix(line, ".size")
		case followsFunction(line, f.Name):
			end = next
		case !strings.Contains(line, ".AMDGPU.csdata") && line != "":
			flush()
		}
		// AMDGPU writes a function's register settings ahead of it.
		inConfig = strings.Contains(line, ".AMDGPU.config") || inConfig && strings.HasPrefix(line, ".long")
		at = next
		if !inConfig && !leadsToFunction(line) {
			preamble = at
		}
	}
	flush()
}

func leadsToFunction(line string) bool {
	return hasAnyPrefix(line, ".text", ".globl", ".p2align", ".type", ".weak", ".hidden", ".protected", ".amdgcn_target", ".amdhsa_code_object_version") ||
		strings.HasPrefix(line, ".section") && strings.Contains(line, ".text")
}

// followsFunction knows the register counts and other figures that AMDGPU prints after a function.
func followsFunction(line, name string) bool {
	if symbol, found := strings.CutPrefix(line, ".set "); found {
		return strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(symbol, `"`), ".L"), name)
	}
	return strings.HasPrefix(line, "; ")
}
