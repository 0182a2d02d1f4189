package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	unalignedTiles = "local float As[BK][BM + 1];\n  local float Bs[BK][BN];"
	alignedTiles   = "local float As[BK][BM + 4] __attribute__((aligned(16)));\n  local float Bs[BK][BN] __attribute__((aligned(16)));"
)

func (p *tab) dropNamed(name, content string) {
	p.t.Helper()
	eval[any](p, script(`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([%s], %s));
		document.querySelector("#canvas").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`, content, name))
	p.sees("#editor .cm-line", strings.Split(content, "\n")[0])
	p.settle()
}

func (p *tab) picked(label string) string {
	p.t.Helper()
	return eval[string](p, script(`document.querySelector(%s).selectedOptions[0].textContent`, fmt.Sprintf("select[aria-label=%q]", label)))
}

func TestAKernelFromItsSource(t *testing.T) {
	source := readFile(t, example("sgemm.cl"))
	p := visit(t, serve(t).url)
	p.do(chromedp.EmulateViewport(1440, 810))
	p.dropNamed("sgemm.cl", source)
	p.sees("#figures", "VGPRs 183")
	if got := p.picked("Processor") + " " + p.picked("Optimization level"); got != "gfx942 -O3" {
		t.Errorf("it opened for %s", got)
	}

	// 16 rounds of 64 FMAs, two to an instruction.
	p.stage("asm")
	p.sees("#source-foot", "of 164 VGPR")
	eval[any](p, `document.querySelector("#editor > .cm-editor .cm-scroller").scrollTop = 1e4`)
	p.click("#editor .cm-line", "acc[i][j] = mac(")
	p.until(`[...document.querySelectorAll("#canvas .kin")].filter(e => e.textContent.includes("v_pk_fma_f32")).length === 512`)
	p.until(isInSight("#canvas .kin"))
	p.lacks("#canvas .kin", "global_store")
	p.sees(inspectorRegion, "Built into the DAG fma") // The line's history is that of its FMAs, not of what feeds them.
	p.until(`document.querySelector(".cost[title='512 instructions, 64 VGPR live at the peak']")`)
	p.click("#canvas .kin .tok-opcode", "v_pk_fma_f32")
	p.sees(inspectorRegion, "Written on line 7 in mac, inlined at line 39")
	p.sees("#editor .cm-kin", "acc[i][j] = mac(")
	p.audit("source code")

	p.lacks("#canvas", "ds_read_b128")
	p.press("\x1b")
	p.fill("IR", strings.Replace(source, unalignedTiles, alignedTiles, 1))
	p.sees("#canvas", "ds_read_b128")
	p.sees("#figures", "VGPRs 170-13")
	p.sees(diffRegion, "The final code differs")
}

func TestSourceCodeInThePage(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"f.c": "#include \"scale.h\"\nint f(int x) {\n  return x * SCALE;\n}\n", "scale.h": "#define SCALE 12345\n", "notes.h": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p := visit(t, serve(t, filepath.Join(dir, "f.c")).url)
	p.stage("asm")
	p.sees("#canvas", "12345")

	// Errors show in place, and the last good compile stays.
	p.fill("IR", "#warning mind\n#include \"notes.h\"\nint f(int x) { return x; }\n")
	p.until(`document.querySelector(".cm-problem.error")?.dataset.message === "'notes.h' file not found" && document.querySelector(".cm-problem.warning")?.dataset.message.startsWith("mind")`)
	p.sees("#canvas", "12345")

	// The first line chooses the machine, and a toggle and the field drive clang too.
	p.dropNamed("riscv-class.c", readFile(t, "../compiler/testdata/source/riscv-class.c")+"#ifdef __riscv_zbb\nint chosen(void) { return CHOSEN; }\n#endif\n")
	p.stage("asm")
	p.sees("#canvas", "bltu")
	if got := p.picked("Target"); !strings.HasPrefix(got, "riscv64") {
		t.Errorf("the target is %s", got)
	}
	p.flip("zbb")
	p.until(`document.querySelector(".cm-problem.error")?.dataset.message.includes("CHOSEN")`)
	p.fill("clang flags", "-DCHOSEN=1")
	p.sees("#place", "chosen")

	// The IR leads to the assembly too, and becomes the input on request.
	p.click("#source-tabs button", "IR")
	p.click("#made-ir .cm-line", "= load i8, ptr %0")
	p.sees("#canvas .kin", "lb")
	before := p.text("#canvas")
	p.audit("source code")
	p.click("[data-do=edit-ir]")
	p.until(`!document.querySelector("#editor.has-code")`)
	if after := p.text("#canvas"); after != before || !strings.Contains(p.source(), "define ") {
		t.Errorf("the IR compiles to\n%s\nand the source to\n%s", after, before)
	}
	eval[any](p, `history.back()`)
	p.sees("#source-tabs", "C")

	p.dropNamed("regex.cpp", readFile(t, "../compiler/testdata/source/regex.cpp"))
	p.sees("#source-tabs", "C++")
	p.sees("#status", "ok")
	p.sees("#place", "basic_regex")
}

// BenchmarkSourceEdit times an edit of sgemm.cl until its stage is painted, and until all else is, against clang -S.
func BenchmarkSourceEdit(b *testing.B) {
	source, t := readFile(b, example("sgemm.cl")), timings{}
	p := visit(b, serve(b, example("sgemm.cl")).url)
	for round := 0; b.Loop(); round++ {
		for _, stage := range []string{"selected", "asm"} {
			p.stage(stage)
			p.sees("#editor .cm-editor:not(.costs-outdated)", "")
			// The constant is new in each round, and in the loop, which is the block in view.
			offset := fmt.Sprint(1001 + 2*round + len(stage)%2)
			text := strings.Replace(source, "+ k0 + c]", "+ k0 + c + "+offset+"]", 1)
			// The watch starts in the pause that paintedEdit makes before it types.
			eval[any](p, `{
				window.stagePainted = undefined;
				const watcher = new MutationObserver(() => {
					watcher.disconnect();
					requestAnimationFrame(() => setTimeout(() => stagePainted = performance.now() - began));
				});
				setTimeout(() => watcher.observe(document.querySelector("#canvas"), {childList: true, subtree: true, characterData: true}), 300);
			}`)
			t.add(stage+"-all", p.paintedEdit(text))
			t.add(stage, time.Duration(eval[float64](p, `stagePainted`)*float64(time.Millisecond)))
			spent, _ := timeProgram(b, text, "clang-22", strings.Fields("-x cl --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -w -S -o - -")...)
			t.add("clang", spent)
		}
	}
	for _, name := range []string{"selected", "selected-all", "asm", "asm-all"} {
		t.report(b, name, "clang")
	}
}
