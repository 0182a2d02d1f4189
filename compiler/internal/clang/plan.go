package clang

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// A Plan is what clang's driver makes of an Invocation: the arguments of the frontend, or why there are none.
type Plan struct {
	frontend []string
	Failed   *Output
}

// driverReads is where the driver looks for the system's headers and its own configuration. It sees no source.
var driverReads = strings.Fields("/usr/include /usr/lib/gcc /usr/lib/gcc-cross /usr/lib64/gcc /opt/rh /etc/clang /etc/os-release /etc/debian_version /proc/cpuinfo")

// Plan asks the driver what it would run.
func (c *Clang) Plan(ctx context.Context, v Invocation) (*Plan, error) {
	// Asking for remarks, here of no pass, gives each instruction its line without any debug info in the assembly.
	args := slices.Concat([]string{"-###", "-Rpass=^$"}, v.DriverArgs(), []string{"-S", "-emit-llvm", "-o", "-", "-"})
	out, err := c.run(ctx, process{args: args, reads: append([]string{c.llvm.Prefix}, driverReads...)})
	if err != nil {
		return nil, err
	}
	if out.Status != capture.OK {
		return &Plan{Failed: out}, nil
	}
	for line := range strings.Lines(out.stderr) {
		if words, _ := llcflags.Split(line); strings.HasPrefix(line, ` "`) && len(words) > 1 && words[1] == "-cc1" {
			return &Plan{frontend: withoutAssemblyBlocks(words[1:])}, nil
		}
	}
	out.fail(capture.InvalidInput, "clang does not compile "+v.Language+" for this target by itself")
	return &Plan{Failed: out}, nil
}

// withoutAssemblyBlocks turns off Microsoft's __asm blocks where Landlock is missing. The frontend
// assembles those, and their .include and .incbin go round its virtual file system.
func withoutAssemblyBlocks(args []string) []string {
	if sandbox.Missing() == "" {
		return args
	}
	return slices.DeleteFunc(args, func(arg string) bool {
		return arg == "-fasm-blocks" || arg == "-fms-extensions" || arg == "-fms-compatibility"
	})
}

// values returns the word after each occurrence of one of the frontend's flags.
func (p *Plan) values(flag string) (values []string) {
	for i := 1; i < len(p.frontend); i++ {
		if p.frontend[i-1] == flag {
			values = append(values, p.frontend[i])
		}
	}
	return values
}

func (p *Plan) value(flag string) string {
	if values := p.values(flag); values != nil {
		return values[len(values)-1]
	}
	return ""
}

// Machine returns the triple, the processor and the features that the driver chose.
func (p *Plan) Machine() llcflags.Settings {
	return llcflags.Settings{Triple: p.value("-triple"), CPU: p.value("-target-cpu"), Features: p.values("-target-feature")}
}

// What the frontend tells the backend directly, and not through the IR.
var (
	backendValues = [][2]string{{"-mrelocation-model", "-relocation-model"}, {"-target-abi", "-target-abi"}, {"-mfloat-abi", "-float-abi"}, {"-meabi", "-meabi"}}
	backendFlags  = map[string]string{
		"-faddrsig": "-addrsig", "-ffunction-sections": "-function-sections", "-fdata-sections": "-data-sections", "-femulated-tls": "-emulated-tls",
		"-ffp-contract=fast": "-fp-contract=fast", "-no-integrated-as": "-no-integrated-as", "-fno-use-init-array": "-use-ctors", "-enable-tlsdesc": "-enable-tlsdesc",
		"-fno-verbose-asm": "-asm-verbose=false", "-fno-zero-initialized-in-bss": "-nozero-initialized-in-bss",
	}
	backendLevels = map[string]string{"0": "0", "1": "1", "g": "1", "3": "3", "4": "3", "fast": "3"}
)

// LLCFlags returns the flags with which llc does to the IR what clang would, with the user's own llc flags on top.
func (p *Plan) LLCFlags(v Invocation, flags []string) []string {
	machine, own := p.Machine(), llcflags.ParseSettings(llcflags.Without(flags, "march"))
	if strings.HasPrefix(machine.Triple, "riscv") {
		// The driver lists every extension that is off, and in -mattr those would undo a function's target attribute.
		machine.Features = slices.DeleteFunc(machine.Features, func(f string) bool { return f[0] == '-' })
	}
	machine.Opt = cmp.Or(backendLevels[v.Opt], "2")
	for _, names := range backendValues {
		if value := p.value(names[0]); value != "" {
			machine.Rest = append(machine.Rest, names[1]+"="+value)
		}
	}
	for _, arg := range p.frontend {
		if flag := backendFlags[arg]; flag != "" {
			machine.Rest = append(machine.Rest, flag)
		} else if model, has := strings.CutPrefix(arg, "-mcmodel="); has {
			machine.Rest = append(machine.Rest, "-code-model="+model)
		} else if strings.HasPrefix(arg, "-exception-model=") {
			machine.Rest = append(machine.Rest, arg)
		}
	}
	for _, flag := range p.values("-mllvm") {
		if flag != "-amdgpu-internalize-symbols" { // which has done its work in the optimizer
			machine.Rest = append(machine.Rest, flag)
		}
	}
	own.Triple, own.CPU, own.Features, own.Clang = "", "", v.Features, ""
	return llcflags.Layer(machine.Flags(), own.Flags())
}
