package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func sgemmIR(t testing.TB, source string) string {
	t.Helper()
	clang := exec.CommandContext(t.Context(), "clang-22", strings.Fields("-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S -emit-llvm -o - -")...)
	clang.Stdin = strings.NewReader(source)
	ir, err := clang.Output()
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "sgemm.ll", string(ir))
}

func TestWhyTheInstructionsOfAGEMMHaveTheirOrder(t *testing.T) {
	const unit = ".orders [role=button]"
	data := t.TempDir()
	first := serve(t, "-data", data, sgemmIR(t, readFile(t, example("sgemm.cl"))))
	p := visit(t, first.url)
	p.stage("machine-scheduler")
	p.click("#form button", "Schedule")
	p.sees(inspectorRegion, "critical path of 4003 cycles", "Kept from PreRARematStage", "UnclusteredHighRPStage was reverted")
	p.sees("#extent", "of 778 boxes")
	if p.count(".node") > 40 || p.count(".edge.stressed") == 0 || p.count(".edge.cluster") == 0 || p.count(unit) != 778 {
		t.Errorf("the region opens with %d boxes and %d rows", p.count(".node"), p.count(unit))
	}

	p.click(unit, "DS_READ2")
	p.sees(".schedule-facts", "BotPathReduce: more latency leads to it", "VGPR_32 149", "moved from 49")
	p.sees(".node.selected", "DS_READ2")
	p.click(".schedule-facts button", "683 of 778")
	p.press(".")
	p.sees(".schedule-facts", "684 of 778")
	p.until(`document.querySelector(".node.focus") && document.querySelector(".orders div.unpicked")`)

	p.click(unit, "GLOBAL_LOAD")
	p.click(".schedule-facts button", "What orders")
	p.click(unit, "S_ADD_I32")
	p.sees(".schedule-facts", "No path orders")
	p.click(unit, "S_BARRIER")
	p.click("button", "Cycles")
	showsAll := func() {
		t.Helper()
		p.sees(".schedule-facts", "must come before", "ATOMIC_FENCE", "order barrier")
		p.sees("#cycles", "estimate", ".LBB0_5", "≈ 8", "HWVALU")
		p.sees(".node.stressed", "ATOMIC_FENCE")
	}
	showsAll()

	link := p.share()
	first.kill()
	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	serve(t, "-data", data, "-addr", first.addr())
	p = visit(t, link)
	showsAll()
	p.do(chromedp.Navigate(link + "/embed"))
	p.sees(".node.stressed", "ATOMIC_FENCE")
}

func TestMovesAndCyclesOnBothSides(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	p.stage("machine-scheduler")
	p.click("#canvas .tok-opcode", "V_DIV_FIXUP")
	at := eval[[2]float64](p, `(r => [r.x + 4, r.y + 4])([...document.querySelectorAll("#canvas .tok-opcode")].find(e => e.textContent.includes("V_RCP_F32")).getBoundingClientRect())`)
	p.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ButtonModifiers(chromedp.ModifierShift)))
	p.sees(".schedule-facts", "must come before", "V_RCP_F32", "V_DIV_FIXUP")
	p.click("#form button", "Text")

	p.choose("Diff against", "stage")
	p.sees(diffRegion, "moved, and 0 lines changed")
	p.until(`document.querySelector("#diff .added[data-moved]")`)
	p.audit("moved instructions")

	p.choose("Diff against", "settings")
	p.choose("Base processor", "gfx1100")
	p.click("#form button", "Schedule")
	p.click(".orders [role=button]", "V_")
	p.click("button", "Cycles")
	p.sees("#cycles", "Current: %bb.0", "Base: %bb.0", "gfx1100")
	p.lacks("#cycles td", "unknown")
	p.audit("a schedule and its cycles")
}

// BenchmarkSchedule compares `explorer schedule` with llc, on sgemm.cl and on a kernel that has its loop ten times.
func BenchmarkSchedule(b *testing.B) {
	source, llc := readFile(b, example("sgemm.cl")), llvmProgram(b, "llc")
	const loop = "  for (int k0 = 0;"
	small, large := sgemmIR(b, source), sgemmIR(b, strings.Replace(source, loop, "#pragma unroll\n  for (int again = 0; again < 10; again++)\n"+loop, 1))
	seconds := func(path, program string, args ...string) float64 {
		return cpuSeconds(b, exec.CommandContext(b.Context(), program, slices.Concat(args, []string{path, "-mcpu=gfx942"})...))
	}
	var ratios, tenfoldRatios, growth []float64
	for b.Loop() {
		ours, oursTenfold := seconds(small, binary, "schedule"), seconds(large, binary, "schedule")
		ratios = append(ratios, ours/seconds(small, llc, "-o", "-"))
		tenfoldRatios = append(tenfoldRatios, oursTenfold/seconds(large, llc, "-o", "-"))
		growth = append(growth, oursTenfold/ours)
	}
	b.ReportMetric(median(ratios), "cpu/llc")
	b.ReportMetric(median(tenfoldRatios), "tenfold-cpu/llc")
	b.ReportMetric(median(growth), "growth")
}
