package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web"
)

const tokenVariable = "ISEL_EXPLORER_TOKEN"

type serveOptions struct {
	addr, log     string
	unsandboxed   bool
	quota, source uint // in MB
	limits        limits
	clang         clangFlags
	llvm          compiler.Options
	site          web.Options
}

func (o *serveOptions) register(options *flag.FlagSet) {
	options.StringVar(&o.addr, "addr", "127.0.0.1:8742", "listen on `HOST:PORT`; port 0 picks one")
	options.StringVar(&o.site.URL, "url", "", "the `PUBLIC` address, such as https://isel.example.com/, for links and for checking Host and Origin")
	options.StringVar(&o.site.DataDir, "data", "", "keep permalinks in `DIR` (default: isel-explorer in the user's data folder)")
	options.Func("llvm", "offer the LLVM `SPEC`, and may be repeated: a major version, or the path of an llc, an install or a build tree (default: all that are installed)", func(spec string) error {
		o.llvm.LLVM = append(o.llvm.LLVM, spec)
		return nil
	})
	registerSources(options, &o.llvm.Sources)
	o.clang.register(options)
	registerSides(options, &o.site.Suite)
	options.StringVar(&o.site.Token, "token", "", "ask visitors for this access `TOKEN` (default: $"+tokenVariable+", which other users cannot see)")
	options.BoolVar(&o.site.PublicLinks, "public-links", false, "serve panels, pictures, comments and files of links without the token")
	options.BoolVar(&o.unsandboxed, "allow-unsandboxed", false, "serve beyond loopback even where LLVM cannot be sandboxed")
	options.UintVar(&o.quota, "quota", 1024, "let permalinks take this many `MB`")
	o.limits.register(options)
	options.UintVar(&o.source, "max-source", 16, "refuse a source of more than this many `MB`")
	options.IntVar(&o.llvm.Workers, "workers", 0, "run `N` compiles at once (default: one per core)")
	options.StringVar(&o.log, "log", "", "log every request, as `text|json` (default: only warnings and errors)")
}

func (o *serveOptions) complete(errs io.Writer) error {
	if o.quota == 0 || o.source == 0 {
		return errors.New("-quota and -max-source must be above 0")
	}
	if err := o.limits.applyTo(&o.llvm); err != nil {
		return err
	}
	o.site.Quota, o.site.MaxSource = int64(o.quota)<<20, int64(o.source)<<20
	o.llvm.SourceSize = int64(o.source) << 20
	if o.site.Token == "" {
		o.site.Token = os.Getenv(tokenVariable)
	}
	switch o.log {
	case "":
		o.site.Log = slog.New(slog.NewTextHandler(errs, &slog.HandlerOptions{Level: slog.LevelWarn}))
	case "text":
		o.site.Log = slog.New(slog.NewTextHandler(errs, nil))
	case "json":
		o.site.Log = slog.New(slog.NewJSONHandler(errs, nil))
	default:
		return fmt.Errorf("-log is text or json, not %q", o.log)
	}
	isChosen := o.site.DataDir != ""
	o.site.DataDir = cmp.Or(o.site.DataDir, filepath.Join(xdg.DataHome, "isel-explorer"))
	err := checkWritable(o.site.DataDir)
	if err == nil {
		return nil
	}
	// A folder that can only be read still serves its links. Nobody asked for the default one, so all else works without it.
	if _, unreadable := os.ReadDir(filepath.Join(o.site.DataDir, "links")); isChosen && unreadable != nil {
		return err
	}
	o.site.Log.Warn(err.Error())
	return nil
}

func checkWritable(dir string) error {
	err := os.MkdirAll(dir, 0o770)
	if err == nil {
		var trial string
		if trial, err = os.MkdirTemp(dir, ".trial-"); err == nil {
			return os.Remove(trial)
		}
	}
	return fmt.Errorf("permalinks cannot be kept in %s (%w); name a folder that you can write with -data", dir, errors.Unwrap(err))
}

// checkExposure refuses to let others run an LLVM that is not confined.
func (o *serveOptions) checkExposure(addr net.Addr, unsandboxed string) error {
	tcp, _ := addr.(*net.TCPAddr)
	exposed := o.site.URL != "" || tcp == nil || !tcp.IP.IsLoopback()
	if unsandboxed != "" && exposed && !o.unsandboxed {
		return fmt.Errorf("LLVM cannot be sandboxed here (%s), so it may be served only on loopback and without -url; -allow-unsandboxed accepts the risk", unsandboxed)
	}
	if unsandboxed != "" {
		o.site.Log.Warn("LLVM runs without a sandbox", "reason", unsandboxed)
	}
	if tcp != nil && !tcp.IP.IsLoopback() && o.site.Token == "" {
		o.site.Log.Warn("anyone who can reach this address can run compiles; -token limits that", "addr", addr.String())
	}
	return nil
}

func serve(ctx context.Context, args []string, s streams) error {
	var o serveOptions
	options := flag.NewFlagSet("serve", flag.ContinueOnError)
	o.register(options)
	if err := parseOptions(options, "[serve] [options] [FILE|DIR]", args, s); err != nil {
		return err
	}
	if options.NArg() > 1 {
		return fmt.Errorf("serve takes one FILE, after its options, but %q follows it", options.Arg(1))
	}
	if err := o.complete(s.err); err != nil {
		return err
	}
	path := options.Arg(0)
	var file compiler.Request
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if err := o.takeTests(path); err != nil {
			return err
		}
	} else if o.namesSides() {
		return errors.New("-llvm-b, -a and -b need a folder of tests to compare")
	} else if options.NArg() == 1 {
		in, err := readInput(ctx, path, s)
		if err != nil {
			return err
		}
		if file, err = (compiler.Request{Source: in.source, Flags: o.clang}).ForFile(path); err != nil {
			return err
		}
		o.site.Source, o.site.Clang = in.source, llcflags.ParseSettings(file.Flags).Clang
	} else if o.clang != nil {
		return errors.New("-clang needs a FILE or a DIR; without one, give clang's flags in the page")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr, where port 0 picks a free one", err)
	}
	defer listener.Close()
	if err := o.checkExposure(listener.Addr(), compiler.Unsandboxed()); err != nil {
		return err
	}

	var server *web.Server
	o.llvm.Progress = func(name, message string) {
		if message != "" {
			message = fmt.Sprintf("LLVM %s: %s", name, message)
			if o.log == "" {
				fmt.Fprintln(s.err, message)
			}
			o.site.Log.Info(message)
		}
		server.Announce(message)
	}
	o.llvm.Rebuilt = func(string) { server.Recompile() }
	if o.site.Compiler, err = compiler.New(o.llvm); err != nil {
		return err
	}
	defer o.site.Compiler.Close()
	if server, err = web.New(o.site); err != nil {
		return err
	}
	defer server.Close()

	// Visitors get the headers that the file includes, and not the rest of its folder.
	shareHeaders := func(source []byte) {
		file.Source = source
		if err := o.site.Compiler.ShareHeaders(ctx, file); err != nil && ctx.Err() == nil {
			o.site.Log.Warn(err.Error())
		}
	}
	shareHeaders(file.Source)
	server.RunTests()
	if path != "" && path != "-" && o.site.Tests == nil {
		if err := watchFile(ctx, path, func(source []byte) {
			shareHeaders(source)
			server.SetSource(source)
		}); err != nil {
			o.site.Log.Warn("the page will not follow changes to the file", "reason", err)
		}
	}

	fmt.Fprintf(s.out, "http://%s/\n", listener.Addr())
	go func() {
		// This builds and starts the probe while the user is still opening the page.
		if _, err := o.site.Compiler.Subtarget(ctx, compiler.Request{}); err != nil && ctx.Err() == nil {
			o.site.Log.Warn("only permalinks will open: " + err.Error())
		}
	}()
	go releaseMemoryWhenIdle(ctx)
	return serveUntilDone(ctx, listener, o.llvm.Timeout, &http.Server{
		Handler: server, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(o.site.Log.Handler(), slog.LevelError),
	})
}

// serveUntilDone lets the requests in progress finish once ctx ends, for a little longer than a compile may take.
func serveUntilDone(ctx context.Context, listener net.Listener, compileTime time.Duration, server *http.Server) error {
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), compileTime+5*time.Second)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
