package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAPinnedBaselineAndATypedBaseSurviveOtherBases(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "gfx1200")
	p.choose("Diff against", "pinned")
	p.sees(diffRegion, "Base: the same input") // what is on screen, and not what was before the last change

	p.choose("Diff against", "text")
	typed := p.source() + "; typed\n"
	p.fill("Base text", typed)
	p.choose("Diff against", "")
	p.choose("Processor", "fiji")
	p.click("#why .fix", "gfx1100")
	p.sees("#command", "gfx1100")
	p.do(chromedp.Reload())

	p.choose("Diff against", "pinned")
	p.sees(diffRegion, "Base: -mcpu=gfx1200")
	p.choose("Processor", "fiji")
	p.click("#why .fix", "gfx1101")
	p.choose("Diff against", "text")
	p.until(script(`document.querySelector("#base-source").value === %s`, typed))
	p.choose("Diff against", "pinned")
	p.sees(diffRegion, "Base: -mcpu=gfx1200")
}

const ownTarget = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %a) #0 {
  store i32 %a, ptr addrspace(1) %p
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
`

func TestAModulesOwnTargetIsAdoptedWithAWayBack(t *testing.T) {
	visit(t, serve(t, writeFile(t, "k.ll", ownTarget)).url).sees("#command", "llc -mcpu=gfx942")

	p := visit(t, serve(t, writeFile(t, "f.ll", "; RUN: llc -mtriple=x86_64 -mcpu=znver3 < %s\n"+twoAdds)).url)
	p.fill("IR", ownTarget)
	p.sees("#command", "llc -mcpu=gfx942")
	p.sees(".node", "GLOBAL_STORE")
	p.sees("#adopted:not([hidden])", "own gfx942")
	p.lacks("#notices", "no effect")
	p.click("#adopted button", "Go back to x86_64 znver3")
	p.sees("#command", "-mtriple=x86_64 -mcpu=znver3")

	// An edited copy is no other input.
	p.fill("IR", strings.ReplaceAll(ownTarget, "%a", "%value"))
	p.settle()
	p.sees("#command", "-mtriple=x86_64 -mcpu=znver3")

	assembler := exec.CommandContext(t.Context(), llvmProgram(t, "llvm-as"), "-o", "-")
	assembler.Stdin = strings.NewReader(strings.ReplaceAll(ownTarget, "gfx942", "gfx90a"))
	bitcode, err := assembler.Output()
	if err != nil {
		t.Fatal(err)
	}
	p.drop(bitcode)
	p.sees("#command", "llc -mcpu=gfx90a")
	visit(t, serve(t, writeFile(t, "k.bc", string(bitcode))).url).sees("#command", "llc -mcpu=gfx90a")
}

func TestAnotherInputDropsTheFilterAndThePassOfTheLast(t *testing.T) {
	functions := func(prefix string) (text string) {
		for i := range 12 {
			text += fmt.Sprintf("define i32 @%s%d() {\n  ret i32 %[2]d\n}\n", prefix, i)
		}
		return text
	}
	const mir = "# RUN: llc -mtriple=aarch64 -run-pass=machine-cp -o - %s\n---\nname: m\nbody: |\n  bb.0:\n    RET_ReallyLR\n...\n"
	p := visit(t, serve(t).url)
	for _, put := range []func(string){func(text string) { p.fill("IR", text) }, func(text string) { p.drop([]byte(text)) }} {
		put(mir)
		p.sees("#command", "-run-pass=machine-cp")
		put(functions("first"))
		p.sees("#function", "@first11")
		p.lacks("#command", "-run-pass")
		p.sees("#command", "aarch64")

		p.fill("Filter functions", "first7")
		p.settle()
		put(functions("second"))
		p.sees("#function option:not([hidden])", "@second0")
		p.until(`document.querySelector("#function-filter").value === ""`)
	}
}

func TestBackJustAfterAChangeLosesNothing(t *testing.T) {
	p := visit(t, serve(t).url)
	p.until("location.hash")
	// All in one task, so that no address is written in between.
	eval[any](p, `{
		const picker = document.querySelector("[aria-label=Processor]");
		for (picker.value of ["fiji", "gfx900"]) picker.dispatchEvent(new Event("change", {bubbles: true}));
		history.back();
	}`)
	p.sees("#command", "fiji")
	eval[any](p, "history.forward()")
	p.sees("#command", "gfx900")
	p.addressComesTo(true, `"cpu":"gfx900"`)

	before := p.source()
	p.goToLine(1)
	p.strike("; x")
	eval[any](p, "history.back()")
	p.until(`!document.querySelector("#editor").textContent.includes("; x;")`)
	p.hasSource(before)
	p.sees("#command", "gfx900")
	eval[any](p, "history.forward()")
	p.sees("#editor", "; x;")
}
