package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// audit runs axe-core on the page as it is, in both themes.
func (p *tab) audit(view string) {
	p.t.Helper()
	if !eval[bool](p, `"axe" in window`) {
		eval[any](p, readFile(p.t, "../static/node_modules/axe-core/axe.min.js")+"; null")
	}
	for _, theme := range []string{"light", "dark"} {
		for _, finding := range eval[[]string](p, script(`(document.documentElement.dataset.theme = %s, axe.run({iframes: false, preload: false})).then(result =>
			result.violations.filter(v => ["serious", "critical"].includes(v.impact)).flatMap(v => v.nodes.slice(0, 3).map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`, theme)) {
			p.t.Errorf("%s, %s: %s", view, theme, finding)
		}
	}
}

func TestAxeFindsNothingSerious(t *testing.T) {
	p := visit(t, serve(t).url)
	p.flip("real-true16")
	p.click(".node .heading", "V_FMAC")
	p.audit("a graph with its diff")
	p.stage("asm")
	p.click("#layouts button", "Side by side")
	p.audit("a text diff")
	link := p.share()
	p.audit("the Share dialog")

	p.do(chromedp.Navigate(link + "/embed"))
	p.audit("the panel")

	p = visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.fill("Filter features", "gfx11")
	p.choose("Processor", "fiji")
	p.sees("#why", "Compiles on")
	p.audit("the trace of a failure")
	p.fill("IR", "define oops")
	p.sees(stageRegion, "stale")
	p.audit("a parse error")
}
