package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestAttributesAreControlsThatLeaveTheTextAlone(t *testing.T) {
	source := readFile(t, filepath.Join("..", "compiler", "testdata", "spills.ll"))
	source = strings.NewReplacer("gfx908", "gfx906", `"12" }`, `"12" "target-cpu"="gfx906" }`).Replace(source)
	p := visit(t, serve(t, writeFile(t, "spills.ll", source)).url)
	p.stage("asm")
	p.click("#attributes summary", "VGPR limit 12")
	p.fill("amdgpu-num-vgpr attribute: VGPR limit", "64")
	p.press(kb.Enter)
	p.sees(diffRegion, "The final code differs", "greedy")
	p.sees("#figures .delta", "-12")
	p.sees("#command", "sed -E", `"amdgpu-num-vgpr"="64"`, "| llc -mtriple")

	p = visit(t, p.share())
	p.sees("#attributes summary", "1 changed", "VGPR limit 64")
	p.choose("Processor", "gfx1100")
	p.sees("#notices", `"target-cpu"="gfx906" overrides`)
	p.click("#attributes button", "Let the pickers override")
	p.sees("#canvas", "global_load_b128")
	p.lacks("#notices", "overrides")

	p.click("#attributes summary")
	p.audit("the attributes")
	p.click("[data-do=undo-attribute][value=amdgpu-num-vgpr]")
	p.sees("#attributes summary", "VGPR limit 12")
	if got := p.source(); strings.TrimSpace(got) != strings.TrimSpace(source) {
		t.Errorf("the text was changed:\n%s", got)
	}

	p.fill("IR", "# RUN: llc -mtriple=amdgcn -run-pass=dead-mi-elimination < %s\n---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n")
	p.sees("#attributes", "this MIR has no IR")
	p.lacks("#attributes summary", "changed")
}
