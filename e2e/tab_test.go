package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const patience = 45 * time.Second

// A tab is a user at one page. Any error in its console fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func blankTab(t testing.TB) *tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	p := &tab{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 720))
	var reader sync.WaitGroup
	console := chromedp.Console(ctx)
	reader.Go(func() {
		for message, err := range console {
			// Tests take servers away on purpose, which the network log reports.
			if err == nil && (message.IsException() || message.Type == "error") && message.Source != "network" {
				t.Errorf("in the console: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		reader.Wait()
	})
	return p
}

func visit(t testing.TB, url string) *tab {
	t.Helper()
	p := blankTab(t)
	p.do(chromedp.Navigate(url))
	p.settle()
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// script fills each %s with an argument as JSON.
func script(code string, args ...any) string {
	for i, arg := range args {
		text, _ := json.Marshal(arg)
		args[i] = text
	}
	return fmt.Sprintf(code, args...)
}

func eval[T any](p *tab, code string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](code, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", code, err)
	}
	return value
}

// eventually reports whether a condition came to hold. Errors count as not yet: the page may be loading.
func (p *tab) eventually(condition string) bool {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		if holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds {
			return true
		}
	}
	return false
}

func (p *tab) until(condition string) {
	p.t.Helper()
	if !p.eventually(condition) {
		p.t.Fatalf("never true: %s", condition)
	}
}

func (p *tab) settle() {
	p.t.Helper()
	p.until(`document.querySelector("[aria-label=Stage]") && !document.querySelector("[aria-busy=true]")`)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return eval[string](p, script(`[...document.querySelectorAll(%s)].map(e => e.textContent).join("\n")`, selector))
}

func (p *tab) count(selector string) int {
	p.t.Helper()
	return eval[int](p, script(`document.querySelectorAll(%s).length`, selector))
}

// sees waits for each text to appear in what the selector matches.
func (p *tab) sees(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if !p.eventually(script(`[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))`, selector, text)) {
			p.t.Fatalf("%s never showed %q; it has:\n%.2000s", selector, text, p.text(selector))
		}
	}
}

func (p *tab) lacks(selector, text string) {
	p.t.Helper()
	p.settle()
	if got := p.text(selector); strings.Contains(got, text) {
		p.t.Fatalf("%s shows %q:\n%.2000s", selector, text, got)
	}
}

// click presses the mouse on the first visible match that holds the text, if one is given.
func (p *tab) click(selector string, text ...string) {
	p.t.Helper()
	find := script(`[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))`, selector, strings.Join(text, ""))
	p.until(find)
	at := eval[[2]float64](p, `(e => {
		if (!e.closest(".viewport")) e.scrollIntoView({block: "nearest"});
		const r = e.getClientRects()[0];
		return [r.x + r.width / 2, r.y + r.height / 2];
	})(`+find+`)`)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	p.settle()
}

func (p *tab) stage(name string) {
	p.t.Helper()
	p.click(fmt.Sprintf("[role=tab][data-stage=%q]", name))
}

// press types, and waits for the page's answer.
func (p *tab) press(keys string) {
	p.t.Helper()
	p.strike(keys)
	p.settle()
}

// strike types as a keyboard does: a letter comes with its keydown, so that a shortcut can keep it from being typed.
func (p *tab) strike(keys string) {
	p.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, letter, up := events[0], events[len(events)-2], events[len(events)-1]
		down.Text, down.UnmodifiedText = letter.Text, letter.UnmodifiedText
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event); err != nil {
				p.t.Fatal(err)
			}
		}
	}
}

func (p *tab) choose(label, value string) {
	p.t.Helper()
	p.until(script(`(e => {
		e.value = %s;
		if (e.selectedIndex < 0) return false;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return true;
	})(document.querySelector(%s))`, value, fmt.Sprintf("select[aria-label=%q]", label)))
	p.settle()
}

// fill replaces the text of a field, as pasting over it would.
func (p *tab) fill(label, text string) {
	p.t.Helper()
	p.do(chromedp.Focus(fmt.Sprintf("[aria-label=%q]", label)), chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) source() string {
	p.t.Helper()
	return eval[string](p, `document.querySelector("#source")?.value ?? [...document.querySelectorAll("[aria-label=IR] .cm-line")].map(e => e.textContent).join("\n")`)
}

func (p *tab) flip(feature string) {
	p.t.Helper()
	p.fill("Filter features", feature)
	p.click(fmt.Sprintf("[type=checkbox][aria-label=%q]", feature))
}

const (
	stageRegion     = "[aria-label=Stage]"
	diffRegion      = "[aria-label=Diff]"
	inspectorRegion = "[aria-label=Inspector]"
	currentTab      = "[role=tab][aria-selected=true]"
)
