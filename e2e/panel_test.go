package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func (s *server) link(t testing.TB, body map[string]any) string {
	t.Helper()
	var link struct{ URL string }
	if err := json.Unmarshal(fetch(t, http.MethodPost, s.url+"api/links", body), &link); err != nil {
		t.Fatal(err)
	}
	return link.URL
}

// panelAndFile opens a link's panel, and its HTML file from the disk.
func panelAndFile(t *testing.T, link string) []*tab {
	t.Helper()
	file := writeFile(t, "link.html", string(fetch(t, http.MethodGet, link+".html", nil)))
	return []*tab{visit(t, link+"/embed"), visit(t, "file://"+file)}
}

// isInSight is a condition: that the middle of some match is on the screen, with nothing over it.
func isInSight(selector string) string {
	return script(`[...document.querySelectorAll(%s)].some(e => {
		const {x, y, width, height} = e.getBoundingClientRect();
		return width > 0 && e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	})`, selector)
}

func TestThePanelReachesEveryNodeAndChangeOfALargeDAG(t *testing.T) {
	source := wideDivision(t, 16)
	link := serve(t).link(t, map[string]any{
		"source": source, "base": map[string]any{"source": strings.Replace(source, "= fdiv", "= fdiv afn", 1)}, "view": map[string]any{"stage": "selected"},
	})
	for i, p := range panelAndFile(t, link) {
		p.sees("#extent", "48 of")
		p.until(`[...document.querySelectorAll("[data-change]")].every(change => document.querySelector("[data-line-of='" + JSON.parse(change.dataset.view).node + "']"))`)
		p.until(`new Set([...document.querySelectorAll("[data-line-of]")].map(line => line.dataset.lineOf).filter(Boolean)).size === Number(/of (\d+)/.exec(extent.textContent)[1])`)

		leftOut := eval[[2]string](p, `[...document.querySelectorAll("[data-change]")].map(change => [change.dataset.change, JSON.parse(change.dataset.view).node])
			.findLast(([, node]) => !document.querySelector("[data-node='" + node + "']"))`)
		p.click(fmt.Sprintf("[data-change=%q]", leftOut[0]))
		p.until(isInSight(fmt.Sprintf([]string{".node.selected[data-node=%q]", ".selected[data-line-of=%q]"}[i], leftOut[1])))
		p.until(isInSight(fmt.Sprintf("[data-change=%q][aria-current=true]", leftOut[0])))
	}
}

func TestFoldedLinesOpenInThePanel(t *testing.T) {
	source := readFile(t, example("fdiv-denormals.ll"))
	link := serve(t).link(t, map[string]any{
		"source": source, "base": map[string]any{"source": strings.Replace(source, "fdiv float", "fdiv afn float", 1)}, "view": map[string]any{"stage": "asm"},
	})
	for _, p := range panelAndFile(t, link) {
		p.click(diffRegion+" summary", "unchanged lines")
		p.until(isInSight(diffRegion + " details[open] .chunk > div"))
	}
}

func TestThePanelShowsAFunctionThatOnlyTheBaseHas(t *testing.T) {
	const (
		run     = "; RUN: llc -mtriple=x86_64 < %s\n"
		kept    = "define i32 @kept() {\n  ret i32 1\n}\n"
		dropped = "define i32 @dropped() {\n  ret i32 2468\n}\n"
	)
	s := serve(t)
	for _, source := range []string{run + kept, run} {
		for _, p := range panelAndFile(t, s.link(t, map[string]any{"source": source, "base": map[string]any{"source": source + dropped}})) {
			p.click("#removed button", "@dropped")
			p.sees(stageRegion+" .listing", "$2468")
			p.sees(".notice", "This is the base's @dropped")
			p.stage("selected")
			p.sees(".node", "2468")
		}
	}
}

func TestThePanelTriesAFailedFetchAgain(t *testing.T) {
	data := t.TempDir()
	s := serve(t, "-data", data)
	p := visit(t, s.fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900")+"/embed")
	s.kill()
	eval[any](p, `document.querySelector("[data-stage=asm]").click()`)
	p.sees("[role=alert]", "cannot be reached")
	serve(t, "-data", data, "-addr", s.addr())
	p.click("button", "Try again")
	p.sees(stageRegion+" .listing", "s_setpc_b64")
}

func TestAFramedPanelSaysThatItNeedsTheToken(t *testing.T) {
	data := t.TempDir()
	open := serve(t, "-data", data)
	id := strings.TrimPrefix(open.fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900"), open.url)
	guarded := serve(t, "-data", data, "-token", "a-long-enough-secret")

	// The host relays its own requests, so that the test may look into the frame.
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			fmt.Fprintf(w, `<!DOCTYPE html><iframe src="/%s/embed"></iframe>`, id)
			return
		}
		request, _ := http.NewRequestWithContext(r.Context(), r.Method, guarded.url+r.URL.Path[1:], nil)
		if reply, err := http.DefaultClient.Do(request); err == nil {
			defer reply.Body.Close()
			for name, values := range reply.Header {
				w.Header()[name] = values
			}
			w.WriteHeader(reply.StatusCode)
			_, _ = io.Copy(w, reply.Body)
		}
	}))
	defer host.Close()
	p := blankTab(t)
	p.do(chromedp.Navigate(host.URL))
	p.until(`frames[0].document.body.textContent.includes("needs the access token")`)
	p.until(script(`frames[0].document.querySelector("a").pathname === %s`, "/"+id))
}

func TestAnAddressAfterALinkOpensOnAServerThatLacksTheLink(t *testing.T) {
	link := serve(t).fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900")
	p := visit(t, link)
	p.stage("asm")
	p.until(`location.pathname.startsWith("/l/") && location.hash`)
	other := serve(t).url
	p = visit(t, other+eval[string](p, "location.pathname.slice(1) + location.hash"))
	p.sees(currentTab, "Assembly")
	p.sees("#command", "gfx900")

	p.do(chromedp.Navigate(other + link[strings.Index(link, "l/"):]))
	p.sees("main", "no such link")
}

func TestAPermalinkOpensOnItsStageOnAPhone(t *testing.T) {
	p := blankTab(t)
	p.do(chromedp.EmulateViewport(375, 667), chromedp.Navigate(serve(t).fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900")))
	p.settle()
	p.until(isInSight(".node.changed .heading"))
	p.until(isInSight(currentTab))
	p.until(`stage.clientWidth === 375 && document.documentElement.scrollWidth === 375`)
}
