package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/adrg/xdg"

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

// MSP430 is so small that TableGen can run while the page waits.
func TestNamesComeWhenReadyAndFollowTheSources(t *testing.T) {
	llvm, sources, ok := testsources.Find()
	if !ok {
		t.Skip(testsources.Absent)
	}
	if _, err := os.Stat(filepath.Join(sources, "llvm")); err == nil {
		sources = filepath.Join(sources, "llvm")
	}
	const target = "lib/Target/MSP430"
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.CopyFS(filepath.Join(dir, target), os.DirFS(filepath.Join(sources, target))))
	check(os.Symlink(filepath.Join(sources, "include"), filepath.Join(dir, "include")))
	t.Cleanup(func() {
		made, _ := filepath.Glob(filepath.Join(xdg.CacheHome, "isel-explorer", "names", "MSP430-*"))
		for _, file := range made {
			_ = os.Remove(file)
		}
	})
	function := func(operation string) string {
		return "; RUN: llc -mtriple=msp430 < %s\ndefine i16 @f(i16 %a, i16 %b) {\n  %c = " + operation + " i16 %a, %b\n  ret i16 %c\n}\n"
	}
	file := writeFile(t, "xor.ll", function("xor"))
	check(exec.CommandContext(t.Context(), binary, "show", "-llvm", llvm, file).Run()) // builds the probe
	p := visit(t, serve(t, "-llvm", llvm, "-llvm-source", dir, file).url)
	p.click(".node .heading", "XOR16rr")
	p.sees(".candidates .won", "MSP430InstrInfo.td:", "=> (XOR16rr")

	patterns := filepath.Join(dir, target, "MSP430InstrInfo.td")
	check(os.WriteFile(patterns, []byte(readFile(t, patterns)+"def : Pat<(mul GR16:$a, GR16:$b), (AND16rr GR16:$a, GR16:$b)>;\n"), 0o600))
	p.fill("IR", function("and"))
	p.click(".node .heading", "AND16rr")
	p.sees("#notices", "No names are taken from the sources", "other tables")
	p.sees(".candidates .won", "AND16rr")
	p.lacks(inspectorRegion, ".td")
}
