package e2e

import (
	"strings"
	"testing"
)

func TestTheFirstDifferenceGoesToItsBlock(t *testing.T) {
	source := strings.Replace(branches, "%s = mul i32 %v, 1234", "%s = call i32 @llvm.ctpop.i32(i32 %v)", 1)
	link := serve(t).link(t, map[string]any{
		"source": source, "flags": []string{"-mtriple=x86_64", "-mattr=+popcnt"}, "base": map[string]any{"flags": []string{"-mtriple=x86_64"}},
		"view": map[string]any{"stage": "asm"},
	})
	for _, p := range append(panelAndFile(t, link), visit(t, link)) {
		p.click(".verdict [data-view]")
		p.sees(chosenBlock, ".scale")
		p.sees(diffRegion+" [data-change]", "ctpop")
	}
}
