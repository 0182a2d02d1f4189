package compiler_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// An assembly is a detailed function, to ask about the lines of.
type assembly struct {
	*why.Reader
	f     *capture.Function
	lines []capture.Line
}

// assemblyOf also checks that the details have not changed llc's output.
func assemblyOf(t *testing.T, llvm, source, flags, function string) assembly {
	t.Helper()
	f := measured(t, llvm, source, flags).Function(function)
	return assembly{why.NewReader(f, lineage.New(f), f.Stage(capture.Asm)), f, f.Lines(f.Stage(capture.Asm))}
}

// accounts spells those of the lines that have a text.
func (a assembly) accounts(text string) (accounts []string) {
	for _, line := range a.lines {
		if line.ID != 0 && strings.Contains(line.Text, text) {
			accounts = append(accounts, spellAccount(a.Instruction(line.ID)))
		}
	}
	return accounts
}

func spellAccount(a *why.Account) string {
	if a == nil {
		return "no account"
	}
	text := fmt.Sprintf("%s, inferred %t: %s\n", a.Kind, a.Inferred, a.Summary)
	for _, section := range a.Sections {
		for _, e := range section.Entries {
			mnemonic, _, _ := strings.Cut(e.Text, " ")
			text += fmt.Sprintf("%s: %s [%s] line %d\n", section.Title, mnemonic, e.Note, e.SourceLine)
		}
	}
	return text
}

// requireAccount wants a line with that text whose account has all the parts, but those that start with "!".
func (a assembly) requireAccount(t *testing.T, text string, parts ...string) {
	t.Helper()
	accounts := a.accounts(text)
	if !slices.ContainsFunc(accounts, func(account string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool {
			part, isBanned := strings.CutPrefix(part, "!")
			return strings.Contains(account, part) == isBanned
		})
	}) {
		t.Errorf("no %q has %q:\n%s\n%s", text, parts, strings.Join(accounts, "\n"), a.f.Assembly())
	}
}

const amdhsa = "-mtriple=amdgcn-amd-amdhsa -mcpu="

func TestWaitsOfTwoLoads(t *testing.T) {
	source := readText(t, "testdata/waits.ll")
	onEachLLVM(t, func(t *testing.T, llvm string) {
		a := assemblyOf(t, llvm, source, amdhsa+"gfx900", "pair")
		a.requireAccount(t, "vmcnt(1)", "inferred true", "Waits for: global_load_dword [vmcnt(1)] line 8", "Needed by: ds_write_b32 [reads $vgpr6] line 10", "!ubyte")
		a.requireAccount(t, "vmcnt(0)", "Waits for: global_load_ubyte", "Needed by: ds_write_b8", "!dword")
		a.requireAccount(t, "expcnt(0)", "the calling convention's", "!Waits for")
		a.requireAccount(t, "s_waitcnt lgkmcnt(0)", "Waits for: ds_write_b32", "Waits for: ds_write_b8", "Needed by: s_setpc_b64")
		a.requireAccount(t, "ds_write_b8", "no account")

		a = assemblyOf(t, llvm, source, amdhsa+"gfx1200", "pair")
		a.requireAccount(t, "s_wait_loadcnt 0x1", "Waits for: global_load_b32 [loadcnt(1)]", "Needed by: ds_store_b32", "!u8")
		a.requireAccount(t, "s_wait_dscnt", "Waits for: ds_store_b8 [dscnt(0)]")
		a.requireAccount(t, "s_wait_kmcnt", "the calling convention's")

		a = assemblyOf(t, llvm, source, amdhsa+"gfx900", "two_loads")
		a.requireAccount(t, "vmcnt(0)", "is atomic or volatile", "Needed by: global_load_dword [orders memory] line 3")
	})
}

const loopWithFence = `define amdgpu_ps void @f(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 inreg %n) {
entry:
  %first = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %v = phi i32 [ %first, %entry ], [ %next, %loop ]
  store i32 %v, ptr addrspace(3) %l
  %j = add i32 %i, 1
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %j
  %next = load i32, ptr addrspace(1) %q
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %end
end:
  store i32 0, ptr addrspace(1) %p
  fence release
  store i32 1, ptr addrspace(3) %l
  ret void
}
`

func TestWaitsAcrossALoopAndForAFence(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		a := assemblyOf(t, llvm, loopWithFence, "-mtriple=amdgcn-amd-amdpal -mcpu=gfx900", "f")
		a.requireAccount(t, "vmcnt(0)", "[vmcnt(0), needed] line 3", "[vmcnt(0), from an earlier iteration, needed] line 11", "[reads $vgpr")
		a.requireAccount(t, "vmcnt(0)", "on behalf of a fence", "Needed by: ATOMIC_FENCE [orders memory] line 16", "Waits for: global_store_dword")

		// Here stores have a counter of their own, and waits are merged.
		a = assemblyOf(t, llvm, loopWithFence, "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1200", "f")
		a.requireAccount(t, "s_wait_storecnt", "ATOMIC_FENCE", "Waits for: global_store_b32 [storecnt(0)]", "!global_load")
		a.requireAccount(t, "dscnt", "ATOMIC_FENCE", "Waits for: ds_store_b32 [dscnt(0)]")
	})
}

// The second block reads a lane that the first chooses. That needs four wait states, of which the others give two.
const hazardAcrossBlocks = `---
name: f
body: |
  bb.0:
    $sgpr4 = V_READFIRSTLANE_B32 $vgpr1, implicit $exec
    $vgpr2 = V_MOV_B32_e32 0, implicit $exec
  bb.1:
    $vgpr3 = V_MOV_B32_e32 0, implicit $exec
    $sgpr5 = V_READLANE_B32 $vgpr0, $sgpr4
    S_NOP 5
    S_ENDPGM 0
...
`

func TestNoOpsAndDelays(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		a := assemblyOf(t, llvm, hazardAcrossBlocks, amdhsa+"gfx900 -x mir -start-before=post-RA-hazard-rec", "f")
		a.requireAccount(t, "s_nop 1", "inferred false", "2 wait states", "After: v_readfirstlane_b32", "Before: v_readlane_b32", "!v_mov")
		a.requireAccount(t, "s_nop 5", "is not known", "!After:")

		a = assemblyOf(t, llvm, `define amdgpu_ps float @f(float %x, float %y) {
  %a = fmul float %x, %y
  %b = call float @llvm.amdgcn.rcp.f32(float %a)
  %c = fadd float %b, %y
  ret float %c
}`, "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1200", "f")
		a.requireAccount(t, "s_delay_alu", "Waits for: v_mul_f32_e32 [VALU_DEP_1", "Waits for: v_rcp_f32_e32 [TRANS32_DEP_1", "Needed by: v_rcp_f32_e32", "Needed by: v_add_f32_e32")
	})
}

// LLVM made each of these for a reason, so one that is not found is a fault of ours.
func TestEveryWaitOfSgemmHasItsReason(t *testing.T) {
	for _, processor := range []string{"gfx942", "gfx1200"} {
		clang := "-cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O3 -S -emit-llvm -o - ../web/internal/examples/sgemm.cl -mcpu=" + processor
		ir, err := exec.CommandContext(t.Context(), "clang-22", strings.Fields(clang)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		a := assemblyOf(t, "22", string(ir), "-mcpu="+processor+" -O3", "sgemm")
		for i, line := range a.lines {
			isWait := strings.Contains(line.Text, "\ts_wait") || strings.Contains(line.Text, "\ts_delay_alu") ||
				strings.Contains(line.Text, "\ts_nop") && !strings.Contains(a.lines[i+1].Text, "MSG_DEALLOC_VGPRS")
			if w := a.f.Wait(line.ID); isWait && (w == nil || w.For == nil || w.Incomplete || w.Needs[0].Reason == capture.StandsAfter) {
				t.Errorf("%s, line %d, %s: %+v", processor, i+1, line.Text, w)
			}
		}
		a.requireAccount(t, "s_wait", "ATOMIC_FENCE", "Waits for: ds_")
	}
}
