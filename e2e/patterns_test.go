package e2e

import (
	"path/filepath"
	"testing"
)

func TestTheCandidatesOfALoadAndWhatLLVMKnowsOfIt(t *testing.T) {
	data := t.TempDir()
	first := serve(t, "-data", data, filepath.Join("..", "compiler", "testdata", "lds-align.ll"))
	p := visit(t, first.url)
	p.click(".node .heading", "DS_READ2_B32_gfx9")
	showsAll := func() {
		t.Helper()
		p.sees(".candidates li:not(.won)", "DS_READ_B64_gfx9", "True with align 8", "True with -gfx9")
		p.sees(".candidates .won", "DS_READ2_B32_gfx9")
		p.sees(inspectorRegion, "Known bits", "Sign bits", "Custom for v2i32", "CopyFromReg")
		if rows := p.count(".candidates li"); rows >= 15 {
			t.Errorf("the table has %d rows", rows)
		}
	}
	showsAll()
	p.until(`!document.querySelector(".checks li").checkVisibility()`)
	p.click("summary", "checks, in order")
	p.until(`document.querySelector(".checks li").checkVisibility()`)

	link := p.share()
	first.kill()
	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	serve(t, "-data", data, "-addr", first.addr())
	p = visit(t, link)
	showsAll()
}
