package clang

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// An option is one of clang's flags, with the words that are its value.
type option []string

// takesNextWord lists the flags whose value may be a word of its own.
var takesNextWord = strings.Fields("-x -target -o -D -U -I -L -l -isystem -iquote -idirafter -include -mllvm -Xclang -MF -MT")

// optionsOf groups a command line. Words that are no option, such as the names of files, are left out.
func optionsOf(words []string) (options []option) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains(takesNextWord, word) && i+1 < len(words):
			size := 2
			if word == "-Xclang" && slices.Contains([]string{"-target-feature", "-mlink-builtin-bitcode"}, words[i+1]) && i+3 < len(words) && words[i+2] == word {
				size = 4
			}
			options, i = append(options, words[i:i+size]), i+size-1
		case len(word) > 1 && (word[0] == '-' || word[0] == '@'):
			options = append(options, option{word})
		}
	}
	return options
}

// value returns what follows one of the prefixes, in the same word or the next.
func (o option) value(prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if value, has := strings.CutPrefix(strings.Join(o, ""), prefix); has {
			return value, true
		}
	}
	return "", false
}

// folder returns the folder that the option adds to the search for headers.
func (o option) folder() (string, bool) { return o.value("-I", "-isystem", "-iquote", "-idirafter") }

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)$`)
}

// word matches a value that can be no path.
const word = `[\w+-][\w.,:+=-]*`

var (
	// needless flags are about the output or the link, or say what the explorer sees to itself.
	needless = anyOf(
		`-[cS]`, `-o.*`, `-emit-llvm`, `-pipe`, `-shared`, `-static`, `-[lL].*`, `-Wl,.*`, `-M(M?D|P|[FT].*)`, `-f(no-)?(color-diagnostics|diagnostics-color(=\w+)?)`,
		`-nogpu(lib|inc)`, `--no-offload(lib|-inc)`, `--(cuda|offload)-device-only`, `-Xclang -mlink-builtin-bitcode -Xclang (.*/)?clc/[^/]*\.bc`,
	)
	// allowed flags change the code or the warnings, and name no file and no program. Of clang's thousands, any other might.
	allowed = anyOf(
		`-[DU] ?[A-Za-z_].*`, `--?std=`+word, `-stdlib=(libc\+\+|libstdc\+\+)`, `-cl-`+word, `-ansi`, `-pedantic(-errors)?`, `-pthread`, `-w`, `-W([\w+#-]+(=[\w+-]+)?)?`,
		`-nostd(inc|inc\+\+|libinc|lib)`, `-g([0-3]|line-tables-only|mlt|dwarf(-[2-5])?)?`, `-Rpass(-missed|-analysis)?=.*`, `-m`+word,
		`--gpu-max-threads-per-block=\d+`,
		`-Xclang -(disable-O0-optnone|disable-llvm-passes|finclude-default-header|fdeclare-opencl-builtins|fnative-half-type|target-feature -Xclang [+-][\w.-]+)`,
		`-f(no-)?(`+strings.Join(strings.Fields(switches), "|")+`)`,
		`-f(`+strings.Join(strings.Fields(valued), "|")+`)=`+word,
	)
	// These start as the machine's -m flags do.
	notMachineFlags = anyOf(`-m(odule|ulti|ain-file|igrate|llvm|link|zos|cpu=help|tune=help).*`)
)

const switches = `
	fast-math finite-math-only unsafe-math-optimizations associative-math reciprocal-math approx-func signed-zeros honor-nans honor-infinities
	math-errno trapping-math rounding-math protect-parens cx-limited-range cx-fortran-rules
	unroll-loops vectorize slp-vectorize tree-vectorize tree-slp-vectorize loop-interchange inline inline-functions inline-hint-functions
	builtin builtin-\w+ freestanding hosted jump-tables optimize-sibling-calls omit-frame-pointer global-isel merge-all-constants finite-loops
	strict-aliasing strict-overflow strict-enums strict-return strict-vtable-pointers wrapv wrapv-pointer trapv delete-null-pointer-checks
	pic PIC pie PIE plt common function-sections data-sections addrsig ident semantic-interposition direct-access-external-data emulated-tls
	visibility-inlines-hidden zero-initialized-in-bss discard-value-names verbose-asm
	stack-protector stack-protector-all stack-protector-strong stack-clash-protection cf-protection split-stack
	exceptions cxx-exceptions rtti unwind-tables asynchronous-unwind-tables threadsafe-statics use-cxa-atexit elide-constructors sized-deallocation
	signed-char unsigned-char short-enums short-wchar char8_t coroutines gnu89-inline permissive blocks enable-matrix fixed-point lax-vector-conversions fixed-\w+
	gpu-rdc gpu-flush-denormals-to-zero cuda-flush-denormals-to-zero gpu-approx-transcendentals hip-fp32-correctly-rounded-divide-sqrt offload-uniform-block
	atomic-remote-memory atomic-fine-grained-memory atomic-ignore-denormal-mode`

const valued = `
	fp-contract fp-model fp-exception-behavior fp-eval-method denormal-fp-math excess-precision complex-arithmetic visibility tls-model cf-protection
	trivial-auto-var-init zero-call-used-regs patchable-function-entry align-functions strict-flex-arrays lax-vector-conversions
	template-depth constexpr-depth constexpr-steps error-limit`

// refusal says why clang may not be given an option, or returns "".
func (o option) refusal() string {
	spelled := strings.Join(o, " ")
	_, isFolder := o.folder()
	switch {
	case strings.ContainsFunc(spelled, unicode.IsControl):
		return fmt.Sprintf("clang's flag %q holds a control character", spelled)
	case isFolder:
		return fmt.Sprintf("%s names a folder, which only the explorer's command line may do, with -clang", spelled)
	case o[0] == "-mllvm" && len(o) == 2:
		return llcflags.Refusal(o[1:])
	case !allowed.MatchString(spelled) || notMachineFlags.MatchString(spelled):
		return fmt.Sprintf("the explorer does not pass %s to clang: it allows only flags that it knows to read no file and load no code", spelled)
	}
	return ""
}

// TakeFolders splits llc's flags into the folders that clang's among them search for headers, and all else.
func TakeFolders(flags []string) (folders, rest []string) {
	words, _ := llcflags.Split(llcflags.ParseSettings(flags).Clang) // The compile reports a line that cannot be read.
	var kept []string
	for _, o := range optionsOf(words) {
		if folder, isFolder := o.folder(); isFolder {
			folders = append(folders, folder)
		} else {
			kept = append(kept, o...)
		}
	}
	if folders == nil {
		return nil, flags
	}
	rest = llcflags.Without(flags, llcflags.Clang)
	if kept != nil {
		rest = append(rest, llcflags.ClangFlag(llcflags.Join(kept)))
	}
	return folders, rest
}

var (
	commandComment = regexp.MustCompile(`^\s*(?://|/\*) *(?:\$ )?clang(\+\+)?(?:-\d+)? +((?:-|\S+\.\w+\b).*)`)
	commandEnd     = regexp.MustCompile(` (\||>|&&) |\*/`)
)

// Comment returns the flags of the clang command in a source's first line, or "".
func Comment(text string) string {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	found := commandComment.FindStringSubmatch(first)
	if found == nil {
		return ""
	}
	flags := strings.TrimSpace(commandEnd.Split(found[2], 2)[0])
	if found[1] != "" {
		return "-x c++ " + flags
	}
	return flags
}
