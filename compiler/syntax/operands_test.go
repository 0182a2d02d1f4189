package syntax

import (
	"strings"
	"testing"
)

func TestExplicitOperands(t *testing.T) {
	for line, want := range map[string]string{
		"  %4:vgpr_32 = nnan nofpexcept V_FMA_F16_e64 0, %1:vgpr_32, -1, killed %2.sub0:vreg_64, implicit $mode": "V_FMA_F16_e64 %4:vgpr_32|0|%1:vgpr_32|-1|killed %2.sub0:vreg_64",
		"16B\t  dead %1:gpr, $x1 = LDP %2:gpr(tied-def 0), 8 :: (load (s64), align 4)":                           "LDP dead %1:gpr|$x1|%2:gpr(tied-def 0)|8",
		"  frame-setup PUSH64r killed $rbp, debug-location !7; a.c:1:2":                                          "PUSH64r killed $rbp",
		"  %1:_(<2 x s32>) = G_SHUFFLE_VECTOR %0:_, %0:_, shufflemask(1, 0)":                                     "G_SHUFFLE_VECTOR %1:_(<2 x s32>)|%0:_|%0:_|shufflemask(1, 0)",
		"  S_NOP implicit $exec": "S_NOP ",
	} {
		if opcode, operands := ExplicitOperands(line); opcode+" "+strings.Join(operands, "|") != want {
			t.Errorf("%q: got %s %q, want %s", line, opcode, operands, want)
		}
	}
}
