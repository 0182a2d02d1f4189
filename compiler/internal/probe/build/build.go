package build

import (
	"bytes"
	"context"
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
	// The link must drop a wrapper that LLVM never calls, which a jump table in a shared section would keep.
	compileFlags = []string{"-w", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"}
	// A program at a fixed address has no relocated pages for fork to copy. A Debug tree's DWARF is gigabytes.
	linkFlags  = []string{"-no-pie", "-Wl,--strip-debug", "-Wl,--gc-sections", "-Wl,--as-needed", "-pthread"}
	components = []string{"all-targets", "irreader", "mirparser", "passes"}
	// The rest of the probe runs once per compile, and builds sooner unoptimized.
	hotSources = []string{
		"Candidates.cpp", "Changes.cpp", "Fingerprints.cpp", "GlobalISel.cpp", "Job.cpp", "LegacyPipeline.cpp", "MachineInstrs.cpp", "MachineText.cpp",
		"MatcherTable.cpp", "NodeFacts.cpp", "Nodes.cpp", "Observer.cpp", "Refusals.cpp", "Report.cpp", "Rules.cpp", "Schedules.cpp", "Selection.cpp", "Slots.cpp", "Stacks.cpp",
		"Stages.cpp", "TextChange.cpp", "LiveRanges.cpp", "RegisterFiles.cpp", "Instructions.cpp",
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
	return b.linkAndCheck(ctx, flags, objects, config.Check)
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
