package llcflags

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// unsafeFlags match the names of llc's options that reach outside the compile.
// The first match counts. Endings such as -file cover LLVMs yet to come.
var unsafeFlags = []struct {
	does  string
	names *regexp.Regexp
}{
	{"loads code", anyOf(`load`, `.*-plugin`)},
	{"runs a program", anyOf(
		`exec-on-ir-change`, `lto-aix-system-assembler`, `print-changed-(diff|dot)-path`,
		`(.*-)?view(bfi)?(-.*)?`, `polly-show(-only)?`,
	)},
	{"writes a file", anyOf(
		`o`, `.*-(output|export)`, `(info-output|time-trace|lto-stats|as-secure-log)-file`, `as-secure-log-file-name`,
		`save-stats`, `time-trace`, `ir-dump-directory`, `(print-on-crash|opt-bisect-print-ir)-path`,
		`.*-write-(summary|mapping)`, `amdgpu-module-splitting-(log-dir|print-.*)`,
		`dot-.*`, `.*-dot(-only|-file.*)?`, `attributor-dump-dep-graph`, `polly-dump-.*`,
	)},
	{"reads a file", anyOf(
		`I.*`, `.*-(read|import)-summary`, `.*-inline-replay`, `chr-(function|module)-list`, `dfsan-abilist`,
		`insert-gcov-profiling`, `sample-profile`, `thinlto-workload-def`, `use-ctx-profile`, `polly-import`,
	)},
	{"names a file", anyOf(`.*-(file|filename|path|dir|directory|channel-base)`)},
}

var (
	// These only look as if they reach outside.
	harmlessFlags = []string{
		"split-dwarf-file", "dwarf-directory", "filter-view-dags", "print-lsr-output",
		"asan-always-slow-path", "disable-sched-critical-path", "enable-vplan-native-path",
	}

	unsafePass = regexp.MustCompile(`(?:^|[,(\s])((?:dot|view)-[\w-]+|insert-gcov-profiling|memprof-use|pgo-instr-use|sample-profile|function-import)`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)$`)
}

// Refusal says why no llc or opt may be given the flags, or returns "". It judges
// every word, for only LLVM knows which are the values of others.
func Refusal(flags []string) string {
	for i, flag := range flags {
		if strings.HasPrefix(flag, "@") {
			return fmt.Sprintf("%q would read flags from a file: give the flags themselves", flag)
		}
		if strings.ContainsRune(flag, 0) {
			return fmt.Sprintf("the flag %q holds a NUL character", flag)
		}
		if flag == "--" {
			return `"--" would make the next words input files, and the source is the only input: remove it`
		}
		if !strings.HasPrefix(flag, "-") {
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !hasValue && i+1 < len(flags) {
			value = flags[i+1]
		}
		if reach := reachOf(name, value); reach != "" {
			return reach + ", which the explorer does not allow: remove it"
		}
	}
	return ""
}

// reachOf says what an option does outside the compile, or returns "".
func reachOf(name, value string) string {
	switch name {
	case "print-changed":
		if strings.Contains(value, "diff") || strings.HasPrefix(value, "dot-cfg") {
			return fmt.Sprintf("-%s=%s runs a program", name, value)
		}
	case "basic-block-sections":
		if !slices.Contains([]string{"all", "labels", "none"}, value) {
			return fmt.Sprintf("-%s=%s reads a file", name, value)
		}
	}
	if slices.Contains([]string{"passes", "p", "run-pass"}, name) || strings.HasPrefix(name, "passes-ep-") {
		if match := unsafePass.FindStringSubmatch(value); match != nil {
			return fmt.Sprintf("the pass %s in -%s uses files", match[1], name)
		}
	}
	for _, kind := range unsafeFlags {
		if kind.names.MatchString(name) && !slices.Contains(harmlessFlags, name) {
			return fmt.Sprintf("-%s %s", name, kind.does)
		}
	}
	return ""
}
