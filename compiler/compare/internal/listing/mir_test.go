package listing

import (
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

func TestEqualMIRAgreesWithEqual(t *testing.T) {
	const text = "# Machine code for function f: IsSSA\nbb.0.entry:\n  %0:gpr = COPY $x10\n  %1:gpr = COPY $x11\n" +
		"  %2:gpr = SUB %0:gpr, %1:gpr\n  PseudoCALL @f\n\n# End machine code for function f.\n"
	for _, c := range []struct {
		edits []string
		equal bool
	}{
		{nil, true},
		{[]string{"%0", "%7", "IsSSA", "NoPHIs"}, true},
		{[]string{"bb.0.entry:\n", "bb.0:\n; a remark\n\n"}, true},
		{[]string{"function f", "function g", "@f", "@g"}, true},
		{[]string{"function f", "function g"}, false},
		{[]string{"%0:gpr =", "%1:gpr =", "%1:gpr =", "%0:gpr ="}, false}, // only the line that is alike tells
		{[]string{"  PseudoCALL @f\n", ""}, false},
		{[]string{"function f.\n", "function f.\n  RET"}, false},
		{[]string{text, ""}, false},
	} {
		other := strings.NewReplacer(c.edits...).Replace(text)
		for _, pair := range [][2]string{{text, other}, {other, text}} {
			_, whole := Equal(syntax.Parse(capture.KindMIR, pair[0]), syntax.Parse(capture.KindMIR, pair[1]))
			if _, quick := EqualMIR(pair[0], pair[1]); quick != c.equal || whole != c.equal {
				t.Errorf("after %q: EqualMIR says %t and Equal %t", c.edits, quick, whole)
			}
		}
	}
}
