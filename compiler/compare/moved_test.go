package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

func TestAMovedInstructionIsMoved(t *testing.T) {
	const mir, asm = capture.KindMIR, capture.KindAsm
	for _, c := range []struct {
		name       string
		kind       capture.Kind
		a, b, want string
	}{
		{"down", asm, "\tload a|\tadd b|\tsub c|\tret", "\tadd b|\tsub c|\tload a|\tret", "1>3"},
		{"under another name", mir, "  %0:r = LI 1|  %1:r = LD 2|  %2:r = NEG %1:r|  RET %0:r, %2:r", "  %5:r = LD 2|  %6:r = NEG %5:r|  %7:r = LI 1|  RET %7:r, %6:r", "1>3"},
		{"no longer the first part", mir, "  undef %0.a:r = LI 1|  NOP|  NOP|  undef %1.a:r = LD 7|  %0.b:r = LD 2", "  NOP|  NOP|  undef %1.a:r = LD 7|  undef %0.b:r = LD 2|  %0.a:r = LI 1", "1>5"},
		{"changed on the way", asm, "\tload a|\tadd b|\tsub c|\tret", "\tadd b|\tsub c|\tload d|\tret", ""},
		{"only changed", asm, "\tload a|\tret", "\tload b|\tret", ""},
	} {
		d := compare.Text(c.kind, strings.ReplaceAll(c.a, "|", "\n"), strings.ReplaceAll(c.b, "|", "\n"), compare.Options{})
		var away, here []string
		for _, row := range d.Rows {
			if row.A.Moved > 0 {
				away = append(away, fmt.Sprint(row.A.Number, ">", row.A.Moved))
			}
			if row.B.Moved > 0 {
				here = append(here, fmt.Sprint(row.B.Moved, ">", row.B.Number))
			}
		}
		if strings.Join(away, " ") != c.want || strings.Join(here, " ") != c.want || !d.Differs() || strings.Contains(d.Unified(-1), "[moved here]") != (c.want != "") {
			t.Errorf("%s: moved %v and %v, want %q:\n%s", c.name, away, here, c.want, d.Unified(-1))
		}
	}
}
