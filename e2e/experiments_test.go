package e2e

import (
	"strings"
	"testing"
)

func TestTheCardExplainsCannotSelectAndAppliesAFix(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#why", "S_SENDMSG_RTN_B32", "Compiles on 14 processors", "line 6")
	p.lacks("#why .fix", "+gfx11-insts")
	link := p.share()
	p.click("dialog[open] button", "Close")
	p.click("#why .fix", "gfx1100")
	p.sees(".node", "S_SENDMSG_RTN_B32")
	p.sees(diffRegion, "In the base, LLVM failed")
	p.lacks("#why", "Why not")

	visit(t, link).sees("#why", "Compiles on 14 processors")
}

func TestAFalsePredicateOfANodeThatDidSelect(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Processor", "gfx900")
	p.stage("trace")
	p.click("[role=option]", "V_FMA_F16")
	p.click("button", "What would make")
	p.sees("#why", "would be selected", "is false")
}

func TestTheScanRaisesTheFeaturesThatMatter(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click("button", "Scan")
	p.sees("#feature-scan", "flips had an effect")
	p.sees(".feature:has([aria-label=real-true16]) .effect", "Off: differs at selected")
	p.until(`!document.querySelector(".feature:not(:has(.effect)) ~ .feature:has(.effect)")`)

	p.click("button", "Scan")
	p.fill("IR", strings.ReplaceAll(p.source(), "@fma_f16", "@edited"))
	p.sees("#function", "@edited")
	if !p.eventually(`!document.querySelector(".effect, .scan")`) {
		t.Error("results outlived the edit")
	}
}

func TestProcessorsAreGroupedAClickFromTheirDiff(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click("button", "All…")
	p.sees("#processor-table", "Choose a base")
	p.until(`[...document.querySelectorAll("#processor-table code")].some(e => /gfx1100\b.*gfx1101/.test(e.textContent) && !e.textContent.includes("tahiti"))`)
	eval[any](p, `[...document.querySelectorAll("#processor-table tr")].find(row => row.textContent.includes("tahiti")).querySelector("button").click()`)
	p.stage("asm")
	p.sees(diffRegion+" .added", "v_cvt_f32_f16")
	p.sees(diffRegion+" .removed", "v_fma_f16")
}
