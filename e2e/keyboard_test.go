package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// keys presses each in turn, and lets the page answer it.
func (p *tab) keys(presses ...string) {
	p.t.Helper()
	for _, keys := range presses {
		p.press(keys)
	}
}

func (p *tab) hasFocus(selector string) bool {
	p.t.Helper()
	return eval[bool](p, script(`document.activeElement.matches(%s)`, selector))
}

// tabTo fails where a user would give up.
func (p *tab) tabTo(selector string, modifiers ...chromedp.KeyOption) {
	p.t.Helper()
	for range 8 {
		p.do(chromedp.KeyEvent(kb.Tab, modifiers...))
		if p.hasFocus(selector) {
			return
		}
	}
	p.t.Fatalf("%s is too many tabs away", selector)
}

var backwards = chromedp.KeyModifiers(chromedp.ModifierShift)

func (p *tab) useLLVM19() {
	p.t.Helper()
	p.press("c")
	p.tabTo("[aria-label=LLVM]", backwards)
	p.keys("LLVM 19", kb.Escape)
	p.sees("#status", "LLVM 19")
}

func (p *tab) goToFixes() {
	p.t.Helper()
	p.press("w")
	p.tabTo(".chip.fix")
}

func (p *tab) followLine(number int) {
	p.t.Helper()
	p.press("e")
	p.do(chromedp.KeyEvent(kb.Home, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	for range 40 { // Long lines wrap.
		if eval[int](p, `[...document.querySelectorAll("[aria-label=IR] .cm-line")].findIndex(line => line.contains(getSelection().focusNode))`) == number-1 {
			break
		}
		p.press(kb.ArrowDown)
	}
	p.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.press(kb.Escape)
	p.sees(inspectorRegion, fmt.Sprint("Written on line ", number))
}

func TestEachExampleAndReportIsAnsweredByKeysAlone(t *testing.T) {
	for file, answer := range map[string]func(p *tab){
		example("fdiv-denormals.ll"): func(p *tab) {
			p.keys("2", "/", "SETREG", kb.Escape, kb.ArrowUp)
			p.sees(inspectorRegion+" .subject", "S_SETREG_B32")
			p.keys("c", "gfx1100", kb.Escape)
			p.sees(diffRegion, "− S_SETREG_B32", "+ AMDGPUISD::DENORM_MODE")
		},
		example("fma-f16.ll"): func(p *tab) {
			p.keys("m", "real-true16", kb.Enter, kb.Escape, "5")
			p.sees(diffRegion, "v0.l, v0.l, v1.l, v2.l", "v0, v0, v1, v2")
			p.press(kb.ArrowDown)
			p.sees(inspectorRegion, "s_waitcnt")
		},
		example("lds-atomic.ll"): func(p *tab) {
			p.keys("3", ".")
			p.sees(inspectorRegion, "Replaced with DS_ADD_U32_gfx9")
			p.keys("J", "4")
			p.sees(stageRegion, "DS_ADD_RTN_U32_gfx9")
		},
		example("sendmsg-rtn.ll"): func(p *tab) {
			p.keys("c", "fiji", kb.Escape)
			p.sees("#why", "Compiles on 14 processors")
			p.goToFixes()
			p.keys(kb.ArrowRight, kb.Enter)
			p.sees("#status", "ok", "gfx1101")
		},
		example("gisel-combines.ll"): func(p *tab) {
			p.keys("J", "1", "j", "r")
			p.sees(inspectorRegion, "G_LOAD", "G_ZEXTLOAD")
		},
		report("aarch64-sve-bf16-round.ll"): func(p *tab) {
			p.useLLVM19()
			p.sees("#why", "cannot select fp_round", "LLVM 22")
			p.goToFixes()
			p.keys(kb.Enter, "5")
			p.sees(stageRegion, "bfcvt")
		},
		report("atomic-fadd-becomes-cas-loop.ll"): func(p *tab) {
			p.followLine(5)
			p.sees(inspectorRegion, "atomic-expand", "cmpxchg")
			p.keys("J", "J", "5")
			p.sees(stageRegion, "global_atomic_add_f32")
		},
		report("cache-intrinsic-wrong-gpu.ll"): func(p *tab) {
			p.sees("#why", "BUFFER_WBINVL1", "gfx906")
			p.goToFixes()
			p.keys(kb.Enter, "5")
			p.sees(stageRegion, "buffer_wbinvl1")
		},
		report("freeze-blocks-fma.ll"): func(p *tab) {
			p.useLLVM19()
			p.keys("b", "another f", kb.Escape, "1")
			p.sees(diffRegion, "− freeze")
		},
		report("gisel-reduce-not-legalized.ll"): func(p *tab) {
			p.useLLVM19()
			p.sees("#why", "cannot legalize G_VECREDUCE_FMIN", "SelectionDAG")
			p.goToFixes()
			p.keys(kb.Enter, "2")
			p.sees(stageRegion, "fminnum")
		},
		report("gisel-wide-mul-mad-chain.ll"): func(p *tab) {
			p.followLine(7)
			p.sees(inspectorRegion, "legalizer", "G_AMDGPU_MAD_U64_U32")
			p.press("c")
			p.tabTo("[aria-label=Selector]")
			p.keys("Sel", kb.Escape, "5")
			p.sees(diffRegion+" .removed", "v_mad_u64_u32")
		},
		report("riscv-zbb-extra-shift.ll"): func(p *tab) {
			p.useLLVM19()
			p.keys("m", "zbb", kb.Enter, kb.Escape, "2")
			p.sees(diffRegion, "sign_extend_inreg")
		},
		report("wmma-gfx11-shape-on-gfx12.ll"): func(p *tab) {
			p.sees("#why", "gfx1100")
			p.goToFixes()
			p.press(kb.Enter)
			p.sees(stageRegion, "V_WMMA_F32_16X16X16_F16")
		},
	} {
		t.Run(filepath.Base(file), func(t *testing.T) { answer(visit(t, serve(t, file).url)) })
	}
}

func TestTheFeatureListIsOneStopOfTheTabKey(t *testing.T) {
	p := visit(t, serve(t).url)
	p.keys("m", "true16")
	p.tabTo("[data-feature=real-true16]")
	p.keys(kb.ArrowDown, kb.Home, " ")
	p.sees("#changes", "-real-true16")
	p.do(chromedp.KeyEvent(kb.Tab, backwards))
	if !p.hasFocus("[data-do=scan]") {
		t.Error("Shift and Tab did not leave the list")
	}

	p.keys("m", kb.Escape)
	if filter := eval[string](p, `document.querySelector("#feature-filter").value`); filter != "true16" {
		t.Errorf("after Escape the filter reads %q, and the list is still filtered", filter)
	}
	p.keys("m", kb.Backspace)
	p.tabTo("#more")
}
