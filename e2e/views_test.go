package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestEveryExampleOpens(t *testing.T) {
	p := visit(t, serve(t).url)
	for file, want := range map[string]string{
		"fma-f16.ll": "V_FMAC_F16", "fdiv-denormals.ll": "DIV_SCALE", "lds-atomic.ll": "DS_ADD_U32_gfx9",
		"sendmsg-rtn.ll": "S_SENDMSG_RTN_B32", "gisel-combines.ll": "G_ZEXTLOAD",
	} {
		p.click("button", "Examples")
		p.click("#examples button", file)
		p.sees(stageRegion, want)
	}
}

func TestANodeLightsItsNeighboursAndHoldsAcrossStages(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click(".node .heading", "V_FMAC")
	p.sees(inspectorRegion, "V_FMAC_F16_t16_e64", "CopyFromReg", "CopyToReg", "by a TableGen pattern")
	if got := p.count(".node.related"); got != 4 {
		t.Errorf("%d nodes are lit, want three operands and a user", got)
	}
	p.press("1")
	p.sees(".node.selected", "fma")
	p.press(kb.ArrowDown)
	p.sees(".node.selected", "CopyToReg")
	p.press("g")
	p.sees(".chunk > .selected", "= CopyToReg")
}

func TestSteppingThroughTheTrace(t *testing.T) {
	p := visit(t, serve(t).url)
	p.stage("trace")
	p.click("[role=option]", "V_FMAC")
	p.sees(".node.focus", "V_FMAC_F16_t16_e64")
	p.sees(inspectorRegion, "Complex pattern")
	p.press(",")
	p.lacks(".node", "V_FMAC")
}

func TestMIRAsTextAndGraph(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "loop.ll", `; RUN: llc -mtriple=riscv64 < %s
define i64 @sum(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 3
  %done = icmp ugt i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}`)).url)
	p.sees(".node", "ADDI")
	p.press("j")
	p.click("#canvas .tok-value", "%1")
	p.sees(".chunk > .selected", "ADDI")
	p.sees(".chunk > .related", "PHI")
	p.press("g")
	p.until(`document.querySelector('.edge[data-from="bb.1"][data-to="bb.1"]')`)

	p.fill("Search the stage", "addi")
	p.sees(".node.found", "bb.1.loop")
	p.sees("#matches", "1 of 1")
	p.press(kb.Escape + "?")
	p.sees("dialog[open]", "Next and previous stage")
}

func TestRemarksHaveAPlace(t *testing.T) {
	p := visit(t, serve(t, report("atomic-fadd-becomes-cas-loop.ll")).url)
	p.click("#show-remarks")
	p.click("#remarks button", "atomic-expand")
	p.sees("#canvas", "cmpxchg")
}
