package syntax

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

func TestEveryReaderOfMIRFindsTheSameOpcode(t *testing.T) {
	words := strings.Fields
	for text, want := range map[string]Instruction{
		"%2:b64 = cvta_global_64 killed %1:b64":                              {Opcode: "cvta_global_64", Defs: words("%2"), Uses: words("%1")},
		"trapinst":                                                           {Opcode: "trapinst"},
		"%3:rgpr = nuw t2ADDri %sum:rgpr, 1, 14, $noreg":                     {Opcode: "t2ADDri", Defs: words("%3"), Uses: words("%sum")},
		"48B\t%1:_(<vscale x 4 x s32>) = G_ADD %0:_, %0:_":                   {Opcode: "G_ADD", Defs: words("%1"), Uses: words("%0 %0")},
		"undef %5.sub0:vreg_64 = COPY $vgpr0_vgpr1, implicit-def $exec":      {Opcode: "COPY", Defs: words("%5"), Physical: words("vgpr0 vgpr1")},
		"frame-setup PUSH64r killed $rbx, implicit $rsp ; x.c:3":             {Opcode: "PUSH64r", Physical: words("rbx"), IsFrameCode: true},
		"MOV32mr %stack.0, 1, %1:gr32 :: (store (s32) into %ir.p)":           {Opcode: "MOV32mr", Uses: words("%1"), AccessesMemory: true},
		"INLINEASM &\"; a = %9\", 0, def %4:gpr, <regmask $x1 $x2>, %bb.1.a": {Opcode: "INLINEASM", Defs: words("%4")},
	} {
		if difference := cmp.Diff(want, ParseInstruction("  "+text), cmpopts.EquateEmpty()); difference != "" {
			t.Errorf("%s:\n%s", text, difference)
		}
		compared := Parse(capture.KindMIR, "bb.0:\n  "+text)[1].Opcode
		if named := Opcode(capture.KindMIR, text); named != want.Opcode || compared != want.Opcode {
			t.Errorf("%s: a history has %q, and a diff %q", text, named, compared)
		}
	}
}

func TestShape(t *testing.T) {
	for _, c := range []struct {
		kind  capture.Kind
		a, b  string
		equal bool
	}{
		{capture.KindMIR, "%1:gr32 = ADD32ri %0:gr32(tied-def 0), 4, implicit-def $eflags", "renamable $eax = ADD32ri killed $eax, 4, debug-location !7", true},
		{capture.KindMIR, "%1:gr32 = ADD32ri %0:gr32, 4", "%1:gr32 = ADD32ri %0:gr32, 5", false},
		{capture.KindIR, "%a = load i32, ptr %p, !tbaa !3", "%1 = load i32, ptr %0", true},
		{capture.KindIR, "%a = add i32 %x, undef", "%a = add i32 %x, poison", false},
	} {
		if equal := Shape(c.kind, c.a) == Shape(c.kind, c.b); equal != c.equal {
			t.Errorf("%q and %q: equal is %t", c.a, c.b, equal)
		}
	}
}

func TestInstructionLinesOfIR(t *testing.T) {
	const text = "define void @f(i32 %x) {\n    #dbg_value(i32 %x)\n  switch i32 %x, label %a [\n    i32 0, label %a\n  ]\n\na:\n" +
		"  invoke void @g()\n          to label %a unwind label %a\n}\n"
	if got := InstructionsByLine(capture.KindIR, text); !cmp.Equal(got, []int{0, 0, 1, 1, 1, 0, 0, 2, 2, 0}) {
		t.Error(got)
	}
}

func TestDefinitions(t *testing.T) {
	ir := IRDefinitions("; define void @no()\ndeclare void @d()\n  define void @\"a\\22b\"() {\ndefined:\n}\ndefine void @0 () {}\n")
	if want := []Definition{{Name: `a"b`, Line: 3}, {Name: "0", Line: 6}}; !cmp.Equal(ir, want) {
		t.Error(ir)
	}
	mir := MIRDefinitions("--- |\n  define void @f() {}\n...\n---\nname: f # one\nbody: |\n  bb.0:\n    liveins: $x1\n    RET\n...\n")
	if want := []Definition{{Name: "f", Line: 5, Instructions: []int{9}}}; !cmp.Equal(mir, want) {
		t.Error(mir)
	}
}

func TestWithoutAddresses(t *testing.T) {
	got := WithoutAddresses("a, !dbg <0x55d0a1f0>, <0x> <0x12 x <0xff> <0x")
	if want := "a, !dbg <unnumbered>, <0x> <0x12 x <unnumbered> <0x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
