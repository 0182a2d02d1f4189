package clang

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// Pasted returns the explorer's flags for a clang command that someone else ran on a text, and those of its flags that are not
// allowed. The machine and -O come as llc's flags, so that the user's own can replace them.
func Pasted(program string, args []string, text string) (flags, left []string) {
	var v Invocation
	for _, o := range optionsOf(args) {
		spelled := strings.Join(o, " ")
		switch arch, isArch := o.value("-march="); {
		case needless.MatchString(spelled) || v.take(o):
		case o.refusal() != "":
			left = append(left, spelled)
		case isArch && strings.HasPrefix(arch, "rv") && len(arch) > 4: // A clang that is built for RISC-V needs no --target.
			v.Triple, v.Flags = cmp.Or(v.Triple, "riscv"+arch[2:4]), append(v.Flags, o...)
		case isArch && !strings.HasPrefix(arch, "arm") && arch != "native":
			v.CPU = arch
		default:
			v.Flags = append(v.Flags, o...)
		}
	}
	byWords := source.Language(text)
	hasFile := func(endings ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(endings, path.Ext(arg)) })
	}
	switch {
	case v.Language != "" || IsForGPU(byWords):
	case hasFile(".cl"):
		v.Language = source.LangOpenCL
	case strings.HasSuffix(program, "++") || hasFile(".cc", ".cpp", ".cxx"):
		v.Language = source.LangCXX
	}
	if v.Language != "" {
		v.Flags = append(v.Flags, "-x", v.Language)
	}
	// With no -O, clang optimizes only OpenCL and HIP.
	level := cmp.Or(v.Opt, map[string]string{source.LangOpenCL: "2", source.LangOpenCLCXX: "2", source.LangHIP: "3"}[cmp.Or(v.Language, byWords)], "0")
	if !slices.Contains([]string{"0", "1", "2", "3"}, level) {
		level, v.Flags = "", append(v.Flags, "-O"+level)
	}
	return llcflags.Typed(llcflags.Settings{Triple: v.Triple, CPU: v.CPU, Opt: level, Clang: llcflags.Join(v.Flags)}.Flags()), left
}
