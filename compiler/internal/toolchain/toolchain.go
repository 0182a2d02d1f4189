// Package toolchain finds the LLVMs on this machine, and says whether the
// probe can be built against each. It reads files rather than starting LLVM's
// programs where it can, because every command pays for the search.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The major versions that the probe's source is known to compile against. Newer ones are tried.
const (
	Oldest = 19
	Newest = 22
)

// oldestLLC is the oldest llc that is looked for by name, and tested.
const oldestLLC = 14

// SearchPathVariable names the environment variable that, when set, lists the
// only places where Installed looks. It is spelled like PATH, and each entry is
// an llc, an install or a build tree.
const SearchPathVariable = "ISEL_EXPLORER_LLVM_PATH"

// A Toolchain is one install or build tree of LLVM.
type Toolchain struct {
	Name    string // the major version, such as "22"
	Version string // such as "22.1.8"
	Major   int
	Prefix  string // the folder that holds bin, include and lib
	LLC     string
	Config  string   // llvm-config, or "" if there is none
	CXX     string   // a C++ compiler that suits the libraries, or "" if there is none
	CXXArgs []string // its first arguments: after a launcher such as ccache, the compiler itself
	Linker  string   // the one that a build tree uses, as -fuse-ld names it, or ""
	Missing string   // why the probe cannot be built and what mends it, or "" if it can
}

// Installed returns the machine's LLVMs, newest first and one per major
// version. Of two with the same major version it prefers one the probe can use.
func Installed() []Toolchain {
	var found []Toolchain
	for _, llc := range candidates() {
		t, err := inspect(llc)
		if err != nil {
			continue
		}
		i := slices.IndexFunc(found, func(other Toolchain) bool { return other.Major == t.Major })
		switch {
		case i < 0:
			found = append(found, t)
		case found[i].Missing != "" && t.Missing == "":
			found[i] = t
		}
	}
	slices.SortFunc(found, func(a, b Toolchain) int { return cmp.Compare(b.Major, a.Major) })
	return found
}

// SortByProbeSupport puts first the LLVMs that are likeliest to give DAGs.
func SortByProbeSupport(toolchains []Toolchain) []Toolchain {
	rank := func(t Toolchain) int {
		switch {
		case t.Missing != "":
			return 2
		case t.Major > Newest:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(toolchains, func(a, b Toolchain) int { return cmp.Compare(rank(a), rank(b)) })
	return toolchains
}

// Resolve returns the LLVM that spec names: a major version, or the path of an
// llc, an install or a build tree. The probe may not be able to use it; see
// Toolchain.Missing.
func Resolve(spec string) (Toolchain, error) {
	major, err := strconv.Atoi(spec)
	if err != nil {
		llc, err := findLLC(spec)
		if err != nil {
			return Toolchain{}, err
		}
		return inspect(llc)
	}
	var names []string
	for _, t := range Installed() {
		if t.Major == major {
			return t, nil
		}
		names = append(names, t.Name)
	}
	found := cmp.Or(strings.Join(names, ", "), "none")
	if major < Oldest || major > Newest {
		return Toolchain{}, fmt.Errorf("LLVM %d is not installed (found: %s); name the path of its llc, install or build tree (the probe needs LLVM %d to %d, and tries newer ones)", major, found, Oldest, Newest)
	}
	return Toolchain{}, fmt.Errorf("LLVM %d is not installed (found: %s); %s", major, found, InstallAdvice(major))
}

// candidates returns the llc of every place where LLVM may be, best place first.
func candidates() []string {
	places, only := os.LookupEnv(SearchPathVariable)
	specs := filepath.SplitList(places)
	if !only {
		specs = usualPlaces()
	}
	var llcs []string
	for _, spec := range specs {
		if llc, err := findLLC(spec); err == nil && !slices.Contains(llcs, llc) {
			llcs = append(llcs, llc)
		}
	}
	return llcs
}

func usualPlaces() []string {
	places := glob("/usr/lib", "llvm-*")
	if data := dataDir(); data != "" {
		places = append(places, glob(data, "ll[vc]*-*")...) // llvm-22, llc-14
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		places = append(places, filepath.Join(dir, program("llc")))
		// Asking for each name is quicker than listing /usr/bin.
		for major := oldestLLC; major <= Newest+4; major++ {
			places = append(places, filepath.Join(dir, program("llc-"+strconv.Itoa(major))))
		}
	}
	for _, rocm := range append([]string{os.Getenv("ROCM_PATH")}, glob("/opt", "rocm*")...) {
		if filepath.IsAbs(rocm) {
			places = append(places, filepath.Join(rocm, "llvm"), filepath.Join(rocm, "lib", "llvm"))
		}
	}
	return append(places, "/usr/lib64/rocm/llvm") // Fedora's
}

// dataDir is where scripts/setup.sh makes its conda prefixes.
func dataDir() string {
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "isel-explorer")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "share", "isel-explorer")
}

// findLLC returns the real path of the llc that spec is or holds.
func findLLC(spec string) (string, error) {
	if spec == "" {
		return "", errors.New("no LLVM named: give a major version, or the path of an llc, an install or a build tree")
	}
	info, err := os.Stat(spec)
	if err != nil {
		onPath, lookErr := exec.LookPath(spec)
		if lookErr != nil {
			return "", fmt.Errorf("LLVM %q is neither a major version nor the path of an llc, an install or a build tree: %w", spec, errors.Unwrap(err))
		}
		return realPath(onPath)
	}
	if !info.IsDir() {
		return realPath(spec)
	}
	for _, dir := range []string{filepath.Join(spec, "bin"), spec} {
		if llc := filepath.Join(dir, program("llc")); exists(llc) {
			return realPath(llc)
		}
	}
	return "", fmt.Errorf("%s has no bin/llc: name an LLVM install, or a build tree in which llc is built", spec)
}

// inspect describes the LLVM that an llc belongs to.
func inspect(llc string) (Toolchain, error) {
	bin := filepath.Dir(llc)
	t := Toolchain{Prefix: filepath.Dir(bin), LLC: llc}
	if config := filepath.Join(bin, program("llvm-config")); exists(config) {
		t.Config = config
	}
	header, _ := os.ReadFile(t.configHeader()) // absent without the development files
	version := headerVersion.FindSubmatch(header)
	if version == nil {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		banner, err := exec.CommandContext(ctx, llc, "--version").Output()
		if err != nil {
			return Toolchain{}, fmt.Errorf("%s is not a working llc: %w", llc, err)
		}
		if version = bannerVersion.FindSubmatch(banner); version == nil {
			return Toolchain{}, fmt.Errorf("%s is not an llc: its --version names no LLVM version", llc)
		}
	}
	t.Version, t.Name = string(version[1]), string(version[2])
	t.Major, _ = strconv.Atoi(t.Name) // the patterns admit only a few digits
	t.findBuildTools()
	t.Missing = t.whatIsMissing(header)
	return t, nil
}

var (
	headerVersion = regexp.MustCompile(`#define LLVM_VERSION_STRING "((\d{1,4})\.[^"]*)"`)
	bannerVersion = regexp.MustCompile(`LLVM version ((\d{1,4})\.\S*)`)
)

func (t Toolchain) configHeader() string {
	return filepath.Join(t.Prefix, "include", "llvm", "Config", "llvm-config.h")
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func program(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// glob matches names in dir, whose own name may hold any character.
func glob(dir, pattern string) []string {
	entries, _ := os.ReadDir(dir) // an absent folder holds nothing
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
