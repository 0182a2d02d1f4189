package syntax_test

import (
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

func TestEditAttribute(t *testing.T) {
	for name, test := range map[string]struct{ source, value, want string }{
		"from its own group": {"define void @f() #0 {\n}\nattributes #0 = { \"k\"=\"1\" nounwind }", "", "define void @f() #0 {\n}\nattributes #0 = { nounwind }"},
		"from a shared group": {
			"define void @f() #1 {\n}\ndeclare void @g() #1\nattributes #1 = { nounwind \"k\"=\"1\" }", "",
			"define void @f() #2 {\n}\ndeclare void @g() #1\nattributes #1 = { nounwind \"k\"=\"1\" }\nattributes #2 = { nounwind }",
		},
		"a group's last":  {"define void @f() #0 {\n}\nattributes #0 = { \"k\"=\"1\" }", "", "define void @f() {\n}\nattributes #0 = { \"k\"=\"1\" }"},
		"in the header":   {`define void @f() "k"="1" "kk"="1" {`, "2", `define void @f() "kk"="1" "k"="2" {`},
		"before the rest": {`define { i1 } @"f("({ i1 } %a, ptr byval(i8) %b) addrspace(0) align 4 !dbg !1 { ; {`, "2", `define { i1 } @"f("({ i1 } %a, ptr byval(i8) %b) addrspace(0) "k"="2" align 4 !dbg !1 { ; {`},
		"not there":       {"define void @f() {", "", "define void @f() {"},
		"a long header":   {"define void @f(i1 %a,\ni1 %b) {", "2", "define void @f(i1 %a,\ni1 %b) {"},
	} {
		if got := syntax.WithLines(test.source, syntax.EditAttribute(test.source, 1, "k", test.value)); got != test.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, test.want)
		}
	}
}
