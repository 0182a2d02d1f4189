package probe

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

var (
	compileFlags = []string{"-w", "-DNDEBUG", "-ffunction-sections"}
	// A program at a fixed address has no relocated pages for fork to copy.
	linkFlags  = []string{"-no-pie", "-Wl,--gc-sections", "-Wl,--as-needed", "-pthread"}
	components = []string{"all-targets", "irreader", "mirparser", "passes"}
	// The rest of the probe runs once per compile, and builds sooner unoptimized.
	hotSources = []string{"Nodes.cpp", "Report.cpp", "Selection.cpp", "Stages.cpp"}
)

// maxCompilers bounds the build's memory: each takes up to 1 GB.
const maxCompilers = 4

// A builder makes one probe in a work folder.
type builder struct {
	toolchain.Toolchain
	work     string
	progress func(string)
}

// build returns the path of a new probe that has passed its checks.
func build(ctx context.Context, t toolchain.Toolchain, work string, progress func(string)) (string, error) {
	b := builder{t, work, progress}
	if err := os.CopyFS(work, embedded); err != nil {
		return "", err
	}
	objects, err := b.compile(ctx)
	if err != nil {
		return "", err
	}
	progress("linking the probe")
	program := filepath.Join(work, "probe")
	if err := b.link(ctx, objects, program); err != nil {
		return "", err
	}
	progress("checking the probe")
	return program, selfCheck(ctx, program)
}

func (b builder) compile(ctx context.Context) ([]string, error) {
	flags, err := b.config(ctx, "--cxxflags")
	if err != nil {
		return nil, err
	}
	flags = append(flags, compileFlags...)
	assertions, err := b.config(ctx, "--assertion-mode")
	if err != nil {
		return nil, err
	}
	if slices.Contains(assertions, "ON") {
		flags = append(flags, "-UNDEBUG") // Some of LLVM's classes have more fields then.
	}
	sources, err := fs.Glob(embedded, "src/*.cpp")
	if err != nil {
		return nil, err
	}

	var mu sync.Mutex
	finished := -1
	advance := func() {
		mu.Lock()
		defer mu.Unlock()
		finished++
		b.progress(fmt.Sprintf("compiling the probe (%d of %d files)", finished, len(sources)))
	}
	advance()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCompilers))
	var objects []string
	for _, source := range sources {
		object := filepath.Join(b.work, filepath.Base(source)+".o")
		objects = append(objects, object)
		level := "-O0"
		if slices.Contains(hotSources, filepath.Base(source)) {
			level = "-O1"
		}
		group.Go(func() error {
			_, err := b.run(ctx, b.CXX, slices.Concat(flags, []string{level, "-c", source, "-o", object})...)
			if err == nil {
				advance()
			}
			return err
		})
	}
	return objects, group.Wait()
}

func (b builder) link(ctx context.Context, objects []string, program string) error {
	wrapped, err := wrappedSymbols(objects...)
	if err != nil {
		return err
	}
	libraries, err := b.config(ctx, append([]string{"--link-static", "--ldflags", "--libs", "--system-libs"}, components...)...)
	if err != nil {
		return err
	}
	// llvm-config names these for parts of LLVM that the probe does not use.
	libraries = slices.DeleteFunc(libraries, func(word string) bool {
		name := strings.TrimPrefix(strings.TrimPrefix(filepath.Base(word), "lib"), "-l")
		return strings.HasPrefix(name, "z3") || strings.HasPrefix(name, "xml2")
	})
	args := slices.Concat(linkFlags, objects, libraries, []string{"-o", program, "-Xlinker", "-rpath=" + filepath.Join(b.Prefix, "lib")})
	for _, symbol := range wrapped {
		args = append(args, "-Wl,--wrap="+symbol)
	}
	// gold is quicker, and GNU ld 2.40 makes a program that crashes from conda-forge's libraries.
	if _, err := b.run(ctx, b.CXX, "-fuse-ld=gold", "-Wl,--version"); err == nil {
		args = append(args, "-fuse-ld=gold")
	}
	if _, err := b.run(ctx, b.CXX, args...); err != nil {
		return err
	}

	// The link fails if LLVM does not define a wrapped symbol. If LLVM never
	// refers to it, --gc-sections silently drops the wrapper.
	kept, err := wrappedSymbols(program)
	if err != nil {
		return err
	}
	for _, symbol := range wrapped {
		if !slices.Contains(kept, symbol) {
			return fmt.Errorf("this LLVM never calls %s from another object file, so the probe cannot watch it; build LLVM without LTO, or see docs/probe.md to port the probe", symbol)
		}
	}
	return nil
}

// wrappedSymbols returns the symbols that the files define wrappers for.
func wrappedSymbols(paths ...string) ([]string, error) {
	var wrapped []string
	for _, path := range paths {
		file, err := elf.Open(path)
		if err != nil {
			return nil, err
		}
		symbols, err := file.Symbols()
		file.Close()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, symbol := range symbols {
			name, isWrapper := strings.CutPrefix(symbol.Name, "__wrap_")
			if isWrapper && symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL {
				wrapped = append(wrapped, name)
			}
		}
	}
	return wrapped, nil
}

func (b builder) config(ctx context.Context, args ...string) ([]string, error) {
	out, err := b.run(ctx, b.Config, args...)
	return strings.Fields(out), err
}

func (b builder) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = b.work
	cmd.Env = append(os.Environ(), "TMPDIR="+b.work)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cancelWithChildren(cmd)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.4000s", program, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
