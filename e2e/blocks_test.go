package e2e

import (
	"strings"
	"testing"
)

// branches has a loop that gets a preheader block, except at -O0.
const branches = `; RUN: llc -mtriple=x86_64 < %s
define i32 @total(ptr %p, i32 %n) {
start:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %head
head:
  %i = phi i32 [ 0, %start ], [ %j, %tail ]
  %at = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %at
  %big = icmp sgt i32 %v, 500
  br i1 %big, label %scale, label %tail
scale:
  %s = mul i32 %v, 1234
  store volatile i32 %s, ptr %p
  br label %tail
tail:
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %head, label %done
done:
  store volatile i32 4321, ptr %p
  ret i32 %n
}
`

// twoBlocksChanged is branches with another constant in each of two blocks.
var twoBlocksChanged = strings.NewReplacer("1234", "1235", "4321", "4322").Replace(branches)

const (
	blockOptions = "select[aria-label=Block] option"
	chosenBlock  = blockOptions + ":checked"
)

func (p *tab) chooseBlock(name string) {
	p.t.Helper()
	p.choose("Block", eval[string](p, script(`[...document.querySelectorAll(%s)].find(o => o.text.split(" · ")[0].endsWith("." + %s)).value`, blockOptions, name)))
}

// seesMarkedBlocks waits until the picker marks just these blocks, which are in alphabetical order.
func (p *tab) seesMarkedBlocks(names string) {
	p.t.Helper()
	p.until(script(`[...document.querySelectorAll(%s)].filter(o => o.text.startsWith("●")).map(o => o.text.split(" · ")[0].split(".").at(-1)).sort().join(" ") === %s`, blockOptions, names))
}

func TestTheBlockIsKeptByName(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "branches.ll", branches)).url)
	p.choose("Selector", "dag")
	p.chooseBlock("scale")
	position := func() string { return eval[string](p, script(`document.querySelector(%s).value`, chosenBlock)) }
	before := position()
	p.choose("Optimization level", "0")
	p.sees(chosenBlock, ".scale")
	if position() == before {
		t.Error("the block has the same index at -O0, so this tests nothing")
	}

	// Through a compile that has no blocks, and while a stage without blocks is in view.
	p.choose("Selector", "global")
	p.choose("Optimization level", "2")
	p.choose("Selector", "dag")
	p.stage("selected")
	p.sees(chosenBlock, ".scale")
	p.stage("asm")
	p.choose("Optimization level", "0")
	p.stage("selected")
	p.sees(chosenBlock, ".scale")
}

func TestABlockWithoutANameIsKeptByItsContents(t *testing.T) {
	numbered := strings.NewReplacer("%scale", "%0", "scale:", "0:").Replace(branches)
	p := visit(t, serve(t, writeFile(t, "branches.ll", numbered)).url)
	for !strings.Contains(p.text(".node"), "1234") {
		p.press("]")
	}
	p.fill("IR", strings.Replace(numbered, "start:\n", "first:\n  %odd = trunc i32 %n to i1\n  br i1 %odd, label %side, label %start\nside:\n  store volatile i32 7, ptr %p\n  br label %start\nstart:\n", 1))
	p.sees(blockOptions, ".side")
	p.settle()
	p.sees(".node", "1234")
}

func TestThePickerMarksTheBlocksThatChanged(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "branches.ll", branches)).url)
	p.seesMarkedBlocks("")
	p.fill("IR", twoBlocksChanged)
	p.seesMarkedBlocks("done scale")
	p.choose("Diff against", "stage")
	p.stage("initial")
	p.seesMarkedBlocks("")
	p.stage("selected")
	p.sees(blockOptions, "● bb.0.start")
}

func TestThePanelMarksAndVisitsTheBlocksThatChanged(t *testing.T) {
	link := serve(t).link(t, map[string]any{"source": twoBlocksChanged, "base": map[string]any{"source": branches}, "view": map[string]any{"stage": "asm"}})
	for _, p := range panelAndFile(t, link) {
		p.stage("selected")
		p.seesMarkedBlocks("done scale")
		p.press("n")
		p.sees(chosenBlock, ".scale")
		p.sees(".node.selected", "1235")
		p.press("n")
		p.sees(chosenBlock, ".done")
		p.sees(".node.selected", "4322")
	}
}
