package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// fits is a condition: that each graph is wholly within its viewport.
const fits = `[...document.querySelectorAll(".viewport")].every(viewport => {
	const [room, graph] = [viewport, viewport.querySelector("svg")].map(e => e.getBoundingClientRect());
	return graph.left >= room.left - 1 && graph.right <= room.right + 1 && graph.top >= room.top - 1 && graph.bottom <= room.bottom + 1;
})`

func TestFitFitsAndSearchZoomsBackIn(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "chain.ll", manyBlocks(400))).url)
	p.stage("input")
	p.click("#form button", "Graph")
	p.click("#extent button", "Draw all")
	p.click("button", "Fit")
	p.until(fits)
	p.do(chromedp.EmulateViewport(1100, 560))
	p.until(fits)

	p.fill("Search the stage", "%v377")
	p.until(isInSight(".node.current"))
	p.until(`document.querySelector(".node.current .heading").getBoundingClientRect().height >= 11`)
}
