package build

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

var (
	compileFlags = []string{"-w", "-DNDEBUG", "-ffunction-sections"}
	// A program at a fixed address has no relocated pages for fork to copy. A Debug tree's DWARF is gigabytes.
	linkFlags  = []string{"-no-pie", "-Wl,--strip-debug", "-Wl,--gc-sections", "-Wl,--as-needed", "-pthread"}
	components = []string{"all-targets", "irreader", "mirparser", "passes"}
	// The rest of the probe runs once per compile, and builds sooner unoptimized.
	hotSources = []string{
		"Changes.cpp", "Fingerprints.cpp", "GlobalISel.cpp", "Job.cpp", "LegacyPipeline.cpp", "MachineInstrs.cpp", "MachineText.cpp",
		"Nodes.cpp", "Observer.cpp", "Report.cpp", "Selection.cpp", "Slots.cpp", "Stages.cpp", "TextChange.cpp",
	}
)

// A builder makes one probe in a work folder.
type builder struct {
	toolchain.Toolchain
	sources  fs.FS
	work     string
	objects  string // the cache of object files
	progress func(string)
}

// build returns the path of a new probe that has passed its checks.
func build(ctx context.Context, config Config, work, objectCache string) (string, error) {
	b := builder{config.Toolchain, config.Sources, work, objectCache, config.Progress}
	if err := os.CopyFS(work, b.sources); err != nil {
		return "", err
	}
	flags, err := b.compilerFlags(ctx)
	if err != nil {
		return "", err
	}
	kept, lock, err := b.lockObjects(ctx, flags)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	objects, err := b.compile(ctx, flags, kept)
	if err != nil {
		return "", err
	}
	b.progress("linking the probe")
	program := filepath.Join(work, "probe")
	if err := b.link(ctx, flags, objects, program); err != nil {
		return "", err
	}
	b.progress("checking the probe")
	return program, config.Check(ctx, program)
}

func (b builder) compilerFlags(ctx context.Context) ([]string, error) {
	flags, err := b.config(ctx, "--cxxflags")
	if err != nil {
		return nil, err
	}
	// Trees that share their headers share their objects.
	for i, flag := range flags {
		if dir, isInclude := strings.CutPrefix(flag, "-I"); isInclude {
			if target, err := filepath.EvalSymlinks(dir); err == nil {
				flags[i] = "-I" + target
			}
		}
	}
	flags = append(flags, compileFlags...)
	assertions, err := b.config(ctx, "--assertion-mode")
	if err != nil {
		return nil, err
	}
	if slices.Contains(assertions, "ON") {
		flags = append(flags, "-UNDEBUG") // Some of LLVM's classes have more fields then.
	}
	return flags, nil
}

const hotUnit, coldUnit = "Hot.cpp", "Cold.cpp"

// writeUnits gathers the sources into two files, because reading LLVM's headers
// takes most of the time. So names must differ between the files of a unit.
func (b builder) writeUnits() ([]string, error) {
	sources, err := fs.Glob(b.sources, "src/*.cpp")
	if err != nil {
		return nil, err
	}
	units := map[string]string{}
	for _, source := range sources {
		unit := coldUnit
		if slices.Contains(hotSources, filepath.Base(source)) {
			unit = hotUnit
		}
		units[unit] += fmt.Sprintf("#include %q\n", source)
	}
	for name, text := range units {
		if err := os.WriteFile(filepath.Join(b.work, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{hotUnit, coldUnit}, nil
}

// compile brings the objects in the folder kept up to date, and returns them.
func (b builder) compile(ctx context.Context, flags []string, kept string) ([]string, error) {
	sources, err := b.writeUnits()
	if err != nil {
		return nil, err
	}
	objectOf := func(source string) string { return filepath.Join(kept, filepath.Base(source)+".o") }
	var objects []string
	for _, source := range sources {
		objects = append(objects, objectOf(source))
	}
	sources = slices.DeleteFunc(sources, func(source string) bool { return isCurrent(objectOf(source)) })
	if len(sources) == 0 {
		return objects, nil
	}

	var mu sync.Mutex
	finished := -1
	advance := func() {
		mu.Lock()
		defer mu.Unlock()
		finished++
		b.progress(fmt.Sprintf("compiling the probe (%d of %d parts)", finished, len(sources)))
	}
	advance()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, source := range sources {
		object, rule := objectOf(source), filepath.Join(b.work, filepath.Base(source)+".d")
		level := "-O0"
		if source == hotUnit {
			level = "-O2"
		}
		group.Go(func() error {
			_, _ = os.Remove(object+".headers"), os.Remove(object) // There may be none yet.
			started := time.Now()
			_, err := b.runCompiler(ctx, slices.Concat(flags, []string{level, "-MD", "-MF", rule, "-c", source, "-o", object})...)
			if err == nil {
				recordHeaders(object, rule, started)
				advance()
			}
			return err
		})
	}
	return objects, group.Wait()
}

func (b builder) link(ctx context.Context, flags, objects []string, program string) error {
	wrapped, err := wrappedSymbols(objects...)
	if err != nil {
		return err
	}
	needed, err := b.neededComponents(ctx)
	if err != nil {
		return err
	}
	libraries, err := b.config(ctx, append([]string{"--link-static", "--ldflags", "--libs", "--system-libs"}, needed...)...)
	if err != nil {
		return err
	}
	// llvm-config names these for parts of LLVM that the probe does not use.
	libraries = slices.DeleteFunc(libraries, func(word string) bool {
		name := strings.TrimPrefix(strings.TrimPrefix(filepath.Base(word), "lib"), "-l")
		return strings.HasPrefix(name, "z3") || strings.HasPrefix(name, "xml2")
	})
	args := slices.Concat(linkFlags, slices.DeleteFunc(slices.Clone(flags), onlyCompiles), objects, libraries, []string{"-o", program, "-Xlinker", "-rpath=" + filepath.Join(b.Prefix, "lib")})
	for _, symbol := range wrapped {
		args = append(args, "-Wl,--wrap="+symbol)
	}
	if _, err := b.runCompiler(ctx, append(args, b.linker(ctx)...)...); err != nil {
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
			return fmt.Errorf("this LLVM never calls %s from another object file, so the probe cannot watch it; if the function's signature has changed, see docs/internals/probe.md to port the probe, and if LLVM was built with LTO, build it without", symbol)
		}
	}
	return nil
}

// onlyCompiles is false for the flags that choose a library or a runtime, which the link needs too.
func onlyCompiles(flag string) bool {
	return !slices.ContainsFunc([]string{"-stdlib=", "-fsanitize=", "--sysroot=", "--gcc-toolchain=", "--gcc-install-dir="}, func(prefix string) bool {
		return strings.HasPrefix(flag, prefix)
	})
}

// linker chooses the tree's own, or else gold, which is quicker than GNU ld.
// GNU ld 2.40 also makes a program that crashes from conda-forge's libraries.
func (b builder) linker(ctx context.Context) []string {
	for _, name := range []string{b.Linker, "gold"} {
		if name == "" {
			continue
		}
		if _, err := b.runCompiler(ctx, "-fuse-ld="+name, "-Wl,--version"); err == nil {
			return []string{"-fuse-ld=" + name}
		}
	}
	return nil
}

// neededComponents narrows all-targets to the parts that llc links. A tree in
// which only llc was built has no disassemblers, and llvm-config would miss them.
func (b builder) neededComponents(ctx context.Context) ([]string, error) {
	targets, err := b.config(ctx, "--targets-built")
	if err != nil {
		return nil, err
	}
	known, err := b.config(ctx, "--components")
	needed := slices.DeleteFunc(slices.Clone(components), func(name string) bool { return name == "all-targets" })
	for _, target := range targets {
		for _, part := range []string{"codegen", "asmparser", "desc", "info"} {
			if name := strings.ToLower(target) + part; slices.Contains(known, name) {
				needed = append(needed, name)
			}
		}
	}
	return needed, err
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
			// The wrapper of a hidden symbol is local once linked, as are parts such as "name.cold".
			if isWrapper && symbol.Section != elf.SHN_UNDEF && !strings.Contains(name, ".") {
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

func (b builder) runCompiler(ctx context.Context, args ...string) (string, error) {
	return b.run(ctx, b.CXX, slices.Concat(b.CXXArgs, args)...)
}

func (b builder) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd, release, err := command(ctx, program, args...)
	if err != nil {
		return "", err
	}
	defer release()

	cmd.Dir = b.work
	cmd.Env = append(os.Environ(), "TMPDIR="+b.work)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.4000s", program, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
