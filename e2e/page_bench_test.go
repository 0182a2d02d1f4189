package e2e

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var endOfBlock = regexp.MustCompile(`  (ret|br) `)

// variant adds to the first block two stores whose constants differ in length from round to round.
// That changes the boxes' sizes, so neither a compile nor a layout is in any cache.
func variant(source string, round int) string {
	stores := fmt.Sprintf("  store volatile i32 %s, ptr addrspace(1) %%out\n  store volatile i32 %s, ptr addrspace(1) %%out\n",
		strings.Repeat("1", round%9+1), strings.Repeat("2", round/9%9+1))
	at := endOfBlock.FindStringIndex(source)[0]
	return source[:at] + stores + source[at:]
}

// painted times an action from inside the page, until the frame that shows all of its result.
func (p *tab) painted(action string) time.Duration {
	p.t.Helper()
	time.Sleep(400 * time.Millisecond) // as a user would look, while the page goes idle
	ms := eval[float64](p, `new Promise(done => {
		const stage = document.querySelector("#stage");
		window.began = performance.now();
		const watcher = new MutationObserver(() => {
			if (stage.ariaBusy !== "false") return;
			watcher.disconnect();
			requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
		});
		watcher.observe(stage, {attributeFilter: ["aria-busy"]});
		`+action+`
	})`)
	return time.Duration(ms * float64(time.Millisecond))
}

func (p *tab) paintedEdit(source string) time.Duration {
	p.t.Helper()
	p.do(chromedp.Focus("[aria-label=IR]"), chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	return p.painted(script(`document.activeElement.dispatchEvent(new InputEvent("beforeinput", {inputType: "insertText", data: %s, bubbles: true, cancelable: true}))`, source))
}

func timeProgram(b *testing.B, input, program string, args ...string) (time.Duration, string) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Stdin = strings.NewReader(input)
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		b.Fatal(program, err)
	}
	return time.Since(start), string(out)
}

// timeDot times native dot, with its default effort, on the selected DAG.
func timeDot(b *testing.B, source string, flags ...string) time.Duration {
	b.Helper()
	_, dot := timeProgram(b, source, binary, append([]string{"show", "-format", "dot", "-"}, flags...)...)
	spent, _ := timeProgram(b, regexp.MustCompile(` (nslimit1?|mclimit)=[\d.]+`).ReplaceAllString(dot, ""), "dot", "-Tsvg")
	return spent
}

// timings holds the rounds of each thing measured.
type timings map[string][]time.Duration

func (t timings) add(name string, d time.Duration) { t[name] = append(t[name], d) }

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (t timings) median(name string) float64 { return median(t[name]).Seconds() }

func (t timings) report(b *testing.B, name, peer string) {
	b.ReportMetric(t.median(name)*1000, name+"-ms")
	b.ReportMetric(t.median(name)/t.median(peer), name+"/"+peer)
}

func BenchmarkPage(b *testing.B) {
	source := strings.Replace(readFile(b, example("fdiv-denormals.ll")), "tahiti", "hawaii", 1)
	p, llc, t := visit(b, serve(b, writeFile(b, "input.ll", source)).url), llvmProgram(b, "llc"), timings{}
	const toggle = `document.querySelector("[aria-label=flat-for-global]").click()`
	for round := 0; b.Loop(); round++ {
		text := variant(source, round)
		t.add("edit", p.paintedEdit(text))
		t.add("toggle", p.painted(toggle))
		p.painted(toggle)
		t.add("stage", p.painted(`document.querySelector("[data-stage=legalized]").click()`))
		p.stage("selected")
		compile, _ := timeProgram(b, text, llc, "-mtriple=amdgcn", "-mcpu=hawaii", "-print-changed=quiet")
		t.add("peer", compile+timeDot(b, text))
	}
	t.report(b, "edit", "peer")
	t.report(b, "toggle", "peer")

	t.report(b, "stage", "edit")
}

func BenchmarkFirstPictureOfALargeDAG(b *testing.B) {
	p, t := visit(b, serve(b, example("fdiv-denormals.ll")).url), timings{}
	p.choose("Diff against", "none")
	for round := 0; b.Loop(); round++ {
		text := variant(wideDivision(b, 64), round)
		t.add("picture", p.paintedEdit(text))
		t.add("dot", timeDot(b, text))
	}
	p.sees("#extent", "Draw all")
	t.report(b, "picture", "dot")
}
