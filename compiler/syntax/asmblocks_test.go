package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func TestAsmBlocks(t *testing.T) {
	for asm, want := range map[string]string{
		"f: # @f|\t.cfi_startproc|# %bb.0:|\txorl %eax, %eax|\t.p2align 4|.LBB0_1: # %loop|      # =>This Inner Loop Header|\tincl %eax|.Ltmp0:|\tjne .LBB0_1|# %bb.2:|\tretq": "%bb.0[4] .LBB0_1[8 10] %bb.2[12]",
		"_f: ; @f|; %bb.0:|LBB0_1:|\t; kill: def $w0|\tb LBB0_1": "LBB0_1[5]",
		"f:|\tnop|$BB0_1:|\tjr $ra":                              "the entry block[2] $BB0_1[4]",
	} {
		var got []string
		for _, block := range AsmBlocks(strings.ReplaceAll(asm, "|", "\n")) {
			got = append(got, block.Name+fmt.Sprint(block.Lines))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has the blocks %v, want %s", asm, got, want)
		}
	}
}
