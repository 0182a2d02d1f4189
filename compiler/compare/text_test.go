package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// marked spells each row that differs: an added or removed line, or the marks of a changed one.
func marked(d *compare.TextDiff) string {
	var rows []string
	marks := func(l compare.Line) (parts []string) {
		for _, m := range l.Marks {
			parts = append(parts, l.Text[m[0]:m[1]])
		}
		return parts
	}
	for _, r := range d.Rows {
		switch r.State {
		case compare.Added:
			rows = append(rows, "+"+strings.TrimSpace(r.B.Text))
		case compare.Removed:
			rows = append(rows, "-"+strings.TrimSpace(r.A.Text))
		case compare.Changed:
			rows = append(rows, fmt.Sprint(marks(r.A), marks(r.B)))
		}
	}
	return strings.Join(rows, "|")
}

func TestText(t *testing.T) {
	const ir, mir, asm = capture.KindIR, capture.KindMIR, capture.KindAsm
	for _, c := range []struct {
		name       string
		kind       capture.Kind
		a, b, want string
		opcodes    bool
	}{
		{name: "numbers and attributes", kind: ir, a: "define i8 @f(i8 %0) #0 {|  %2 = load i8, ptr @g, !x !1, !dbg !4|}", b: "define i8 @h(i8 %a) #3 {|entry:|  %0 = load i8, ptr @g, !x !7|}"},
		{name: "captures", kind: ir, a: "define void @f(ptr nocapture %p) {", b: "define void @f(ptr captures(none) %p) {"},
		{name: "a splat", kind: ir, a: "  ret <2 x i8> <i8 1, i8 1>|  ret <2 x i8> <i8 1, i8 2>", b: "  ret <2 x i8> splat (i8 1)|  ret <2 x i8> splat (i8 2)", want: "[<i8 1 i8 2>] [splat (i8 2)]"},
		{name: "a named type", kind: ir, a: "  %1 = alloca %struct.a", b: "  %1 = alloca %struct.b", want: "[%struct.a] [%struct.b]"},
		{name: "a semicolon in a string", kind: ir, a: `  call void asm "a; b", ""()`, b: `  call void asm "a; c", ""()`, want: `["a; b"] ["a; c"]`},
		{name: "an insertion shifts nothing", kind: mir, a: "  %0:r = LI 1|  %1:r = NEG %0:r|  %2:r = NEG %1:r|  RET %2:r", b: "  %0:r = LI 1|  %1:r = NEG %0:r|  %2:r = LI 5|  %3:r = NEG %1:r|  RET killed %3:r", want: "+%2:r = LI 5"},
		{name: "another value", kind: mir, a: "  %0:r = LI 1|  %1:r = LI 2|  RET %0:r", b: "  %5:r = LI 1|  %6:r = LI 2|  RET %6:r", want: "[%0:r] [%6:r]"},
		{name: "users of a changed line", kind: mir, a: "  %0:r = LI 1|  RET %0:r", b: "  %4:wide = LI 2|  RET %4:wide", want: "[%0:r 1] [%4:wide 2]"},
		{name: "a subregister", kind: mir, a: "  RET %0.sub0:r", b: "  RET %1.sub1:r", want: "[%0.sub0:r] [%1.sub1:r]"},
		{name: "slots and blocks", kind: mir, a: "0B\tbb.0 (%ir-block.1):|16B\t  B %bb.0", b: "0B\tbb.3.top:|32B\t  B %bb.3"},
		{name: "another block", kind: mir, a: "bb.0:|  B %bb.0|bb.1:", b: "bb.0:|  B %bb.1|bb.1:", want: "[%bb.0] [%bb.1]"},
		{name: "labels and remarks", kind: asm, a: "\t.file \"a\"|.LBB0_1: # %x|\tjmp .LBB0_1|.Ltmp0:", b: "\t.file \"b\"|.LBB4_7:|\tjmp .LBB4_7 # loop"},
		{name: "an immediate is no comment", kind: asm, a: "\tadd x0, x0, #1", b: "\tadd x0, x0, #2", want: "[#1] [#2]"},
		{name: "a function named as an opcode", kind: asm, a: "# -- Begin function add|\tadd a0", b: "# -- Begin function sub|\tsub a0", want: "[add] [sub]"},
		{name: "opcodes only", kind: asm, a: "\tmov r0, r1|\tret", b: "\tmov r2, r3|\tnop|\tret", want: "+nop", opcodes: true},
		{name: "nothing", kind: asm, b: "\tret", want: "+ret"},
	} {
		texts := [2]string{strings.ReplaceAll(c.a, "|", "\n"), strings.ReplaceAll(c.b, "|", "\n")}
		d := compare.Text(c.kind, texts[0], texts[1], compare.Options{OpcodesOnly: c.opcodes})
		if got := marked(d); got != c.want || d.Differs() != (c.want != "") {
			t.Errorf("%s: marked %q, want %q", c.name, got, c.want)
		}
		var lines [2][]string
		for _, row := range d.Rows {
			for side, line := range [2]compare.Line{row.A, row.B} {
				if line.Number == len(lines[side])+1 {
					lines[side] = append(lines[side], line.Text)
				}
			}
		}
		if got := [2]string{strings.Join(lines[0], "\n"), strings.Join(lines[1], "\n")}; got != texts {
			t.Errorf("%s: the rows hold %q", c.name, got)
		}
	}
}

func TestManyScatteredEdits(t *testing.T) {
	var a, b strings.Builder
	for i := range 3000 {
		line := fmt.Sprintf("\top%d r%d\n", i%7, i%5)
		a.WriteString(line)
		if b.WriteString(line); i%10 == 0 {
			b.WriteString("\top3 r3\n")
		}
	}
	if got := strings.Split(marked(compare.Text(capture.KindAsm, a.String(), b.String(), compare.Options{})), "|"); len(got) > 330 {
		t.Errorf("300 insertions marked %d rows", len(got))
	}
}

func TestUnified(t *testing.T) {
	text := " a\n b\n c\n d\n e\n f\n"
	got := compare.Text(capture.KindAsm, text, strings.Replace(text, "e", "x", 1), compare.Options{}).Unified(1)
	if want := "@@ 3 equal lines @@\n  d\n- e\n+ x\n  f\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
