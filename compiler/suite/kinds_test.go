package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

func TestNoiseIsToldFromOtherCode(t *testing.T) {
	const loads = "s_load_dwordx2 s[0:1], s[2:3], 0x24|v_mov_b32_e32 v0, 7|v_mov_b32_e32 v1, s1|v_sub_u32_e32 v2, v0, v1|global_store_dword v0, v2, s[0:1]"
	for _, c := range []struct {
		name, triple, a, b string
		want               Kind
	}{
		{"a directive", "amdgcn", ".p2align 2|" + loads, ".p2align 8|" + loads, Directives},
		{"other names", "amdgcn", loads, strings.NewReplacer("v0", "v1", "v1", "v5", "s[2:3]", "s[4:5]").Replace(loads), Registers},
		{"the other half of a pair", "amdgcn", loads, strings.Replace(loads, "v1, s1", "v1, s0", 1), ""},
		{"swapped operands", "amdgcn", loads, strings.Replace(loads, "v2, v0, v1", "v2, v1, v0", 1), ""},
		{"another address", "amdgcn", loads, strings.Replace(loads, "dword v0", "dword v1", 1), ""},
		{"another constant", "amdgcn", loads, strings.Replace(loads, "7", "8", 1), ""},
		{"a scalar for a vector register", "amdgcn", "v_not_b32_e32 v0, v1", "v_not_b32_e32 v0, s1", ""},
		{"swapped arguments", "aarch64", "sub w0, w0, w1|ret", "sub w0, w1, w0|ret", ""},
		{"another order", "aarch64", "ldr w8, [x0]|ldr w9, [x1]|sub w0, w8, w9", "ldr w8, [x1]|ldr w9, [x0]|sub w0, w9, w8", Order},
		{"a use before its definition", "aarch64", "add w1, w1, #1|str w1, [x0]", "str w1, [x0]|add w1, w1, #1", ""},
		{"results come last", "x86_64", "movl (%rdi), %ecx|movl %ecx, (%rsi)", "movl (%rdi), %r8d|movl %r8d, (%rsi)", Registers},
		{"temporaries", "riscv64", "lw a2, 0(a0)|sw a2, 0(a1)", "lw t0, 0(a0)|sw t0, 0(a1)", Registers},
		{"another label", "riscv64", ".LBB0_1:|j .LBB0_1|.LBB0_2:|j .LBB0_2", ".LBB0_1:|j .LBB0_1|.LBB0_2:|j .LBB0_1", ""},
	} {
		asm := func(lines string) string {
			return strings.ReplaceAll("\t"+strings.ReplaceAll(lines, "|", "\n\t"), "\t.L", ".L")
		}
		if got := noiseBetween([2]string{asm(c.a), asm(c.b)}, c.triple); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// measured returns a function whose Measures go from 100 each by these changes.
func measured(changes ...int) *Function {
	f := &Function{}
	for i, change := range changes {
		f.FiguresA = append(f.FiguresA, compare.Figure{Name: Measures[i], Value: 100})
		f.FiguresB = append(f.FiguresB, compare.Figure{Name: Measures[i], Value: 100 + change})
	}
	f.Kind = direction(f.Cost())
	return f
}

func TestTheWeightiestMeasureRanks(t *testing.T) {
	worstFirst := []*Function{
		measured(-1, 0, 1, 0, -50, 0), measured(0, 2, 0, 0, -50, 0), measured(0, 0, 9, 0, 1, 0), measured(0, 0, 0, 9, 0, 0),
		measured(0, 0, -1, 0, 90, 0), measured(0, 0, 0, 0, 1, 0), measured(0, 0, 0, 0, 0, 4),
	}
	for i, f := range worstFirst[1:] {
		if before, weight := worstFirst[i].Weight(), f.Weight(); f.Kind != Regression || slices.Compare(before[:], weight[:]) <= 0 {
			t.Errorf("%s is a %s, and must be a regression below %s", f.Changes(), f.Kind, worstFirst[i].Changes())
		}
	}
	if f := measured(1, 0, 0, 0, 50, 0); f.Kind != Improvement {
		t.Errorf("%s is a %s", f.Changes(), f.Kind)
	}
}

func TestOccupancyCountsOnlyWhereSomethingLimitsIt(t *testing.T) {
	// Each has the waves and the VGPRs of side A, and then of side B.
	for values, want := range map[[4]int]bool{{8, 31, 4, 64}: false, {8, 32, 10, 23}: false, {8, 28, 10, 9}: true, {16, 8, 20, 6}: true, {8, 40, 7, 40}: true} {
		f := &Function{
			FiguresA: compare.Figures{{Name: occupancy, Value: values[0]}, {Name: vectorRegisters, Value: values[1]}},
			FiguresB: compare.Figures{{Name: occupancy, Value: values[2]}, {Name: vectorRegisters, Value: values[3]}},
		}
		if f.hasUnexplainedOccupancy() != want {
			t.Errorf("%s: unexplained must be %t", f.Changes(), want)
		}
	}
}
