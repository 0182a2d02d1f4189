package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

func FuzzText(f *testing.F) {
	f.Add("define i32 @f(i32 %a) #0 {\n\"b b\":\n  %1 = add nsw i32 %a, 1, !dbg !3 ; c\n  ret i32 %1\n}\n", "define i32 @g(i32 %x) {\n  %2 = tail call i32 @g(i32 %x)\n  ret i32 %2\n}", false)
	f.Add("define void @f() {\n  %1 = call i32 @f(<2 x i8> <i8 1, i8 1>), !dbg !3\n; c\n  ret void\n}", "define void @f() {\n  %b = call i32 @f(<2 x i8> splat (i8 1)) #2\n  ret void\n}", false)
	f.Add("bb.0.entry:\n  successors: %bb.1(0x80000000)\n16B\t%1:gr32 = ADD32rr killed %0(tied-def 0), 1 :: (load (s32) from %ir.p)\n", "bb.0:\n  %7:_(s32) = nsw G_ADD %3, %4, debug-location !3\n", false)
	f.Add("f: # @f\n.LBB0_1:\n\t.p2align 4\n\tmovl $1, 4(%rdi) // c\n\tjmp .LBB0_1\n", "g:\r\n\tv_add_f32 v0, v[1:2], \"a\\\" ; encoding: [0x01]\r\n", true)
	f.Fuzz(func(t *testing.T, a, b string, opcodesOnly bool) {
		options := compare.Options{OpcodesOnly: opcodesOnly}
		for _, kind := range []capture.Kind{capture.KindIR, capture.KindMIR, capture.KindAsm} {
			if same := compare.Text(kind, a, a, options); same.Differs() {
				t.Fatalf("as %s, a text differs from itself:\n%s", kind, same.Unified(-1))
			}
			d := compare.Text(kind, a, b, options)
			if kind == capture.KindIR && !opcodesOnly && syntax.IRPlainlyDiffers(a, b) && !d.Differs() {
				t.Fatal("texts that mean the same plainly differ")
			}
			for side, text := range []string{a, b} {
				var want, got []string
				for line := range strings.Lines(text) {
					want = append(want, strings.TrimRight(line, "\r\n"))
				}
				for _, row := range d.Rows {
					line, end := [2]compare.Line{row.A, row.B}[side], 0
					if line.Number == 0 {
						continue
					}
					if got = append(got, line.Text); line.Number != len(got) {
						t.Fatalf("as %s, line %d is numbered %d", kind, len(got), line.Number)
					}
					for _, mark := range line.Marks {
						if mark[0] < end || mark[1] < mark[0] || mark[1] > len(line.Text) {
							t.Fatalf("as %s, the marks %v do not fit %q", kind, line.Marks, line.Text)
						}
						end = mark[1]
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("as %s, the rows hold %q, want %q", kind, got, want)
				}
			}
		}
	})
}
