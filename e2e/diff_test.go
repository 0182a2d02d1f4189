package e2e

import (
	"strings"
	"testing"
)

func TestFlippingAFeatureShowsWhatChangedAndWhereItBegan(t *testing.T) {
	p := visit(t, serve(t).url)
	p.flip("real-true16")
	p.sees(diffRegion, "First difference: selected")
	p.sees("[role=tab].first", "Selected")
	p.lacks("[role=tab].differs", "Legalized")
	p.sees(".node-changes .removed", "V_FMAC_F16_t16_e64")
	p.sees(".node-changes .added", "V_FMAC_F16_fake16_e64")
	if got := p.count(".node:is(.changed, .added, .removed)"); got != 1 {
		t.Errorf("%d nodes are marked, want one", got)
	}
	p.press("n")
	p.sees(".node.selected", "V_FMAC_F16_fake16_e64")
	p.sees(inspectorRegion, "In the base", "V_FMAC_F16_t16_e64")

	p.click("#layouts button", "Merged")
	p.sees(".node.changed .was", "V_FMAC_F16_t16_e64")
	p.click("button", "Near")
	p.lacks(".node .heading", "SI_RETURN")

	p.click("#layouts button", "Side by side")
	p.click("[data-do=zoom-in]")
	p.until(`(([a, b]) => b && a.style.transform === b.style.transform)(document.querySelectorAll(".viewport > svg"))`)

	p.stage("asm")
	p.sees(diffRegion+" .removed", "v_fma_f16 v0.l, v0.l, v1.l, v2.l")
	p.sees("#canvas .split .added", "v_fma_f16 v0, v0, v1, v2")
	p.lacks(diffRegion+" mark", "v_fma_f16")
	p.click("label", "Opcodes only")
	p.sees(diffRegion, "This stage is the same")
}

func TestAnotherProcessorFollowsEditsAndShowsEncodings(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Processor", "gfx900")
	p.choose("Diff against", "settings")
	p.choose("Base processor", "fiji")
	p.sees(".node.changed", "V_FMA_F16_e64", "V_FMA_F16_gfx9_e64")
	p.stage("asm")
	p.sees(diffRegion, "This stage is the same")
	p.click("label", "Encodings")
	p.sees(diffRegion, "0xee,0xd1", "0x06,0xd2")

	p.fill("IR", "define i32 @f(i32 %a, i32 %b) {\n  %c = add i32 %a, %b\n  ret i32 %c\n}\n")
	p.sees(diffRegion+" .removed", "v_add_u32_e32 v0, vcc, v0, v1")
}

func TestThePreviousStageIsComparedByIdentity(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	p.stage("legalized")
	p.choose("Diff against", "stage")
	p.sees(".node.removed", "fdiv")
	p.sees(".node.added", "DIV_SCALE")
	p.stage("si-fold-operands")
	p.sees("#canvas .added", "S_SETREG_IMM32_B32")
}

func TestAPinnedBaselineOutlastsChanges(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Diff against", "pinned")
	p.choose("Processor", "fiji")
	p.choose("Processor", "gfx900")
	p.sees(diffRegion, "-mcpu=gfx1100", "V_FMAC_F16_t16_e64")
	p.click("button", "Pin again")
	p.sees(diffRegion, "No difference")
}

func TestAnotherTextAndAnotherSelector(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Diff against", "text")
	p.fill("Base text", strings.Replace(p.source(), "half %b, half %c)\n", "half %c, half %b)\n", 1))
	p.sees(diffRegion, "First difference: input", "operand")

	p.choose("Diff against", "settings")
	p.choose("Base selector", "global")
	p.sees(diffRegion, "no stage like this one")
	p.until(`document.querySelector("[role=tab].first")`)
}

func TestTwinsAndTheTableOfFunctions(t *testing.T) {
	p := visit(t, serve(t, report("freeze-blocks-fma.ll")).url)
	p.stage("asm")
	p.choose("Diff against", "function")
	p.sees(diffRegion, "This stage is the same")
	p.choose("LLVM", "19")
	p.sees(diffRegion, "v_mul_f32", "v_fma_f32")

	p.choose("Diff against", "settings")
	p.choose("Base LLVM", "22")
	p.click("[data-do=functions]")
	p.sees("dialog[open]", "+1 v_mul_f32", "-1 v_fma_f32", "VGPRs", "code size")
	p.click("dialog[open] button", "frozen")
	p.sees("#figures .delta", "+1")
}

func TestABaseThatFails(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Diff against", "settings")
	p.choose("Base processor", "fiji")
	p.sees(diffRegion, "In the base, LLVM failed", "Cannot select", "never got here")
}
