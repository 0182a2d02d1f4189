package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/isel-explorer/isel-explorer/internal/testsources"
)

const sourceDialog = "#llvm-source"

// serveWithSources has TableGen run first, which takes longer than a test waits for a page.
func serveWithSources(t *testing.T, file string, args ...string) *server {
	t.Helper()
	llvm, sources, ok := testsources.Find()
	if !ok {
		t.Skip(testsources.Absent)
	}
	named := []string{"-llvm", llvm, "-llvm-source", sources, file}
	if out, err := exec.CommandContext(t.Context(), binary, append([]string{"show", "-steps"}, named...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return serve(t, append(args, named...)...)
}

// seesMarkedLine checks that the dialog has scrolled to a line.
func (p *tab) seesMarkedLine(text string) {
	p.t.Helper()
	p.sees(sourceDialog+" mark", text)
	p.until(`(mark => mark.contains(document.elementFromPoint(mark.getBoundingClientRect().x + 9, mark.getBoundingClientRect().y + 9)))(document.querySelector("#llvm-source mark"))`)
	p.click(sourceDialog+" button", "Close")
}

func TestTheAlignmentFragmentIsNamedAndOpens(t *testing.T) {
	p := visit(t, serveWithSources(t, filepath.Join("..", "compiler", "testdata", "lds-align.ll")).url)
	p.click(".node .heading", "DS_READ2_B32_gfx9")
	p.sees(".candidates li:not(.won)", "load_align8_local is false")
	p.click(".candidates li:has(em):has([title^=DS_READ_B64_gfx9]) summary")
	p.click(".candidates .source", "load_align8_local")
	p.seesMarkedLine("def load_align8_local")
}

func TestAPermalinkKeepsItsNamesWithoutSources(t *testing.T) {
	data := t.TempDir()
	first := serveWithSources(t, example("lds-atomic.ll"), "-data", data)
	p := visit(t, first.url)
	p.click(".node .heading", "DS_ADD_U32_gfx9")
	names := []string{"atomic_load_add_local_noret_i32", "Subtarget->ldsRequiresM0Init()", "SelectDS1Addr1Offset", "DSInstructions.td:1200"}
	p.sees(".candidates", names...)
	p.click(".candidates .won .source", "DSInstructions.td:1200")
	p.seesMarkedLine("DS_ADD_U32")
	p.click(".candidates .won .source", "SelectDS1Addr1Offset")
	p.seesMarkedLine("AMDGPUDAGToDAGISel::SelectDS1Addr1Offset(")

	link := p.share()
	first.kill()
	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	serve(t, "-data", data, "-addr", first.addr())
	p = visit(t, link)
	p.sees(".candidates", names...)
	p.sees(`a[href="https://github.com/llvm/llvm-project/blob/llvmorg-21.1.8/llvm/lib/Target/AMDGPU/DSInstructions.td#L1200"]`, "DSInstructions.td:1200")
}

func TestTheFalsePredicateOfAFailureIsNamed(t *testing.T) {
	p := visit(t, serveWithSources(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#why", "predicate isGFX11Plus is false", "Subtarget->getGeneration() >= AMDGPUSubtarget::GFX11")
}

func TestOperandsAreNamed(t *testing.T) {
	p := visit(t, serveWithSources(t, example("fma-f16.ll")).url)
	p.choose("Processor", "gfx900")
	p.click(".node .heading", "V_FMA_F16")
	p.sees(inspectorRegion+" .operand-name", "src0_modifiers", "op_sel")
	p.stage("amdgpu-isel")
	p.click("#canvas [data-n]", "V_FMA_F16")
	p.sees(inspectorRegion+" dt", "vdst", "src0_modifiers", "op_sel")
}

func TestARuleOfGlobalISelIsNamedAndOpens(t *testing.T) {
	p := visit(t, serveWithSources(t, example("gisel-combines.ll")).url)
	p.press("J")
	p.stage("amdgpu-prelegalizer-combiner")
	p.click("#stepping")
	p.sees(inspectorRegion+" .rule", "extending_loads")
	p.click(inspectorRegion+" .source", "Combine.td")
	p.seesMarkedLine("def extending_loads")
}
