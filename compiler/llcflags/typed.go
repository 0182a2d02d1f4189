package llcflags

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	compilerName = regexp.MustCompile(`^(?:[^-].*[/\\]|[/\\])?(llc|clang(\+\+)?)(-[\d.]+)?(\.exe)?$`)
	commandStart = regexp.MustCompile(`^\s*(?:[;#]\s*RUN:|.*Program arguments:|[$%>])?\s*(?:not\s+(?:--crash\s+)?)?(?:[^-\s]\S*[/\\]|[/\\])?((?:llc|clang(?:\+\+)?)(?:-[\d.]+)?(?:\.exe)?(?:\s|$))`)
	continuation = regexp.MustCompile(`\s\\\s+(?:[;#]\s*RUN:)?`)
	longDash     = regexp.MustCompile(`^[–—−‑‐]+`)
	curlyQuotes  = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
	invisibles   = strings.NewReplacer("\u00a0", " ", "\u200b", "")
)

// ReadTyped reads a line of flags as someone typed or pasted it, which may be a whole command. See Typed.
func ReadTyped(line string) ([]string, error) {
	if line = invisibles.Replace(line); !strings.ContainsAny(line, `'"`) {
		line = curlyQuotes.Replace(line)
	}
	at := commandStart.FindStringSubmatchIndex(line)
	if at == nil || len(line) > MaxCommandLength {
		words, err := Split(line)
		return Typed(words), err
	}
	line = strings.ReplaceAll(continuation.ReplaceAllLiteralString(line[at[2]:], " "), "<source>", "")
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, fmt.Errorf("cannot read the command: %w", err)
	}
	// The first call, without its redirections and what it is piped into.
	var words []string
	for node := range syntax.Preorder(script) {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			for _, word := range call.Args {
				flag, err := plainWord(line, word)
				if err != nil {
					return nil, err
				}
				words = append(words, flag)
			}
			break
		}
	}
	return Typed(words), nil
}

// Typed returns llc's flags for words as people type them. It drops an output that goes nowhere, and of a whole
// command the program, the input and the output. It translates those of clang's flags that mean just what one of llc's does.
func Typed(words []string) []string {
	if len(words) == 0 {
		return words
	}
	isCommand := compilerName.MatchString(words[0])
	if isCommand {
		words = words[1:]
	}
	flags, _ := translate(words, isCommand, false)
	return flags
}

// FromClang returns llc's flags for a command line of clang's or of its frontend, and the flags that have no counterpart.
func FromClang(words []string) (flags, others []string) { return translate(words, true, true) }

func translate(words []string, isCommand, isClangs bool) (flags, others []string) {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-Xclang" })
	for i, word := range words {
		words[i] = longDash.ReplaceAllLiteralString(word, "-")
	}
	flags = []string{}
	namesTarget := Has(words, "mtriple", "march", "target", "triple")
	options := Options(words)
	for i := 0; i < len(options); i++ {
		o := options[i]
		if isCommand && len(o.Words) == 2 && (IsInputName(o.Value) || o.Value == "%s" || sourceName.MatchString(o.Value)) && o.Name != "o" {
			o = Options(o.Words[:1])[0]
		}
		switch own, isKnown := counterpart(o, namesTarget, isClangs); {
		case o.Name == "o" && (isCommand || slices.Contains([]string{"-", "/dev/null", "/dev/stdout", "NUL"}, o.Value)):
		case isCommand && (o.Name == "" || o.Name == "filetype" && o.Value == "obj"):
		case o.Name == "mllvm" && o.HasValue:
			flags = append(flags, o.Value)
		case o.Name == "mllvm" && isClangs && i+1 < len(options):
			i++
			flags = append(flags, options[i].Words[0])
		case o.Name == "mllvm":
		case isKnown:
			flags = append(flags, own...)
		case isClangs:
			others = append(others, o.Words[0])
		default:
			flags = append(flags, o.Words...)
		}
	}
	return flags, others
}

var (
	sourceName = regexp.MustCompile(`^[^-].*\.(c|cc|cpp|cxx|cl|hip|cu)$`)
	riscvISA   = regexp.MustCompile(`^rv(32|64)([a-z0-9]+?)_?((?:[zsx][a-z0-9]+_?)*)$`)
	isaVersion = regexp.MustCompile(`\d+p\d+`)

	// clang's flags that take a value, by llc's names.
	renamed = map[string]string{
		"target": "mtriple", "triple": "mtriple", "target-feature": "mattr", "mabi": "target-abi", "mcmodel": "code-model",
		"mrelocation-model": "relocation-model", "ffp-contract": "fp-contract", "mfloat-abi": "float-abi", "masm": "x86-asm-syntax",
	}
	switches = map[string]string{
		"S": "", "c": "", "nogpulib": "", "cc1": "",
		"fPIC": "-relocation-model=pic", "fpic": "-relocation-model=pic", "fno-pic": "-relocation-model=static", "fglobal-isel": "-global-isel",
		"ffunction-sections": "-function-sections", "fdata-sections": "-data-sections", "fno-omit-frame-pointer": "-frame-pointer=all",
		"mwavefrontsize64": "-mattr=+wavefrontsize64", "mcumode": "-mattr=+cumode", "mno-cumode": "-mattr=-cumode", "mxnack": "-mattr=+xnack", "mno-xnack": "-mattr=-xnack",
	}
)

// counterpart returns llc's spelling of one of clang's options.
func counterpart(o Option, namesTarget, isClangs bool) (flags []string, isKnown bool) {
	if flag, isSwitch := switches[o.Name]; isSwitch && !o.HasValue {
		return strings.Fields(flag), true
	}
	switch {
	case !o.HasValue:
	case renamed[o.Name] != "":
		return []string{"-" + renamed[o.Name] + "=" + o.Value}, true
	case o.Is("offload-arch", "amdgpu-target", "cuda-gpu-arch"):
		if strings.HasPrefix(o.Value, "sm_") && !namesTarget {
			flags = []string{"-mtriple=nvptx64-nvidia-cuda"}
		} else if !namesTarget {
			flags = []string{"-mtriple=amdgcn-amd-amdhsa"}
		}
		return append(flags, processorFlags(o.Value)...), true
	case o.Name == "target-cpu", o.Name == "mcpu" && (isClangs || strings.Contains(o.Value, ":")):
		return processorFlags(o.Value), true
	case o.Name == "march" && riscvISA.MatchString(o.Value):
		return riscvFlags(o.Value), true
	case !isClangs:
	case o.Name == "march" && !strings.HasPrefix(o.Value, "arm") && o.Value != "native":
		return []string{"-mcpu=" + o.Value}, true
	case o.Name == "target-abi", o.Name == "O" && strings.Contains("0123", o.Value):
		return o.Words, true
	}
	return nil, false
}

// processorFlags spells a processor, which may be one of AMDGPU's target ids, such as gfx90a:xnack+.
func processorFlags(id string) []string {
	parts := strings.Split(id, ":")
	var features []string
	for _, part := range parts[1:] {
		if len(part) < 2 || !strings.ContainsAny(part[len(part)-1:], "+-") {
			return []string{"-mcpu=" + id} // LLVM says that it does not know it.
		}
		features = append(features, part[len(part)-1:]+part[:len(part)-1])
	}
	return Settings{CPU: parts[0], Features: features}.Flags()
}

// riscvFlags spells an ISA string, such as rv64gcv_zba.
func riscvFlags(isa string) []string {
	parts := riscvISA.FindStringSubmatch(isa)
	var features []string
	for _, letter := range isaVersion.ReplaceAllLiteralString(parts[2], "") {
		switch letter {
		case 'i':
		case 'g':
			features = append(features, "+m", "+a", "+f", "+d", "+zicsr", "+zifencei")
		default:
			features = append(features, "+"+string(letter))
		}
	}
	features = append(features, Features(strings.ReplaceAll(isaVersion.ReplaceAllLiteralString(parts[3], ""), "_", ","))...)
	return append([]string{"-march=riscv" + parts[1]}, Settings{Features: features}.Flags()...)
}

var (
	unknownFlag   = regexp.MustCompile(`Unknown command line argument '(-[^']+)'`)
	machineSwitch = regexp.MustCompile(`^-m(no-)?([a-z0-9][\w.-]*)$`)
)

// Advice answers llc's complaint about one of clang's flags with what llc takes in its place, or returns "".
func Advice(flags []string, complaint string) string {
	if arch := Value(flags, "march"); arch != "" && strings.Contains(complaint, "invalid target '"+arch) {
		if version, isArm := strings.CutPrefix(arch, "armv"); isArm {
			version, extensions, _ := strings.Cut(version, "+")
			features := append([]string{"+v" + strings.Replace(strings.Replace(version, ".0", "", 1), "-", "", 1)}, Features(strings.ReplaceAll(extensions, "+", ","))...)
			return fmt.Sprintf("That is clang's -march. llc takes features: try -mtriple=aarch64 -mattr=%s.", strings.Join(features, ","))
		}
		return fmt.Sprintf("llc's -march names a backend, such as x86-64. For a processor, which clang's names, give -mcpu=%s.", arch)
	}
	if level := Value(flags, "O"); strings.Contains(strings.ToLower(complaint), "optimization level") || Has(flags, "Ofast") {
		return fmt.Sprintf("llc takes -O0 to -O3, and not -O%s. It reads clang's -Os, -Oz and -Ofast from the IR, as optsize, minsize and the flag fast.", cmp.Or(level, "fast"))
	}
	unknown := unknownFlag.FindStringSubmatch(complaint)
	switch {
	case unknown == nil:
	case machineSwitch.MatchString(unknown[1]):
		parts, sign := machineSwitch.FindStringSubmatch(unknown[1]), "+"
		if parts[1] != "" {
			sign = "-"
		}
		return fmt.Sprintf("If that is clang's flag for a feature, llc's is -mattr=%s%s.", sign, parts[2])
	case unknown[1] == "-ffast-math":
		return "That is clang's flag. llc reads it from the IR, as the flag fast on each instruction."
	case strings.HasPrefix(unknown[1], "-f"), unknown[1] == "-g":
		return "If that is clang's flag, it acts when the IR is made. For source code, give it among clang's flags (-clang)."
	}
	return ""
}
