package target

import (
	"regexp"
	"strings"
)

var narrowVCC = regexp.MustCompile(`(\bimplicit(?:-def)?(?: [a-z]+)* \$vcc)_lo\b`)

// RespellMIR returns MIR that LLVM wrote and then refused with a message, in a spelling that it reads. The result is ""
// if none is known. In wave32, AMDGPU writes an implicit $vcc_lo, but reads only $vcc, which it then narrows again.
func RespellMIR(mir, message string) string {
	if !strings.Contains(message, "missing implicit register operand") || !narrowVCC.MatchString(mir) {
		return ""
	}
	return narrowVCC.ReplaceAllString(mir, "$1")
}
