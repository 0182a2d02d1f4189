package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web"
)

const drainTime = 10 * time.Second

func serve(ctx context.Context, args []string, s streams) error {
	var llvm compiler.Options
	site := web.Options{Log: slog.New(slog.NewTextHandler(s.err, nil))}
	options := flag.NewFlagSet("serve", flag.ContinueOnError)
	addr := options.String("addr", "127.0.0.1:8742", "listen on `HOST:PORT`; port 0 picks one")
	options.StringVar(&site.URL, "url", "", "make links from the `PUBLIC` address, such as https://isel.example.com/")
	options.StringVar(&site.DataDir, "data", "", "keep permalinks in `DIR` (default: isel-explorer in the user's data folder)")
	options.Func("llvm", "offer the LLVM `SPEC`, and may be repeated: a major version, or the path of an llc, an install or a build tree (default: all that are installed)", func(spec string) error {
		llvm.LLVM = append(llvm.LLVM, spec)
		return nil
	})
	if err := parseOptions(options, "[serve] [options] [FILE]", args, s); err != nil {
		return err
	}
	if options.NArg() > 1 {
		return fmt.Errorf("serve takes one FILE, after its options, but %q follows it", options.Arg(1))
	}

	if options.NArg() == 1 {
		in, err := readInput(ctx, options.Arg(0), s)
		if err != nil {
			return err
		}
		site.Source = in.source
	}
	var server *web.Server
	llvm.Progress = func(name, message string) {
		if message != "" {
			message = fmt.Sprintf("LLVM %s: %s", name, message)
			fmt.Fprintln(s.err, message)
		}
		server.Announce(message)
	}
	var err error
	if site.Compiler, err = compiler.New(llvm); err != nil {
		return err
	}
	defer site.Compiler.Close()
	server = web.New(site)
	defer server.Close()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr", err)
	}
	fmt.Fprintf(s.out, "http://%s/\n", listener.Addr())
	return serveUntilDone(ctx, &http.Server{Handler: server, ReadHeaderTimeout: 10 * time.Second}, listener)
}

func serveUntilDone(ctx context.Context, server *http.Server, listener net.Listener) error {
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
