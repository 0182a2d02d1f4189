package e2e

import (
	"strings"
	"testing"
)

// misfits lists the controls and labels that are cut off at a side, or that lie over one another.
const misfits = `(() => {
	const root = document.querySelector("dialog[open]") ?? document.body;
	const name = (e) => e.localName + " " + (e.id || e.ariaLabel || e.textContent.trim().slice(0, 30));
	const found = document.documentElement.scrollWidth > innerWidth || document.documentElement.scrollHeight > innerHeight ? ["the page scrolls"] : [];
	const boxes = [];
	for (const e of root.querySelectorAll("button, select, input, output, h1, h2, .bar small, .tag, #figures > span, #status > *, #extent, #minimap, .caption")) {
		if (!e.checkVisibility({contentVisibilityAuto: true}) || e.closest(".cm-editor") || getComputedStyle(e).display === "inline") continue;
		let {left, right, top, bottom} = e.getBoundingClientRect();
		if (e.matches(".bar h2, .stage-title h2") && e.textContent && right - left < Math.min(e.scrollWidth, 60) - 1) found.push(name(e) + " cannot be read");
		for (let pane = e.parentElement; pane && right > left && bottom > top; pane = pane.parentElement) {
			const [room, style] = [pane.getBoundingClientRect(), getComputedStyle(pane)];
			const scrolls = /auto|scroll/.test(style.overflowY);
			if (!scrolls && !pane.matches("section, header, footer, dialog, .bar, #stage-bar, #viewer")) continue;
			if (left < room.left - 1 || right > room.right + 1 || !scrolls && (top < room.top - 1 || bottom > room.bottom + 1)) found.push(name(e) + " sticks out of " + name(pane));
			[left, right, top, bottom] = [Math.max(left, room.left), Math.min(right, room.right), Math.max(top, room.top), Math.min(bottom, room.bottom)];
			if (pane === root) break;
		}
		for (const other of boxes) {
			const [across, down] = [Math.min(right, other.right) - Math.max(left, other.left), Math.min(bottom, other.bottom) - Math.max(top, other.top)];
			if (across > 2 && down > 2 && !other.e.contains(e)) found.push(name(e) + " lies over " + name(other.e));
		}
		boxes.push({e, left, right, top, bottom});
	}
	return found.slice(0, 8);
})()`

func (p *tab) fitsItsWindow(view string) {
	p.t.Helper()
	p.settle()
	for _, misfit := range eval[[]string](p, misfits) {
		p.t.Errorf("%s: %s", view, misfit)
	}
}

func TestNothingOverflowsOrOverlapsAt1280By720(t *testing.T) {
	wide := strings.Replace(wideDivision(t, 16), "@fdiv_f32", "@"+strings.Repeat("a_long_name_", 12), 1)
	p := visit(t, serve(t, writeFile(t, "wide.ll", wide)).url)
	p.choose("Processor", "gfx90a")
	p.choose("Diff against", "settings")
	p.choose("Base processor", "gfx1100")
	p.fill("Search the stage", "f32")
	p.click("#layouts button", "Side by side")
	p.sees("#extent", "more found")
	p.fitsItsWindow("large graphs side by side, with a search")
	p.stage("trace")
	p.fitsItsWindow("the trace")
	p.stage("legalized")
	p.click("#stepping")
	p.fitsItsWindow("steps")
	p.click("#stepping")
	p.stage("asm")
	p.fitsItsWindow("assembly")
	p.click("[data-do=functions]")
	p.fitsItsWindow("the table of functions")

	p = visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#why", "Compiles on")
	p.fitsItsWindow("a failure")
	p.choose("Diff against", "settings")
	p.fitsItsWindow("a failure, with other settings")
	p.choose("Diff against", "text")
	p.fill("IR", "define oops")
	p.sees(stageRegion, "stale")
	p.fitsItsWindow("a parse error, with two editors")
	p.click("[data-do=keys]")
	p.fitsItsWindow("the list of keys")
}
