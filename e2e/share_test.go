package e2e

import (
	"bytes"
	"encoding/json"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

func fetch(t testing.TB, method, url string, body any) []byte {
	t.Helper()
	text, _ := json.Marshal(body)
	request, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %v %s", url, reply.Status, err, content)
	}
	return content
}

// fmaLink compares fma-f16.ll under two sets of flags.
func (s *server) fmaLink(t testing.TB, base, flags string) string {
	t.Helper()
	var link struct{ URL string }
	if err := json.Unmarshal(fetch(t, http.MethodPost, s.url+"api/links", map[string]any{
		"source": readFile(t, example("fma-f16.ll")), "flags": strings.Fields("-mtriple=amdgcn " + flags),
		"base": map[string]any{"flags": strings.Fields("-mtriple=amdgcn " + base)},
	}), &link); err != nil {
		t.Fatal(err)
	}
	return link.URL
}

func (p *tab) share() string {
	p.t.Helper()
	p.click("button", "Share")
	p.sees("#permalink", "/l/")
	return p.text("#permalink")
}

func TestALinkOutlivesItsServerAndLLVM(t *testing.T) {
	data := t.TempDir()
	first := serve(t, "-data", data)
	p := visit(t, first.url)
	p.flip("real-true16")
	p.click(".node .heading", "V_FMAC")
	link := p.share()
	p.sees("#comment", "V_FMAC_F16_fake16_e64", link)
	first.kill()

	t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
	serve(t, "-data", data, "-addr", first.addr())
	p = visit(t, link)
	p.sees(".node.selected", "V_FMAC_F16_fake16_e64")
	p.stage("asm")
	p.sees(diffRegion, "v0.l")
	p.sees("#status", "stored")
	p.flip("real-true16")
	p.sees("#notices", "LLVM")
	p.lacks("#status", "stored")
}

func TestAnEditForksALink(t *testing.T) {
	link := serve(t).fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900")
	p := visit(t, link)
	p.choose("Processor", "gfx1100")
	p.sees(".node", "V_FMAC_F16_t16_e64")
	p.until(`location.pathname === "/" && location.hash.startsWith("#s=")`)
	eval[any](p, "history.back()")
	p.sees("#status", "stored", "gfx900")
}

func TestTheAddressHoldsTheStateForAnyExplorer(t *testing.T) {
	p := visit(t, serve(t).url)
	p.until("location.hash")
	for _, step := range []func(){func() { p.choose("LLVM", "19") }, func() { p.stage("initial") }} {
		before := eval[string](p, "location.hash")
		step()
		p.until(script("location.hash !== %s", before))
	}
	fragment := eval[string](p, "location.hash")
	eval[any](p, "history.back()")
	p.sees(currentTab, "Selected")
	eval[any](p, "history.forward()")
	p.sees(currentTab, "Initial")

	other := serve(t, "-llvm", "22")
	p = visit(t, other.url+fragment)
	p.sees("#notices", "has no LLVM 19")
	p.click("button", "Use LLVM 22")
	p.sees(".node", "fma")
	p.sees(currentTab, "Initial")

	visit(t, other.url+fragment[:len(fragment)/2]).sees("[role=alert]", "cut short")
}

// Each file holds what a release wrote. They are never regenerated.
func TestAddressesOfEveryFormatOpen(t *testing.T) {
	files, _ := filepath.Glob("../web/testdata/format-*/address.txt")
	if len(files) == 0 {
		t.Fatal("no addresses")
	}
	for _, file := range files {
		p := visit(t, serve(t).url+strings.TrimSpace(readFile(t, file)))
		p.sees(".node.changed.selected", "V_FMA_F16_e64", "V_FMA_F16_gfx9_e64")
		p.sees("#command", "-mcpu=gfx900 -show-mc-encoding")
		p.share()
		address := p.text("#address") // as the server spells it
		visit(t, address).sees(".node.changed.selected", "V_FMA_F16_gfx9_e64")
	}
}

func TestALinkReadsWithoutJavaScript(t *testing.T) {
	p := blankTab(t)
	if _, err := chromedp.Call(p.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.Navigate(serve(t).fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900")))
	p.sees(".node", "V_FMA_F16_gfx9_e64")
	p.sees(diffRegion, "V_FMA_F16_e64")
	p.sees("#editor .listing", "define half @fma_f16")
}

func TestPanelsInAReviewPageOfAnotherOrigin(t *testing.T) {
	s := serve(t)
	page := strings.NewReplacer("EXPLORER/", s.url,
		"FIRST_LINK", s.fmaLink(t, "-mcpu=fiji", "-mcpu=gfx900"),
		"SECOND_LINK", s.fmaLink(t, "-mcpu=gfx1100", "-mcpu=gfx1100 -mattr=-real-true16"),
	).Replace(readFile(t, "../docs/examples/review.html"))
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	defer host.Close()

	p := blankTab(t)
	p.do(chromedp.Navigate(host.URL))
	const heights = `[...document.querySelectorAll("isel-explorer")].map(e => parseInt(e.shadowRoot?.firstChild.style.height))`
	p.until(heights + `.filter(h => h > 480).length === 2`)
	wide := eval[[]int](p, heights)
	p.do(chromedp.EmulateViewport(410, 800))
	p.until(heights + "[0] > " + strconv.Itoa(wide[0]))

	// The host cannot look into the frames, so their colour is read from the screen.
	panelIsDark := func() bool {
		at := eval[[2]int](p, `(r => [r.x + 4 | 0, r.y + 8 | 0])(document.querySelector("isel-explorer").getBoundingClientRect())`)
		shot, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		if err != nil {
			t.Fatal(err)
		}
		screen, err := png.Decode(bytes.NewReader(shot))
		if err != nil {
			t.Fatal(err)
		}
		red, _, _, _ := screen.At(at[0], at[1]).RGBA()
		return red < 0x8000
	}
	if panelIsDark() {
		t.Error("the panel is dark in a light page")
	}
	eval[any](p, `document.body.style.color = "white"`)
	for tries := 0; !panelIsDark(); tries++ {
		if tries == 100 {
			t.Fatal("the panel stayed light in a dark page")
		}
	}
}

func TestThePanelAndItsFile(t *testing.T) {
	s := serve(t)
	link := s.fmaLink(t, "-mcpu=gfx1100", "-mcpu=gfx1100 -mattr=-real-true16")
	file := writeFile(t, "link.html", string(fetch(t, http.MethodGet, link+".html", nil)))
	for _, address := range []string{link + "/embed", "file://" + file} {
		p := visit(t, address)
		p.do(chromedp.EmulateViewport(360, 700))
		p.sees(".node.changed", "V_FMAC_F16_t16_e64")
		p.until(`document.documentElement.scrollWidth <= 360`)
		before := eval[string](p, zoom)
		p.click("[data-do=zoom-in]")
		p.until(script(zoom+" !== %s", before))
		p.stage("asm")
		p.sees(diffRegion+" .removed", "v0.l")
		p.choose("Every stage", "machine-cse")
		p.sees(stageRegion+" .tok-opcode", "V_FMAC_F16_fake16_e64")
		p.until(script(`document.querySelector("header a").href === %s`, link))
		s.kill() // the file needs no server
	}
}

func TestThePictureDownloadsAsPNG(t *testing.T) {
	p := visit(t, serve(t).url)
	p.share()
	p.click("dialog label", "Picture")
	eval[any](p, `void (HTMLAnchorElement.prototype.click = function () { window.downloaded = this.href; })`)
	p.click("dialog a", "PNG")
	p.until("window.downloaded")
	if width := eval[int](p, `(async i => (i.src = downloaded, await i.decode(), i.width))(new Image())`); width < 500 {
		t.Errorf("the PNG is %d pixels wide", width)
	}
}
