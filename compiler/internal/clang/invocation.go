package clang

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// An Invocation is what clang is asked to do. Its layers are the language's
// defaults, the source's first-line comment, llc's flags, and then clang's own.
type Invocation struct {
	Language string
	Triple   string // empty for the host
	CPU      string
	Opt      string   // what follows -O
	Features []string // of llc's -mattr
	Flags    []string // the rest of clang's
}

// The GPU that OpenCL and HIP are compiled for unless a flag names another.
const (
	gpuTriple    = "amdgcn-amd-amdhsa"
	gpuProcessor = "gfx942"
)

// IsForGPU reports whether a language is OpenCL or HIP.
func IsForGPU(language string) bool {
	return language == source.LangOpenCL || language == source.LangOpenCLCXX || language == source.LangHIP
}

// Defaults returns the lowest layer.
func Defaults(language string) Invocation {
	if IsForGPU(language) {
		return Invocation{Language: language, Triple: gpuTriple, CPU: gpuProcessor, Opt: "3"}
	}
	return Invocation{Language: language, Opt: "2"}
}

// Named returns what a line of clang's flags says of the language, the target and -O. Its Flags are not checked.
func Named(line string) (named Invocation) {
	words, _ := llcflags.Split(line) // Resolve reports a line that cannot be read.
	for _, o := range optionsOf(words) {
		if !named.take(o) {
			named.Flags = append(named.Flags, o...)
		}
	}
	return named
}

// take reports whether an option is one of those that have a field.
func (v *Invocation) take(o option) bool {
	for field, prefixes := range map[*string][]string{&v.Language: {"-x"}, &v.Triple: {"--target=", "-target"}, &v.CPU: {"-mcpu=", "--offload-arch=", "--cuda-gpu-arch="}} {
		if value, has := o.value(prefixes...); has {
			*field = value
			return true
		}
	}
	level, has := o.value("-O")
	if has {
		v.Opt = cmp.Or(level, "1")
	}
	return has
}

// LanguageOf returns the language of an input under llc's flags, or "" if it is not source code.
func LanguageOf(in source.Input, flags []string) string {
	if in.Kind != source.C && in.Kind != source.IR {
		return ""
	}
	named := Named(llcflags.ParseSettings(flags).Clang).Language
	if in.Kind != source.C {
		// Text counts as IR when nothing tells. What is plainly IR stays so, whatever flags are left from source code.
		if named == "" || source.StartsAsIR(in.Text) {
			return ""
		}
		return named
	}
	byWords := source.Language(in.Text)
	commented := Named(Comment(in.Text)).Language
	if commented == source.LangCXX && byWords == source.LangHIP { // HIP is compiled by clang++ too.
		commented = ""
	}
	return cmp.Or(named, commented, byWords)
}

var (
	languages = []string{source.LangC, source.LangCXX, source.LangOpenCL, source.LangOpenCLCXX, source.LangHIP}
	plainName = regexp.MustCompile(`^(\w[\w.:+-]*)?$`)
)

// Resolve layers the flags of a source, whose language is known. Its error is a backend.Refusal.
func Resolve(text, language string, flags []string) (Invocation, error) {
	refuse := func(format string, args ...any) (Invocation, error) {
		return Invocation{}, backend.Refusal(fmt.Sprintf(format, args...))
	}
	if !slices.Contains(languages, language) {
		return refuse("-x %s is not a language that the explorer compiles: choose from %s", language, strings.Join(languages, ", "))
	}
	settings := llcflags.ParseSettings(flags)
	commented, err := layerOf(Comment(text), true)
	if err != nil {
		return refuse("in the source's first line: %v", err)
	}
	own, err := layerOf(settings.Clang, false)
	if err != nil {
		return refuse("%v", err)
	}
	picked := Invocation{Triple: settings.Triple, CPU: settings.CPU, Opt: settings.Opt, Features: settings.Features}
	if arch := llcflags.Value(flags, "march"); arch != "" && architecture(arch) != architecture(cmp.Or(picked.Triple, commented.Triple, Defaults(language).Triple)) {
		picked.Triple = target.Triple(arch)
	}
	v := Defaults(language)
	for _, layer := range []Invocation{commented, picked, own} {
		v.add(layer)
	}
	for _, name := range []string{v.Triple, v.CPU, v.Opt} {
		if !plainName.MatchString(name) {
			return refuse("%q is no name of a target, a processor or a level of optimization", name)
		}
	}
	if language == source.LangHIP && architecture(v.Triple) != "amdgcn" {
		return refuse("HIP is compiled for the device, which is an AMD GPU, and not for %s: choose the target amdgcn", v.Triple)
	}
	return v, nil
}

// layerOf checks a line of flags. The folders in a comment are passed over, since they are those of its author's machine.
func layerOf(line string, isComment bool) (layer Invocation, err error) {
	words, err := llcflags.Split(line)
	if err != nil {
		return layer, err
	}
	for _, o := range optionsOf(words) {
		if _, isFolder := o.folder(); isFolder && isComment || needless.MatchString(strings.Join(o, " ")) || layer.take(o) {
			continue
		}
		if reason := o.refusal(); reason != "" {
			return layer, backend.Refusal(reason)
		}
		layer.Flags = append(layer.Flags, o...)
	}
	return layer, nil
}

// add puts a layer on top. Another architecture drops what was said of the machine, and a processor the last one's -march.
func (v *Invocation) add(layer Invocation) {
	without := func(isDropped func(option) bool) {
		v.Flags = slices.Concat(slices.DeleteFunc(optionsOf(v.Flags), isDropped)...)
	}
	if layer.Triple != "" && architecture(layer.Triple) != architecture(v.Triple) {
		v.CPU, v.Features = "", nil
		without(func(o option) bool { return strings.HasPrefix(o[0], "-m") })
	}
	v.Triple, v.CPU, v.Opt = cmp.Or(layer.Triple, v.Triple), cmp.Or(layer.CPU, v.CPU), cmp.Or(layer.Opt, v.Opt)
	if layer.CPU != "" && v.processorFlag() == "-march=" {
		without(func(o option) bool { return strings.HasPrefix(o[0], "-march=") })
	}
	v.Features, v.Flags = append(v.Features, layer.Features...), append(v.Flags, layer.Flags...)
}

// architecture returns that of a triple, and for "" the host's.
func architecture(triple string) string {
	if triple == "x86-64" { // as -march spells it
		return "x86_64"
	}
	name, _, _ := strings.Cut(cmp.Or(triple, runtime.GOARCH), "-")
	return target.Architecture(name)
}

var takesMarch = regexp.MustCompile(`^(x86|nvptx|mips|systemz|loongarch)`)

// processorFlag returns the flag by which clang takes what llc calls -mcpu.
func (v Invocation) processorFlag() string {
	switch arch := architecture(v.Triple); {
	case v.Language == source.LangHIP:
		return "--offload-arch="
	case arch == "avr":
		return "-mmcu="
	case takesMarch.MatchString(arch):
		return "-march="
	}
	return "-mcpu="
}

// DriverArgs returns the arguments of clang's driver, without the features, the input and the output.
func (v Invocation) DriverArgs() []string {
	args := []string{"-x", v.Language}
	if v.Language == source.LangHIP {
		args = append(args, "--cuda-device-only", "-nogpuinc")
	} else if v.Triple != "" {
		args = append(args, "--target="+v.Triple)
	}
	if v.CPU != "" && (v.CPU != "generic" || v.processorFlag() == "-mcpu=") { // clang's -march has no such name for its default.
		args = append(args, v.processorFlag()+v.CPU)
	}
	if arch := architecture(v.Triple); arch == "amdgcn" || arch == "nvptx64" {
		args = append(args, "-nogpulib")
	}
	return append(append(args, "-O"+v.Opt), v.Flags...)
}

// Command returns a command that makes IR of standard input, and links a library of bitcode into it if one is named.
func (v Invocation) Command(library string) []string {
	command := append([]string{"clang"}, v.DriverArgs()...)
	for _, feature := range v.Features {
		command = append(command, "-Xclang", "-target-feature", "-Xclang", feature)
	}
	if library != "" {
		if !strings.HasPrefix(library, "/usr/") { // The command travels in links.
			library = "clc/" + filepath.Base(library)
		}
		command = append(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)
	}
	return append(command, "-S", "-emit-llvm")
}
