package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestFromAnAssemblyLineBackToItsIRLine(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	p.stage("asm")
	p.click("#canvas .tok-opcode", "s_setreg_imm32_b32")
	p.sees(".history", "Written on line 6", "Lowered by SITargetLowering::LowerFDIV32 in legalized", "si-fold-operands", "s_setreg_imm32_b32")
	if p.count("#source") == 0 {
		p.sees(".cm-kin", "fdiv float")
	}

	p.click(".history button", "Lowered by")
	p.sees(".node.removed", "fdiv")
	p.sees(".node.added.kin", "S_SETREG_B32")
	p.sees("[role=option][aria-selected=true]", "fdiv", "custom")

	p.click(".history button", "si-fold-operands")
	p.sees("#canvas .own", "S_SETREG_IMM32_B32")
	p.stage("initial")
	p.sees(".node.kin", "fdiv")
	p.lacks(".node.kin", "store")
}

func TestALineOfTheEditorIsFollowedIntoItsFunction(t *testing.T) {
	p := visit(t, serve(t, example("lds-atomic.ll")).url)
	p.stage("asm")
	p.do(chromedp.Focus("[aria-label=IR]"), chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.press(kb.ArrowUp + kb.ArrowUp + kb.ArrowUp)
	p.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.sees("#function option:checked", "result_used")
	p.sees("#canvas .kin", "ds_add_rtn_u32")
	p.lacks("#canvas .kin", "s_setpc")

	p.click("#canvas .tok-opcode", "s_waitcnt")
	p.sees(".history", "Inserted by", "si-insert-waitcnts")
}

func TestSteppingThroughGlobalISel(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click("button", "Examples")
	p.click("#examples button", "gisel-combines.ll")
	p.click("#stepping")
	p.fill("Find steps by opcode or function", "zextload")
	p.sees(".step-code", "CombinerHelper::applyCombineExtendingLoads")
	p.sees("#canvas .added", "(s16) = G_ZEXTLOAD")
	p.stage("legalizer")
	p.click("[role=option]", "widen")
	p.sees("#canvas .added", "(s32) = G_ZEXTLOAD")
	p.sees(inspectorRegion, "s16", "s32")

	p = visit(t, p.share())
	p.sees("[role=option][aria-selected=true]", "widen")
}

func TestTheLegalizerStepThatMakesAChain(t *testing.T) {
	p := visit(t, serve(t, report("gisel-wide-mul-mad-chain.ll")).url)
	p.stage("legalizer")
	p.click("#stepping")
	p.click("[role=option]", "G_MUL")
	p.sees("#canvas .added", "G_AMDGPU_MAD_U64_U32")
	p.sees("#canvas .removed", "G_MUL")
}

func TestStepsKeepTheirNodeInPlace(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	p.stage("trace")
	p.click("[role=option]", "FMUL_W_CHAIN")
	p.press(".")
	p.press(",")
	// The next step's node is in sight, and must not move when its turn comes.
	next := eval[string](p, `document.querySelector("[role=option][aria-selected=true] + div small").textContent`)
	where := script(`(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector("[data-node=" + %s + "] .box").getBoundingClientRect())`, next)
	before := eval[[2]float64](p, where)
	p.press(".")
	if after := eval[[2]float64](p, where); max(after[0]-before[0], before[0]-after[0], after[1]-before[1], before[1]-after[1]) > 40 {
		t.Errorf("%s moved from %v to %v", next, before, after)
	}
}

func TestTheSelectionIsTheSameThingAfterARenumbering(t *testing.T) {
	p := visit(t, serve(t, example("lds-atomic.ll")).url)
	p.click(".node .heading", "DS_ADD_U32")
	before := p.text(".node.selected .id")
	p.choose("Processor", "fiji")
	p.sees(inspectorRegion+" .subject", "DS_ADD_U32")
	p.sees(".node.selected", "DS_ADD_U32")
	if after := p.text(".node.selected .id"); after == before {
		t.Errorf("%s was not renumbered, so this shows nothing", before)
	}

	p.stage("asm")
	p.click("#canvas .tok-opcode", "ds_add_u32")
	p.choose("Processor", "gfx900")
	p.sees("#canvas .own", "ds_add_u32")

	p.stage("selected")
	p.click(".node .heading", "DS_ADD_U32")
	p.choose("Selector", "global")
	p.lacks(inspectorRegion, "History")
}

func TestAFailedPassIsNamedInTheRailAndItsInstructionLit(t *testing.T) {
	p := visit(t, serve(t, "-llvm", "19", report("gisel-reduce-not-legalized.ll")).url)
	p.sees("#rail .ended", "legalizer")
	p.click("#notices button", "Show where")
	p.sees("#canvas .chunk > .kin", "G_VECREDUCE_FMIN")
}
