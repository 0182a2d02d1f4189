package e2e

import (
	"fmt"
	"testing"
)

const ownLineIsInSight = `(e => e && (r => r.top > 0 && r.bottom < innerHeight)(e.getBoundingClientRect()))(document.querySelector("#canvas .own"))`

func TestOneClickLeadsFromOccupancyToWhatIsLiveAtThePeak(t *testing.T) {
	p := visit(t, serve(t, sgemmIR(t, readFile(t, example("sgemm.cl")))).url)
	p.click("#figures button", "limited by VGPRs: 168 would give 3")
	p.sees(currentTab, "machine-scheduler", "164")
	p.sees(".peaks", "VGPR peak 164 of 256")
	p.until(ownLineIsInSight)
	p.until(`document.querySelector("#canvas .own").dataset.live?.startsWith("164 ")`)
	p.sees(inspectorRegion, "Live here", "VGPR 164", "phi <2 x float>", "next used")
	p.until(`document.querySelectorAll(".live > li").length > 3 && !document.querySelector(".live details[open]")`)
	p.click(".live summary")
	p.until(`document.querySelector(".live .value").checkVisibility()`)
	p.audit("live registers")

	p.click("#form button", "Live ranges")
	p.sees(".ranges > button", "line ")
	p.click(".ranges > button")
	p.sees(inspectorRegion, "Defined by")

	p.click("#form button", "Text")
	p.stage("asm")
	p.press("P")
	p.until(ownLineIsInSight)
	p.until(`document.querySelector(".peak b").textContent.startsWith(parseInt(document.querySelector("#canvas .own").dataset.live) + " of")`)
	p.press("v")
	if p.count(".peaks, .bars, [data-gutter]") > 0 {
		t.Error("the plots stay after they were switched off")
	}
}

func TestPressureShowsBothSidesOfAComparison(t *testing.T) {
	holding := func(count int) string {
		var loads, stores string
		for i := range count {
			loads += fmt.Sprintf("  %%v%d = load volatile i64, ptr %%p\n", i)
			stores += fmt.Sprintf("  store volatile i64 %%v%d, ptr %%p\n", i)
		}
		return "; RUN: llc -mtriple=riscv64 < %s\ndefine void @f(ptr %p) {\n" + loads + stores + "  ret void\n}\n"
	}
	p := visit(t, serve(t, "-data", t.TempDir(), writeFile(t, "held.ll", holding(3))).url)
	p.stage("asm")
	p.click("#pressure")
	p.sees(".peaks", "GPR peak 4 of 28")
	p.fill("IR", holding(5))
	p.sees(".peaks", "GPR peak 6 of 28", "was 4")
	p.until(`document.querySelector("[data-stage=asm]").title.includes("GPR peak: 6, and in the base 4")`)
	p.until(`[...document.querySelectorAll("#canvas [data-live]")].some(e => e.style.cssText.includes("--base-pressure"))`)

	p.click("#form button", "Live ranges")
	link := p.share()
	p.sees("#share", "GPR   peak 6 of 28 ")
	reader := visit(t, link)
	reader.sees("#status", "stored")
	reader.sees(".peaks", "GPR peak 6 of 28")
	if rows := reader.count(".ranges > button"); rows != 6 {
		t.Errorf("the link charts %d ranges", rows)
	}
}
