package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// fusedTests returns a folder of tests, and the options with which side B takes one more instruction for each multiplication.
func fusedTests(t *testing.T) (dir string, options []string) {
	dir = t.TempDir()
	for file, functions := range map[string]map[string]int{"a.ll": {"two": 2, "none": 0}, "b.ll": {"five": 5, `"<b>one</script>"`: 1}} {
		text := "; RUN: llc -mtriple=aarch64 < %s\n"
		for name, count := range functions {
			text += fmt.Sprintf("define float @%s(float %%x0, float %%a) {\n", name)
			for i := range count {
				text += fmt.Sprintf("  %%m%d = fmul float %%x%[1]d, %%a\n  %%x%d = fadd float %%m%[1]d, %%a\n", i, i+1)
			}
			text += fmt.Sprintf("  ret float %%x%d\n}\n", count)
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, []string{"-cache", t.TempDir(), "-llvm", "19", "-llvm-b", "22", "-a", "-fp-contract=fast", "-b", "-fp-contract=off", dir}
}

func (p *tab) listsFunctions(names ...string) {
	p.t.Helper()
	if want := strings.Join(names, "\n"); !p.eventually(script(`[...document.querySelectorAll("#rows .name")].map(e => e.textContent).join("\n") === %s`, want)) {
		p.t.Fatalf("the table has:\n%s\nwant:\n%s", p.text("#rows .name"), want)
	}
}

// tap is click for a page that has no stage to wait for.
func (p *tab) tap(selector, text string) {
	p.t.Helper()
	find := script(`[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
	p.until(find)
	at := eval[[2]float64](p, `(r => [r.x + r.width / 2, r.y + r.height / 2])(`+find+`.getBoundingClientRect())`)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func TestFromASuitesTableToAFunctionsDiff(t *testing.T) {
	const odd = "@<b>one</script>"
	dir, options := fusedTests(t)
	s, p := serve(t, options...), blankTab(t)
	p.do(chromedp.Navigate(s.url))
	p.listsFunctions("@five", "@two", odd)
	p.sees("#summary", "3 regressions in 2 RUN lines", "combined fma → fadd", "visitFADD")
	p.tap("#rows thead button", "instructions")
	p.tap("#rows thead button", "instructions")
	p.listsFunctions(odd, "@two", "@five")
	p.fill("Filter functions", "a.ll fadd")
	p.listsFunctions("@two")

	p.tap("#rows td", "combined")
	p.settle()
	p.sees(diffRegion, "fmadd", "fmul", "LLVM 19")
	p.sees(stageRegion, "two:")
	p.until(`location.hash.startsWith("#s=")`)
	p.do(chromedp.Reload())
	p.sees(diffRegion, "fmadd")

	p.do(chromedp.Navigate(s.url + "?test=../absent.ll&run=1"))
	p.sees("main", "the suite has no RUN line 1")

	// The file holds the examples' diffs.
	page, _ := exec.CommandContext(t.Context(), binary, append([]string{"suite", "-format", "html"}, options...)...).Output() // It exits with 1.
	if strings.Contains(string(page), dir) {
		t.Error("the file holds a local path")
	}
	p.do(chromedp.Navigate("file://" + writeFile(t, "report.html", string(page))))
	p.listsFunctions("@five", "@two", odd)
	p.tap("#rows .name", "@two")
	p.sees("details[open] > pre .less", "fmadd")
	p.until(`document.querySelector("#plot canvas").getContext("2d").getImageData(0, 0, 2000, 400).data.some((red, i, all) => i % 4 === 0 && red > all[i + 1] + 80)`)
}
