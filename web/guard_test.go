package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// ask sends a request to the handler itself: the Host is only a header.
func ask(t *testing.T, s *Server, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	r := httptest.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

const emptySource = `{"source": ""}`

func TestHostAndOrigin(t *testing.T) {
	s := newServer(t, Options{URL: "https://isel.test/"})
	for _, tc := range []struct {
		host, origin string
		want         int
	}{
		{"127.0.0.1:80", "", 200}, {"localhost:1", "http://localhost:1", 200}, {"[::1]:1", "", 200},
		{"isel.test", "https://isel.test", 200}, {"127.0.0.1:1", "https://isel.test", 200},
		{"rebound.test", "", 403}, {"localhost.rebound.test", "http://localhost.rebound.test", 403},
		{"localhost:1", "http://localhost:2", 403}, {"localhost:1", "null", 403}, {"isel.test", "https://isel.test.other.test", 403},
	} {
		if w := ask(t, s, http.MethodPost, "http://"+tc.host+"/api/capture", emptySource, "Origin", tc.origin); w.Code != tc.want {
			t.Errorf("Host %q, Origin %q: got %d %s", tc.host, tc.origin, w.Code, w.Body)
		}
	}

	live := httptest.NewServer(s)
	defer live.Close()
	for origin, want := range map[string]int{live.URL: 101, "http://other.test": 403} {
		conn, reply, _ := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(live.URL, "http")+socketPath, http.Header{"Origin": {origin}})
		_ = reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("a websocket from %s: got %s", origin, reply.Status)
		}
		if conn != nil {
			_ = conn.Close()
		}
	}
}

func TestToken(t *testing.T) {
	dir := t.TempDir()
	id, _ := createLink(t, newServer(t, Options{DataDir: dir}), object{"source": add})
	var log bytes.Buffer
	closed := newServer(t, Options{DataDir: dir, Token: "s3cret; é", Log: slog.New(slog.NewJSONHandler(&log, nil))})
	open := newServer(t, Options{DataDir: dir, Token: "s3cret; é", PublicLinks: true})
	for path, want := range map[string][2]int{
		"/": {401, 401}, "/ws": {401, 401}, "/l/" + id: {401, 401}, "/l/" + id + "/embed": {401, 200}, "/l/" + id + ".md": {401, 200},
		"/l/" + id + ".": {401, 401}, "/healthz": {200, 200}, "/embed.js": {200, 200},
	} {
		get(t, closed, path, want[0])
		get(t, open, path, want[1])
	}
	for token, want := range map[string]int{"s3cret; é": 200, "s3cret": 401, "": 401} {
		if w := ask(t, closed, http.MethodPost, "http://localhost/api/capture", emptySource, "Authorization", "Bearer "+token); w.Code != want {
			t.Errorf("with %q: got %d", token, w.Code)
		}
	}
	login := ask(t, closed, http.MethodPost, "http://localhost/l/"+id, "token=s3cret%3B+%C3%A9", "Content-Type", "application/x-www-form-urlencoded")
	cookie, _, _ := strings.Cut(login.Header().Get("Set-Cookie"), ";")
	if w := ask(t, closed, http.MethodGet, "http://localhost/", "", "Cookie", cookie); w.Code != 200 || login.Header().Get("Location") != "./../l/"+id {
		t.Errorf("after a login with %v: got %d", login.Header(), w.Code)
	}
	if text := log.String(); !strings.Contains(text, `"path":"/api/capture","status":401`) || strings.Contains(text, "s3cret") {
		t.Errorf("the log has:\n%s", text)
	}
}

func TestQuota(t *testing.T) {
	s := newServer(t, Options{Quota: 20_000})
	first, _ := createLink(t, s, object{"source": add})
	w := send(t, s, http.MethodPost, "/api/links", fmaLink())
	if w.Code != http.StatusInsufficientStorage || !strings.Contains(w.Body.String(), "-quota") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
	if again, _ := createLink(t, s, object{"source": add}); again != first {
		t.Errorf("got %s, then %s", first, again)
	}
}

func TestTooLargeASource(t *testing.T) {
	w := send(t, newServer(t, Options{}), http.MethodPost, "/api/capture", object{"source": strings.Repeat(";", 16<<20+1)})
	if w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "16 MB") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// stall starts a request for a client, sends so much of it, and reads nothing.
func stall(t *testing.T, server *httptest.Server, client string, length int, body string) {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	if _, err := fmt.Fprintf(conn, "POST /api/capture HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: %s\r\nContent-Length: %d\r\n\r\n%s", client, length, body); err != nil {
		t.Fatal(err)
	}
}

func TestOverloadIsRefusedAtOnceAndSparesOthers(t *testing.T) {
	s := newServer(t, Options{URL: "http://isel.test"})
	s.requests.perClient, s.requests.total = 2, 3
	live := httptest.NewServer(s)
	t.Cleanup(live.Close)
	try := func(client string, want int) {
		t.Helper()
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, live.URL+"/api/capture", strings.NewReader(emptySource))
		r.Header.Set("X-Forwarded-For", "made-up, "+client)
		reply, err := live.Client().Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		_, _ = io.Copy(io.Discard, reply.Body)
		if reply.StatusCode != want || (reply.Header.Get("Retry-After") == "") != (want == 200) {
			t.Errorf("%s: got %s, %v", client, reply.Status, reply.Header)
		}
	}
	stall(t, live, "heavy", 10, "")
	stall(t, live, "heavy", 10, "")
	eventually(t, "both were in progress", func() bool { return s.requests.inProgress() == 2 })
	try("heavy", 429)
	try("light", 200)
	eventually(t, "the light one left", func() bool { return s.requests.inProgress() == 2 })
	stall(t, live, "third", 10, "")
	eventually(t, "three were in progress", func() bool { return s.requests.inProgress() == 3 })
	try("light", 503)
	get(t, s, healthPath, 200, `"requests":3`)
}

func TestSlowSendersAndReadersAreDropped(t *testing.T) {
	s := newServer(t, Options{})
	s.transferTime = time.Second
	live := httptest.NewUnstartedServer(s)
	live.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if tcp, ok := conn.(*net.TCPConn); !ok || tcp.SetWriteBuffer(4096) != nil {
			t.Error("the socket's buffer cannot be made small")
		}
		return ctx
	}
	live.Start()
	t.Cleanup(live.Close)
	// Its Capture is more than the sockets' buffers hold.
	big, _ := json.Marshal(object{"flags": []string{"-mtriple=amdgcn"}, "source": "define <32 x float> @f(<32 x float> %a, <32 x float> %b) {\n%c = fdiv <32 x float> %a, %b\nret <32 x float> %c\n}"})
	for _, body := range []string{"", string(big)} {
		stall(t, live, "slow", len(big), body)
		eventually(t, "it started", func() bool { return s.requests.inProgress() == 1 })
		eventually(t, "it was dropped", func() bool { return s.requests.inProgress() == 0 })
	}
}
