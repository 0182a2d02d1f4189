package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestExamples(t *testing.T) {
	const (
		gpu     = "-mtriple=amdgcn -mcpu="
		pal     = "-mtriple=amdgcn-amd-amdpal -mcpu="
		gisel   = " -global-isel"
		setreg  = "s_setreg_imm32_b32"
		encoded = " -show-mc-encoding"
	)
	fdiv, fma, lds := example(t, "fdiv-denormals"), example(t, "fma-f16"), example(t, "lds-atomic")
	sendmsg, combines := example(t, "sendmsg-rtn"), example(t, "gisel-combines")
	ieee := strings.ReplaceAll(fdiv, "preserve-sign,preserve-sign", "ieee,ieee")
	fast := strings.NewReplacer("fcmp", "fcmp nnan nsz", "= select", "= select nnan nsz").Replace(combines)
	type counts map[string]int
	for _, row := range []struct {
		source, flags, function, stage string
		want                           counts
	}{
		{fdiv, gpu + "tahiti", "fdiv_f32", "initial", counts{"= fdiv": 1}},
		{fdiv, gpu + "tahiti", "fdiv_f32", "legalized", counts{"= fdiv": 0, "DIV_SCALE": 2, "FMA_W_CHAIN": 5, "FMUL_W_CHAIN": 1, "S_SETREG_B32": 2}},
		{fdiv, gpu + "tahiti", "fdiv_f32", "asm", counts{setreg: 2, "; NumVgprs": 1}},
		{fdiv, gpu + "gfx1100", "fdiv_f32", "legalized", counts{"DENORM_MODE": 2, "S_SETREG_B32": 0}},
		{fdiv, gpu + "gfx1100", "fdiv_f32", "asm", counts{"s_denorm_mode": 2, setreg: 0}},
		{ieee, gpu + "tahiti", "fdiv_f32", "asm", counts{"s_denorm_mode": 0, setreg: 0, "v_div_fixup_f32": 1}},
		{ieee, gpu + "gfx1100", "fdiv_f32", "asm", counts{"s_denorm_mode": 0, setreg: 0, "v_div_fixup_f32": 1}},

		{fma, gpu + "fiji", "fma_f16", "selected", counts{"V_FMA_F16_e64": 1}},
		{fma, gpu + "gfx900", "fma_f16", "selected", counts{"V_FMA_F16_gfx9_e64": 1}},
		{fma, gpu + "fiji" + encoded, "fma_f16", "asm", counts{"v_fma_f16 v0, v0, v1, v2": 1, "0xee,0xd1": 1}},
		{fma, gpu + "gfx900" + encoded, "fma_f16", "asm", counts{"v_fma_f16 v0, v0, v1, v2": 1, "0x06,0xd2": 1}},
		{fma, gpu + "gfx1100", "fma_f16", "asm", counts{"v_fma_f16 v0.l, v0.l, v1.l, v2.l": 1}},
		{fma, gpu + "gfx1100 -mattr=-real-true16", "fma_f16", "asm", counts{"v_fma_f16 v0, v0, v1, v2": 1}},

		{lds, gpu + "gfx900", "result_unused", "selected", counts{"DS_ADD_U32_gfx9": 1}},
		{lds, gpu + "gfx900", "result_used", "selected", counts{"DS_ADD_RTN_U32_gfx9": 1}},
		{lds, gpu + "gfx900" + gisel, "result_unused", "instruction-select", counts{"DS_ADD_U32_gfx9": 1}},
		{lds, gpu + "gfx900" + gisel, "result_used", "instruction-select", counts{"DS_ADD_RTN_U32_gfx9": 1}},
		{lds, gpu + "fiji", "result_unused", "asm", counts{"s_mov_b32 m0, -1\n\tds_add_u32": 1}},
		{lds, gpu + "fiji", "result_used", "asm", counts{"s_mov_b32 m0, -1\n\tds_add_rtn_u32": 1}},

		{sendmsg, gpu + "gfx1100", "doorbell", "selected", counts{"S_SENDMSG_RTN_B32": 1}},

		{combines, pal + "gfx900" + gisel, "load_byte", "irtranslator", counts{"G_ZEXTLOAD": 0}},
		{combines, pal + "gfx900" + gisel, "load_byte", "amdgpu-prelegalizer-combiner", counts{"(s16) = G_ZEXTLOAD": 1}},
		{combines, pal + "gfx900" + gisel, "load_byte", "legalizer", counts{"(s32) = G_ZEXTLOAD": 1}},
		{combines, pal + "gfx900" + gisel, "clamp_low", "asm", counts{"v_cmp_": 1, "v_cndmask_b32": 1}},
		{fast, pal + "gfx900", "clamp_low", "asm", counts{"v_max_f32": 1}},
		{fast, pal + "gfx900" + gisel, "clamp_low", "asm", counts{"v_max_f32": 0, "v_cndmask_b32": 1}},
		{combines, pal + "tahiti" + gisel, "clamp_low", "legalizer", counts{"G_AMDGPU_FMAX_LEGACY": 0}},
		{combines, pal + "tahiti" + gisel, "clamp_low", "amdgpu-postlegalizer-combiner", counts{"G_AMDGPU_FMAX_LEGACY": 1}},
		{combines, pal + "tahiti" + gisel, "clamp_low", "asm", counts{"v_max_legacy_f32": 1}},
	} {
		text := textOf(t, compiled(t, "22", row.source, row.flags), row.function, row.stage)
		for part, want := range row.want {
			if got := strings.Count(text, part); got != want {
				t.Errorf("%s, %s of %s: %d of %q, want %d, in\n%s", row.flags, row.stage, row.function, got, part, want, text)
			}
		}
	}
}

func TestModeWritesHoldTheFMAsByChainAndGlue(t *testing.T) {
	c := compiled(t, "22", example(t, "fdiv-denormals"), "-mtriple=amdgcn -mcpu=tahiti")
	dag := stageOf(t, c, "fdiv_f32", "legalized").DAGs[0]
	index := dag.Index()
	for _, edge := range []string{"ch", "glue"} {
		along := func(n *capture.Node) *capture.Node {
			i := slices.IndexFunc(n.Operands, func(op capture.Operand) bool { return index.Type(op) == edge })
			if i < 0 || n.Opcode == "S_SETREG_B32" && len(n.Types) == 2 {
				return nil // The first write, which gives glue, is where the walk ends.
			}
			return index[n.Operands[i].Node]
		}
		last := slices.IndexFunc(dag.Nodes, func(n capture.Node) bool { return n.Opcode == "S_SETREG_B32" && len(n.Types) == 1 })
		var path []string
		for n := &dag.Nodes[last]; n != nil; n = along(n) {
			path = append(path, strings.TrimSuffix(strings.TrimPrefix(n.Opcode, "AMDGPUISD::"), "_W_CHAIN"))
		}
		if got, want := strings.Join(path, " "), "S_SETREG_B32 FMA FMA FMA FMUL FMA FMA S_SETREG_B32"; got != want {
			t.Errorf("along %s edges: %s, want %s", edge, got, want)
		}
	}
}

func TestFMAIsEqualOnTwoProcessorsUntilSelection(t *testing.T) {
	fiji := compiled(t, "22", example(t, "fma-f16"), "-mtriple=amdgcn -mcpu=fiji")
	gfx900 := compiled(t, "22", example(t, "fma-f16"), "-mtriple=amdgcn -mcpu=gfx900")
	for _, stage := range []string{"initial", "combined", "legalized", "legal-combined", "selected"} {
		a, b := textOf(t, fiji, "fma_f16", stage), textOf(t, gfx900, "fma_f16", stage)
		if (a == b) != (stage != "selected") {
			t.Errorf("%s:\n%s\n%s", stage, a, b)
		}
	}
}

func TestAtomicWithoutAResultBecomesANewNode(t *testing.T) {
	c := compiled(t, "22", example(t, "lds-atomic"), "-mtriple=amdgcn -mcpu=gfx900")
	for function, want := range map[string]capture.Outcome{"result_unused": capture.Replaced, "result_used": capture.Morphed} {
		trace := stageOf(t, c, function, "trace").DAGs[0].Trace
		step := trace[slices.IndexFunc(trace, func(s capture.Selection) bool { return s.Node.Opcode == "AtomicLoadAdd" })]
		if step.Outcome != want || step.By != capture.Pattern || len(step.Results) != 1 {
			t.Fatalf("%s: %s by %s into %v, want %s by a pattern", function, step.Outcome, step.By, step.Results, want)
		}
		result := stageOf(t, c, function, "selected").DAGs[0].Index()[step.Results[0]]
		if !strings.HasPrefix(result.Opcode, "DS_ADD_") || !result.Machine || (result.ID == step.Node.ID) != (want == capture.Morphed) {
			t.Errorf("%s: t%d became %+v", function, step.Node.ID, result)
		}
		if len(result.Memory) != 1 || !strings.Contains(result.Memory[0], "addrspace 3") || !strings.Contains(result.Detail, result.Memory[0]) {
			t.Errorf("%s: memory operands %q in %q", function, result.Memory, result.Detail)
		}
	}
}

func TestSendmsgCannotBeSelected(t *testing.T) {
	for _, flags := range []string{
		"-mcpu=fiji",
		"-mcpu=fiji -mattr=+gfx11-insts -amdgpu-enable-remove-incompatible-functions=0",
		"-mcpu=gfx1100 -mattr=-gfx11-insts",
	} {
		c := captured(t, shared(t), request("22", example(t, "sendmsg-rtn"), "-mtriple=amdgcn "+flags), capture.Failed)
		if want := "Cannot select: intrinsic %llvm.amdgcn.s.sendmsg.rtn"; c.Failure.Message != want {
			t.Errorf("%s: %q, want %q", flags, c.Failure.Message, want)
		}
		trace := stageOf(t, c, "doorbell", "trace").DAGs[0].Trace
		checks := trace[len(trace)-1].Checks
		if len(checks) != 1 || checks[0].Kind != capture.SubtargetPredicate || checks[0].Holds {
			t.Errorf("%s: checks %+v, want one false subtarget predicate", flags, checks)
		}
	}
}

func TestFourteenProcessorsHaveSendmsg(t *testing.T) {
	source := example(t, "sendmsg-rtn")
	var accepting []string
	for _, cpu := range subtarget(t, "", "-mtriple=amdgcn").Processors {
		c, err := shared(t).Capture(t.Context(), request("22", source, "-mtriple=amdgcn -mcpu="+cpu))
		if err != nil {
			t.Fatal(err)
		}
		if c.Status == capture.OK {
			accepting = append(accepting, cpu)
		}
	}
	other := func(cpu string) bool { return !strings.HasPrefix(cpu, "gfx11") && !strings.HasPrefix(cpu, "gfx12") }
	if len(accepting) != 14 || slices.ContainsFunc(accepting, other) {
		t.Errorf("accepted by %v", accepting)
	}
}

func TestRemovedFunctionHasItsReason(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		c := compiled(t, llvm, example(t, "sendmsg-rtn"), "-mtriple=amdgcn -mcpu=fiji -mattr=+gfx11-insts")
		f := c.Function("doorbell")
		want := capture.Removal{
			Pass:   "amdgpu-remove-incompatible-functions",
			Reason: "removing function 'doorbell': +gfx11-insts is not supported on the current target",
		}
		if f.Removed == nil || *f.Removed != want {
			t.Errorf("removal %+v, want %+v", f.Removed, want)
		}
		if f.Stage("input") == nil || f.Stage("asm") != nil || strings.Contains(c.Asm, "doorbell") {
			t.Errorf("the function must have its input and no assembly:\n%s", c.Asm)
		}
	})
}
