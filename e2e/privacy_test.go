package e2e

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	publicIR = "define i32 @pub(i32 %a) {\n  %b = add i32 %a, 5\n  ret i32 %b\n}\n"
	secretIR = "; SECRET comment\ndefine i32 @SECRET_fn(i32 %a) {\n  %b = mul i32 %a, 77\n  ret i32 %b\n}\n"
)

// unpack returns the JSON in an address.
func unpack(t testing.TB, address string) string {
	t.Helper()
	_, fragment, _ := strings.Cut(address, "#s=")
	packed, err := base64.RawURLEncoding.DecodeString(fragment)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// addressComesTo waits until the JSON in the address bar has a text, or does not.
func (p *tab) addressComesTo(has bool, text string) {
	p.t.Helper()
	p.until(script(`(async () => {
		const bytes = Uint8Array.from(atob(location.hash.slice(3).replaceAll("-", "+").replaceAll("_", "/")), c => c.charCodeAt(0));
		window.address = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).text();
	})().catch(() => {}) && window.address?.includes(%s) === `+strconv.FormatBool(has), text))
	eval[any](p, "void delete window.address")
}

// formsWith names the forms of the open Share dialog that hold a text.
func (p *tab) formsWith(text string) (forms []string) {
	p.t.Helper()
	link := p.text("#permalink")
	for _, form := range [][2]string{
		{"address", unpack(p.t, p.text("#address"))}, {"comment", p.text("#comment")},
		{"page", string(fetch(p.t, http.MethodGet, link, nil))}, {"file", string(fetch(p.t, http.MethodGet, link+".html", nil))},
	} {
		if strings.Contains(form[1], text) {
			forms = append(forms, form[0])
		}
	}
	return forms
}

func TestDeletedTextTravelsOnlyIfTicked(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "both.ll", publicIR+secretIR)).url)
	p.choose("Function", "SECRET_fn")
	p.addressComesTo(true, "SECRET_fn")
	p.fill("IR", publicIR)
	p.sees(diffRegion, "functions changed")
	p.addressComesTo(false, "SECRET")

	p.do(chromedp.Reload())
	p.sees(diffRegion, "functions changed") // the tab still has the base
	p.share()
	p.sees(".included", "all of the text in the editor (4 lines)", "Include the text before your last change, with 3 lines that the editor does not have")
	if forms := p.formsWith("SECRET"); forms != nil {
		t.Errorf("the deleted text is in: %v", forms)
	}

	p.click("#share-earlier")
	p.sees(".included li", "the text before your last change")
	if forms := p.formsWith("SECRET"); !slices.Contains(forms, "address") || !slices.Contains(forms, "comment") {
		t.Errorf("once ticked, the deleted text is only in: %v", forms)
	}
	visit(t, p.text("#address")).sees(diffRegion, "functions changed")
	p.addressComesTo(false, "SECRET")

	p.press(kb.Escape)
	p.share()
	if forms := p.formsWith("SECRET"); forms != nil {
		t.Errorf("the next time, the deleted text is in: %v", forms)
	}
}

func TestABaseTravelsOnlyWhileItIsChosen(t *testing.T) {
	for against, listed := range map[string]string{"pinned": "the pinned baseline, with 3 lines", "text": "the text in the Base field, with 3 lines"} {
		p := visit(t, serve(t, writeFile(t, "both.ll", publicIR+secretIR)).url)
		p.choose("Diff against", against)
		p.fill("IR", publicIR+"; edited\n")
		p.addressComesTo(true, "; edited")
		p.addressComesTo(true, "SECRET")
		p.share()
		p.sees(".included li", listed)
		p.press(kb.Escape)

		p.choose("Diff against", "settings")
		p.addressComesTo(false, "SECRET")
		p.share()
		if forms := p.formsWith("SECRET"); forms != nil {
			t.Errorf("%s: a base that is not in use is in: %v", against, forms)
		}
	}
}

func TestTheLinkOfOneFunctionHoldsThatAloneAndCompiles(t *testing.T) {
	const module = `; RUN: llc -mtriple=x86_64 < %s
%pair = type { i32, i32 }
@table = internal constant [6 x i8] c"SECRET"
define internal i32 @callee(i32 %SECRET) { ret i32 %SECRET }
define i32 @pub(ptr %p) #0 { ; SECRET
  %q = getelementptr %pair, ptr %p, i32 1
  store ptr @table, ptr %q
  %r = call i32 @callee(i32 1)
  ret i32 %r
}
attributes #0 = { nounwind }
`
	file := writeFile(t, "f.ll", module+secretIR)
	comment, _ := exec.CommandContext(t.Context(), binary, "diff", "-func", "pub", "-a", "-O0", "-stage", "asm", "-format", "markdown", "-url", serve(t).url, file).Output()
	link := regexp.MustCompile(`http[^)]+`).FindString(string(comment))
	if state := unpack(t, link); strings.Contains(state, "SECRET") {
		t.Errorf("the link holds %s", state)
	}
	p := visit(t, link)
	p.sees("#status .outcome", "ok")
	p.sees("#canvas", "callee", "table")
}

func TestAChangedTokenIsAskedForInThePage(t *testing.T) {
	first := serve(t, "-token", "old")
	p := blankTab(t)
	p.do(chromedp.Navigate(first.url))
	p.fill("Access token", "old")
	p.click("button", "Open")
	first.kill()
	p.sees("#progress", "Reconnecting")
	p.fill("IR", publicIR)

	second := serve(t, "-token", "new", "-addr", first.addr())
	p.sees("dialog[open]", "token has changed")
	p.fill("Access token", "old")
	p.strike(kb.Enter)
	p.sees("dialog[open]", "not this server's token")
	p.fill("Access token", "new")
	p.strike(kb.Enter)
	p.sees("#function", "@pub")
	p.until(`!document.querySelector("dialog[open]") && !document.querySelector("#progress").textContent`)
	p.hasSource(publicIR)

	second.kill()
	serve(t, "-token", "newer", "-addr", first.addr())
	p.do(chromedp.Navigate(first.url))
	p.sees("main.empty", "token has changed")
}
