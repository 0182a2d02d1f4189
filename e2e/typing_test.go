package e2e

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const problemMarks = "#editor :is(.cm-problem, .cm-lintRange, .cm-lintPoint, [aria-invalid=true])"

// goToLine puts the cursor at the start of a line, from 1.
func (p *tab) goToLine(line int) {
	p.t.Helper()
	eval[any](p, script(`{
		const button = Object.assign(document.createElement("button"), {value: %s});
		button.dataset.do = "line";
		document.body.append(button), button.click(), button.remove();
	}`, strconv.Itoa(line)))
}

func (p *tab) hasSource(want string) {
	p.t.Helper()
	if got := p.source(); got != want {
		p.t.Fatalf("the editor has:\n%s\nwant:\n%s", got, want)
	}
}

const twoAdds = "define i32 @f(i32 %a) {\n  %b = add i32 %a, %a\n  %c = add i32 %b, %b\n  ret i32 %c\n}\n"

func TestTypingAtTheEndOfALineWithAnErrorKeepsTheLineBreak(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "f.ll", twoAdds)).url)
	p.goToLine(2)
	p.press(kb.End + kb.Backspace)
	p.until(script("document.querySelector(%s)", problemMarks))
	p.press("a")
	p.hasSource(twoAdds)
	p.sees("#status .outcome", "ok")
	if marks := p.count(problemMarks); marks != 0 {
		t.Errorf("%d marks of the error are left", marks)
	}

	p.press(kb.Backspace)
	for _, key := range "a ; why" {
		p.press(string(key))
	}
	p.hasSource(strings.Replace(twoAdds, "%a, %a", "%a, %a ; why", 1))
	p.stage("input")
	p.sees("#canvas", "%c = add")
}

func TestArrowsPassOverAnErrorsMessage(t *testing.T) {
	broken := strings.Replace(twoAdds, "%a, %a", "%a, %", 1)
	p := visit(t, serve(t, writeFile(t, "f.ll", broken)).url)
	p.until(script("document.querySelector(%s)", problemMarks))
	p.goToLine(2)
	p.press(kb.ArrowDown + kb.End + ";" + kb.ArrowUp + kb.End + "a")
	p.hasSource(strings.Replace(twoAdds, "%b, %b", "%b, %b;", 1))
}

func TestDeletingTheLineOfAnErrorLeavesNoMark(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "f.ll", strings.Replace(twoAdds, "  ret", "  oops\n  ret", 1))).url)
	p.until(script("document.querySelector(%s)", problemMarks))
	p.goToLine(4)
	p.do(chromedp.KeyEvent(kb.ArrowDown, chromedp.KeyModifiers(chromedp.ModifierShift)))
	p.press(kb.Delete)
	p.hasSource(twoAdds)
	p.until(script("!document.querySelector(%s)", problemMarks))
}

// Keys come 20 to 160 ms apart, so that errors come and go between them. A slice of runes takes the same keys.
func TestTypingAtHumanSpeedLosesNothing(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "f.ll", twoAdds)).url)
	random := rand.New(rand.NewPCG(1, 2))
	text, cursor := []rune(twoAdds), 0
	strike := func(keys ...string) {
		for _, key := range keys {
			switch key {
			case kb.ArrowLeft:
				cursor--
			case kb.ArrowRight:
				cursor++
			case kb.End:
				cursor += slices.Index(text[cursor:], '\n')
			case kb.Backspace:
				text, cursor = slices.Delete(text, cursor-1, cursor), cursor-1
			case kb.Delete:
				text = slices.Delete(text, cursor, cursor+1)
			case kb.Enter: // which keeps the indentation
				text, cursor = slices.Insert(text, cursor, '\n', ' ', ' '), cursor+3
			default:
				text, cursor = slices.Insert(text, cursor, []rune(key)...), cursor+1
			}
			p.strike(key)
			time.Sleep(time.Duration(20+random.IntN(140)) * time.Millisecond)
		}
	}
	write := func(words string) { strike(strings.Split(words, "")...) }

	p.goToLine(1)
	strike(kb.End, kb.ArrowRight, kb.End, kb.Backspace, kb.Backspace)
	write("7 ; seven")
	strike(kb.Enter)
	write("%m = mul i32 %b, %a")
	// Over the end of a line with an error, and back.
	strike(kb.Backspace, kb.ArrowRight, "x", kb.Backspace, kb.ArrowLeft, "a")
	p.settle()
	p.hasSource(string(text))
	strike(kb.ArrowLeft, kb.Delete, "b", kb.ArrowRight, kb.End, kb.Backspace)
	write("m ; done")
	p.settle()
	p.hasSource(string(text))
	p.sees("#status .outcome", "ok")
	p.until(script("!document.querySelector(%s)", problemMarks))

	p.do(chromedp.Reload())
	p.settle()
	p.hasSource(string(text))
	p.stage("input")
	p.sees("#canvas", "add i32 %a, 7", "%m = mul i32 %b, %b", "%c = add i32 %b, %m")
}
