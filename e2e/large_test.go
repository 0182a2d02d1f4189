package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// wideDivision is fdiv-denormals.ll on a vector. With 64 lanes its selected DAG has about 1,400 nodes.
func wideDivision(t testing.TB, lanes int) string {
	t.Helper()
	return strings.ReplaceAll(readFile(t, example("fdiv-denormals.ll")), "float", fmt.Sprintf("<%d x float>", lanes))
}

// manyFunctions repeats the function of fdiv-denormals.ll.
func manyFunctions(t testing.TB, count int) string {
	source := readFile(t, example("fdiv-denormals.ll"))
	_, rest, _ := strings.Cut(source, "\ndefine ")
	function, _, _ := strings.Cut(rest, "\n}\n")
	var text strings.Builder
	for i := 1; i < count; i++ {
		fmt.Fprintf(&text, "define %s\n}\n", strings.Replace(function, "@", fmt.Sprintf("@copy%d_", i), 1))
	}
	return source + text.String()
}

func manyBlocks(blocks int) string {
	var text strings.Builder
	text.WriteString("; RUN: llc -mtriple=x86_64 < %s\ndefine void @chain(ptr %p, i32 %n, ptr addrspace(1) %out) {\n  br label %b0\n")
	for i := range blocks {
		fmt.Fprintf(&text, "b%d:\n  store volatile i32 %[1]d, ptr %%p\n  %%v%[1]d = load volatile i32, ptr %%p\n  %%c%[1]d = icmp eq i32 %%v%[1]d, %%n\n  br i1 %%c%[1]d, label %%b%d, label %%b%d\n", i, i+1, min(i+2, blocks))
	}
	fmt.Fprintf(&text, "b%d:\n  ret void\n}\n", blocks)
	return text.String()
}

func TestALargeDAGOpensOnANeighbourhood(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "wide.ll", wideDivision(t, 24))).url)
	p.sees("#extent", "Draw all")
	p.sees(".node.root", "TokenFactor")
	opened := p.count(".node")
	if opened > 60 {
		t.Fatalf("it opened on %d boxes", opened)
	}
	p.until(`[...document.querySelectorAll(".node")].filter(node => {
		const {x, y, width, height} = node.getBoundingClientRect();
		return width > 0 && node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	}).length >= 8`)
	eval[any](p, `document.querySelector(".node .more").dispatchEvent(new MouseEvent("click", {bubbles: true}))`)
	p.until(fmt.Sprintf(`document.querySelectorAll(".node").length > %d`, opened))

	p.click("#extent button", "Draw all")
	p.until(`document.querySelectorAll(".node").length > 250 && !document.querySelector(".more")`)
	before := eval[string](p, zoom)
	p.click("#minimap")
	p.until(script(zoom+" !== %s", before))

	p.stage("asm")
	p.click("#canvas .tok-opcode", "v_div_fixup_f32")
	p.stage("legalized")
	p.sees(".node.kin", "DIV_FIXUP")
	p.sees("#extent", "Draw all")

	// A node that is drawn only for being kin stays when it is clicked.
	eval[any](p, `[...document.querySelectorAll(".node.kin")].at(-1).dispatchEvent(new MouseEvent("click", {bubbles: true}))`)
	p.settle()
	p.until(isInSight(".node.selected"))
}

func TestDrawingAllCanBeCancelled(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "wide.ll", wideDivision(t, 84))).url)
	eval[any](p, `document.querySelector("#extent button").click()`)
	p.until(`document.querySelector("#extent progress")?.checkVisibility()`)
	p.click("#extent button", "Cancel")
	p.sees("#extent", "Draw all")
}

func TestALongFunctionIsColouredAsItScrolls(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "long.ll", manyBlocks(400))).url)
	p.stage("x86-isel")
	p.lacks("#canvas .chunk:last-child .tok-opcode", "RET")
	p.fill("Search the stage", "RET 0")
	p.sees("#canvas .chunk:last-child .tok-opcode", "RET")
	p.click("#form button", "Graph")
	p.sees("#extent", "Draw all")
}

func TestAHugeListingArrivesWhole(t *testing.T) {
	file := writeFile(t, "long.ll", manyBlocks(1500))
	want, err := exec.CommandContext(t.Context(), binary, "show", "-stage", "x86-isel", file).Output()
	if err != nil {
		t.Fatal(err)
	}
	p := visit(t, serve(t, file).url)
	p.stage("x86-isel")
	if size := eval[int](p, `canvas.innerHTML.length`); size < 600_000 {
		t.Fatalf("%d characters are not parsed in slices", size)
	}
	got := eval[string](p, `[...canvas.querySelectorAll(".chunk > div")].map(line => line.textContent).join("\n")`)
	if strings.TrimSpace(got) != strings.TrimSpace(string(want)) {
		t.Errorf("the page has %d bytes, and the stage %d others", len(got), len(want))
	}
}

func TestOnlyThePartOfAScatteredDiffInSightIsLaidOut(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "long.ll", manyBlocks(200))).url)
	p.stage("asm")
	p.fill("IR", strings.ReplaceAll(manyBlocks(200), "store volatile i32 ", "store volatile i32 -1"))
	p.sees("#difference", "$-1199")
	changes := p.count("#difference [data-change]")
	shown := eval[int](p, `[...document.querySelectorAll("#difference [data-change]")].filter(change => change.checkVisibility({contentVisibilityAuto: true})).length`)
	if changes < 200 || shown == 0 || shown > changes/4 {
		t.Fatalf("%d of %d changes are laid out", shown, changes)
	}

	p.press(kb.Escape)
	for range 30 {
		p.press("p")
	}
	p.sees("#difference .here .added .tok-number", "1170")
	p.until(`(({x, y}) => document.elementFromPoint(x + 5, y + 5).closest(".here"))(document.querySelector("#difference .here").getBoundingClientRect()) !== null`)
}

func TestOnlyThePartOfAHugeGraphInSightIsLaidOut(t *testing.T) {
	const laidOut = `[...document.querySelectorAll(".node")].filter(node => node.getClientRects().length).length`
	p := visit(t, serve(t, writeFile(t, "wide.ll", wideDivision(t, 24))).url)
	p.click("#extent button", "Draw all")
	total := p.count(".node")
	if got := eval[int](p, laidOut); got == 0 || got > total/2 {
		t.Fatalf("%d of %d boxes are laid out", got, total)
	}
	p.press("f")
	p.until(fmt.Sprintf("%s === %d", laidOut, total))
}

func TestAGraphTooLargeForGraphvizIsDrawnWithProgress(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "wide.ll", wideDivision(t, 128))).url)
	eval[any](p, `window.shares = []; new MutationObserver(() => shares.push(document.querySelector("#extent progress")?.position))
		.observe(document.querySelector("#extent"), {subtree: true, attributes: true})`)
	p.click("#extent button", "Draw all")
	p.sees("#extent", fmt.Sprintf("All %d boxes", p.count(".node")))
	p.until(`shares.some(share => share > 0 && share < 1)`)
}

func TestSearchReachesWhatIsNotDrawn(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "wide.ll", wideDivision(t, 24))).url)
	p.fill("Search the stage", "s_endpgm")
	p.sees("#matches", "none here")
	p.sees("#unseen", "more found")
	p.press(kb.Enter)
	p.sees(".node.found.current", "S_ENDPGM")

	p.fill("Search the stage", "v_rcp_f32")
	p.sees("#unseen", "more found")
	wanted := eval[string](p, `document.querySelector("#unseen").value`)
	p.click("#unseen")
	p.until(script(`document.querySelector(".node.current")?.dataset.node === %s`, wanted))
	p.sees(".node.current", "V_RCP_F32")
}

func TestASlowCompileSaysHowFarItIs(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	eval[any](p, `window.said = []; new MutationObserver(() => said.push(progress.textContent)).observe(progress, {childList: true})`)
	p.fill("IR", manyFunctions(t, 1000))
	p.until(`said.some(text => /\d+ of 1000 functions done/.test(text)) && !progress.textContent`)
	p.sees("#function", "@copy999_fdiv_f32")
}

func TestTheStageInViewComesAheadOfASlowCompile(t *testing.T) {
	source := manyFunctions(t, 600)
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	for _, c := range []struct{ stage, constant, printed string }{{"selected", "1234567", "1234567"}, {"asm", "54321", "0xd431"}} {
		p.stage(c.stage)
		eval[any](p, script(`window.ahead = undefined; new MutationObserver((_, watcher) => {
			if (!canvas.textContent.includes(%s)) return;
			ahead = {busy: stage.ariaBusy, picture: canvas.textContent, diff: difference.textContent};
			watcher.disconnect();
		}).observe(canvas, {childList: true, subtree: true, characterData: true})`, c.printed))
		p.fill("IR", strings.Replace(source, "  ret void", "  store volatile i32 "+c.constant+", ptr addrspace(1) %out\n  ret void", 1))
		p.until(`ahead !== undefined`)
		p.settle()
		p.sees("#difference", "of 600 functions changed")
		if busy, diff := eval[string](p, `ahead.busy`), eval[string](p, `ahead.diff`); busy != "true" || !strings.Contains(diff, "The rest is compiling") || !strings.Contains(strings.ToLower(diff), "v_mov_b32") {
			t.Errorf("%s came with busy=%s, and the diff %q", c.stage, busy, diff)
		}
		if !eval[bool](p, `ahead.picture.length === canvas.textContent.length`) {
			t.Errorf("the whole compile shows another %s", c.stage)
		}
	}
}

func TestAHugeSourceArrivesWhole(t *testing.T) {
	const lines = 150_000 // in three slices, with characters of two code units wherever those end
	padding := strings.Repeat(";"+strings.Repeat("😀", 20)+"\n", lines)
	p := visit(t, serve(t).url)
	p.pickFile(writeFile(t, "huge.ll", padding+"define void @f() { ret %end }\n"))
	p.sees("#notices", fmt.Sprint("Line ", lines+1))
}

func TestASlowEditStaysOnTheFunctionThatFails(t *testing.T) {
	source := manyFunctions(t, 100) + "define i32 @bad() {\n  %r = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 128)\n  ret i32 %r\n}\n"
	p := visit(t, serve(t, writeFile(t, "failing.ll", source)).url)
	eval[any](p, `window.strayed = false; new MutationObserver(() => strayed ||= document.querySelector("#function").value !== "bad" || !notices.textContent)
		.observe(document.body, {childList: true, subtree: true, attributes: true})`)
	p.fill("IR", strings.Replace(source, "i32 128", "i32 129", 1))
	p.sees("#canvas", "129")
	p.settle()
	if eval[bool](p, "strayed") {
		t.Error("another function was shown meanwhile")
	}
}

func TestADownloadOutlastsClicksDuringASlowCompile(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	eval[any](p, `URL.createObjectURL = blob => (blob.text().then(text => window.saved = text), "#"); HTMLAnchorElement.prototype.click = () => {};
		document.addEventListener("beforeinput", () => setTimeout(() => document.querySelector("[data-do=download][value=lit]").click()), true)`)
	p.fill("IR", manyFunctions(t, 600))
	p.until(`progress.textContent.includes("functions done") || window.saved`)
	p.stage("initial")
	p.until(`window.saved?.includes("copy599_")`)
}

func TestEveryBlockOfALongFunctionCanBePicked(t *testing.T) {
	const listed = `[...document.querySelector("#block").options].every((option, i) => option.value == i) && document.querySelector("#block").length === 201`
	p := visit(t, serve(t, writeFile(t, "long.ll", manyBlocks(200))).url)
	if count := p.count("#block option"); count > 100 {
		t.Errorf("it opened with %d options", count)
	}
	p.do(chromedp.Focus("#block"))
	p.until(listed)
	p.choose("Block", "150")
	p.sees("#block option:checked", "b150")
	p.sees(".node", "150")
	p.until(listed)
	p.press(kb.ArrowDown)
	p.sees(".node", "151")
}

func TestALargeModuleIsCapturedAFunctionAtATime(t *testing.T) {
	s := serve(t, writeFile(t, "many.ll", manyFunctions(t, 400)))
	p := visit(t, s.url)
	p.sees("#status .outcome", "ok")
	p.choose("Function", "copy300_fdiv_f32")
	p.sees(".node", "V_DIV_FIXUP")
	p.stage("legalized")
	p.click("#stepping")
	p.sees("#steps", "fdiv")
	p.click("#editor .cm-line", "fdiv float")
	p.sees("#function option:checked", "@fdiv_f32")
	p.sees(inspectorRegion, "Written on line 6")

	p.choose("Processor", "gfx900")
	p.sees(diffRegion, "First difference", "400 of 400 functions changed")
	p.sees("#function-table", "or earlier", "@copy399")
	link := p.share()

	reader := visit(t, link)
	reader.sees("#status .outcome", "ok")
	reader.sees(diffRegion, "400 of 400 functions changed")
	reader.choose("Function", "copy399_fdiv_f32")
	reader.sees(diffRegion, "First difference")
	reader.lacks("#notices", "assembly")
	visit(t, link+"/embed?stage=selected&func=copy399_fdiv_f32").sees(".notice", "only its assembly")
}
