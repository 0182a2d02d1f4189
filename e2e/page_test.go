package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// goTo takes the first match of the search box.
func (p *tab) goTo(text string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.fill("Go to anything", text)
	p.press(kb.Enter)
}

// instructionsInSight gives the visible text of each instruction that is wholly in sight, on one line.
const instructionsInSight = `(room => [...document.querySelectorAll("#canvas .coloured > div:has(.tok-opcode)")].filter(line => {
	const {top, bottom, height} = line.getBoundingClientRect();
	return height > 0 && height < 20 && top >= room.top && bottom <= room.bottom;
}).map(line => line.innerText))(document.querySelector("#canvas").getBoundingClientRect())`

// copied gives what copying the selection puts on the clipboard.
const copied = `(clipboardData => (document.dispatchEvent(new ClipboardEvent("copy", {clipboardData})), clipboardData.getData("text/plain")))(new DataTransfer())`

func TestARealKernelFitsThePage(t *testing.T) {
	p := visit(t, serve(t).url)
	p.do(chromedp.EmulateViewport(1440, 810))
	p.sees("#tip:not([hidden])", "flip a feature")
	p.drop([]byte(readFile(t, sgemmIR(t, readFile(t, example("sgemm.cl"))))))
	p.sees("#function option:checked", "@sgemm · 1132 ins")
	p.sees(chosenBlock, "nodes · depth 1")
	if share := eval[float64](p, `stage.offsetWidth * stage.offsetHeight / innerWidth / innerHeight`); share <= 0.5 {
		t.Errorf("the stage has %.2f of the window", share)
	}

	p.goTo("machine-scheduler")
	p.sees(chosenBlock, "ins · depth 1")
	p.until(instructionsInSight + `.length >= 30`)
	if text := strings.Join(eval[[]string](p, instructionsInSight), "\n"); !strings.Contains(text, "GLOBAL_LOAD_DWORDX4") || strings.Contains(text, "implicit") || strings.Contains(text, "::") {
		t.Errorf("want the start of the loop, folded; got\n%s", text)
	}
	// As a drag does, the selection ends at the last letter that can be seen.
	eval[any](p, `void (line => getSelection().setBaseAndExtent(line.previousSibling, 0, line, [...line.childNodes].findIndex(e => e.textContent.includes("implicit"))))(
		[...document.querySelectorAll("#canvas .coloured > div")].find(line => line.textContent.includes("GLOBAL_LOAD_DWORDX4")))`)
	if lines := strings.Split(eval[string](p, copied), "\n"); len(lines) != 2 || !strings.Contains(lines[1], ", implicit $exec :: (load (s128)") {
		t.Errorf("copied %q", lines)
	}
	eval[any](p, `getSelection().removeAllRanges()`)
	p.press("t")
	p.until(instructionsInSight + `.some(line => line.includes("implicit $exec :: (load"))`)
	p.press("t")

	p.press("5")
	p.until(instructionsInSight + `.some(line => line.includes("global_load_dwordx4"))`)
	p.goTo("bb.0")
	p.until(instructionsInSight + `[0].includes("s_load")`)
	p.until(`!document.querySelector("#canvas").innerText.includes(".p2align") && document.querySelector("#canvas").textContent.includes(".p2align")`)

	p.click("#show-remarks")
	p.sees(".remark", "192×")
	if rows := p.count(".remark"); rows > 20 {
		t.Errorf("%s remarks have %d rows", strings.TrimSpace(p.text("#remark-count")), rows)
	}
	p.goTo("machine-scheduler")
	p.press("P")
	p.sees(inspectorRegion+" .instruction", "implicit $exec")
	for _, size := range [][2]int64{{1440, 810}, {1280, 720}} {
		p.do(chromedp.EmulateViewport(size[0], size[1]))
		p.fitsItsWindow("a kernel, with every column")
		if eval[bool](p, `[...document.querySelectorAll("header, footer, .stage-tools")].some(e => e.offsetHeight > 40)`) {
			t.Errorf("at %v, a bar has two rows", size)
		}
		for _, cut := range eval[[]string](p, `[...document.querySelectorAll(".stage-title h2, #figures, #rail [role=tab]")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)`) {
			t.Errorf("at %v, %q is cut", size, cut)
		}
	}
}

func TestTheSearchBoxNoticesAndTheTip(t *testing.T) {
	const isShown = `.checkVisibility()`
	p := visit(t, serve(t, example("lds-atomic.ll")).url)
	p.until(`!right` + isShown)
	p.goTo("result_used")
	p.sees(stageRegion, "DS_ADD_RTN_U32")
	p.goTo("tgspl")
	p.sees("#command", "+tgsplit")
	p.sees(".feature:first-child", "tgsplit")
	p.until(`diff` + isShown + ` && !inspector` + isShown)
	p.goTo("remarks")
	p.until(`remarks` + isShown)

	p.fill("Extra llc flags", "-mattr=+no-such-feature")
	p.sees("#notices", "LLVM ignored a feature")
	p.until(`document.querySelector(".notice.line").offsetHeight < 30`)
	p.press(kb.Escape + "o")
	p.fill("Go to anything", "gfx9")
	p.audit("the search box")
	p.press(kb.Escape)
	p.audit("a notice and the remarks")
	p.click("[data-do=dismiss]")
	p.goTo("Assembly")
	p.until(`notices.offsetHeight === 0`)
	p.sees("#notice-count", "1")
	p.click("#notice-count")
	p.until(`notices.innerText.includes("no-such-feature")`)

	p.do(chromedp.Reload())
	p.settle()
	p.until(`tip.hidden`)
}
