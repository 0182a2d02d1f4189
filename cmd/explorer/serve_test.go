package main

import (
	"bytes"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWithoutASandboxOnlyLoopbackIsServed(t *testing.T) {
	for _, tc := range []struct {
		ip, url           string
		accepted, refused bool
	}{
		{ip: "127.0.0.1"},
		{ip: "0.0.0.0", refused: true},
		{ip: "127.0.0.1", url: "https://isel.test", refused: true},
		{ip: "0.0.0.0", accepted: true},
	} {
		var log bytes.Buffer
		o := serveOptions{unsandboxed: tc.accepted}
		o.site.URL, o.site.Log = tc.url, slog.New(slog.NewTextHandler(&log, nil))
		err := o.checkExposure(&net.TCPAddr{IP: net.ParseIP(tc.ip)}, "no Landlock")
		if (err != nil) != tc.refused || err == nil && !strings.Contains(log.String(), "no Landlock") {
			t.Errorf("%+v: got %v, and the log %q", tc, err, log.String())
		}
	}
}

func TestAServerThatCannotStartSaysWhatToDoInOneLine(t *testing.T) {
	busy, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"-addr":           {"-addr", busy.Addr().String()},
		"-data":           {"-data", filepath.Join(file, "data")},
		"apt-get install": {"-llvm", "20"},
		"not a URL":       {"-url", "isel.test", "-allow-unsandboxed"},
	} {
		t.Setenv("ISEL_EXPLORER_LLVM_PATH", t.TempDir())
		var out, errs bytes.Buffer
		code := run(t.Context(), append([]string{"serve", "-addr", "127.0.0.1:0", "-data", t.TempDir()}, args...), streams{nil, &out, &errs})
		if lines := strings.Split(strings.TrimSpace(errs.String()), "\n"); code != exitTrouble || !strings.Contains(lines[len(lines)-1], want) || out.Len() > 0 {
			t.Errorf("%q: exit %d, %q", args, code, errs.String())
		}
	}
}
