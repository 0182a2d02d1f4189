package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
)

// linkAndCheck links the objects, and again without the features of any hooks that turn out not to match.
func (b builder) linkAndCheck(ctx context.Context, flags, objects []string, check Check) (string, error) {
	b.progress("linking the probe")
	hooks, err := declaredHooks(objects...)
	if err != nil {
		return "", err
	}
	program := filepath.Join(b.work, "probe")
	if err := b.link(ctx, flags, objects, hooks, nil, program); err != nil {
		return "", err
	}
	unmatched, err := unmatchedHooks(hooks, program)
	if err == nil && unmatched != nil {
		err = b.link(ctx, flags, objects, hooks, unmatched, program)
	}
	if err != nil {
		return "", err
	}
	b.progress("checking the probe")
	return program, check(ctx, program, unmatched)
}

func (b builder) link(ctx context.Context, flags, objects []string, hooks []hook, unmatched features.Unmatched, program string) error {
	const featureUnit = "Features.cpp"
	if err := os.WriteFile(filepath.Join(b.work, featureUnit), []byte(featureSource(unmatched)), 0o600); err != nil {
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
	_, err = b.runCompiler(ctx, slices.Concat(
		linkFlags, slices.DeleteFunc(slices.Clone(flags), onlyCompiles), []string{featureUnit}, objects, libraries,
		[]string{"-o", program, "-Xlinker", "-rpath=" + filepath.Join(b.Prefix, "lib")}, wrapFlags(hooks, unmatched), b.linker(ctx),
	)...)
	return err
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
