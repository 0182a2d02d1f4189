package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAWaitLightsWhatItIsFor(t *testing.T) {
	p := visit(t, serve(t, filepath.Join("..", "compiler", "testdata", "waits.ll")).url)
	p.choose("Function", "pair")
	p.stage("asm")
	p.click("#canvas .chunk > div", "vmcnt(1)")
	for range 2 {
		p.sees(".account", "It waits for global_load_dword, on behalf of ds_write_b32", "inferred")
		p.sees("#canvas .cause.inferred", "global_load_dword", "ds_write_b32")
		p.lacks("#canvas .cause", "global_load_ubyte")
		p = visit(t, p.share())
	}
}

func TestFromASpillToTheAttributeThatEndsIt(t *testing.T) {
	source := readFile(t, filepath.Join("..", "compiler", "testdata", "spills.ll"))
	p := visit(t, serve(t, writeFile(t, "spills.ll", strings.Replace(source, "gfx908", "gfx906", 1))).url)
	p.stage("asm")
	p.click("#canvas .tok-opcode", "buffer_store_dword")
	p.sees(".account", "It spills", "line 5", "17 VGPRs live", "is evicted")
	p.sees("#canvas .cause", "global_load_dwordx4", "Reload")
	p.click(".account button", "Which attributes")
	p.sees("#why", "spills 12 → 0")

	link := visit(t, p.share())
	link.sees("#why", "spills 12 → 0")
	link.sees(".account", "It spills", "17 VGPRs live")
	link.stage("greedy")
	link.click("#canvas .tok-value", "%16")
	link.sees(".account", "%16 is spilled")

	link.stage("asm")
	link.click("#why button", "amdgpu-num-vgpr")
	link.sees("#diff", "The final code differs")
	link.sees("#figures", "17")
	link.lacks("#canvas .chunk > div:not(.before, .removed)", "Spill")
}
