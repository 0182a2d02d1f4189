package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAnUnknownProcessorIsSaidFirstAndCorrected(t *testing.T) {
	p := visit(t, serve(t).url)
	p.fill("Extra llc flags", "-mcpu=gfx90a+xnack")
	p.sees("#notices .notice:first-child", "does not know gfx90a+xnack")
	p.click("#notices button", "-mcpu=gfx90a -mattr=+xnack")
	p.sees("#command", "-mcpu=gfx90a -mattr=+xnack")
	p.sees("#notices .notice:first-child", "In the base: LLVM ignored the processor")
	p.lacks("#notices", "Use -mcpu")

	p.fill("Extra llc flags", "-mtriple=amdgpu9.00-amd-amdhsa")
	p.sees("#notices .notice:first-child", "newer than LLVM")
	p.click("#notices button", "-mtriple=amdgcn-amd-amdhsa")
	p.sees("#status .outcome", "ok")
}

func TestAFeatureShowsWhatItSwitchesOff(t *testing.T) {
	p := visit(t, serve(t).url)
	p.flip("wavefrontsize64")
	p.sees("#changes", "also -wavefrontsize32")
}

func TestFeaturesThatAnAttributeSetsAreOn(t *testing.T) {
	p := visit(t, serve(t).url)
	p.fill("IR", `define void @f() "target-features"="+cumode" { ret void }`)
	p.sees(".feature:has([data-feature=cumode]:checked)", "attribute")
}

func TestShowWhereGoesToTheNodeThatFailed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "bad.ll")
	if err := os.WriteFile(file, []byte(`; RUN: llc -mtriple=riscv64 < %s
define void @f(ptr %p, i1 %c) {
entry:
  br i1 %c, label %bad, label %done
bad:
  %a = load volatile i64, ptr %p
  %q = getelementptr i64, ptr %p, i64 %a
  %b = load volatile i64, ptr %q
  %r = getelementptr i64, ptr %q, i64 %b
  %v = load volatile <vscale x 1 x i32>, ptr %r
  br label %done
done:
  ret void
}`), 0o600); err != nil {
		t.Fatal(err)
	}
	p := visit(t, serve(t, file).url)
	p.sees("#notices", "Line 10")
	p.click("#notices button", "Show where")
	p.sees("#block option:checked", "bad")
	p.sees("#stage-head", "Type-legalized")
	p.sees("#inspector", "load", "nxv1i32")
}

func TestAClickOnAScannedFeatureShowsItsOwnDiff(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click("button", "Scan")
	p.sees("#feature-scan", "flips had an effect")
	for _, feature := range []string{"dpp", "real-true16"} {
		eval[any](p, fmt.Sprintf(`document.querySelector(".feature.matters:has([data-feature='%s']) code").click()`, feature))
		p.sees("#command", "-mattr=-"+feature)
	}
	p.lacks("#command", "dpp")
	p.sees(diffRegion+" .removed", "t16")
}

func TestAGroupsDiffUsesTheChosenMembersAndItCanBeScannedAgain(t *testing.T) {
	p := visit(t, serve(t).url)
	p.click("button", "All…")
	p.sees("#processor-table", "Choose a base")
	const row = `[...document.querySelectorAll("#processor-table tr")].find(row => row.textContent.includes("verde"))`
	eval[any](p, row+`.querySelector("select").value = "verde"; `+row+`.querySelector("button").click()`)
	p.sees("#command", "-mcpu=verde")
	p.until(`[...document.querySelectorAll("#comparison select")].some(picker => picker.value === "gfx1100")`)

	p.click("button", "All…")
	p.sees("#processor-table th", "Against gfx1100")
	p.click("#processor-table button", "Scan again")
	p.sees("#processor-table th", "Against verde")
}

func TestAGroupThatFailsAsTheSettingsDoSaysSo(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#notices", "Cannot select")
	p.click("button", "All…")
	p.sees("#processor-table tr:has(option[value=fiji])", "all fail", "Cannot select")
}

func TestTheBasesWarningsAreNoticesToo(t *testing.T) {
	p := visit(t, serve(t).url)
	p.choose("Processor", "gfx950")
	p.choose("LLVM", "19")
	p.sees("#notices", "LLVM 19 does not know gfx950")
	p.lacks("#notices", "In the base")
	p.choose("LLVM", "22")
	p.sees("#notices .notice:first-child", "In the base", "LLVM 19 does not know gfx950")

	p.fill("IR", "define void @f() \"warn-stack-size\"=\"8\" {\n %a = alloca [99 x i8], addrspace(5)\n store volatile i8 0, ptr addrspace(5) %a\n ret void\n}")
	p.sees("#notices", "stack frame size")
	p.choose("Diff against", "pinned")
	p.fill("IR", "define void @f() { ret void }")
	p.sees("#notices", "In the base: LLVM's warning", "stack frame size")
}
