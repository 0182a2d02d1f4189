package target

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	amdgpuRange   = regexp.MustCompile(`^([vsa]|ttmp)(?:\[(\d+):(\d+)\]|(\d+))$`)
	amdgpuMIR     = regexp.MustCompile(`([vsa])gpr(\d+)|(ttmp)(\d+)`)
	x86Legacy     = regexp.MustCompile(`^(?:[re]?([abcd])x|([abcd])[lh]|[re]?(si|di|bp|sp)l?|(r\d+)[dwb]?|[xyz](mm\d+))$`)
	aarch64Scalar = regexp.MustCompile(`^(?:[wx](\d+)|[bhsdqvz](\d+))$`)
	riscvMIR      = regexp.MustCompile(`^([xf])(\d+)(?:_[hfdw])?$`)
	riscvNames    = map[string][]string{
		"x": strings.Fields("zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6"),
		"f": strings.Fields("ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11"),
	}
)

// RegisterParts names what a physical register is made of, as assembly or MIR spells it.
// Two registers overlap if they share a part. On most targets a register is its only part.
func RegisterParts(triple, register string) (parts []string) {
	name := strings.ToLower(strings.TrimLeft(register, "%$"))
	architecture, _, _ := strings.Cut(triple, "-")
	switch architecture = Architecture(architecture); {
	case strings.HasPrefix(architecture, "amdg"):
		parts = amdgpuParts(name)
	case strings.HasPrefix(architecture, "x86"):
		if found := x86Legacy.FindStringSubmatch(name); found != nil {
			parts = []string{strings.Join(found[1:], "")}
		}
	case strings.HasPrefix(architecture, "aarch64"):
		for member := range strings.SplitSeq(name, "_") {
			if found := aarch64Scalar.FindStringSubmatch(member); found != nil {
				parts = append(parts, "x"+found[1]+"v"+found[2])
			}
		}
	case strings.HasPrefix(architecture, "riscv"):
		if found := riscvMIR.FindStringSubmatch(name); found != nil {
			if number, _ := strconv.Atoi(found[2]); number < len(riscvNames[found[1]]) {
				parts = riscvNames[found[1]][number : number+1]
			}
		}
	}
	if parts == nil {
		return []string{name}
	}
	return slices.Clip(parts)
}

func amdgpuParts(name string) (parts []string) {
	const mostRegisters = 1024
	if name == "vcc" || name == "exec" {
		return []string{name + "_lo", name + "_hi"}
	}
	if found := amdgpuRange.FindStringSubmatch(name); found != nil {
		first, _ := strconv.Atoi(found[2] + found[4])
		last, _ := strconv.Atoi(found[3] + found[4])
		for number := first; number <= min(last, mostRegisters); number++ {
			parts = append(parts, found[1]+strconv.Itoa(number))
		}
		return parts
	}
	for _, found := range amdgpuMIR.FindAllStringSubmatch(name, -1) {
		parts = append(parts, strings.Join(found[1:], ""))
	}
	return parts
}
