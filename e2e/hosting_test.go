package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestBehindAProxyUnderAPathWithAToken(t *testing.T) {
	proxy := httptest.NewUnstartedServer(nil)
	public := "http://" + proxy.Listener.Addr().String() + "/isel/"
	inner, err := url.Parse(serve(t, "-url", public, "-token", "s3cret", "-allow-unsandboxed").url)
	if err != nil {
		t.Fatal(err)
	}
	proxy.Config.Handler = http.StripPrefix("/isel", httputil.NewSingleHostReverseProxy(inner))
	proxy.Start()
	t.Cleanup(proxy.Close)

	p := blankTab(t)
	p.do(chromedp.Navigate(public + string(bytes.TrimSpace([]byte(readFile(t, "../web/testdata/format-1/address.txt"))))))
	p.fill("Access token", "s3cret")
	p.click("button", "Open")
	p.sees(".node.changed", "V_FMA_F16_gfx9_e64")
	link := p.share()
	p.sees("#permalink", public+"l/")
	p.do(chromedp.Navigate(link))
	p.settle()
	p.stage("asm")
	p.sees(diffRegion, "0xee")
}

func TestSIGTERMLetsARequestFinish(t *testing.T) {
	s := serve(t)
	slow := "define <256 x float> @f(<256 x float> %a, <256 x float> %b) {\n  %c = fdiv <256 x float> %a, %b\n  ret <256 x float> %c\n}\n"
	var reply []byte
	var request sync.WaitGroup
	finished := make(chan struct{})
	request.Go(func() {
		defer close(finished)
		reply = fetch(t, http.MethodPost, s.url+"api/capture", map[string]any{"source": slow, "flags": []string{"-mtriple=amdgcn", "-mcpu=gfx900"}})
	})
	for !bytes.Contains(fetch(t, http.MethodGet, s.url+"healthz", nil), []byte(`"requests":1`)) {
		select {
		case <-finished:
			t.Fatal("the request ended before it was seen")
		default:
		}
	}
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	request.Wait()
	if err := s.cmd.Wait(); err != nil || !bytes.Contains(reply, []byte(`"status":"ok"`)) {
		t.Errorf("the server ended with %v, and the reply has %d bytes", err, len(reply))
	}
}
