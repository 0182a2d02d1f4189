package e2e

import "testing"

func TestTheNextChangeMayBeInAnotherBlock(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "branches.ll", branches)).url)
	p.fill("IR", twoBlocksChanged)
	p.seesMarkedBlocks("done scale")
	p.click("#search")
	p.press("\x1b")
	for _, step := range [][3]string{{"n", ".scale", "1235"}, {"n", ".done", "4322"}, {"n", ".scale", "1235"}, {"p", ".done", "4322"}} {
		p.press(step[0])
		p.sees(chosenBlock, step[1])
		p.sees(".node.selected", step[2])
	}
}
