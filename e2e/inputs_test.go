package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/unicode"

	"github.com/isel-explorer/isel-explorer/compiler"
)

func (p *tab) pickFile(path string) {
	p.t.Helper()
	p.do(chromedp.SetUploadFiles("#file", []string{path}, chromedp.NodeReady))
}

func (p *tab) drop(content []byte) {
	p.t.Helper()
	eval[any](p, script(`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%s), c => c.charCodeAt(0))], "dropped"));
		document.querySelector("#canvas").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`, base64.StdEncoding.EncodeToString(content)))
}

// saved clicks a button of the Save menu, and returns the file that the browser is given.
func (p *tab) saved(button string) string {
	p.t.Helper()
	eval[any](p, `void (window.saved = null, URL.createObjectURL = blob => (blob.text().then(text => saved = text), "#"), HTMLAnchorElement.prototype.click = () => {})`)
	p.click("button", "Save")
	p.click("#save button", button)
	p.until("window.saved")
	return eval[string](p, "saved")
}

func TestALitTestWithManyFunctions(t *testing.T) {
	var test strings.Builder
	test.WriteString("; RUN: sed /a/d %s | llc -mtriple=aarch64\r\n; RUN: llc -mtriple=riscv32 \\\r\n; RUN:   -mattr='+m' < %s | FileCheck %s\r\n; RUN: not llc -mtriple=x86_64 < %s\r\n")
	for i := range 200 {
		fmt.Fprintf(&test, "define i32 @times_%d(i32 %%a) {\r\n  %%b = mul i32 %%a, %d\r\n  ret i32 %%b\r\n}\r\n", i, 1000+i)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(test.String())
	p := visit(t, serve(t).url)
	p.pickFile(writeFile(t, "test.ll", utf16))
	p.sees("#command", "aarch64")
	p.sees("#runs .notice", "Only the flags of line 1", "sed")
	p.choose("RUN line", eval[string](p, `document.querySelectorAll("#runs option")[1].value`))
	p.sees("#command", "-mtriple=riscv32 -mattr=+m")
	p.fill("Filter functions", "_177")
	p.sees(".node", "1177", "MUL")

}

func TestDroppedBitcodeAndPastedC(t *testing.T) {
	assembler := exec.CommandContext(t.Context(), llvmProgram(t, "llvm-as"), "-o", "-")
	assembler.Stdin = strings.NewReader("target triple = \"riscv64\"\ndefine i64 @dropped(i64 %a) {\n  %b = xor i64 %a, 5\n  ret i64 %b\n}\n")
	bitcode, err := assembler.Output()
	if err != nil {
		t.Fatal(err)
	}
	p := visit(t, serve(t).url)
	p.drop(bitcode)
	p.sees(".node", "XORI")
	p.sees("#editor", "bitcode")
	p.fill("IR", "#include <hip/hip_runtime.h>\n__global__ void k() {}\n")
	p.sees("#function", "k · ")
}

func TestThePageFollowsItsFile(t *testing.T) {
	text := readFile(t, example("fma-f16.ll"))
	file := writeFile(t, "watched.ll", text)
	save := func(name string) {
		if err := os.WriteFile(file+".new", []byte(strings.ReplaceAll(text, "@fma_f16", name)), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(file+".new", file); err != nil {
			t.Fatal(err)
		}
	}
	p := visit(t, serve(t, file).url)
	save("@first")
	p.sees("#function", "@first")
	p.sees("#editor", "@first")

	p.fill("IR", strings.ReplaceAll(text, "@fma_f16", "@typed"))
	p.sees("#function", "@typed")
	save("@second")
	p.click("#file-changed button")
	p.sees("#function", "@second")
}

func TestMIRAndALitTestGoOutAndComeBack(t *testing.T) {
	p := visit(t, serve(t).url)
	if got := p.saved("Lit test"); !strings.HasPrefix(got, "; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s | FileCheck") {
		t.Errorf("the lit test is:\n%s", got)
	}
	p.stage("amdgpu-isel")
	p.drop([]byte(p.saved("MIR")))
	p.sees("#command", "-start-after=amdgpu-isel")
	p.stage("asm")
	p.sees("#canvas", "v_fma_f16")
}

func TestAPastedLogNeedsNoLLVM(t *testing.T) {
	log := readFile(t, "../compiler/internal/logs/testdata/cannot-select-fiji.log")
	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	p := visit(t, serve(t).url)
	p.fill("IR", log)
	p.sees("#notices", "Cannot select")
	p.sees(".node.failed", "llvm.amdgcn")
	p.sees(inspectorRegion, "matcher table")
	p.share()
}

// This follows the tutorial in docs/inputs.md.
func TestTheLogOf2016ShowsItsLostChains(t *testing.T) {
	const log = "../../shared/logs/public/fdiv-2016.log"
	if _, err := os.Stat(log); err != nil {
		t.Skip("this log is not the project's, and is not here:", err)
	}
	p := visit(t, serve(t, log).url)
	if stages := p.count("[aria-label=SelectionDAG] [role=tab]:not([data-stage=trace])"); stages != 6 {
		t.Errorf("%d stages", stages)
	}
	p.stage("trace")
	p.sees("#steps", "of 24")
	p.stage("selected")
	p.choose("Diff against", "stage")
	p.sees(".node-changes small", "chain")
	if lost := p.count(".edge.chain.removed"); lost < 6 {
		t.Errorf("%d chain edges are shown as lost", lost)
	}
}

// One release's llc takes the place of another's, as a rebuild with a patch would.
func TestThePageNoticesARebuildAndShowsWhatItChanged(t *testing.T) {
	llc := filepath.Join(t.TempDir(), "llc")
	install := func(major string) {
		c, err := compiler.New(compiler.Options{LLVM: []string{major}})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		path := c.Toolchains()[0].Path
		if !strings.HasPrefix(path, "/usr/") {
			t.Skip("only the system's llc finds its libraries from another folder")
		}
		if err := errors.Join(os.WriteFile(llc+".new", []byte(readFile(t, path)), 0o700), os.Rename(llc+".new", llc)); err != nil {
			t.Fatal(err)
		}
	}
	install("19")
	p := visit(t, serve(t, "-llvm", llc, report("freeze-blocks-fma.ll")).url)
	p.sees("#notices", "no DAGs")
	p.choose("Function", "shade_frozen")
	p.stage("asm")
	p.sees("#canvas", "v_mul_f32")
	install("22")
	p.sees("#status", "LLVM 22")
	p.sees(diffRegion, "before it was rebuilt", "v_mul_f32", "v_fma_f32")
}
