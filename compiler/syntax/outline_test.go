package syntax

import (
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestOnlyDirectivesAndDebugInformationAreAsides(t *testing.T) {
	for _, c := range []struct {
		kind    capture.Kind
		line    string
		isAside bool
	}{
		{capture.KindAsm, "\t.loc\t1 7 63 prologue_end", true},
		{capture.KindAsm, "\t\t.amdhsa_next_free_vgpr 183", true},
		{capture.KindAsm, "\t#DEBUG_VALUE: f:a <- $edi", true},
		{capture.KindAsm, "\t//DEBUG_VALUE: f:a <- $w0", true},
		{capture.KindAsm, ".Ltmp12:", true},
		{capture.KindAsm, ".LBB0_5:", false},
		{capture.KindAsm, "\t.long\t0x3f800000", false},
		{capture.KindAsm, "\t.inst.w\t0xf7f0a000", false},
		{capture.KindAsm, "\tv_mov_b32_e32 v0, .Ltmp1", false},
		{capture.KindMIR, "  DBG_VALUE $edi, $noreg, !\"a\", !DIExpression()", true},
		{capture.KindMIR, "16B\t  frame-setup CFI_INSTRUCTION def_cfa_offset 16", true},
		{capture.KindMIR, "  %1:gr32 = COPY $edi, debug-location !7", false},
		{capture.KindIR, "    #dbg_value(i32 %0, !12, !DIExpression(), !13)", true},
		{capture.KindIR, "  ret void, !dbg !14", false},
		{"", "\t.loc\t1 7", false},
	} {
		if got := IsAside(c.kind, c.line); got != c.isAside {
			t.Errorf("%s %q: got %v", c.kind, c.line, got)
		}
	}
}
