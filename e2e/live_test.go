package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const zoom = `document.querySelector(".viewport > svg").style.transform`

func TestAnEditUpdatesGraphAndDiffAndKeepsThePlace(t *testing.T) {
	file := example("fdiv-denormals.ll")
	p := visit(t, serve(t, file).url)
	p.sees("#command", "llc -mtriple=amdgcn -mcpu=tahiti")
	p.stage("legalized")
	p.sees(".node", "S_SETREG_B32")
	p.click("[data-do=zoom-in]")
	before := eval[string](p, zoom)

	p.fill("IR", strings.ReplaceAll(readFile(t, file), "preserve-sign", "ieee"))
	p.sees(diffRegion+" .removed", "S_SETREG_B32")
	p.lacks(".node:not(.removed)", "S_SETREG_B32")
	p.sees(currentTab, "Legalized")
	if after := eval[string](p, zoom); after != before {
		t.Errorf("the view moved from %s to %s", before, after)
	}
	p.until(`document.activeElement.ariaLabel === "IR"`)
}

func TestAToggleUpdatesGraphAndDiff(t *testing.T) {
	p := visit(t, serve(t).url)
	p.sees(".node", "V_FMAC_F16_t16_e64")
	p.flip("real-true16")
	p.sees(".node", "V_FMAC_F16_fake16_e64")
	p.sees(diffRegion, "V_FMAC_F16_t16_e64", "V_FMAC_F16_fake16_e64")
	p.sees("#command", "-mattr=-real-true16")
	p.until(`document.activeElement.ariaLabel === "real-true16" && !document.activeElement.checked`)

	p.fill("Filter features", "real-true16")
	p.press(kb.Enter)
	p.lacks("#command", "-mattr")
}

func TestAToggleSaysWhatElseItSwitched(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.flip("gfx11-insts")
	p.sees("#changes small", "-gfx11")
	p.sees(".feature.switched", "by -gfx11-insts")
	p.sees("#notices", "Cannot select")
}

func TestAParseErrorKeepsTheLastGoodView(t *testing.T) {
	p := visit(t, serve(t).url)
	good := p.source()
	p.fill("IR", strings.Replace(good, "ret half %r", "ret half %missing", 1))
	p.sees("#notices", "use of undefined value '%missing'", "Line 7")
	p.sees(stageRegion, "stale", "V_FMAC_F16_t16_e64")
	p.until(`document.querySelector(".cm-problem, #source[aria-invalid=true]")`)
	p.stage("asm")
	p.sees("#canvas", "v_fma_f16")

	p.fill("IR", good)
	p.sees("#status .outcome", "ok")
	p.lacks(stageRegion, "stale")
}

func TestCannotSelectShowsTheNode(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#notices", "Cannot select", "amdgpu-isel")
	p.sees(currentTab, "ISel trace")
	p.sees(".node.failed", "llvm.amdgcn.s.sendmsg.rtn")
	p.sees(inspectorRegion, "false", "Subtarget predicate")

	p.flip("gfx11-insts")
	p.sees("#notices", "LLVM removed @doorbell", "gfx11-insts")
}

func TestTheConnectionComesBack(t *testing.T) {
	first := serve(t)
	p := visit(t, first.url)
	first.kill()
	p.sees("#progress", "Reconnecting")
	p.fill("IR", "define i32 @offline(i32 %a) {\n  %b = xor i32 %a, 99\n  ret i32 %b\n}\n")
	serve(t, "-addr", first.addr())
	p.sees(".node", "V_XOR_B32")
	p.lacks("#progress", "Reconnecting")
}

func TestAReloadLosesNothing(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Processor", "gfx900")
	p.stage("initial")
	typed := p.source() + "; just typed"
	p.fill("IR", typed)
	p.do(chromedp.Reload())
	p.sees(currentTab, "Initial")
	p.sees("#command", "gfx900")
	if got := p.source(); got != typed {
		t.Errorf("the editor has %q", got)
	}
}

func TestTheNewestEditWins(t *testing.T) {
	p := visit(t, serve(t).url)
	p.fill("IR", "define <512 x float> @slow(<512 x float> %a, <512 x float> %b) {\n  %c = fdiv <512 x float> %a, %b\n  ret <512 x float> %c\n}\n")
	p.until(`document.querySelector("#stage").ariaBusy === "true"`)
	p.fill("IR", "define void @quick() {\n  ret void\n}\n")
	p.sees("#function", "@quick")
	p.lacks("#function", "@slow")
}

func TestPickersAndExtraFlags(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Selector", "global")
	p.sees(currentTab, "instruction-select")
	p.choose("Selector", "")
	p.sees(currentTab, "Selected")

	p.fill("Extra llc flags", "-no-such-flag")
	p.sees("#notices", "no-such-flag")
	p.fill("Extra llc flags", "-mtriple=aarch64 -mattr=+fullfp16")
	p.sees(".node", "FMADDHrrr")
	p.stage("asm")
	p.until(`document.querySelector("#more").value === "" && document.querySelector("[aria-label=fullfp16]").checked`)
	p.choose("LLVM", "19")
	p.sees("#status", "LLVM 19.")
}

func TestAnAttributeThatOverridesThePickerIsNamed(t *testing.T) {
	p := visit(t, serve(t).url)
	p.fill("IR", `define void @f() "target-cpu"="fiji" { ret void }`)
	p.sees("#notices", `"target-cpu"="fiji"`)
}
